"""The span groups that hold a tree. docs/api.md describes this stored format."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby

from spacy.tokens import Doc, Span

from ..trees.tree import number_units

EDUS = "edus"
PROBABILITIES = "edu_probs"
CLUSTERS = "edu_clusters"
SENTENCES = "edu_sents"
PARAGRAPHS = "edu_paras"

_RETOKENIZED = (
    "This Doc was retokenized after its EDUs were set, so they no longer match its "
    "tokens. Merge or split tokens first, and run the discourse components after that."
)


def read_edus(doc: Doc) -> list[Span]:
    return [read_edu(doc, i) for i in range(len(doc.spans.get(EDUS, ())))]


def read_edu(doc: Doc, index: int) -> Span:
    try:
        edu = doc.spans[EDUS][index]
        first, last = doc[edu.start], doc[edu.end - 1]
    except IndexError:
        raise ValueError(_RETOKENIZED) from None
    if (first.idx, last.idx + len(last)) != (edu.start_char, edu.end_char):
        raise ValueError(_RETOKENIZED)
    return edu


def find_edu(doc: Doc, character: int) -> int | None:
    """The index of the EDU that holds a character, if any does."""
    indices = range(len(doc.spans.get(EDUS, ())))
    index = bisect_right(indices, character, key=lambda i: read_edu(doc, i).start_char)
    if index and character < read_edu(doc, index - 1).end_char:
        return index - 1
    return None


def head_of(edu: Span, index: int) -> int | None:
    return index + int(edu.kb_id_) if edu.kb_id_ else None


def write_edus(doc: Doc, bounds: Iterable[tuple[int, int]]) -> None:
    """Store EDUs by their token bounds, and drop all that described the old ones."""
    for key in (PROBABILITIES, CLUSTERS, SENTENCES, PARAGRAPHS):
        doc.spans.pop(key, None)
    doc.spans[EDUS] = [doc[start:end] for start, end in bounds]


def write_arcs(
    doc: Doc, heads: Sequence[int | None], relations: Sequence[str | None]
) -> None:
    # Heads are relative, so that they still hold after Doc.from_docs.
    offsets = ["" if head is None else str(head - i) for i, head in enumerate(heads)]
    doc.spans[EDUS] = [
        Span(doc, edu.start, edu.end, label=relation or "", kb_id=offset)
        for edu, offset, relation in zip(
            read_edus(doc), offsets, relations, strict=True
        )
    ]


def read_values(doc: Doc, key: str) -> list[str | None]:
    """The label that a group gives each EDU."""
    edus = read_edus(doc)
    labels = {span.start: span.label_ for span in doc.spans.get(key, ())}
    return [labels.get(edu.start) for edu in edus]


def write_values(doc: Doc, key: str, values: Sequence[float | None]) -> None:
    # Labels are interned for good, so rounding also bounds the growth of the vocabulary.
    doc.spans[key] = [
        Span(doc, edu.start, edu.end, label=str(round(value, 4)))
        for edu, value in zip(read_edus(doc), values, strict=True)
        if value is not None
    ]


def read_units(doc: Doc, key: str) -> list[int] | None:
    """The sentence or paragraph number of each EDU, if they are stored."""
    edus = read_edus(doc)
    starts = {span.start for span in doc.spans.get(key, ())}
    return number_units(edu.start in starts for edu in edus) if starts else None


def write_units(doc: Doc, key: str, numbers: Sequence[int]) -> None:
    numbered = zip(numbers, read_edus(doc), strict=True)
    units = [[edu for _, edu in unit] for _, unit in groupby(numbered, lambda x: x[0])]
    doc.spans[key] = [doc[unit[0].start : unit[-1].end] for unit in units]
