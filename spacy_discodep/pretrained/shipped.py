"""The file that a shipped model lives in: what was trained here, without its encoder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import safetensors.torch
import srsly
import torch
from safetensors import SafetensorError, safe_open

DEFAULT = "general"
SUFFIX = ".safetensors"

_FOLDER = Path(__file__).parents[1] / "weights"
_FORMAT = 1
_KEY = "spacy-discodep"


def is_weights(name: str) -> bool:
    """Whether this is a value for `pretrained`."""
    return name.endswith(SUFFIX) or name in _names()


def _names() -> list[str]:
    return sorted(path.stem for path in _FOLDER.glob(f"*{SUFFIX}"))


def locate(pretrained: str) -> Path:
    """The file of a shipped model's name, or of a path from `discodep export`."""
    if pretrained.endswith(SUFFIX):
        return Path(pretrained)
    if pretrained not in (names := _names()):
        raise ValueError(
            f"There is no shipped model named {pretrained!r}. Choose from {names}, "
            f"or give the path of a {SUFFIX} file from `discodep export`."
        )
    return _FOLDER / f"{pretrained}{SUFFIX}"


@dataclass
class Shipped:
    architecture: dict[str, Any]
    labels: list[str]
    encoder_hash: str
    tensors: dict[str, torch.Tensor]

    @classmethod
    def read(cls, pretrained: str) -> Self:
        path = locate(pretrained)
        try:
            with safe_open(path, framework="pt") as file:
                meta = srsly.json_loads((file.metadata() or {})[_KEY])
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        except (SafetensorError, KeyError) as error:
            raise ValueError(
                f"{path} is damaged, or is not a model from `discodep export`."
            ) from error
        if meta.pop("format") > _FORMAT:
            raise ValueError(f"{path} needs a later spacy-discodep. Upgrade it.")
        return cls(**meta, tensors=tensors)

    def write(self, path: Path) -> None:
        meta = {**vars(self), "format": _FORMAT}
        halves = {k: v.to("cpu", torch.float16) for k, v in meta.pop("tensors").items()}
        path.write_bytes(safetensors.torch.save(halves, {_KEY: srsly.json_dumps(meta)}))

    def part(self, prefix: str) -> dict[str, torch.Tensor]:
        """The tensors under a prefix such as "encoder.", without it."""
        return {
            name.removeprefix(prefix): tensor.float()
            for name, tensor in self.tensors.items()
            if name.startswith(prefix)
        }
