"""What every kind of markup is read into."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from ..trees.blocks import GROUPS, LEAVES, Block
from ..trees.tree import trim_range

# The normalised copy of a text skips this character, as it does a byte-order mark.
HIDDEN = "\ufeff"
# How deeply lists and quotations may nest. Readers recurse, and no real text comes near.
MAX_DEPTH = 50

_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|\Z)")
_URL = re.compile(rf"\b(?:https?://|www\.)[^\s{HIDDEN}]*[\w/]")


@dataclass(frozen=True)
class Outline:
    """A text's structure, in offsets of that text.

    blocks: they cover all but whitespace.
    visible: the text as a model is to read it. It has the same length, with HIDDEN in
        place of markup and leaves, and a paragraph separator before each block.
    unbreakable: ranges, in order and apart, inside which no EDU may start.
    """

    blocks: list[Block]
    visible: str
    unbreakable: list[tuple[int, int]]


def find_lines(text: str) -> list[tuple[int, int]]:
    """Give where each line starts and ends, without its line end or a byte-order mark."""
    start = 1 if text.startswith("\ufeff") else 0
    return [line.span(1) for line in _LINE.finditer(text, start)]


class _OpenGroup(NamedTuple):
    """A group that is not closed yet: its index among the blocks, and its heading's level.

    Only a section has a level other than 0.
    """

    number: int
    level: int


class OutlineBuilder:
    """Makes an Outline from blocks that a reader gives it in text order.

    A reader says only where each block starts. It runs up to the next, so no text is
    ever left out.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._visible = [HIDDEN] * len(text)
        self._unbreakable: list[tuple[int, int]] = []
        # Until `finish`, a block's end is the index of the first block after it.
        self._blocks: list[Block] = []
        self._open: list[_OpenGroup] = []
        self._depth = 0  # The number of open lists, quotations and messages.

    @property
    def group(self) -> str | None:
        """The kind of the innermost open group that is not a section, if there is one."""
        for group in reversed(self._open):
            if not group.level:
                return self._blocks[group.number].kind
        return None

    def open(self, kind: str, start: int) -> None:
        """Open a group other than a section, which a heading opens."""
        if kind != "entry":  # An entry is on the level of its list.
            self._depth += 1
        if self._depth > MAX_DEPTH:
            line_number = len(find_lines(self._text[:start] + ".")) - 1
            raise ValueError(
                f"Line {line_number} is nested in more than {MAX_DEPTH} lists and "
                'quotations. Flatten it, or read the document with the markup "text".'
            )
        self._push(Block(kind, start, 0), level=0)

    def close(self) -> None:
        """Close the group that was opened last, and the sections in it."""
        self._close_sections(level=1)
        if self._pop().kind != "entry":
            self._depth -= 1

    def add(
        self, kind: str, start: int, visible: str = "", level: int = 0, title: str = ""
    ) -> None:
        """Add a block. Prose that has no words becomes a leaf of the kind "other".

        visible: what a model is to read of it, at the same offsets as in the text.
        level: for a heading, how deep its section is, from 1.
        title: for a turn, who speaks.
        """
        words = visible.replace(HIDDEN, "").split()
        if level:
            self._close_sections(level)
            self._push(Block("section", start, 0, " ".join(words)), level)
        if kind not in LEAVES and words:
            self._visible[start : start + len(visible)] = visible
            for url in _URL.finditer(visible):
                self.keep_whole(start + url.start(), start + url.end())
        elif kind not in LEAVES:
            kind, title = "other", ""
        self._blocks.append(Block(kind, start, len(self._blocks) + 1, title))

    def keep_whole(self, start: int, end: int) -> None:
        """Let no EDU start inside a range, such as a link."""
        self._unbreakable.append((start, end))

    def finish(self) -> Outline:
        """Close what is open, give each block its end, and make the Outline."""
        if all(block.kind in GROUPS for block in self._blocks):
            self.add("other", 0)
        while self._open:
            self._pop()
        starts = self._find_starts()
        blocks = []
        for number, block in enumerate(self._blocks):
            start, end = starts[number], starts[block.end]
            if start > 0 and self._text[start - 1].isspace():
                self._visible[start - 1] = "\u2029"
            start, end = trim_range(self._text, start, end)
            if start < end:
                blocks.append(block._replace(start=start, end=end))
                if block.kind in LEAVES:
                    self.keep_whole(start, end)
        return Outline(blocks, "".join(self._visible), _merge(self._unbreakable))

    def _find_starts(self) -> list[int]:
        """Give the offset of each block, and after those the end of the text.

        A group starts with its first block, and the first block with the text.
        """
        starts = [block.start for block in self._blocks] + [len(self._text)]
        for number in reversed(range(len(self._blocks))):
            if self._blocks[number].kind in GROUPS:
                starts[number] = starts[number + 1]
        return [0 if start == starts[0] else start for start in starts]

    def _push(self, group: Block, level: int) -> None:
        self._open.append(_OpenGroup(len(self._blocks), level))
        self._blocks.append(group)

    def _pop(self) -> Block:
        """Close the innermost group, and give it."""
        number = self._open.pop().number
        self._blocks[number] = self._blocks[number]._replace(end=len(self._blocks))
        return self._blocks[number]

    def _close_sections(self, level: int) -> None:
        """Close the innermost sections that are at least so deep."""
        while self._open and self._open[-1].level >= level:
            self._pop()


def _merge(ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Sort ranges, and join those that overlap."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start < merged[-1][1]:
            start, last_end = merged.pop()
            end = max(end, last_end)
        merged.append((start, end))
    return merged
