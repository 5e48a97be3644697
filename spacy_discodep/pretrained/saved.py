"""What a component saves of a model that it shares, so that it can be loaded alone."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import safetensors.torch
import srsly

from ..layers.base_encoder import BaseEncoder
from ..layers.encoder import find_encoder_shim
from . import weights
from .file import WeightsFile
from .shared import SharedModel


@dataclass
class SavedModel:
    """digest: tells whether another component's model is this one.

    description, tensors: as in a weights file, unless the tok2vec layer is not ours.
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
        if shim := find_encoder_shim(shared.tok2vec):
            file = weights.extract(
                shared.model, shared.labels, shared.cfg.get("license")
            )
            saved.description = dict(vars(file))
            saved.tensors = safetensors.torch.save(saved.description.pop("tensors"))
            if with_encoder and shim.architecture["save_encoder"]:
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
