"""The lists that Markdown doesn't know: those marked "(a)", "(ii)", "b." and so on."""

from collections.abc import Iterator
from string import ascii_lowercase
from typing import NamedTuple

import regex

from .typography import Range

_MARK = regex.compile(
    r"""
      # "(a)", "(iv)" and "(2)" count anywhere.
      (?<!\S) \( (?P<label> [a-zA-Z] | [ivx]+ | [IVX]+ | \d\d? ) \) (?=\s)

    | # "a)" and "iv." count at the start of a line, or "a)" after punctuation.
      \b (?<=^[ \t>]*) (?P<label> [a-zA-Z] | [ivx]+ | [IVX]+ ) [.)] (?=\s)
    | \b (?<=[:;,]\s+(?:and\s+|or\s+)?) (?P<label> [a-z] | [ivx]+ | \d\d? ) \) (?=\s)
    """,
    regex.VERBOSE | regex.MULTILINE,
)
_PARAGRAPH = regex.compile(r"^[ \t]*\S.*(?:\n[ \t]*\S.*)*", regex.MULTILINE)

_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
# The ways of counting items, each with its labels in order.
_SERIES = (
    list(ascii_lowercase),
    ["x" * (number // 10) + _ROMAN_UNITS[number % 10] for number in range(1, 40)],
    [str(number) for number in range(1, 100)],
)
# In characters. Marks that are further apart are references, such as to equations.
_LONGEST_ITEM = 1000


class _Item(NamedTuple):
    """A marked item. If it is inside a line, only its mark's end is known.

    run: the number of the run of paragraphs that it is in. Running text ends a run.
    """

    label: str
    start: int
    end: int
    run: int


def find_lettered_lists(text: str) -> list[Range]:
    """Give where each list runs from its first mark to its last item.

    A list has at least two items, whose labels count up from "a", "i" or "1". One may be
    nested in another, or set in a sentence.
    """
    items = list(_find_items(text))
    lists = []
    for series in _SERIES:
        lists += _lists_counted_by(series, items)
        if not series[0].isdigit():
            lists += _lists_counted_by([label.upper() for label in series], items)
    return sorted(lists)


def _find_items(text: str) -> Iterator[_Item]:
    run = 0
    for paragraph in _PARAGRAPH.finditer(text):
        opens_with_mark = (
            _MARK.match(text, paragraph.start(), paragraph.end()) is not None
        )
        is_indented = paragraph[0][0].isspace()
        is_joining_word = len(paragraph[0].split()) == 1  # "or" between two items
        if not (opens_with_mark or is_indented or is_joining_word):
            run += 1
        for mark in _MARK.finditer(text, *paragraph.span()):
            end = mark.end()
            if opens_with_mark and paragraph.end() - end <= _LONGEST_ITEM:
                end = paragraph.end()
            elif _opens_line(text, mark.start()):
                line_end = text.find("\n", end, paragraph.end())
                end = paragraph.end() if line_end < 0 else line_end
            yield _Item(mark["label"], mark.start(), end, run)


def _opens_line(text: str, offset: int) -> bool:
    return regex.match(r"(?rm)^[ \t>]*", text, endpos=offset) is not None


def _lists_counted_by(series: list[str], items: list[_Item]) -> list[Range]:
    """Give the lists whose items have the labels of one series, and pass over the others."""
    lists: list[list[_Item]] = []
    for item in items:
        if item.label == series[0]:
            lists.append([item])
        elif lists and len(lists[-1]) < len(series):
            current = lists[-1]
            previous = current[-1]
            is_near = (
                item.run == previous.run and item.start - previous.end <= _LONGEST_ITEM
            )
            if is_near and item.label == series[len(current)]:
                current.append(item)
    return [(found[0].start, found[-1].end) for found in lists if len(found) > 1]
