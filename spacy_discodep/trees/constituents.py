"""From RST constituents to dependencies."""

from collections.abc import Sequence
from typing import NamedTuple

from .tree import top_down

CONVENTIONS = ("li", "chain", "hirao")


class Constituent(NamedTuple):
    """A node of an RST tree. As in .rs3, a leaf may be the parent of its satellites.

    Attributes:
        parent: An index into the list of constituents, or None at the top.
        edu: A leaf's position in the text. None for a group, and for a leaf with no text.
    """

    parent: int | None
    relation: str | None
    is_nucleus: bool
    edu: int | None = None


class Dependency(NamedTuple):
    """An EDU's arc. Its height is that of the constituent in which it joins its head."""

    head: int
    relation: str | None = None
    multinuclear: bool = False
    height: int | None = None


class NodeHead(NamedTuple):
    """The EDU that heads a constituent, and how many levels the constituent is above it."""

    edu: int
    height: int


def find_heads(
    nodes: Sequence[Constituent],
) -> tuple[dict[int, NodeHead], list[list[int]]]:
    """Find the EDU that heads each constituent, which is that of its first nucleus.

    Returns:
        The head of each node that has any text, with children before their parents.
        For each node, its children other than the one that its head comes from.
    """
    heads: dict[int, NodeHead] = {}
    dependents: list[list[int]] = [[] for _ in nodes]
    for i in reversed(top_down([node.parent for node in nodes])):
        parent, edu, children = nodes[i].parent, nodes[i].edu, dependents[i]
        # With nuclei first, a satellite gives the head only where no nucleus has text.
        children.sort(key=lambda child: (not nodes[child].is_nucleus, heads[child]))
        if edu is not None:
            height = 0
        elif children:
            first = children.pop(0)
            edu, height = heads[first]
            # Each satellite of the first child makes a level of its own.
            height += sum(not nodes[child].is_nucleus for child in dependents[first])
        else:
            continue
        # All the further nuclei make one level together.
        if any(nodes[child].is_nucleus for child in children):
            height += 1
        heads[i] = NodeHead(edu, height)
        if parent is not None:
            dependents[parent].append(i)
    return heads, dependents


def to_dependencies(
    nodes: Sequence[Constituent], convention: str
) -> dict[int, Dependency]:
    """Give the arc of each EDU, by the EDU's position. A root is its own head.

    A satellite depends on the first nucleus. Later nuclei depend on the first ("li"),
    on the one before ("chain"), or on whatever the first depends on ("hirao").
    """
    heads, dependents = find_heads(nodes)
    arcs = {head.edu: Dependency(head.edu) for head in heads.values()}
    # From the top down, since "hirao" copies the arc of a first nucleus.
    for node, (first, node_height) in reversed(heads.items()):
        # Only under Li's convention do the arcs and their order fix the constituents.
        height = node_height if convention == "li" else None
        previous_nucleus = first
        for child in dependents[node]:
            edu, relation = heads[child].edu, nodes[child].relation
            if not nodes[child].is_nucleus:
                arcs[edu] = Dependency(first, relation, False, height)
            elif convention == "hirao":
                first_is_root = arcs[first].head == first
                arcs[edu] = Dependency(edu) if first_is_root else arcs[first]
            else:
                head = previous_nucleus if convention == "chain" else first
                arcs[edu] = Dependency(head, relation, True, height)
                previous_nucleus = edu
    return arcs
