"""Cutting a text into windows of word pieces, so that none is lost."""

import math
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

import numpy
import torch
from tokenizers import Tokenizer

from ..annotation.normalized import NormalizedText
from ..models.encoders.transformer import Pieces

# A window has one special piece at each end.
_SPECIAL_PIECES = 2
# Enough characters before a piece to see a full stop, a closing quote and a space.
_LOOKBEHIND = 4


class _Place(IntEnum):
    """Where a piece starts, from the worst place for opening a window to the best."""

    INSIDE_WORD = 0
    WORD = 1
    LOWER_CASE_AFTER_STOP = 2
    SENTENCE = 3
    PARAGRAPH = 4


class PieceCutter:
    """Tokenises a text for a transformer. Any number of threads may share one.

    opening, closing: the ids of the special pieces around a window.
    case_step: what a piece's id grows by with a capital, and again with all capitals.
    """

    def __init__(
        self, backend: Tokenizer, opening: int, closing: int, case_step: int = 0
    ) -> None:
        self.backend = backend
        self.backend.no_truncation()
        self.backend.no_padding()
        # So that "[SEP]" in a user's text is just text.
        self.backend.encode_special_tokens = True
        self.opening = opening
        self.closing = closing
        self.case_step = case_step

    def __call__(
        self, normalized: NormalizedText, window: int, *, by_sentence: bool = False
    ) -> Pieces:
        """Cut a text into windows of at most `window` pieces, the special ones included.

        by_sentence: open a window at every sentence, going by the punctuation.
        """
        text, tokens = normalized.text, normalized.tokens
        ids, starts, ends = self._tokenize(text)
        lengths = numpy.array([len(token) for token in tokens], dtype="int64")
        strides = lengths + numpy.array(normalized.spaces, dtype="int64")
        token_starts = strides.cumsum() - strides
        if "\n\n" in text:
            # Most tokenisers drop whitespace, and would run a heading into its paragraph.
            breaks = token_starts[[token == "\n\n" for token in tokens]]
            indices = starts.searchsorted(breaks, side="right")
            ids = numpy.insert(ids, indices, self.closing)
            starts = numpy.insert(starts, indices, breaks)
            ends = numpy.insert(ends, indices, breaks + 1)

        # Each token has the pieces that overlap it, from `first` up to `stop`.
        first = numpy.maximum.accumulate(ends).searchsorted(token_starts, side="right")
        stop = numpy.maximum(first, starts.searchsorted(token_starts + lengths))

        size = window - _SPECIAL_PIECES
        cuts = [0, len(ids)]
        if by_sentence or len(ids) > size:
            places = [_judge_place(text, start) for start in starts.tolist()]
            cuts = _cut_windows(places, size, by_sentence)
        opening, closing = [self.opening], [self.closing]
        windows = [
            torch.from_numpy(numpy.concatenate([opening, ids[start:end], closing]))
            for start, end in pairwise(cuts)
        ]
        return Pieces(windows, torch.from_numpy(numpy.stack([first, stop], axis=1)))

    def _tokenize(
        self, text: str
    ) -> tuple[numpy.ndarray, numpy.ndarray, numpy.ndarray]:
        """Give the ids of a text's pieces, and the characters where they start and end."""
        encoded = self.backend.encode(text, add_special_tokens=False)
        offsets = encoded.offsets
        ids = numpy.array(encoded.ids, dtype="int64")
        if self.case_step and offsets:
            # 0 for "bill", 1 for "Bill" and 2 for "BILL".
            cases = [
                text[start : start + 1].isupper() + text[start:end].isupper()
                for start, end in offsets
            ]
            ids += self.case_step * numpy.array(cases)
        starts, ends = numpy.array(offsets, dtype="int64").reshape(-1, 2).T
        return ids, starts, ends


def _judge_place(text: str, start: int) -> _Place:
    """Tell what a piece opens, going by the characters alone."""
    before = text[max(0, start - _LOOKBEHIND) : start]
    if before.endswith("\n\n"):
        return _Place.PARAGRAPH
    if before.endswith(("。", "！", "？")):
        return _Place.SENTENCE
    # A space after a hyphen may be a wrapped line, which must not move a window.
    if not before[-1:].isspace() or before.rstrip().endswith("-"):
        return _Place.INSIDE_WORD
    if not before.rstrip(" \"'”’)").endswith((".", "!", "?")):
        return _Place.WORD
    return _Place.LOWER_CASE_AFTER_STOP if text[start].islower() else _Place.SENTENCE


def _cut_windows(places: Sequence[_Place], size: int, by_sentence: bool) -> list[int]:
    """Give the piece at which each window starts, and then the number of pieces."""
    forced = []
    if by_sentence:
        forced = [i for i in range(1, len(places)) if places[i] >= _Place.SENTENCE]
    cuts = [0]
    for start, end in pairwise([0, *forced, len(places)]):
        cuts += [start + cut for cut in _cut_evenly(places[start:end], size)]
    return cuts


def _cut_evenly(places: Sequence[_Place], size: int) -> list[int]:
    """Give the ends of windows of about equal length, cut at the best places.

    Every window but the last is at least half full. Of equally good places, the one that
    is nearest to an even division wins.
    """
    ends = []
    start = 0
    while (remaining := len(places) - start) > size:
        even_end = start + remaining / math.ceil(remaining / size)
        allowed = range(start + (size + 1) // 2, start + size + 1)
        _, _, start = max((places[end], -abs(end - even_end), end) for end in allowed)
        ends.append(start)
    return [*ends, len(places)]
