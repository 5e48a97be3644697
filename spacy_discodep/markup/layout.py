"""The spans that spacy-layout finds in PDF and Word files. Its labels are Docling's."""

import re
from collections.abc import Iterable, Iterator

from .outline import Outline, OutlineBuilder

# A span's start, end and label.
LayoutSpan = tuple[int, int, str]

# The kind of block for each label. Any other label is a paragraph's.
_KINDS = {
    "title": "heading",
    "section_header": "heading",
    "list_item": "item",
    "code": "code",
    "table": "table",
    "document_index": "table",
    "page_header": "other",
    "page_footer": "other",
    "formula": "other",
    "picture": "other",
    "chart": "other",
    "form": "other",
    "key_value_region": "other",
    "grading_scale": "other",
    "marker": "other",
}
_SECTION_NUMBER = re.compile(r"\d+(\.\d+)*")
# As in HTML and Markdown.
_DEEPEST_LEVEL = 6


def read_layout(text: str, spans: Iterable[LayoutSpan]) -> Outline:
    """Make a block of each span of a text, and a list of each run of items."""
    builder = OutlineBuilder(text)
    for start, end, label in _cover(text, spans):
        kind = _KINDS.get(label, "paragraph")
        is_in_list = builder.group is not None
        if kind == "item" and not is_in_list:
            builder.open("list", start)
        elif is_in_list and kind != "item" and not label.startswith("page_"):
            builder.close()  # A list goes on past the footer and header of a page.
        builder.add(
            kind, start, text[start:end], _heading_level(label, text[start:end])
        )
    return builder.finish()


def _cover(text: str, spans: Iterable[LayoutSpan]) -> Iterator[LayoutSpan]:
    """Give spans that hold the whole text once, in order.

    Those inside others are dropped, and text that is in no span gets one.
    """
    covered = 0
    for start, end, label in sorted(spans, key=lambda span: (span[0], -span[1])):
        if text[covered:start].strip():
            yield covered, start, "text"
        start = max(start, covered)
        if text[start:end].strip():
            yield start, end, label
        covered = max(covered, end)
    if text[covered:].strip():
        yield covered, len(text), "text"


def _heading_level(label: str, text: str) -> int:
    """Give how deep a heading is, or 0 for a span that is no heading.

    The spans don't say, but a number such as 2.1 does.
    """
    if label == "title":
        return 1
    if label != "section_header":
        return 0
    number = _SECTION_NUMBER.match(text)
    dots = number[0].count(".") if number else 0
    return min(2 + dots, _DEEPEST_LEVEL)
