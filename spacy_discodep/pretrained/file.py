"""The weights file, which `pretrained` names. docs/models.md describes its format."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import torch
from safetensors import safe_open
from torch import Tensor

from ..layers.base_encoder import BaseEncoder
from ..layers.embedded_encoder import EmbeddedEncoder
from .architecture import check_architecture
from .names import locate

_FORMAT = 4
# The key of our JSON in the file's metadata.
_METADATA_KEY = "spacy-discodep"
# The prefix of an embedded encoder's tensors.
_BASE = "base."
# The suffix of the tensor that has the scale of each row of an 8-bit matrix.
_SCALES = ".row_scales"
# The fewest numbers of a matrix that is stored in 8 bits. Smaller ones would save little,
# and they include the bands' statistics, which need their digits.
_SMALLEST_QUANTIZED = 4096


@dataclass
class WeightsFile:
    """The contents of a weights file: a trained parser, its adapters and its centroids.

    architecture: the config of the parser's model.
    labels: its relations.
    encoder_hash: a digest of the base encoder's weights.
    setup_hash: a digest of that encoder's tokeniser and config, or None to check neither.
    tensors: the trained weights, under "encoder." and "parser.", and the "centroids".
    base: the base encoder, if it is not to be loaded by its name. Only an embedded one
        is written to the file.
    """

    architecture: dict[str, Any]
    labels: list[str]
    encoder_hash: str
    setup_hash: str | None = None
    license: str | None = None
    tensors: dict[str, Tensor] = field(default_factory=dict)
    base: BaseEncoder | None = None

    def __post_init__(self) -> None:
        check_architecture(self.architecture)
        texts = self.encoder_hash, self.setup_hash or "", self.license or ""
        if not all(isinstance(text, str) for text in (*self.labels, *texts)):
            raise ValueError("its labels, hashes and licence must be strings.")

    @property
    def description(self) -> dict[str, Any]:
        """The fields other than the weights, as JSON values."""
        return {
            "architecture": self.architecture,
            "labels": self.labels,
            "encoder_hash": self.encoder_hash,
            "setup_hash": self.setup_hash,
            "license": self.license,
        }

    @classmethod
    def read(cls, pretrained: str, *, tensors: bool = True) -> Self:
        """Read a shipped model by its name, or any weights file by its path.

        tensors: with False, read only the description, which is quick.
        """
        path = locate(pretrained)
        try:
            return cls._read(path, tensors)
        except OSError:
            raise
        except ValueError as error:
            raise ValueError(f"{path} is refused: {error}") from None
        except Exception as error:  # The tokeniser's library raises plain ones.
            raise ValueError(
                f"{path} is damaged, or is not a model from `discodep export`."
            ) from error

    @classmethod
    def _read(cls, path: Path, with_tensors: bool) -> Self:
        with safe_open(path, framework="pt") as opened:
            metadata = json.loads((opened.metadata() or {})[_METADATA_KEY])
            names = opened.keys() if with_tensors else ()
            stored = {name: opened.get_tensor(name) for name in names}
        if metadata.pop("format") > _FORMAT:
            raise ValueError("it needs a later spacy-discodep. Upgrade that.")
        embedded = metadata.pop("embedded", None)
        file = cls(**metadata, tensors=_to_float32(stored))
        if embedded and with_tensors:
            if isinstance(embedded, str):  # As format 3 has it.
                embedded = json.loads(embedded)
            base_weights = file.part(_BASE)
            file.base = EmbeddedEncoder(embedded, base_weights)
            for name in base_weights:
                del file.tensors[_BASE + name]
        return file

    def write(self, path: Path, *, quantize: bool = False) -> None:
        """Write the file, with its tensors in 16 bits.

        quantize: store the large matrices in 8 bits instead.
        """
        metadata = {**self.description, "format": _FORMAT}
        tensors = dict(self.tensors)
        if isinstance(self.base, EmbeddedEncoder):
            metadata["embedded"] = self.base.description
            for name, weight in self.base.weights.items():
                tensors[_BASE + name] = weight
        stored = {}
        for name, tensor in tensors.items():
            tensor = tensor.to("cpu", torch.float32)
            # An embedded encoder came in 8 bits, so it loses nothing in them.
            in_8_bits = quantize or name.startswith(_BASE)
            if in_8_bits and tensor.ndim > 1 and tensor.numel() >= _SMALLEST_QUANTIZED:
                stored[name], stored[name + _SCALES] = _quantize(tensor)
            else:
                stored[name] = tensor.half().contiguous()
        # Not srsly, which would write a layer_norm_eps of 1e-12 as 0.
        header = {_METADATA_KEY: json.dumps(metadata)}
        path.write_bytes(safetensors.torch.save(stored, header))

    def allow_links(self) -> None:
        """Give the architecture a link head, if it is one that can have it."""
        if self.architecture["@architectures"] == "spacy-discodep.BiaffineParser.v1":
            self.architecture["links"] = True

    def part(self, prefix: str) -> dict[str, Tensor]:
        """Give the tensors under a prefix such as "encoder.", named without it."""
        return {
            name.removeprefix(prefix): tensor
            for name, tensor in self.tensors.items()
            if name.startswith(prefix)
        }


def _quantize(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """Give a matrix in int8, and the scale that each of its rows is to be multiplied by."""
    largest = matrix.abs().amax(tuple(range(1, matrix.ndim)), keepdim=True)
    scales = largest.clamp(min=1e-12) / 127
    return (matrix / scales).round().to(torch.int8).contiguous(), scales


def _to_float32(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    tensors = {}
    for name, tensor in stored.items():
        if tensor.dtype == torch.int8:
            tensors[name] = tensor.float().mul_(stored[name + _SCALES])
        elif not name.endswith(_SCALES):
            tensors[name] = tensor.float()
    return tensors
