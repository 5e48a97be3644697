"""From dependencies to RST constituents, under Li's convention."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import merge
from itertools import groupby, pairwise
from typing import NamedTuple

from .relations import is_multinuclear
from .tree import Tree, top_down


class Bracket(NamedTuple):
    """A constituent, from its first EDU to its last.

    children: indices into the list of brackets, in text order. An EDU has none.
    nuclearity: "NS", "SN" or "NN", or None for an EDU.
    """

    first: int
    last: int
    children: tuple[int, ...] = ()
    nuclearity: str | None = None
    relation: str | None = None


def complete(tree: Tree) -> Tree:
    """Fill in a tree's `multinuclear` and `attachments`, keeping what it says of them.

    Without nuclearity, the labels decide it. Without an order, a head takes the
    dependents in its sentence, then in its paragraph, then the rest, and at each level
    the right before the left. Neighbours with one multinuclear relation form one node,
    unless the tree has both fields and numbers them differently.
    """
    flags = tree.multinuclear or [is_multinuclear(r or "") for r in tree.relations]
    # The first nucleus is the head, so a further one always comes after it.
    nuclei = [
        bool(flag) and head is not None and head < edu
        for edu, (head, flag) in enumerate(zip(tree.heads, flags, strict=True))
    ]
    stated = tree.attachments if tree.multinuclear is not None else None
    attachments = [0] * len(tree)
    for dependents in _order_dependents(tree, nuclei):
        number, open_node = 0, None
        for edu in dependents:
            label = tree.relations[edu], stated and stated[edu]
            node = label if nuclei[edu] else None
            number += node is None or node != open_node
            attachments[edu], open_node = number, node
    return replace(tree, multinuclear=nuclei, attachments=attachments)


def bracket(tree: Tree) -> list[Bracket]:
    """The EDUs in order, and then the inner nodes, each after its children.

    Any forest has brackets. `find_crossing` tells whether they are continuous.
    """
    tree = complete(tree)
    assert tree.attachments is not None and tree.multinuclear is not None
    dependents = _order_dependents(tree, tree.multinuclear)
    nodes = [Bracket(edu, edu) for edu in range(len(tree))]
    tops = list(range(len(tree)))
    for head in reversed(top_down(tree.heads)):
        for _, group in groupby(dependents[head], tree.attachments.__getitem__):
            edu, *others = group
            children = tuple(tops[i] for i in sorted([head, edu, *others]))
            tops[head] = len(nodes)
            nodes.append(
                Bracket(
                    min(nodes[child].first for child in children),
                    max(nodes[child].last for child in children),
                    children,
                    "NN" if tree.multinuclear[edu] else "NS" if head < edu else "SN",
                    tree.relations[edu],
                )
            )
    return nodes


def find_crossing(nodes: Sequence[Bracket]) -> Bracket | None:
    """A constituent that another one's EDUs interrupt, as happens where arcs cross."""
    for node in nodes:
        if any(nodes[a].last + 1 != nodes[b].first for a, b in pairwise(node.children)):
            return node
    return None


def whole_brackets(tree: Tree) -> list[Bracket] | None:
    """The brackets, of which the last is the root, if the arcs are one projective tree."""
    roots = sum(head == edu for edu, head in enumerate(tree.heads))
    if roots != 1 or None in tree.heads:
        return None
    nodes = bracket(tree)
    return None if find_crossing(nodes) else nodes


def attachment_spans(tree: Tree) -> list[tuple[int, int]] | None:
    """The first and last EDU of each node, as each head takes one dependent at a time.

    That is a binary tree of n - 1 nodes, in which multinuclear ones branch to the left.
    None if the tree has no stored order, or is not one projective tree.
    """
    if tree.attachments is None or (nodes := whole_brackets(tree)) is None:
        return None
    return [(node.first, nodes[i].last) for node in nodes for i in node.children[1:]]


def binarize(nodes: Sequence[Bracket]) -> Iterator[tuple[Bracket, Bracket]]:
    """The inner nodes of the binary tree in which multinuclear ones branch to the right.

    Each is its left child, and the bracket whose end and labels it has.
    """
    for node in nodes:
        for child in node.children[:-1]:
            yield nodes[child], node


def _order_dependents(tree: Tree, nuclei: Sequence[bool]) -> list[list[int]]:
    """Each head's dependents, from the innermost."""
    levels = [units for units in (tree.paragraphs, tree.sentences) if units]
    left: list[list[int]] = [[] for _ in tree.heads]
    right: list[list[int]] = [[] for _ in tree.heads]
    ranks, order = {}, tree.attachments
    for edu, head in enumerate(tree.heads):
        if head is not None and head != edu:
            (left if edu < head else right)[head].append(edu)
            stated = (order[edu], not nuclei[edu]) if order else ()
            ranks[edu] = stated, [units[edu] != units[head] for units in levels]
    # Merging keeps each side nearest first, whatever order a file claims.
    return [
        list(merge(after, reversed(before), key=ranks.__getitem__))
        if before and after
        else after or before[::-1]
        for before, after in zip(left, right, strict=True)
    ]
