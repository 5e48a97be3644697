"""The span groups that hold a tree. docs/api.md describes this stored format."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import pairwise
from operator import attrgetter

from spacy.tokens import Doc, Span

from ..trees.relations import is_multinuclear
from ..trees.tree import T, number_units, unit_starts
from .links import EduGroup, Links, link

EDUS = "edus"
PROBABILITIES = "edu_probs"
CLUSTERS = "edu_clusters"
SENTENCES = "edu_sents"
PARAGRAPHS = "edu_paras"
RELATION_PROBABILITIES = "edu_rel_probs"
ATTACHMENTS = "edu_attachments"
NUCLEARITY = "edu_nuclearity"

# The groups that describe the arcs, and those that describe only the EDUs.
ARC_GROUPS = (PROBABILITIES, RELATION_PROBABILITIES, ATTACHMENTS, NUCLEARITY)
EDU_GROUPS = (CLUSTERS, SENTENCES, PARAGRAPHS)

NUCLEUS, SATELLITE = "N", "S"

Bounds = Sequence[tuple[int, int]]

_RETOKENIZED = (
    "This Doc was retokenized after its EDUs were set, so they no longer match its "
    "tokens. Merge or split tokens first, and run the discourse components after that."
)


def read_edus(doc: Doc) -> list[Span]:
    try:
        return [_checked(edu) for edu in doc.spans.get(EDUS, ())]
    except IndexError:
        raise ValueError(_RETOKENIZED) from None


def read_edu(doc: Doc, index: int) -> Span:
    try:
        return _checked(doc.spans[EDUS][index])
    except IndexError:
        raise ValueError(_RETOKENIZED) from None


def _checked(edu: Span) -> Span:
    first, last = edu.doc[edu.start], edu.doc[edu.end - 1]
    if first.idx != edu.start_char or last.idx + len(last) != edu.end_char:
        raise ValueError(_RETOKENIZED)
    return edu


def read_bounds(doc: Doc) -> list[tuple[int, int]]:
    return [(edu.start, edu.end) for edu in read_edus(doc)]


def find_edus(doc: Doc, start: int, end: int) -> range:
    """The indices of the EDUs that hold any of the characters from `start` to `end`."""
    group = doc.spans.get(EDUS, ())
    try:
        first = bisect_right(group, start, key=attrgetter("end_char"))
        stop = bisect_left(group, end, first, key=attrgetter("start_char"))
    except IndexError:
        raise ValueError(_RETOKENIZED) from None
    return range(first, stop if start < end else first)


def find_edu(doc: Doc, character: int) -> int | None:
    """The index of the EDU that holds a character, if any does."""
    return next(iter(find_edus(doc, character, character + 1)), None)


def head_of(edu: Span, index: int) -> int | None:
    return index + int(edu.kb_id_) if edu.kb_id_ else None


def read_heads(doc: Doc) -> list[int | None]:
    return [head_of(edu, i) for i, edu in enumerate(read_edus(doc))]


def read_links(doc: Doc) -> Links:
    """Threads that race here work out equal links, so no lock is needed."""
    group = doc.spans[EDUS]
    if not isinstance(group, EduGroup):
        group = EduGroup(doc, name=group.name, attrs=group.attrs, spans=read_edus(doc))
        doc.spans[EDUS] = group
    if (links := group.links) is None:
        links = group.links = link(read_heads(doc))
    return links


def write_edus(doc: Doc, bounds: Iterable[tuple[int, int]]) -> None:
    """Store EDUs by their token bounds, and drop all that described the old ones."""
    drop(doc, *ARC_GROUPS, *EDU_GROUPS)
    edus = [Span(doc, start, end) for start, end in bounds]
    doc.spans[EDUS] = EduGroup(doc, name=EDUS, spans=edus)


def write_arcs(
    doc: Doc,
    heads: Sequence[int | None],
    relations: Sequence[str | None],
    bounds: Bounds | None = None,
) -> None:
    """Store arcs, and drop all that described the old ones.

    bounds: the EDUs' token bounds, here and below, if the caller has them already.
    """
    arcs = zip(bounds or read_bounds(doc), heads, relations, strict=True)
    edus = [
        _make_edu(doc, i, *edu, head, relation)
        for i, (edu, head, relation) in enumerate(arcs)
    ]
    doc.spans[EDUS] = EduGroup(doc, name=EDUS, spans=edus)
    drop(doc, *ARC_GROUPS)


def change_arcs(doc: Doc, arcs: Mapping[int, tuple[int | None, str | None]]) -> None:
    """Give some EDUs a head and a relation, and keep only what is then still true."""
    moved = set()
    for index, (head, relation) in arcs.items():
        edu = read_edu(doc, index)
        if head != head_of(edu, index):
            moved.add(edu.start)
        elif relation == (edu.label_ or None):
            continue
        joins = head is not None and head < index and is_multinuclear(relation or "")
        _replace_label(edu, NUCLEARITY, NUCLEUS if joins else SATELLITE)
        _replace_label(edu, RELATION_PROBABILITIES, "")
        doc.spans[EDUS][index] = _make_edu(
            doc, index, edu.start, edu.end, head, relation
        )
    if moved:
        drop(doc, ATTACHMENTS)
    if moved and PROBABILITIES in doc.spans:
        # A new group, since spaCy's `del group[i]` removes the wrong span.
        kept = [span for span in doc.spans[PROBABILITIES] if span.start not in moved]
        doc.spans[PROBABILITIES] = kept


def _make_edu(
    doc: Doc, index: int, start: int, end: int, head: int | None, relation: str | None
) -> Span:
    # Heads are relative, so that they still hold after Doc.from_docs.
    offset = "" if head is None else str(head - index)
    return Span(doc, start, end, label=relation or "", kb_id=offset)


def _replace_label(edu: Span, key: str, label: str) -> None:
    if (i := _position(edu, key)) is not None:
        edu.doc.spans[key][i] = Span(edu.doc, edu.start, edu.end, label=label)


def read_value(edu: Span, key: str) -> str | None:
    """The label that a group gives one EDU."""
    i = _position(edu, key)
    return None if i is None else edu.doc.spans[key][i].label_ or None


def _position(edu: Span, key: str) -> int | None:
    """Where a group has its span for an EDU, if it has one."""
    group = edu.doc.spans.get(key, ())
    i = bisect_left(group, edu.start, key=attrgetter("start"))
    return i if i < len(group) and group[i].start == edu.start else None


def drop(doc: Doc, *keys: str) -> None:
    for key in keys:
        doc.spans.pop(key, None)


def read_values(doc: Doc, key: str, bounds: Bounds | None = None) -> list[str | None]:
    """The label that a group gives each EDU."""
    bounds = bounds or read_bounds(doc)
    labels = {span.start: span.label_ for span in doc.spans.get(key, ())}
    return [labels.get(start) or None for start, _ in bounds]


def read_numbers(
    doc: Doc, key: str, kind: Callable[[str], T], bounds: Bounds | None = None
) -> list[T | None]:
    return [None if v is None else kind(v) for v in read_values(doc, key, bounds)]


def write_values(
    doc: Doc,
    key: str,
    values: Sequence[float | str | None],
    bounds: Bounds | None = None,
) -> None:
    # Labels are interned for good, so rounding also bounds the growth of the vocabulary.
    doc.spans[key] = [
        Span(doc, *edu, label=value if isinstance(value, str) else str(round(value, 4)))
        for edu, value in zip(bounds or read_bounds(doc), values, strict=True)
        if value is not None
    ]


def read_units(doc: Doc, key: str, bounds: Bounds | None = None) -> list[int] | None:
    """The sentence or paragraph number of each EDU, if they are stored."""
    bounds = bounds or read_bounds(doc)
    starts = {span.start for span in doc.spans.get(key, ())}
    return number_units(start in starts for start, _ in bounds) if starts else None


def write_units(
    doc: Doc, key: str, numbers: Sequence[int], bounds: Bounds | None = None
) -> None:
    bounds = bounds or read_bounds(doc)
    cuts = pairwise([*sorted(unit_starts(numbers)), len(bounds)])
    doc.spans[key] = [Span(doc, bounds[a][0], bounds[b - 1][1]) for a, b in cuts]
