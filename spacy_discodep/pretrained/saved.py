"""What a component saves of a model that it shares, so that it can be loaded alone."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import srsly
from spacy.util import load_config

from ..layers.base_encoder import BaseEncoder
from ..layers.encoder import find_encoder_shim
from . import weights
from .file import WeightsFile
from .names import DEFAULT
from .shared import SharedModel


@dataclass
class SavedModel:
    """digest: tells whether another component's model is this one.

    description, tensors: as in a weights file, if the model could be one.
    encoder: the base encoder, unless a later component saves it.
    """

    digest: str
    options: dict[str, Any]
    description: dict[str, Any] | None = None
    tensors: bytes | None = None
    encoder: bytes | None = None

    @classmethod
    def of(cls, shared: SharedModel, *, with_encoder: bool) -> Self:
        saved = cls(weights.digest(shared.load()), asdict(shared.options))
        try:
            file = weights.extract(
                shared.model, shared.labels, shared.cfg.get("license")
            )
        except ValueError:
            return saved
        saved.description = dict(vars(file))
        saved.tensors = safetensors.torch.save(saved.description.pop("tensors"))
        shim = find_encoder_shim(shared.tok2vec)
        if with_encoder and shim and shim.architecture["save_encoder"]:
            saved.encoder = shim.base.to_bytes()
        return saved

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(vars(self))

    def restore(self, shared: SharedModel) -> SharedModel:
        assert self.description is not None and self.tensors is not None
        file = WeightsFile(
            **self.description, tensors=safetensors.torch.load(self.tensors)
        )
        base = BaseEncoder.from_bytes(self.encoder) if self.encoder else None
        shared.restore_file(file, base)
        vars(shared.options).update(self.options)
        return shared


def restore_spare_parser(shared: SharedModel, state: dict[str, Any]) -> None:
    """Read the whole parser that release 0.1 saved where a pipeline had none of its own."""
    shared.restore_cfg(srsly.json_loads(state["cfg"]))
    shared.restore(state["model"])
    shared.options.precision = "float32"


def restore_excluded_parser(
    shared: SharedModel, pipeline: Path | None, pretrained: str | None
) -> bool:
    """Read the shipped model of a saved pipeline's parser, if its folder has that."""
    if pipeline is None or not (pipeline / "config.cfg").exists():
        return False
    components = load_config(pipeline / "config.cfg", interpolate=True)["components"]
    for name, settings in components.items():
        is_parser = settings.get("factory") == "discourse_parser"
        if is_parser and pretrained in (None, settings["pretrained"] or DEFAULT):
            if settings["model"] is not None or not (pipeline / name).exists():
                return False
            shared.restore_cfg(srsly.read_json(pipeline / name / "cfg"))
            shared.restore((pipeline / name / "model").read_bytes())
            options = vars(shared.options)
            options.update({key: settings[key] for key in options.keys() & settings})
            return True
    return False
