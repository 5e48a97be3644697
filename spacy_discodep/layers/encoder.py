"""The tok2vec layers that run a pretrained transformer. docs/configs.md has their settings."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, cast

import safetensors.torch
import torch
from spacy.tokens import Doc
from thinc.api import ArgsKwargs, Model, Optimizer
from thinc.types import Floats2d

from ..annotation.normalized import NormalizedText, read_tokens
from ..models.encoders.precision import resolve_precision
from ..models.encoders.transformer import AdaptedTransformer, Cache, Pieces
from .base_encoder import (
    BaseEncoder,
    encoder_from_bytes,
    encoder_to_bytes,
    load_encoder,
)
from .embedded_encoder import EmbeddedEncoder
from .shims import ModuleShim, run_as_tok2vec, to_arrays

Tok2Vec = Model[list[Doc], list[Floats2d]]
DType = Literal["auto", "float32", "bfloat16"]


def build_adapted_transformer_v1(
    name: str,
    rank: int = 16,
    window: int = 256,
    learn_rate_scale: float = 1.0,
    transformer_config: dict[str, Any] = {},  # noqa: B006
    train_dtype: Literal[DType, "int8"] = "float32",
    revision: str | None = None,
    adapted_layers: int | None = None,
    bands: int = 0,
    save_encoder: bool = True,
) -> Tok2Vec:
    """Build a frozen BERT-like encoder that learns through an adapter on each linear layer."""
    if rank < 1:
        raise ValueError(
            f"The rank of the adapters is {rank}. For an encoder without adapters, set "
            "`adapted_layers` to 0, or use spacy-discodep.FrozenTransformer.v1."
        )
    if (adapted_layers or 0) < 0 or bands < 0 or window < 3:
        raise ValueError(
            "`adapted_layers` and `bands` must be 0 or more, and `window` 3 or more."
        )
    architecture = {
        "@architectures": "spacy-discodep.AdaptedTransformer.v1",
        "name": name,
        "rank": rank,
        "window": window,
        "learn_rate_scale": learn_rate_scale,
        "transformer_config": transformer_config,
        "train_dtype": train_dtype,
        "revision": revision,
        "adapted_layers": adapted_layers,
        "bands": bands,
        "save_encoder": save_encoder,
    }
    adapt = partial(
        AdaptedTransformer,
        rank=rank,
        adapted_layers=adapted_layers,
        bands=bands,
        train_dtype=train_dtype,
    )
    return Model(
        "adapted_transformer",
        _forward,
        init=_initialize,
        dims={"nO": None},
        attrs={"window": window},
        shims=[EncoderShim(architecture, adapt)],
    )


def build_frozen_transformer_v1(
    name: str,
    window: int = 256,
    by_sentence: bool = True,
    dtype: DType = "float32",
    save_encoder: bool = True,
    revision: str | None = None,
) -> Tok2Vec:
    """Build a layer that gives the last vectors of a BERT-like encoder, and never learns."""
    architecture = {
        "@architectures": "spacy-discodep.FrozenTransformer.v1",
        "name": name,
        "window": window,
        "by_sentence": by_sentence,
        "dtype": dtype,
        "save_encoder": save_encoder,
        "revision": revision,
    }
    freeze = partial(AdaptedTransformer, rank=0, bands=None)
    return Model(
        "frozen_transformer",
        _forward,
        init=_initialize,
        dims={"nO": None},
        attrs={"window": window, "by_sentence": by_sentence, "frozen": True},
        shims=[EncoderShim(architecture, freeze)],
    )


class EncoderShim(ModuleShim):
    """The shim of a transformer layer: a base encoder, and the module that is built on it.

    It saves the base encoder and its tokeniser too, so that a saved pipeline needs no hub.

    architecture: the layer's config.
    adapt: builds the module on the base encoder's transformer.
    """

    architecture: dict[str, Any]

    def __init__(
        self,
        architecture: dict[str, Any],
        adapt: Callable[[Any], AdaptedTransformer],
    ) -> None:
        super().__init__(self._adapt, architecture)
        self.adapt = adapt
        self.base: BaseEncoder
        self.cache: Cache | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # For `n_process` under spawn: once it has run, a transformer holds closures.
        return type(self), (self.architecture, self.adapt), self.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self.from_bytes(state)

    @property
    def learns(self) -> bool:
        """Whether training changes the layer's vectors."""
        return self.architecture.get("learn_rate_scale", 0) > 0

    @property
    def is_embedded(self) -> bool:
        """Whether the base encoder came from a weights file, and not from the hub."""
        return isinstance(self.base, EmbeddedEncoder)

    @property
    def saves_encoder(self) -> bool:
        """Whether the base encoder is saved. An embedded one can't be loaded by name."""
        return self.is_embedded or self.architecture["save_encoder"]

    @property
    def frozen_dtype(self) -> str:
        """The precision in which the layers that don't learn run during training."""
        dtype = self.architecture.get("train_dtype") or self.architecture["dtype"]
        return resolve_precision("auto" if dtype == "int8" else dtype, self.device)

    def build_on(self, base: BaseEncoder | None = None) -> None:
        """Build the module on this encoder, or else on the one that the settings name."""
        self.base = base or self._load()
        self.build()

    def use_cache(self, cache: Cache) -> None:
        """Keep the frozen layers' vectors in a cache. A saved pipeline forgets this."""
        self.cache = cache
        if self.is_built:
            self.module.cache = cache if self.learns else None

    def encode(self, documents: list[Pieces], precision: str) -> list[torch.Tensor]:
        """Give the token vectors of each document, without a gradient."""
        arithmetic = self.resolve(precision)
        if self.learns or self.cache is None:
            return self.predict(ArgsKwargs((documents, arithmetic), {}))
        # Nothing learns, so whole documents are cached, and not the frozen layers' part.
        trained = safetensors.torch.save(self.get_trained())
        settings = self.module.base_hash, self.module.band_of, arithmetic
        model_key = repr(settings).encode() + hashlib.sha256(trained).digest()

        def fetch(pieces: Pieces, cache: Cache) -> torch.Tensor:
            ids = torch.cat([*pieces.windows, pieces.tokens.flatten()]).numpy()
            inputs = ArgsKwargs(([pieces], arithmetic), {})
            key = model_key + ids.tobytes()
            return cache(key, lambda: self.predict(inputs)[0].cpu())

        return [fetch(pieces, self.cache).to(self.device) for pieces in documents]

    def set_trained(self, weights: Mapping[str, torch.Tensor]) -> None:
        super().set_trained(weights)
        self.module.forget_merged()

    def finish_update(self, optimizer: Optimizer) -> None:
        scale = self.architecture.get("learn_rate_scale", 1.0)
        super().finish_update(cast(Optimizer, partial(optimizer, lr_scale=scale)))
        self.module.forget_merged()

    def resolve(self, precision: str) -> str:
        """Give the arithmetic that a precision stands for on this device."""
        return choose_arithmetic(self.architecture, precision, self.device)

    def _load(self) -> BaseEncoder:
        settings = self.architecture
        config = settings.get("transformer_config", {})
        return load_encoder(settings["name"], settings["revision"], config)

    def _adapt(self) -> AdaptedTransformer:
        module = self.adapt(self.base.transformer.float())
        module.cache = self.cache if self.learns else None
        return module

    def hashes(self) -> tuple[str, str]:
        """Give digests of the base encoder's weights, and of its tokeniser and config."""
        return self.module.base_hash, self.base.setup_hash()

    def check_hashes(self, weights_hash: str, setup_hash: str | None) -> None:
        """Raise a ValueError unless the base encoder has these digests.

        setup_hash: with None, the tokeniser and the config are not checked.
        """
        actual_weights_hash, actual_setup_hash = self.hashes()
        if weights_hash != actual_weights_hash:
            difference = "its weights differ"
        elif setup_hash not in (None, actual_setup_hash):
            difference = "its tokeniser or its config differs"
        else:
            return
        raise ValueError(
            f"These weights were trained on another copy of {self.architecture['name']} "
            f"than the encoder at {self.base.origin}: {difference}. Check the encoder's "
            "name, or remove that folder, so that the right one is downloaded."
        )

    def _to_dict(self) -> dict[str, Any]:
        if self.saves_encoder:
            return {**super()._to_dict(), "base": encoder_to_bytes(self.base)}
        return {**super()._to_dict(), "base": None, "hashes": self.hashes()}

    def _from_dict(self, saved: dict[str, Any]) -> None:
        base = saved["base"]
        self.base = self._load() if base is None else encoder_from_bytes(base)
        super()._from_dict(saved)
        if "hashes" in saved:
            self.check_hashes(*saved["hashes"])


def choose_arithmetic(
    architecture: Mapping[str, Any], precision: str, device: torch.device
) -> str:
    """Give the arithmetic in which a layer with this config predicts.

    For "auto", a FrozenTransformer's `dtype` decides.
    """
    if precision == "auto" and "dtype" in architecture:
        return resolve_precision(architecture["dtype"], device)
    return resolve_precision(precision, device, architecture["name"])


def find_encoder_shim(tok2vec: Model) -> EncoderShim | None:
    """Give the shim of one of our transformer layers, or None for any other layer."""
    return next((shim for shim in tok2vec.shims if isinstance(shim, EncoderShim)), None)


def predict_tensors(
    tok2vec: Model, texts: Sequence[NormalizedText], precision: str
) -> list[torch.Tensor]:
    """Do what `tok2vec.predict` does, in a chosen precision, and give tensors."""
    shim = cast(EncoderShim, tok2vec.shims[0])
    return shim.encode(_cut(tok2vec, texts), precision)


def _initialize(model: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    shim = cast(EncoderShim, model.shims[0])
    if not shim.is_built:
        shim.build_on()
        if X and shim.module.standardizes:
            pieces = _cut(model, list(map(read_tokens, X)))
            shim.module.standardize(pieces, shim.frozen_dtype)
    model.set_dim("nO", shim.base.transformer.config.hidden_size)


def _forward(
    model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    shim = cast(EncoderShim, model.shims[0])
    texts = list(map(read_tokens, docs))
    if is_train and shim.learns:
        return run_as_tok2vec(model, _cut(model, texts), is_train)
    dtype = shim.frozen_dtype if is_train else shim.architecture.get("dtype", "float32")
    return to_arrays(model, predict_tensors(model, texts, dtype)), lambda d_vectors: []


def _cut(model: Model, texts: Sequence[NormalizedText]) -> list[Pieces]:
    """Cut each text into windows of word pieces, by the layer's settings."""
    shim, attrs = cast(EncoderShim, model.shims[0]), model.attrs
    shim.require_built()
    window, by_sentence = attrs["window"], attrs.get("by_sentence", False)
    return [shim.base.cutter(text, window, by_sentence=by_sentence) for text in texts]
