"""A Doc as its encoder saw it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from ..annotation.normalized import NormalizedText
from ..models.parsers.base import Parser, fetch


@dataclass
class WordVectors:
    """A vector for each word. Offsets are characters of the user's text."""

    text: str
    starts: Tensor  # [words]
    ends: Tensor  # [words]
    vectors: Tensor  # [words, width]
    # [words, 2], on the host, if the model has that head.
    boundaries: Tensor | None = None

    @classmethod
    def of(cls, text: NormalizedText, token_vectors: Tensor) -> Self:
        return cls(text.original, *_unzip(text.offsets), token_vectors[text.rows])

    def __len__(self) -> int:
        return len(self.starts)

    def overlapping(self, spans: Sequence[tuple[int, int]]) -> Tensor:
        """[spans, 2]: the range of words, never empty, that each span touches."""
        starts, ends = _unzip(spans)
        first = torch.searchsorted(self.ends, starts, right=True)
        first = first.clamp(max=len(self) - 1)
        stop = torch.searchsorted(self.starts, ends).maximum(first + 1)
        return torch.stack([first, stop], dim=1)


@torch.no_grad()
def find_boundaries(module: Parser, encoded: Sequence[WordVectors]) -> None:
    """Set the `boundaries` of each document, if the module has a head for them."""
    if module.boundaries is None:
        return
    encoded = [words for words in encoded if words]
    all_logits = fetch([module.boundaries(words.vectors) for words in encoded])
    for words, logits in zip(encoded, all_logits, strict=True):
        words.boundaries = logits


def _unzip(spans: Sequence[tuple[int, int]]) -> tuple[Tensor, Tensor]:
    starts, ends = torch.tensor(spans, dtype=torch.long).reshape(-1, 2).T.contiguous()
    return starts, ends
