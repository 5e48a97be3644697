"""The marks of headings, quotations and lists in plain text. The treebanks have few."""

import re

_MARK = re.compile(
    r"""
    [\s\ufeff]*
    (?P<mark> (?P<quote> >+ ) | (?P<number> \d{1,3}[.)] ) | \#{1,6} | [-*+•] )
    \s+ (?=\S)
    """,
    re.VERBOSE,
)


def find_marks(text: str) -> list[tuple[int, int]]:
    """Give where each mark starts, and where the text after it does.

    Wrapping can bring a dash or a number to the start of a line. So a mark counts only if
    it opens a paragraph, or is one of several in a list. A list opens a paragraph, or
    follows a colon.
    """
    marks: set[tuple[int, int]] = set()
    items: list[tuple[int, int]] = []  # The marks of the list in this paragraph.
    previous_line = ""
    offset = 0
    for line in [*text.splitlines(keepends=True), ""]:
        if not line.strip():
            if len(items) > 1:
                marks.update(items)
            items = []
        elif match := _MARK.match(line):
            mark = offset + match.start("mark"), offset + match.end()
            opens_paragraph = not previous_line
            if opens_paragraph and not match["number"]:
                marks.add(mark)
            may_be_item = items or opens_paragraph or previous_line.endswith(":")
            if may_be_item and not match["quote"]:
                items.append(mark)
        previous_line = line.strip()
        offset += len(line)
    return sorted(marks)
