"""From RST constituents to dependencies."""

from collections.abc import Sequence
from typing import NamedTuple

from .tree import top_down

CONVENTIONS = ("li", "chain", "hirao")


class Constituent(NamedTuple):
    """A node of an RST tree. As in rs3, a leaf may be the parent of its satellites.

    parent: an index into the list of constituents, or None at the top.
    edu: a leaf's position in the text. None for a group, and for a leaf with no text.
    """

    parent: int | None
    relation: str | None
    is_nucleus: bool
    edu: int | None = None


class Arc(NamedTuple):
    """height: grows with the size of the constituent that the dependent attaches to."""

    head: int
    relation: str | None = None
    multinuclear: bool = False
    height: int | None = None


def to_dependencies(nodes: Sequence[Constituent], convention: str) -> dict[int, Arc]:
    """The arc of each EDU. A root is its own head.

    A satellite depends on the first nucleus. Later nuclei depend on the first ("li"),
    on the one before ("chain"), or on whatever the first depends on ("hirao").
    """
    order = top_down([node.parent for node in nodes])
    heads: dict[int, int] = {}
    heights: dict[int, int] = {}
    children: list[list[int]] = [[] for _ in nodes]
    for i in reversed(order):
        # With nuclei first, a satellite leads only where no nucleus has any text.
        children[i].sort(key=lambda child: (not nodes[child].is_nucleus, heads[child]))
        parent, edu = nodes[i].parent, nodes[i].edu
        if edu is None and not children[i]:
            continue
        if edu is None:
            leader = children[i].pop(0)
            heads[i], heights[i] = heads[leader], heights[leader] + 1
        else:
            heads[i], heights[i] = edu, 0
        if parent is not None:
            children[parent].append(i)

    arcs = {edu: Arc(edu) for i, edu in heads.items() if nodes[i].parent is None}
    for i in filter(heads.__contains__, order):
        first = previous = heads[i]
        # Only under Li's convention do the arcs and their order fix the constituents.
        height = heights[i] if convention == "li" else None
        for child in children[i]:
            edu, relation = heads[child], nodes[child].relation
            if not nodes[child].is_nucleus:
                arcs[edu] = Arc(first, relation, False, height)
            elif convention == "hirao":
                arcs[edu] = Arc(edu) if arcs[first].head == first else arcs[first]
            else:
                head = previous if convention == "chain" else first
                arcs[edu], previous = Arc(head, relation, True, height), edu
    return arcs
