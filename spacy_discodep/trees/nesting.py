"""What a text's blocks say of its tree, in the form that a decoder takes."""

from collections.abc import Sequence
from typing import NamedTuple

from .blocks import GROUPS, Block, edu_ranges, find_parents


class Nesting(NamedTuple):
    """Two rows of numbers for each EDU.

    units: the first EDU of each unit that it is in, from its block outwards. A block
        that is less deep than others stands in for the levels that it lacks.
    scopes: the start and end of the range of EDUs that may depend on it.
    """

    units: list[list[int]]
    scopes: list[tuple[int, int]]


def find_nesting(blocks: Sequence[Block], edus: Sequence[tuple[int, int]]) -> Nesting:
    """Each block and group is a unit. A subsection, what is nested in a list item, and a
    quoted message are also scopes, if there is text around them to hang below.
    """
    filled = list(edu_ranges(blocks, edus))
    parents = find_parents([block for block, _ in filled])
    with_own_text = {
        parent
        for (block, _), parent in zip(filled, parents, strict=True)
        if block.kind not in (*GROUPS, "heading")
    }
    paths: list[list[int]] = [[] for _ in edus]
    scopes = [(0, len(edus))] * len(edus)
    for (block, own), parent in zip(filled, parents, strict=True):
        for edu in own:
            paths[edu].append(own.start)
        outer = None if parent is None else filled[parent][0].kind
        if parent in with_own_text and (
            block.kind == "message"
            or block.kind == outer == "section"
            or (outer == "entry" and block.kind in GROUPS)
        ):
            scopes[own.start : own.stop] = [(own.start, own.stop)] * len(own)
    paths = [path or [edu] for edu, path in enumerate(paths)]
    depth = max(map(len, paths), default=0)
    return Nesting(
        [path[-1:] * (depth - len(path)) + path[::-1] for path in paths], scopes
    )
