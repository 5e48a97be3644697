"""Cutting a Doc into windows of word pieces, so that none is lost."""

import math
from itertools import pairwise

import numpy
import torch
from spacy.tokens import Doc
from tokenizers import Tokenizer

from ..models.encoders.transformer import Pieces

_INSIDE_WORD, _WORD, _AFTER_STOP, _SENTENCE, _PARAGRAPH = range(5)


class PieceCutter:
    """Any number of threads may share one.

    opening, closing: the ids of the special pieces around a window.
    case_step: what a piece's id grows by with a capital, and again with all capitals.
    """

    def __init__(
        self, backend: Tokenizer, opening: int, closing: int, case_step: int = 0
    ) -> None:
        self.backend = backend
        self.backend.no_truncation()
        self.backend.no_padding()
        self.backend.encode_special_tokens = True
        self.opening, self.closing, self.case_step = opening, closing, case_step

    def __call__(self, doc: Doc, window: int, *, by_sentence: bool = False) -> Pieces:
        """Cut a Doc into windows of at most `window` pieces, the special ones included."""
        text = doc.text
        encoded = self.backend.encode(text, add_special_tokens=False)
        offsets, ids = encoded.offsets, numpy.array(encoded.ids, dtype="int64")
        if self.case_step and offsets:
            cases = [
                text[a : a + 1].isupper() + text[a:b].isupper() for a, b in offsets
            ]
            ids += self.case_step * numpy.array(cases)
        starts, ends = numpy.array(offsets, dtype="int64").reshape(-1, 2).T
        token_starts, lengths = doc.to_array(["IDX", "LENGTH"]).astype("int64").T
        if "\n\n" in text:
            # Most tokenisers drop whitespace, and would run a heading into its paragraph.
            breaks = token_starts[doc.to_array("ORTH") == doc.vocab.strings["\n\n"]]
            places = starts.searchsorted(breaks, side="right")
            ids = numpy.insert(ids, places, self.closing)
            starts = numpy.insert(starts, places, breaks)
            ends = numpy.insert(ends, places, breaks + 1)
        first = numpy.maximum.accumulate(ends).searchsorted(token_starts, side="right")
        stop = numpy.maximum(first, starts.searchsorted(token_starts + lengths))
        cuts = [0, len(ids)]
        if by_sentence or len(ids) > window - 2:
            ranks = [_rank(text, start) for start in starts.tolist()]
            cuts = _cut_windows(ranks, window - 2, by_sentence)
        windows = [
            torch.from_numpy(numpy.r_[self.opening, ids[a:b], self.closing])
            for a, b in pairwise(cuts)
        ]
        return Pieces(windows, torch.from_numpy(numpy.stack([first, stop], axis=1)))


def _cut_windows(ranks: list[int], size: int, by_sentence: bool) -> list[int]:
    forced = [
        i for i, rank in enumerate(ranks) if by_sentence and i and rank >= _SENTENCE
    ]
    cuts = [0]
    for start, end in pairwise([0, *forced, len(ranks)]):
        cuts += [start + cut for cut in _cuts(ranks[start:end], size)[1:]]
    return cuts


def _rank(text: str, start: int) -> int:
    """How good a place this is to open a window, going by the characters alone."""
    before = text[max(0, start - 4) : start]
    if before.endswith("\n\n"):
        return _PARAGRAPH
    if before.endswith(("。", "！", "？")):
        return _SENTENCE
    # A space after a hyphen may be a wrapped line, which must not move a window.
    if not before[-1:].isspace() or before.rstrip().endswith("-"):
        return _INSIDE_WORD
    if not before.rstrip(" \"'”’)").endswith((".", "!", "?")):
        return _WORD
    return _AFTER_STOP if text[start].islower() else _SENTENCE


def _cuts(ranks: list[int], size: int) -> list[int]:
    """Cut at the best-ranked places, into windows of about equal length."""
    cuts = [0]
    while (left := len(ranks) - cuts[-1]) > size:
        even = cuts[-1] + left / math.ceil(left / size)
        allowed = range(cuts[-1] + (size + 1) // 2, cuts[-1] + size + 1)
        cuts.append(max((ranks[i], -abs(i - even), i) for i in allowed)[2])
    return [*cuts, len(ranks)]
