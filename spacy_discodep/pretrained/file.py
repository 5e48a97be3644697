"""The weights file: what was trained here. docs/models.md describes it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import srsly
import torch
from safetensors import safe_open
from torch import Tensor

from ..layers.base_encoder import BaseEncoder, encoder_from_bytes, encoder_to_bytes
from ..layers.embedded_encoder import EmbeddedEncoder
from .architecture import check_architecture
from .names import DEFAULT, locate

_FORMAT = 3
_KEY = "spacy-discodep"
_BASE = "base."
_SCALES = ".row_scales"
# Smaller matrices would save little. They include the bands' statistics, which need
# their digits.
_LARGE = 4096


@dataclass
class WeightsFile:
    """encoder_hash, setup_hash: of the encoder's weights, and of its tokeniser and config.

    base: the encoder, if it is not to be loaded by its name. A file holds an embedded one.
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

    @classmethod
    def read(cls, pretrained: str, *, tensors: bool = True) -> Self:
        path = locate(pretrained)
        try:
            with safe_open(path, framework="pt") as file:
                meta = srsly.json_loads((file.metadata() or {})[_KEY])
                names = file.keys() if tensors else ()
                stored = {name: file.get_tensor(name) for name in names}
            if meta.pop("format") > _FORMAT:
                raise ValueError("it needs a later spacy-discodep. Upgrade that.")
            embedded = meta.pop("embedded", None)
            found = cls(**meta, tensors=_expand(stored))
            if embedded and tensors:
                weights = found.part(_BASE)
                found.base = EmbeddedEncoder(json.loads(embedded), weights)
                for name in weights:
                    del found.tensors[_BASE + name]
            return found
        except OSError:
            raise
        except ValueError as error:
            raise ValueError(f"{path} is refused: {error}") from None
        except Exception as error:  # The tokeniser's library raises plain ones.
            raise ValueError(
                f"{path} is damaged, or is not a model from `discodep export`."
            ) from error

    def write(self, path: Path, *, quantize: bool = False) -> None:
        """quantize: store large matrices in 8 bits, and not in 16 like the rest."""
        meta = {**vars(self), "format": _FORMAT}
        tensors, base = dict(meta.pop("tensors")), meta.pop("base")
        if isinstance(base, EmbeddedEncoder):
            # Not srsly, which would write a layer_norm_eps of 1e-12 as 0.
            meta["embedded"] = json.dumps(base.description)
            tensors |= {_BASE + name: weight for name, weight in base.weights.items()}
        stored = {}
        for name, tensor in tensors.items():
            tensor = tensor.to("cpu", torch.float32)
            # An embedded encoder came in 8 bits, so it loses nothing in them.
            in_8_bits = quantize or name.startswith(_BASE)
            if in_8_bits and tensor.ndim > 1 and tensor.numel() >= _LARGE:
                stored[name], stored[name + _SCALES] = _quantize(tensor)
            else:
                stored[name] = tensor.half().contiguous()
        path.write_bytes(safetensors.torch.save(stored, {_KEY: srsly.json_dumps(meta)}))

    def to_dict(self) -> dict[str, Any]:
        """For a saved pipeline, which keeps every digit, and any encoder."""
        description = dict(vars(self))
        tensors, base = description.pop("tensors"), description.pop("base")
        return {
            "description": description,
            "tensors": safetensors.torch.save(tensors),
            "encoder": base and encoder_to_bytes(base),
        }

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        file = cls(
            **saved["description"], tensors=safetensors.torch.load(saved["tensors"])
        )
        if saved["encoder"]:
            file.base = encoder_from_bytes(saved["encoder"])
        elif file.encoder_hash == cls.read(DEFAULT, tensors=False).encoder_hash:
            file.base = cls.read(DEFAULT).base
        return file

    def part(self, prefix: str) -> dict[str, Tensor]:
        """The tensors under a prefix such as "encoder.", without it."""
        return {
            name.removeprefix(prefix): tensor
            for name, tensor in self.tensors.items()
            if name.startswith(prefix)
        }


def _quantize(matrix: Tensor) -> tuple[Tensor, Tensor]:
    largest = matrix.abs().amax(tuple(range(1, matrix.ndim)), keepdim=True)
    scales = largest.clamp(min=1e-12) / 127
    return (matrix / scales).round().to(torch.int8).contiguous(), scales


def _expand(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {
        name: tensor.float().mul_(stored[name + _SCALES])
        if tensor.dtype == torch.int8
        else tensor.float()
        for name, tensor in stored.items()
        if not name.endswith(_SCALES)
    }
