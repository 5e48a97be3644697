"""The structure that an author gave a text: its blocks, and the groups that hold them."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

PROSE = ("paragraph", "heading", "item", "quote", "turn")
# Each is one EDU, on which nothing depends. The encoder doesn't read them.
LEAVES = ("code", "table", "other")
# An entry is a list item with all that is nested in it. A message is a quoted mail.
GROUPS = ("section", "list", "entry", "quotation", "message")


class Block(NamedTuple):
    """A paragraph, heading, list or other part of a text, by its character offsets.

    In a list of blocks, a group comes before the blocks that it holds.

    Attributes:
        kind: One of PROSE, LEAVES or GROUPS.
        title: A section's heading without its markup, or the speaker of a turn.
    """

    kind: str
    start: int
    end: int
    title: str = ""


def edu_ranges(
    blocks: Sequence[Block], edus: Sequence[tuple[int, int]]
) -> Iterator[tuple[Block, range]]:
    """Yield each block that an EDU starts in, with the indices of all those that do."""
    starts = [start for start, _ in edus]
    for block in blocks:
        inside = range(bisect_left(starts, block.start), bisect_left(starts, block.end))
        if inside:
            yield block, inside


def edu_kinds(blocks: Sequence[Block], edus: Sequence[tuple[int, int]]) -> list[str]:
    """Give the kind of the block that each EDU starts in, which is never a group.

    Plain text has no blocks, and is all paragraphs.
    """
    kinds = ["paragraph"] * len(edus)
    for block, inside in edu_ranges(blocks, edus):
        if block.kind not in GROUPS:
            for edu in inside:
                kinds[edu] = block.kind
    return kinds


def headings_at(blocks: Sequence[Block], offsets: Sequence[int]) -> list[list[str]]:
    """Give the titles of the sections around each offset, from the outermost.

    The offsets must be sorted.
    """
    headings: list[list[str]] = [[] for _ in offsets]
    for block, inside in edu_ranges(blocks, [(offset, offset) for offset in offsets]):
        if block.kind == "section" and block.title:
            for i in inside:
                headings[i].append(block.title)
    return headings


def find_parents(blocks: Sequence[Block]) -> list[int | None]:
    """Give the index of the innermost group in which each block starts, if any."""
    parents: list[int | None] = []
    open_blocks: list[int] = []
    for i, block in enumerate(blocks):
        while open_blocks and blocks[open_blocks[-1]].end <= block.start:
            open_blocks.pop()
        parents.append(open_blocks[-1] if open_blocks else None)
        open_blocks.append(i)
    return parents


def find_invalid_block(blocks: Sequence[Block], text_length: int) -> int | None:
    """Give the index of the first block that is of no known kind, or is out of place.

    Blocks must be in order, and may overlap only where a group holds a block whole.
    """
    whole_text = Block("section", 0, text_length)
    previous_start = 0
    for i, (block, parent) in enumerate(zip(blocks, find_parents(blocks), strict=True)):
        group = whole_text if parent is None else blocks[parent]
        if block.kind not in PROSE + LEAVES + GROUPS or group.kind not in GROUPS:
            return i
        if not previous_start <= block.start < block.end <= group.end:
            return i
        previous_start = block.start
    return None
