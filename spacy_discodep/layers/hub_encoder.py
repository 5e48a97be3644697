"""An encoder of transformers and its tokeniser, from a folder or from a saved pipeline."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import RLock
from typing import Any, Self

import safetensors.torch
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.utils import logging

from .hub import find_encoder, list_missing, revision_of
from .pieces import PieceCutter
from .shims import skip_random_init

# The settings that change an encoder's vectors, and that its weights don't show.
_SETTINGS = (
    "model_type",
    "activation",
    "hidden_act",
    "layer_norm_eps",
    "num_attention_heads",
    "pad_token_id",
)
# Its pieces show how a tokeniser treats case, accents, spaces and other scripts.
_PROBE = "Don't  RE-enter the Café (№ 5)!\n\nUnbelievably, 3.50 € 今天 привет"
# transformers' verbosity is global, so only one thread at a time may change it.
_LOADING = RLock()


class HubEncoder:
    """A model of transformers, and its tokeniser.

    origin: the folder that it was read from, for messages, or None if it came from a
        saved pipeline.
    """

    def __init__(self, transformer: Any, tokenizer: Any, origin: Path | None) -> None:
        self.transformer = transformer
        self.tokenizer = tokenizer
        self.origin = origin
        self.revision = origin and revision_of(origin)
        # A copy, since transformers changes the original's settings on each call.
        backend = deepcopy(tokenizer.backend_tokenizer)
        self.cutter = PieceCutter(
            backend, tokenizer.cls_token_id, tokenizer.sep_token_id
        )

    @classmethod
    def load(cls, name: str, revision: str | None, config: dict[str, Any]) -> Self:
        """Load an encoder by its name on the hub, or by its folder.

        config: more arguments for transformers' `from_pretrained`.
        """
        config = {"dtype": "float32", "trust_remote_code": False, **config}
        # On CUDA, transformers would fetch kernels from the hub, and run them.
        config["use_kernels"] = False
        folder = find_encoder(name, config.pop("revision", revision))
        if missing := list_missing(folder):
            raise OSError(
                f"Can't load the encoder {name}: {folder} has no {' and no '.join(missing)}."
            )
        try:
            with _quietly():
                transformer, report = AutoModel.from_pretrained(
                    folder, use_safetensors=True, output_loading_info=True, **config
                )
                tokenizer = _load_tokenizer(folder)
            for key in sorted(report["missing_keys"]):
                if not key.startswith("pooler"):
                    raise ValueError(f"the weights lack {key}")
        except (ImportError, MemoryError):
            raise
        except Exception as error:
            way_out = "Copy them again."
            if revision_of(folder) is not None:
                way_out = f"Delete {folder.parents[1]}, so that it is downloaded again."
            raise OSError(
                f"Can't load the encoder {name}: its files in {folder} are damaged, or "
                f"don't suit its settings ({error}). {way_out}"
            ) from error
        return cls(transformer, tokenizer, folder)

    def setup_hash(self) -> str:
        """Give a digest of the tokeniser and the config, however they were saved."""
        model = json.loads(self.cutter.backend.to_str())["model"]
        # Some releases of tokenizers write a merge as a string, and others as a pair.
        merges = [
            merge if isinstance(merge, str) else " ".join(merge)
            for merge in model.get("merges", ())
        ]
        settings = [getattr(self.transformer.config, key, None) for key in _SETTINGS]
        parts = [
            sorted(self.cutter.backend.get_vocab().items()),
            merges,
            self.cutter.backend.encode(_PROBE, add_special_tokens=False).ids,
            [self.cutter.opening, self.cutter.closing],
            [
                f"{value:.9f}" if isinstance(value, float) else value
                for value in settings
            ],
        ]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()

    def to_dict(self) -> dict[str, Any]:
        """Give the encoder and its tokeniser's files as values that msgpack can save."""
        with TemporaryDirectory() as folder:
            self.tokenizer.save_pretrained(folder)
            files = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
        return {
            "config": self.transformer.config.to_dict(),
            "state": safetensors.torch.save(self.transformer.state_dict()),
            "tokenizer": files,
            "revision": self.revision,
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        """Load what `to_dict` gave."""
        with TemporaryDirectory() as folder, _quietly():
            for name, contents in saved["tokenizer"].items():
                if isinstance(contents, bytes):
                    Path(folder, Path(name).name).write_bytes(contents)
            # Not srsly, which would write a layer_norm_eps of 1e-12 as 0.
            Path(folder, "config.json").write_text(json.dumps(saved["config"]))
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            transformer = AutoModel.from_config(config, trust_remote_code=False)
            encoder = cls(transformer, _load_tokenizer(Path(folder)), None)
        state = safetensors.torch.load(saved["state"])
        # The state has the adapters too, which are loaded once they have been added.
        # It may lack the pooler, which is never used.
        weights = {
            name: blank if name.startswith("pooler") else state[name]
            for name, blank in transformer.state_dict().items()
        }
        transformer.load_state_dict(weights)
        encoder.revision = saved.get("revision")
        return encoder


def _load_tokenizer(folder: Path) -> Any:
    return AutoTokenizer.from_pretrained(folder, trust_remote_code=False)


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the bar and the report on unused layers that every load prints."""

    def hide(make_bar: Any, args: tuple, kwargs: dict[str, Any]) -> Any:
        return make_bar(*args, **{**kwargs, "disable": True})

    with _LOADING, skip_random_init():
        verbosity, hook = logging.get_verbosity(), logging.set_tqdm_hook(hide)
        logging.set_verbosity_error()
        try:
            yield
        finally:
            logging.set_verbosity(verbosity)
            logging.set_tqdm_hook(hook)
