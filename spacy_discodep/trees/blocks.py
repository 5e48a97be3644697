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
    """A range of characters. In a list of blocks, a group comes before what it holds.

    kind: one of PROSE, LEAVES or GROUPS.
    title: a section's heading, without its marks.
    """

    kind: str
    start: int
    end: int
    title: str = ""


def edu_ranges(
    blocks: Sequence[Block], edus: Sequence[tuple[int, int]]
) -> Iterator[tuple[Block, range]]:
    """Each block that an EDU starts in, with the indices of all those that do."""
    starts = [start for start, _ in edus]
    for block in blocks:
        if own := range(
            bisect_left(starts, block.start), bisect_left(starts, block.end)
        ):
            yield block, own


def edu_kinds(blocks: Sequence[Block], edus: Sequence[tuple[int, int]]) -> list[str]:
    """The kind of the block that each EDU starts in. Plain text is all paragraphs."""
    kinds = ["paragraph"] * len(edus)
    for block, own in edu_ranges(blocks, edus):
        if block.kind not in GROUPS:
            kinds[own.start : own.stop] = [block.kind] * len(own)
    return kinds


def headings_at(blocks: Sequence[Block], offsets: Sequence[int]) -> list[list[str]]:
    """The titles of the sections around each of some rising offsets, outermost first."""
    found: list[list[str]] = [[] for _ in offsets]
    for block, own in edu_ranges(blocks, [(offset, offset) for offset in offsets]):
        for i in own if block.title else ():
            found[i].append(block.title)
    return found


def find_parents(blocks: Sequence[Block]) -> list[int | None]:
    """The index of the innermost group in which each block starts."""
    parents: list[int | None] = []
    around: list[int] = []
    for i, block in enumerate(blocks):
        while around and blocks[around[-1]].end <= block.start:
            around.pop()
        parents.append(around[-1] if around else None)
        around.append(i)
    return parents


def find_misfit(blocks: Sequence[Block], length: int) -> int | None:
    """The first block that has no known kind, is out of order, or is not in a group."""
    last = 0
    for i, (block, parent) in enumerate(zip(blocks, find_parents(blocks), strict=True)):
        group = Block("section", 0, length) if parent is None else blocks[parent]
        is_known = block.kind in PROSE + LEAVES + GROUPS and group.kind in GROUPS
        if not (is_known and last <= block.start < block.end <= group.end):
            return i
        last = block.start
    return None
