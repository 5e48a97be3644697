"""A Doc's links: their span group, and `doc._.disc_links`."""

from collections.abc import Sequence
from typing import NamedTuple

from spacy.tokens import Doc, Span

from ..trees.links import LINK_KINDS, Link, Range
from . import storage

_ANTECEDENT = "antecedent"
_CONSEQUENT = "consequent"
_MARKER = "marker"


class DiscourseLink(NamedTuple):
    """A cause, a condition, a contrast or a purpose that a text states.

    Where one side is set inside the other, the outer Span covers the inner one.

    kind: "cause", "condition", "contrast" or "purpose".
    antecedent: the cause, the condition or exception, what is conceded or said first,
        or the goal.
    consequent: the effect, what holds under the condition, what stands against the
        antecedent, or what is done to reach the goal.
    marker: words such as "because" or "unless", or None if the text has none.
    probability: how likely the link is to be right, or None if no model found it.
    """

    kind: str
    antecedent: Span
    consequent: Span
    marker: Span | None
    probability: float | None


def to_spans(doc: Doc, links: Sequence[Link]) -> list[DiscourseLink]:
    """Give links as Spans. Each takes in the whole of the tokens that it touches."""
    starts = doc.to_array("IDX").tolist() if links else []

    def span(characters: Range, label: str) -> Span:
        return Span(doc, *storage.touched_tokens(starts, *characters), label)

    return [
        DiscourseLink(
            link.kind,
            span(link.antecedent, _ANTECEDENT),
            span(link.consequent, _CONSEQUENT),
            span(link.marker, _MARKER) if link.marker else None,
            link.probability,
        )
        for link in links
    ]


def write_links(doc: Doc, links: Sequence[Link]) -> None:
    """Store each link as a span over all of it, followed by the spans of its parts."""
    spans = []
    for kind, antecedent, consequent, marker, probability in to_spans(doc, links):
        parts = [part for part in (antecedent, consequent, marker) if part is not None]
        start, end = min(part.start for part in parts), max(part.end for part in parts)
        stored = "" if probability is None else storage.format_number(probability)
        spans += [Span(doc, start, end, label=kind, kb_id=stored), *parts]
    doc.spans[storage.LINKS] = spans


def read_links(doc: Doc) -> tuple[Link, ...] | None:
    """Give the stored links, or None if the Doc was stored without that group."""
    if storage.LINKS not in doc.spans:
        return None
    found: list[tuple[Span, dict[str, Range]]] = []
    for span in doc.spans[storage.LINKS]:
        if span.label_ in LINK_KINDS:
            found.append((span, {}))
        else:
            _, parts = found[-1]
            parts[span.label_] = span.start_char, span.end_char
    return tuple(
        Link(
            whole.label_,
            parts[_ANTECEDENT],
            parts[_CONSEQUENT],
            parts.get(_MARKER),
            float(whole.kb_id_) if whole.kb_id_ else None,
        )
        for whole, parts in found
    )
