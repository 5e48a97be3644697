"""The weights file: what was trained here, without its encoder. docs/models.md describes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import srsly
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from .architecture import check_architecture
from .names import locate

_FORMAT = 2
_KEY = "spacy-discodep"
_SCALES = ".row_scales"
# Smaller matrices would save little. They include the bands' statistics, which need
# their digits.
_LARGE = 4096


@dataclass
class WeightsFile:
    """encoder_hash, setup_hash: of the encoder's weights, and of its tokeniser and config."""

    architecture: dict[str, Any]
    labels: list[str]
    encoder_hash: str
    setup_hash: str | None = None
    license: str | None = None
    tensors: dict[str, Tensor] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_architecture(self.architecture)
        texts = [
            *self.labels,
            self.encoder_hash,
            self.setup_hash or "",
            self.license or "",
        ]
        if not all(isinstance(text, str) for text in texts):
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
            return cls(**meta, tensors=_expand(stored))
        except (AttributeError, KeyError, SafetensorError, TypeError) as error:
            raise ValueError(
                f"{path} is damaged, or is not a model from `discodep export`."
            ) from error
        except ValueError as error:
            raise ValueError(f"{path} is refused: {error}") from None

    def write(self, path: Path, *, quantize: bool = False) -> None:
        """quantize: store large matrices in 8 bits, and not in 16 like the rest."""
        meta = {**vars(self), "format": _FORMAT}
        stored = {}
        for name, tensor in meta.pop("tensors").items():
            tensor = tensor.to("cpu", torch.float32)
            if quantize and tensor.ndim > 1 and tensor.numel() >= _LARGE:
                stored[name], stored[name + _SCALES] = _quantize(tensor)
            else:
                stored[name] = tensor.half().contiguous()
        path.write_bytes(safetensors.torch.save(stored, {_KEY: srsly.json_dumps(meta)}))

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
        name: tensor * stored[name + _SCALES]
        if tensor.dtype == torch.int8
        else tensor.float()
        for name, tensor in stored.items()
        if not name.endswith(_SCALES)
    }
