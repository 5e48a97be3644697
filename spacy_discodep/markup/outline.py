"""What every kind of markup is read into."""

import re
from dataclasses import dataclass

from ..trees.blocks import GROUPS, LEAVES, Block

# The normalised copy of a text skips this character, as it does a byte-order mark.
HIDDEN = "\ufeff"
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
    """Where each line starts and ends, without its line end or a byte-order mark."""
    return [line.span(1) for line in _LINE.finditer(text, text.startswith("\ufeff"))]


class OutlineBuilder:
    """Takes blocks in text order. Each runs up to the next, so no text is left out."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._visible = [HIDDEN] * len(text)
        self._unbreakable: list[tuple[int, int]] = []
        # Until `finish`, a block's end is the index of the first block after it.
        self._blocks: list[Block] = []
        self._open: list[tuple[int, int]] = []  # A group's index, and heading level.
        self._depth = 0

    @property
    def group(self) -> str | None:
        """The kind of the innermost open group, sections aside."""
        kinds = (self._blocks[i].kind for i, level in self._open[::-1] if not level)
        return next(kinds, None)

    def open(self, kind: str, start: int) -> None:
        """Open a group other than a section."""
        self._depth += kind != "entry"
        if self._depth > MAX_DEPTH:
            raise ValueError(
                f"Line {len(find_lines(self._text[:start] + '.')) - 1} is nested in more "
                f"than {MAX_DEPTH} lists and quotations. Flatten it, or read the "
                'document with the markup "text".'
            )
        self._push(Block(kind, start, 0), 0)

    def close(self) -> None:
        """Close the group that was opened last, and the sections in it."""
        self._close_sections(1)
        self._depth -= self._pop().kind != "entry"

    def add(self, kind: str, start: int, visible: str = "", level: int = 0) -> None:
        """Add a block that a model reads as `visible`. With a level, it opens a section."""
        words = visible.replace(HIDDEN, "").split()
        if level:
            self._close_sections(level)
            self._push(Block("section", start, 0, " ".join(words)), level)
        if kind not in LEAVES and words:
            self._visible[start : start + len(visible)] = visible
            for url in _URL.finditer(visible):
                self.keep_whole(start + url.start(), start + url.end())
        elif kind not in LEAVES:
            kind = "other"
        self._blocks.append(Block(kind, start, len(self._blocks) + 1))

    def keep_whole(self, start: int, end: int) -> None:
        self._unbreakable.append((start, end))

    def finish(self) -> Outline:
        if all(block.kind in GROUPS for block in self._blocks):
            self.add("other", 0)
        while self._open:
            self._pop()
        # A group starts with its first block, and the first of all with the text.
        starts = [len(self._text)]
        for block in reversed(self._blocks):
            starts.append(starts[-1] if block.kind in GROUPS else block.start)
        starts = [0 if start == starts[-1] else start for start in reversed(starts)]
        blocks = []
        for block, start in zip(self._blocks, starts, strict=False):
            if start and self._text[start - 1].isspace():
                self._visible[start - 1] = "\u2029"
            start, end = self._trim(start, starts[block.end])
            if start < end:
                blocks.append(block._replace(start=start, end=end))
                if block.kind in LEAVES:
                    self.keep_whole(start, end)
        return Outline(blocks, "".join(self._visible), _merge(self._unbreakable))

    def _push(self, group: Block, level: int) -> None:
        self._open.append((len(self._blocks), level))
        self._blocks.append(group)

    def _pop(self) -> Block:
        index, _ = self._open.pop()
        self._blocks[index] = self._blocks[index]._replace(end=len(self._blocks))
        return self._blocks[index]

    def _close_sections(self, level: int) -> None:
        while self._open and self._open[-1][1] >= level:
            self._pop()

    def _trim(self, start: int, end: int) -> tuple[int, int]:
        text = self._text[start:end]
        return end - len(text.lstrip()), start + len(text.rstrip())


def _merge(ranges: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
