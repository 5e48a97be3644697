"""The span groups that hold a tree. docs/api.md describes this stored format."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from operator import attrgetter

from spacy.tokens import Doc, Span

from ..trees.relations import is_multinuclear
from ..trees.tree import T, number_units, unit_starts
from .index import ArcIndex, IndexedGroup, index_arcs

EDUS = "edus"
PROBABILITIES = "edu_probs"
CLUSTERS = "edu_clusters"
SENTENCES = "edu_sents"
PARAGRAPHS = "edu_paras"
RELATION_PROBABILITIES = "edu_rel_probs"
ATTACHMENTS = "edu_attachments"
NUCLEARITY = "edu_nuclearity"
SIGNALS = "edu_signals"
LINKS = "edu_links"

# The groups that describe the arcs, and those that describe only the EDUs.
ARC_GROUPS = (
    PROBABILITIES,
    RELATION_PROBABILITIES,
    ATTACHMENTS,
    NUCLEARITY,
    SIGNALS,
    LINKS,
)
EDU_GROUPS = (CLUSTERS, SENTENCES, PARAGRAPHS)

NUCLEUS = "N"
SATELLITE = "S"

Bounds = Sequence[tuple[int, int]]

_RETOKENIZED = (
    "This Doc was retokenized after its EDUs were set, so they no longer match its "
    "tokens. Merge or split tokens first, and run the discourse components after that."
)


def read_edus(doc: Doc) -> list[Span]:
    """Give a Doc's EDUs, or an empty list if it has none."""
    return [read_edu(doc, i) for i in range(len(doc.spans.get(EDUS, ())))]


def read_edu(doc: Doc, index: int) -> Span:
    """Give one EDU, and check that the Doc's tokens are still those that it was set on."""
    with suppress(IndexError):
        edu = doc.spans[EDUS][index]
        first, last = doc[edu.start], doc[edu.end - 1]
        if (first.idx, last.idx + len(last)) == (edu.start_char, edu.end_char):
            return edu
    raise ValueError(_RETOKENIZED)


def read_bounds(doc: Doc) -> list[tuple[int, int]]:
    """Give each EDU's first token, and the token after its last."""
    return [(edu.start, edu.end) for edu in read_edus(doc)]


def find_edus(doc: Doc, start: int, end: int) -> range:
    """Give the indices of the EDUs that hold any character from `start` to `end`."""
    group = doc.spans.get(EDUS, ())
    try:
        first = bisect_right(group, start, key=attrgetter("end_char"))
        stop = bisect_left(group, end, first, key=attrgetter("start_char"))
    except IndexError:
        raise ValueError(_RETOKENIZED) from None
    return range(first, stop if start < end else first)


def find_edu(doc: Doc, character: int) -> int | None:
    """Give the index of the EDU that holds a character, if any does."""
    return next(iter(find_edus(doc, character, character + 1)), None)


def touched_tokens(
    token_starts: Sequence[int], start: int, end: int
) -> tuple[int, int]:
    """Give the first token that a range of characters touches, and the one after its last."""
    return bisect_right(token_starts, start) - 1, bisect_left(token_starts, end)


def head_of(edu: Span, index: int) -> int | None:
    """Give the index of an EDU's head, from its own index."""
    return index + int(edu.kb_id_) if edu.kb_id_ else None


def owner_of(signal: Span) -> int | None:
    """Give the index of the EDU whose relation a signal shows, if it has one."""
    home = find_edu(signal.doc, signal.start_char) if signal.kb_id_ else None
    return None if home is None else home + int(signal.kb_id_)


def read_heads(doc: Doc) -> list[int | None]:
    return [head_of(edu, i) for i, edu in enumerate(read_edus(doc))]


def read_arc_index(doc: Doc) -> ArcIndex:
    return read_index(doc, EDUS, lambda: index_arcs(read_heads(doc)))


def read_index(doc: Doc, key: str, work_out: Callable[[], T]) -> T:
    """Give the index that is kept with a span group, and work it out if there is none.

    Threads that race here work out equal values, so no lock is needed.
    """
    group = doc.spans[key]
    if (index := getattr(group, "index", None)) is None:
        index = work_out()
        if not isinstance(group, IndexedGroup):
            group = IndexedGroup(doc, name=group.name, attrs=group.attrs, spans=group)
            doc.spans[key] = group
        group.index = index
    return index


def write_edus(doc: Doc, bounds: Iterable[tuple[int, int]]) -> None:
    """Store EDUs by their token bounds, and drop all that described the old ones."""
    drop(doc, *ARC_GROUPS, *EDU_GROUPS)
    edus = [Span(doc, start, end) for start, end in bounds]
    doc.spans[EDUS] = IndexedGroup(doc, name=EDUS, spans=edus)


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
    doc.spans[EDUS] = IndexedGroup(doc, name=EDUS, spans=edus)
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
        follows_head = head is not None and head < index
        is_nucleus = follows_head and is_multinuclear(relation or "")
        _replace_label(edu, NUCLEARITY, NUCLEUS if is_nucleus else SATELLITE)
        _replace_label(edu, RELATION_PROBABILITIES, "")
        doc.spans[EDUS][index] = _make_edu(
            doc, index, edu.start, edu.end, head, relation
        )
    if moved:
        _forget_old_heads(doc, moved)


def _forget_old_heads(doc: Doc, moved: set[int]) -> None:
    """Drop what held only for the old heads of the EDUs that start at these tokens."""
    drop(doc, ATTACHMENTS)
    for i, signal in enumerate(doc.spans.get(SIGNALS, ())):
        owner = owner_of(signal)
        if owner is not None and read_edu(doc, owner).start in moved:
            doc.spans[SIGNALS][i] = Span(doc, signal.start, signal.end, signal.label)
    if PROBABILITIES in doc.spans:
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
    """Give the label that a group has for one EDU."""
    i = _position(edu, key)
    return None if i is None else edu.doc.spans[key][i].label_ or None


def _position(edu: Span, key: str) -> int | None:
    """Give the place in a group of its span for an EDU, if it has one."""
    group = edu.doc.spans.get(key, ())
    i = bisect_left(group, edu.start, key=attrgetter("start"))
    return i if i < len(group) and group[i].start == edu.start else None


def drop(doc: Doc, *keys: str) -> None:
    """Remove those of these groups that the Doc has."""
    for key in keys:
        doc.spans.pop(key, None)


def read_values(doc: Doc, key: str, bounds: Bounds | None = None) -> list[str | None]:
    """Give the label that a group has for each EDU."""
    bounds = bounds or read_bounds(doc)
    labels = {span.start: span.label_ for span in doc.spans.get(key, ())}
    return [labels.get(start) or None for start, _ in bounds]


def read_numbers(
    doc: Doc, key: str, kind: Callable[[str], T], bounds: Bounds | None = None
) -> list[T | None]:
    """Give each EDU's label in a group as a number of some kind, such as `float`."""
    return [None if v is None else kind(v) for v in read_values(doc, key, bounds)]


def write_values(
    doc: Doc,
    key: str,
    values: Sequence[float | str | None],
    bounds: Bounds | None = None,
) -> None:
    """Store a group with a span for each EDU whose value is not None."""
    doc.spans[key] = [
        Span(doc, *edu, label=value if isinstance(value, str) else format_number(value))
        for edu, value in zip(bounds or read_bounds(doc), values, strict=True)
        if value is not None
    ]


def format_number(value: float) -> str:
    """Give a number as a label. Labels are interned for good, so it is rounded."""
    return str(round(value, 4))


def read_units(doc: Doc, key: str, bounds: Bounds | None = None) -> list[int] | None:
    """Give the sentence or paragraph number of each EDU, if they are stored."""
    bounds = bounds or read_bounds(doc)
    starts = {span.start for span in doc.spans.get(key, ())}
    return number_units(start in starts for start, _ in bounds) if starts else None


def write_units(
    doc: Doc, key: str, numbers: Sequence[int], bounds: Bounds | None = None
) -> None:
    """Store a span for each sentence or paragraph, given each EDU's unit number."""
    bounds = bounds or read_bounds(doc)
    cuts = pairwise([*sorted(unit_starts(numbers)), len(bounds)])
    doc.spans[key] = [
        Span(doc, bounds[first][0], bounds[stop - 1][1]) for first, stop in cuts
    ]
