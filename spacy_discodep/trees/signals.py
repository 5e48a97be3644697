"""The words that show a relation."""

from collections.abc import Iterable
from typing import NamedTuple

MARKER = "marker"  # A connective, such as "unless".
SOURCE = "source"  # Who is quoted, such as "the mayor".
CUE = "cue"  # Another telling word, such as "denied".
SIGNAL_KINDS = (MARKER, SOURCE, CUE)


class Signal(NamedTuple):
    """A run of words that shows a relation, by its character offsets.

    Attributes:
        kind: "marker" (unless), "source" (the mayor) or "cue" (denied).
        edu: The EDU whose relation to its head it shows, or None for no arc of the tree.
    """

    start: int
    end: int
    kind: str
    edu: int | None


class TreebankSignal(NamedTuple):
    """A signal of any kind, as an enhanced RST treebank has it.

    Attributes:
        type, subtype: The treebank's names for it, such as "lexical", "indicative_word".
        spans: The character offsets of each of its runs of words.
        status: How it was annotated, such as "gold".
        edu: The EDU whose arc it shows, unless it has an `edge`.
        edge: The index of the secondary edge that it shows.
        height: Set only if it is on a constituent of `edu` that lies below the arc, as
            a first nucleus does. It counts as the heights of a SecondaryEdge do.
    """

    type: str
    subtype: str
    spans: tuple[tuple[int, int], ...]
    status: str | None = None
    edu: int | None = None
    edge: int | None = None
    height: int | None = None


class SecondaryEdge(NamedTuple):
    """A relation between two constituents that is no part of the tree.

    Attributes:
        source, target: The head EDU of the dependent end, and of the other end.
        source_height, target_height: Which of the constituents that the EDU heads is
            meant: 0 for the EDU itself, 1 for the next above it, and so on.
    """

    relation: str | None
    source: int
    target: int
    source_height: int
    target_height: int


def in_text_order(signals: Iterable[Signal]) -> tuple[Signal, ...]:
    """Sort signals by their offsets, and drop any that are repeated."""

    def key(signal: Signal) -> tuple[int, int, str, int, bool]:
        start, end, kind, edu = signal
        return start, end, kind, edu or 0, edu is None

    return tuple(sorted(set(signals), key=key))
