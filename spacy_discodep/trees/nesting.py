"""What a text's blocks say of its tree, in the form that a decoder takes."""

from collections.abc import Sequence
from typing import NamedTuple

from .blocks import GROUPS, Block, edu_ranges, find_parents


class Nesting(NamedTuple):
    """Where each EDU lies among a text's blocks. Both lists have an entry for each EDU.

    Attributes:
        units: The first EDU of each block and group that it is in, from its block
            outwards. All rows are equally long: a block that lies less deep than others
            is repeated for the levels that it lacks.
        scopes: The start and end of the range of EDUs that may depend on it.
    """

    units: list[list[int]]
    scopes: list[tuple[int, int]]


def find_nesting(blocks: Sequence[Block], edus: Sequence[tuple[int, int]]) -> Nesting:
    """Find the units that each EDU is in, and the EDUs that may depend on it.

    Each block and group is a unit. Nothing outside a subordinate group may depend on
    what is inside it, provided that its parent has some text for it to depend on.
    """
    ranges = list(edu_ranges(blocks, edus))
    occupied = [block for block, _ in ranges]
    parents = find_parents(occupied)
    groups_with_text = {
        parent
        for block, parent in zip(occupied, parents, strict=True)
        if block.kind not in (*GROUPS, "heading")
    }
    # For each EDU, the first EDU of each unit around it, from the outermost.
    paths: list[list[int]] = [[] for _ in edus]
    scopes = [(0, len(edus))] * len(edus)
    for (block, inside), parent in zip(ranges, parents, strict=True):
        parent_kind = None if parent is None else occupied[parent].kind
        is_scope = parent in groups_with_text and _is_subordinate(block, parent_kind)
        for edu in inside:
            paths[edu].append(inside.start)
            if is_scope:
                scopes[edu] = inside.start, inside.stop
    # An EDU that is in no block is a unit by itself.
    outwards = [path[::-1] or [edu] for edu, path in enumerate(paths)]
    depth = max(map(len, outwards), default=0)
    units = [[path[0]] * (depth - len(path)) + path for path in outwards]
    return Nesting(units, scopes)


def _is_subordinate(block: Block, parent_kind: str | None) -> bool:
    """Tell whether a block is a quoted message, a subsection, or a group in a list item."""
    return (
        block.kind == "message"
        or block.kind == parent_kind == "section"
        or (parent_kind == "entry" and block.kind in GROUPS)
    )
