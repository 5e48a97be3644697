"""A Doc as its encoder saw it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy
import torch
from torch import Tensor

from ..annotation.normalized import NormalizedText
from ..models.batching import batch_by_size, join
from ..models.inference import without_gradients
from ..models.parsers.base import Parser

# The words that the heads read together on a CPU, which is fastest inside its cache.
_WORDS_PER_BATCH = 2000


@dataclass
class WordVectors:
    """A vector for each word of a text, and where in the user's text each word lies."""

    text: str
    starts: list[int]
    ends: list[int]
    vectors: Tensor  # [words, width]
    # [words, 2], on the CPU: the logits that a word opens an EDU, and a sentence.
    # It is None until `find_boundaries` has run, and if the model has no such head.
    boundaries: Tensor | None = None

    @classmethod
    def of(cls, text: NormalizedText, token_vectors: Tensor) -> Self:
        """Pick the words' vectors from those of all the normalised copy's tokens."""
        if len(text.rows) < len(text.tokens):
            token_vectors = token_vectors[torch.tensor(text.rows, dtype=torch.long)]
        starts = [start for start, _ in text.offsets]
        ends = [end for _, end in text.offsets]
        return cls(text.original, starts, ends, token_vectors)

    def __len__(self) -> int:
        return len(self.starts)

    def overlapping(self, spans: Sequence[tuple[int, int]]) -> Tensor:
        """Give the range of words that each span of characters touches: [spans, 2].

        No range is empty: a span that touches no word gets the next one, or else the last.
        """
        ranges = []
        for start, end in spans:
            first = self.word_at(start)
            ranges.append((first, max(bisect_left(self.starts, end), first + 1)))
        return torch.from_numpy(numpy.array(ranges, dtype="int64").reshape(-1, 2))

    def word_at(self, character: int) -> int:
        """Give the word that has a character, or else the next one, or else the last."""
        return min(bisect_right(self.ends, character), len(self) - 1)

    def opens_sentence(self, characters: Sequence[int]) -> list[bool] | None:
        """Tell whether the boundary head opens a sentence at each of some EDUs' starts."""
        if self.boundaries is None:
            return None
        words = [self.word_at(character) for character in characters]
        return (self.boundaries.numpy()[words, 1] > 0).tolist()


def plan_head_batches(vectors: Sequence[Tensor]) -> list[list[int]]:
    """Group texts for the parser's heads, by their word vectors, as lists of indices."""
    limit = _WORDS_PER_BATCH if vectors and vectors[0].is_cpu else math.inf
    return batch_by_size([len(words) for words in vectors], limit)


def find_boundaries(module: Parser, encoded: Sequence[WordVectors]) -> None:
    """Set the `boundaries` of each text that has none yet, if the module has that head."""
    if module.boundaries is None:
        return
    texts = [words for words in encoded if words and words.boundaries is None]
    for batch in plan_head_batches([words.vectors for words in texts]):
        lengths = [len(texts[i]) for i in batch]
        vectors = join([texts[i].vectors for i in batch])
        with without_gradients(vectors.device):
            logits = module.boundaries(vectors, lengths)
        for i, part in zip(batch, logits.cpu().split(lengths), strict=True):
            texts[i].boundaries = part
