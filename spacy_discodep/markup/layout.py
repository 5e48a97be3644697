"""The spans that spacy-layout finds in PDF and Word files. Its labels are Docling's."""

import re
from collections.abc import Iterable, Iterator

from .outline import Outline, OutlineBuilder

_KINDS = {
    "title": "heading",
    "section_header": "heading",
    "list_item": "item",
    "code": "code",
    "table": "table",
    "document_index": "table",
    **dict.fromkeys(["page_header", "page_footer", "formula", "picture"], "other"),
    **dict.fromkeys(["chart", "form", "key_value_region", "grading_scale"], "other"),
    "marker": "other",
}
_NUMBER = re.compile(r"\d+(\.\d+)*")


def read_layout(text: str, spans: Iterable[tuple[int, int, str]]) -> Outline:
    """spans: the start, end and label of each. An unknown label is a paragraph's."""
    builder = OutlineBuilder(text)
    for start, end, label in _cover(text, spans):
        kind = _KINDS.get(label, "paragraph")
        if kind == "item" and not builder.group:
            builder.open("list", start)
        elif builder.group and kind != "item" and not label.startswith("page_"):
            builder.close()
        builder.add(kind, start, text[start:end], _level(label, text[start:end]))
    return builder.finish()


def _cover(
    text: str, spans: Iterable[tuple[int, int, str]]
) -> Iterator[tuple[int, int, str]]:
    """The spans in order, less those inside others, and the text that they leave out."""
    done = 0
    for start, end, label in sorted(spans, key=lambda span: (span[0], -span[1])):
        if text[done:start].strip():
            yield done, start, "text"
        if text[max(start, done) : end].strip():
            yield max(start, done), end, label
        done = max(done, end)
    if text[done:].strip():
        yield done, len(text), "text"


def _level(label: str, text: str) -> int:
    """The spans don't say how deep a heading is, but a number such as 2.1 does."""
    if label != "section_header":
        return int(label == "title")
    number = _NUMBER.match(text)
    return 2 + (min(number[0].count("."), 4) if number else 0)
