"""The words that show a relation."""

from collections.abc import Iterable
from typing import NamedTuple

MARKER, SOURCE, CUE = SIGNAL_KINDS = "marker", "source", "cue"


class Signal(NamedTuple):
    """A run of words, by its character offsets.

    kind: "marker" (unless), "source" (the mayor) or "cue" (denied).
    edu: the EDU whose relation to its head it shows, or None for no arc of the tree.
    """

    start: int
    end: int
    kind: str
    edu: int | None


class TreebankSignal(NamedTuple):
    """A signal of any kind, as enhanced RST has it, with the offsets of each run of words.

    edu, edge: the EDU whose arc it shows, or the index of a secondary edge.
    height: only if it is on a constituent below that arc, as for a SecondaryEdge.
    """

    type: str
    subtype: str
    spans: tuple[tuple[int, int], ...]
    status: str | None = None
    edu: int | None = None
    edge: int | None = None
    height: int | None = None


class SecondaryEdge(NamedTuple):
    """A relation beside the tree. Each end is a constituent, so high above its head EDU."""

    relation: str | None
    source: int
    target: int
    source_height: int
    target_height: int


def in_text_order(signals: Iterable[Signal]) -> tuple[Signal, ...]:
    return tuple(
        sorted(set(signals), key=lambda s: (*s[:3], s.edu or 0, s.edu is None))
    )
