"""Cutting a Doc into windows of word pieces, so that none is lost."""

import math
from itertools import pairwise
from typing import Any

import numpy
import torch
from spacy.tokens import Doc

from ..models.adapters import Pieces

_INSIDE_WORD, _WORD, _AFTER_STOP, _SENTENCE, _PARAGRAPH = range(5)


def cut_pieces(
    doc: Doc, tokenizer: Any, window: int, *, by_sentence: bool = False
) -> Pieces:
    """Cut a Doc into windows of at most `window` pieces, the special ones included."""
    text = doc.text
    encoded = tokenizer(
        text,
        add_special_tokens=False,
        split_special_tokens=True,
        return_offsets_mapping=True,
        verbose=False,
    )
    pieces = [
        (*offsets, piece)
        for offsets, piece in zip(
            encoded.offset_mapping, encoded.input_ids, strict=True
        )
    ]
    # Most tokenisers drop whitespace, and would run a heading into the next paragraph.
    pieces += [
        (t.idx, t.idx + 1, tokenizer.sep_token_id) for t in doc if t.text == "\n\n"
    ]
    pieces.sort(key=lambda piece: piece[0])
    starts, ends, ids = numpy.array(pieces, dtype="int64").reshape(-1, 3).T
    token_starts, lengths = doc.to_array(["IDX", "LENGTH"]).astype("int64").T
    first = numpy.maximum.accumulate(ends).searchsorted(token_starts, side="right")
    stop = numpy.maximum(first, starts.searchsorted(token_starts + lengths))
    ranks = [_rank(text, start) for start in starts.tolist()]
    forced = [
        i for i, rank in enumerate(ranks) if by_sentence and i and rank >= _SENTENCE
    ]
    cuts = [0]
    for start, end in pairwise([0, *forced, len(ranks)]):
        cuts += [start + cut for cut in _cuts(ranks[start:end], window - 2)[1:]]
    windows = [
        torch.tensor(
            [tokenizer.cls_token_id, *ids[a:b].tolist(), tokenizer.sep_token_id]
        )
        for a, b in pairwise(cuts)
    ]
    return Pieces(windows, torch.from_numpy(numpy.stack([first, stop], axis=1)))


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
