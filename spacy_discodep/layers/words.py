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
    """A vector for each word of a text, and where in the user's text each word lies."""

    text: str
    starts: Tensor  # [words]
    ends: Tensor  # [words]
    vectors: Tensor  # [words, width]
    # [words, 2], on the CPU: the logits that a word opens an EDU, and a sentence.
    # It is None if the model has no boundary head.
    boundaries: Tensor | None = None

    @classmethod
    def of(cls, text: NormalizedText, token_vectors: Tensor) -> Self:
        """Pick the words' vectors from those of all the normalised copy's tokens."""
        return cls(text.original, *_unzip(text.offsets), token_vectors[text.rows])

    def __len__(self) -> int:
        return len(self.starts)

    def overlapping(self, spans: Sequence[tuple[int, int]]) -> Tensor:
        """Give the range of words that each span of characters touches: [spans, 2].

        No range is empty: a span that touches no word gets the next one, or else the last.
        """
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
