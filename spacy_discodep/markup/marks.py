"""The marks of headings, quotations and lists, which the treebanks have few of."""

import re

_MARK = re.compile(
    r"[\s\ufeff]*(?P<mark>(?P<quote>>+)|(?P<number>\d{1,3}[.)])|#{1,6}|[-*+•])\s+(?=\S)"
)


def find_marks(text: str) -> list[tuple[int, int]]:
    """Where each mark starts, and where the text after it does.

    Wrapping can bring a dash or a number to the start of a line. So a mark counts only
    if it opens a paragraph, or is one of several in a list that opens one or follows a colon.
    """
    found: set[tuple[int, int]] = set()
    items: list[tuple[int, int]] = []
    previous, offset = "", 0
    for line in [*text.splitlines(keepends=True), ""]:
        if not line.strip():
            found.update(items if len(items) > 1 else ())
            items = []
        elif match := _MARK.match(line):
            mark = offset + match.start("mark"), offset + match.end()
            if not previous and not match["number"]:
                found.add(mark)
            if not match["quote"] and (items or not previous or previous.endswith(":")):
                items.append(mark)
        previous, offset = line.strip(), offset + len(line)
    return sorted(found)
