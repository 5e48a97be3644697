"""What the segmenter and the cluster tagger save of the model that they use."""

from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import srsly

from ..layers.base_encoder import BaseEncoder, encoder_from_bytes, encoder_to_bytes
from ..layers.options import ReadingOptions
from . import weights
from .file import WeightsFile
from .folder import read_encoder
from .names import shipped_files
from .shared import SharedModel


class ModelNotSaved(Exception):
    """A part of the model was left to another component, which is not there."""


@dataclass
class SavedModel:
    """A model as a component saves it, so that it can be loaded without the parser.

    digest: identifies the trained weights, and so tells if another component has them too.
    options: the fields of the model's ReadingOptions.
    description, tensors: the metadata and the trained weights, as in a weights file. They
        are None for an architecture that only the parser can save, such as a CNN.
    encoder: the base encoder, or None if that is left to another component or to the hub.
    is_embedded: whether the encoder came from a weights file, so that the hub lacks it.
    lang: the language that the model was last trained on.
    """

    digest: str
    options: dict[str, Any] = field(default_factory=dict)
    description: dict[str, Any] | None = None
    tensors: bytes | None = None
    encoder: bytes | None = None
    is_embedded: bool = False
    lang: str | None = None

    @classmethod
    def of(cls, shared: SharedModel) -> Self:
        """Describe a model and its trained weights, without its base encoder."""
        model = shared.load()
        digest = weights.digest(weights.trained_tensors(model))
        saved = cls(digest, asdict(shared.options), lang=shared.cfg.get("lang"))
        try:
            file = weights.extract(model, shared.labels, shared.licence)
        except ValueError:  # No weights file could describe this architecture.
            return saved
        saved.description = file.description
        saved.tensors = safetensors.torch.save(file.tensors)
        saved.is_embedded = weights.encoder_shim(model).is_embedded
        return saved

    def with_encoder_of(self, shared: SharedModel) -> Self:
        """Add the model's base encoder, unless its config sets `save_encoder` to false."""
        if self.description is None:
            return self
        shim = weights.encoder_shim(shared.model)
        if not shim.saves_encoder:
            return self
        return replace(self, encoder=encoder_to_bytes(shim.base))

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(vars(self))

    def restore(self, placeholder: SharedModel, folder: Path | None) -> SharedModel:
        """Make a new model from this. Raises ModelNotSaved if a part can't be found.

        placeholder: the model that the component had, whose name and device are kept.
        folder: the saved pipeline that this was read from, if any.
        """
        if self.description is None or self.tensors is None:
            raise ModelNotSaved
        file = WeightsFile(
            **self.description, tensors=safetensors.torch.load(self.tensors)
        )
        if encoder := self.encoder or read_encoder(folder, self.digest):
            file.base = encoder_from_bytes(encoder)
        elif self.is_embedded:
            file.base = _read_shipped_encoder(file.encoder_hash)
        shared = placeholder.new_from(file, ReadingOptions(**self.options))
        if self.lang is not None:
            shared.cfg["lang"] = self.lang
        return shared


def _read_shipped_encoder(encoder_hash: str) -> BaseEncoder | None:
    """Give the embedded encoder that has this hash, if the package holds it."""
    for path in map(str, shipped_files()):
        if WeightsFile.read(path, tensors=False).encoder_hash == encoder_hash:
            return WeightsFile.read(path).base
    raise ModelNotSaved
