"""A Doc's signals, in their span group."""

from bisect import bisect_left
from collections.abc import Sequence

from spacy.tokens import Doc, Span

from ..trees.signals import Signal
from . import storage


def write_signals(doc: Doc, signals: Sequence[Signal], bounds: storage.Bounds) -> None:
    """Store signals. Each takes in the whole of the tokens that it touches."""
    starts = doc.to_array("IDX").tolist() if signals else []
    spans = []
    for start, end, kind, edu in signals:
        first, stop = storage.touched_tokens(starts, start, end)
        # Relative to the EDU that it starts in, so that it holds after Doc.from_docs.
        home = bisect_left(bounds, (first + 1,)) - 1
        offset = "" if edu is None else str(edu - home)
        spans.append(Span(doc, first, stop, label=kind, kb_id=offset))
    doc.spans[storage.SIGNALS] = spans


def read_signals(doc: Doc) -> tuple[Signal, ...]:
    """Give a Doc's signals by their characters, as a Tree has them."""
    return tuple(
        Signal(span.start_char, span.end_char, span.label_, storage.owner_of(span))
        for span in doc.spans.get(storage.SIGNALS, ())
    )


def find_signals(doc: Doc, edu: int) -> list[Span]:
    """Give the Spans that signal one EDU's relation."""

    def by_owner() -> dict[int | None, list[int]]:
        numbers: dict[int | None, list[int]] = {}
        for i, signal in enumerate(read_signals(doc)):
            numbers.setdefault(signal.edu, []).append(i)
        return numbers

    if storage.SIGNALS not in doc.spans:
        return []
    numbers = storage.read_index(doc, storage.SIGNALS, by_owner)
    return [doc.spans[storage.SIGNALS][i] for i in numbers.get(edu, ())]
