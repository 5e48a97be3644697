"""A tree's EDUs as the rows of the page."""

import textwrap
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise
from typing import NamedTuple

import regex

from ..extracts.summaries import count_words, levels
from ..trees import Tree
from ..trees.blocks import GROUPS, LEAVES, edu_ranges
from ..trees.signals import Signal
from .colours import PALETTE
from .comparison import differences
from .templating import direction_of
from .terminal import plain, printable

# The groups of blocks that indent what they hold.
_INDENTING = ("entry", "quotation", "message")
_TAB_SIZE = 4  # As in Markdown.
_WHITESPACE = regex.compile(r"\s+")
# Matches backwards, over the spaces and tabs between the start of a line and a place.
_INDENTATION = regex.compile(r"(?<![^\r\n])[ \t]*", regex.REVERSE)
# A bar between two cells of a table. One inside a cell is written "\|".
_CELL_BORDER = regex.compile(r"(?<!\\)\|")


class Piece(NamedTuple):
    """A run of an EDU's text, inside which no signal or part of a link starts or ends."""

    start: int
    text: str
    signal: Signal | None = None


class Section(NamedTuple):
    """A section's title, and the EDU after its last."""

    title: str
    end: int


class Turn(NamedTuple):
    """A turn of a transcript. If nobody is named, `speaker` is "" and `colour` is None."""

    first_edu: int
    speaker: str
    colour: str | None


@dataclass
class Row:
    """What the page needs to know of one EDU, apart from its arc.

    level: how far it is from the core of the text, for the slider.
    differences: which of its "head" and "relation" are predicted otherwise.
    block: the kind of the block that it lies in.
    indent: how many lists and quotations hold it.
    section_depth: how many sections hold it.
    section: the section that it opens, if any.
    cells: if it is a table, the texts of each line's cells.
    """

    pieces: list[Piece]
    direction: str
    words: int
    level: int
    sentence: int
    paragraph: int
    differences: list[str]
    block: str = "paragraph"
    indent: int = 0
    section_depth: int = 0
    section: Section | None = None
    turn: Turn | None = None
    cells: list[list[str]] | None = None


def make_rows(tree: Tree, predicted: Tree | None) -> list[Row]:
    """Give a row for each EDU of a tree, compared with a prediction if there is one."""
    # Where a treebank marks no sentences, the parser's are shown.
    divided = predicted if predicted and tree.sentences is None else tree
    rows = [
        Row(
            pieces=pieces,
            direction=direction_of(text),
            words=count_words(text),
            level=level,
            sentence=divided.sentences[edu] if divided.sentences else 0,
            paragraph=divided.paragraphs[edu] if divided.paragraphs else 0,
            differences=differences(tree, predicted, edu) if predicted else [],
        )
        for edu, (text, level, pieces) in enumerate(
            zip(tree.edu_texts, levels(tree), _cut_into_pieces(tree), strict=True)
        )
    ]
    _add_blocks(rows, tree)
    return rows


def _cut_into_pieces(tree: Tree) -> Iterator[list[Piece]]:
    """Give each EDU's text, cut wherever a signal or a part of a link starts or ends."""
    signals = [signal for signal in tree.signals if signal.edu is not None]
    signal_at: dict[int, Signal] = {}
    # Longest first, so that the shorter of two signals shows where they overlap.
    for signal in sorted(signals, key=lambda s: s.end - s.start, reverse=True):
        signal_at.update(dict.fromkeys(range(signal.start, signal.end), signal))

    marked = [(signal.start, signal.end) for signal in signals]
    for link in tree.links or ():
        marked += [*link.antecedent_parts, *link.consequent_parts]
        if link.marker:
            marked.append(link.marker)
    cuts = sorted({offset for ends in marked for offset in ends})

    for edu_start, edu_end in tree.edus:
        inside = cuts[bisect_right(cuts, edu_start) : bisect_left(cuts, edu_end)]
        yield [
            Piece(start, _as_prose(tree.text[start:end]), signal_at.get(start))
            for start, end in pairwise([edu_start, *inside, edu_end])
        ]


def _add_blocks(rows: list[Row], tree: Tree) -> None:
    """Note in each row what the blocks around it mean for how it is shown."""
    colours = _colour_speakers(tree)
    for block, edus in edu_ranges(tree.blocks, tree.edus):
        title = plain(block.title)
        if block.kind == "section":
            rows[edus.start].section = Section(title, edus.stop)
        for edu in edus:
            row = rows[edu]
            if block.kind not in GROUPS:
                row.block = block.kind
            if block.kind in _INDENTING:
                row.indent += 1
            elif block.kind == "section":
                row.section_depth += 1
            elif block.kind == "turn":
                row.turn = Turn(edus.start, title, colours.get(block.title))
            elif block.kind in LEAVES:
                start, end = tree.edus[edu]
                lines = _lines_as_written(tree.text, start, end)
                row.pieces = [Piece(start, "\n".join(lines))]
                row.cells = _table_cells(lines) if block.kind == "table" else None


def _colour_speakers(tree: Tree) -> dict[str, str]:
    """Give the named speakers the palette's colours, in the order that they first speak."""
    names = [
        block.title for block in tree.blocks if block.kind == "turn" and block.title
    ]
    return dict(zip(dict.fromkeys(names), cycle(PALETTE)))


def _as_prose(text: str) -> str:
    return printable(_WHITESPACE.sub(" ", text))


def _lines_as_written(text: str, start: int, end: int) -> list[str]:
    """Give the lines of a range, less only the indentation that they all share."""
    # An EDU starts at its first word, which leaves out the first line's indentation.
    if indentation := _INDENTATION.match(text, 0, start):
        start = indentation.start()
    lines = text[start:end].expandtabs(_TAB_SIZE).splitlines()
    return textwrap.dedent("\n".join(map(printable, lines))).split("\n")


def _table_cells(lines: Sequence[str]) -> list[list[str]] | None:
    """Give the cells of a Markdown table, or None if it has no rule below its header."""
    if len(lines) < 2 or lines[1].strip("> |:-"):
        return None
    header, _, *body = lines
    table = []
    for line in (header, *body):
        inside = line.lstrip("> ").rstrip().removeprefix("|").removesuffix("|")
        table.append([cell.replace("\\|", "|") for cell in _CELL_BORDER.split(inside)])
    return table
