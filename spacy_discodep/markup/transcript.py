"""Transcripts of meetings, calls and films, in which each turn is a block."""

from collections.abc import Iterable
from itertools import pairwise

from .labels import Label, find_labels
from .outline import HIDDEN, Outline, OutlineBuilder


def read_transcript(text: str) -> Outline:
    """Find a transcript's turns, and hide their names and times.

    Whatever comes before the first turn, such as a title, is a block of its own.
    """
    labels = find_labels(text)
    visible = hide_labels(text, labels)
    turns = [label for label in labels if label.opens_turn]
    starts = [turn.start for turn in turns] + [len(text)]
    builder = OutlineBuilder(text)
    if starts[0] > 0:
        builder.add("paragraph", 0, visible[: starts[0]])
    for turn, (start, end) in zip(turns, pairwise(starts), strict=True):
        builder.add("turn", start, visible[start:end], title=turn.speaker)
    for label in labels:
        builder.keep_whole(label.start, label.end)
    return builder.finish()


def hide_labels(text: str, labels: Iterable[Label]) -> str:
    """Give a text at the same offsets, with HIDDEN in place of some labels."""
    characters = list(text)
    for label in labels:
        characters[label.start : label.end] = HIDDEN * (label.end - label.start)
    return "".join(characters)
