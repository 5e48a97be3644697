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


class Dependency(NamedTuple):
    """height: grows with the size of the constituent that the dependent attaches to."""

    head: int
    relation: str | None = None
    multinuclear: bool = False
    height: int | None = None


def find_heads(
    nodes: Sequence[Constituent],
) -> tuple[dict[int, tuple[int, int]], list[list[int]]]:
    """For each node that has text, its head EDU and its height above that. And each
    node's children, less the one that has its head.
    """
    heads: dict[int, tuple[int, int]] = {}
    children: list[list[int]] = [[] for _ in nodes]
    for i in reversed(top_down([node.parent for node in nodes])):
        # With nuclei first, a satellite leads only where no nucleus has any text.
        children[i].sort(key=lambda child: (not nodes[child].is_nucleus, heads[child]))
        parent, edu = nodes[i].parent, nodes[i].edu
        if edu is not None:
            heads[i] = edu, 0
        elif children[i]:
            edu, height = heads[leader := children[i].pop(0)]
            height += sum(not nodes[child].is_nucleus for child in children[leader])
            heads[i] = edu, height + any(nodes[own].is_nucleus for own in children[i])
        if parent is not None and i in heads:
            children[parent].append(i)
    return heads, children


def to_dependencies(
    nodes: Sequence[Constituent], convention: str
) -> dict[int, Dependency]:
    """The arc of each EDU. A root is its own head.

    A satellite depends on the first nucleus. Later nuclei depend on the first ("li"),
    on the one before ("chain"), or on whatever the first depends on ("hirao").
    """
    heads, children = find_heads(nodes)
    arcs = {edu: Dependency(edu) for edu, _ in heads.values()}
    # Since find_heads went upwards, this goes from the top down.
    for i, (first, level) in reversed(heads.items()):
        # Only under Li's convention do the arcs and their order fix the constituents.
        previous, height = first, level if convention == "li" else None
        for child in children[i]:
            edu, relation = heads[child][0], nodes[child].relation
            if not nodes[child].is_nucleus:
                arcs[edu] = Dependency(first, relation, False, height)
            elif convention == "hirao":
                arcs[edu] = (
                    Dependency(edu) if arcs[first].head == first else arcs[first]
                )
            else:
                head = previous if convention == "chain" else first
                arcs[edu], previous = Dependency(head, relation, True, height), edu
    return arcs
