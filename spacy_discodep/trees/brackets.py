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

    Attributes:
        children: Indices into the list of brackets, in text order. An EDU has none.
        nuclearity: "NS", "SN" or "NN", for nucleus and satellite, or None for an EDU.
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
    flags = tree.multinuclear or [
        is_multinuclear(relation or "") for relation in tree.relations
    ]
    # The first nucleus is the head, so a further one always comes after it.
    is_nucleus = [
        bool(flag) and head is not None and head < edu
        for edu, (head, flag) in enumerate(zip(tree.heads, flags, strict=True))
    ]
    stated_order = tree.attachments if tree.multinuclear is not None else None

    def share_a_node(first: int, second: int) -> bool:
        return (
            is_nucleus[first]
            and is_nucleus[second]
            and tree.relations[first] == tree.relations[second]
            and (not stated_order or stated_order[first] == stated_order[second])
        )

    attachments = [0] * len(tree)
    for dependents in _order_dependents(tree, is_nucleus):
        number = 0
        for i, edu in enumerate(dependents):
            if i == 0 or not share_a_node(dependents[i - 1], edu):
                number += 1
            attachments[edu] = number
    return replace(tree, multinuclear=is_nucleus, attachments=attachments)


def bracket(tree: Tree) -> list[Bracket]:
    """List a tree's constituents: the EDUs, then each inner node after its children.

    Any forest has brackets. `find_crossing` tells whether they are continuous.
    """
    tree = complete(tree)
    assert tree.attachments is not None and tree.multinuclear is not None
    dependents = _order_dependents(tree, tree.multinuclear)
    nodes = [Bracket(edu, edu) for edu in range(len(tree))]
    # The index of the largest node so far that each EDU heads.
    largest = list(range(len(tree)))
    for head in reversed(top_down(tree.heads)):
        for _, together in groupby(dependents[head], key=tree.attachments.__getitem__):
            edu, *further_nuclei = together
            children = tuple(largest[i] for i in sorted([head, edu, *further_nuclei]))
            if tree.multinuclear[edu]:
                nuclearity = "NN"
            elif head < edu:
                nuclearity = "NS"
            else:
                nuclearity = "SN"
            first = min(nodes[child].first for child in children)
            last = max(nodes[child].last for child in children)
            largest[head] = len(nodes)
            nodes.append(
                Bracket(first, last, children, nuclearity, tree.relations[edu])
            )
    return nodes


def find_crossing(nodes: Sequence[Bracket]) -> Bracket | None:
    """Find a constituent that other EDUs interrupt, as happens where arcs cross."""
    for node in nodes:
        if any(nodes[a].last + 1 != nodes[b].first for a, b in pairwise(node.children)):
            return node
    return None


def whole_brackets(tree: Tree) -> list[Bracket] | None:
    """Give the brackets, with the root last, if the arcs are one projective tree."""
    roots = sum(head == edu for edu, head in enumerate(tree.heads))
    if roots != 1 or None in tree.heads:
        return None
    nodes = bracket(tree)
    return None if find_crossing(nodes) else nodes


def attachment_spans(tree: Tree) -> list[tuple[int, int]] | None:
    """Give the first and last EDU of each span that a head grows to, arc by arc.

    These are the n - 1 nodes of a binary tree in which multinuclear ones branch to the
    left. The result is None if the tree has no stored order, or is not one projective tree.
    """
    if tree.attachments is None or (nodes := whole_brackets(tree)) is None:
        return None
    return [(node.first, nodes[i].last) for node in nodes for i in node.children[1:]]


def binarize(nodes: Sequence[Bracket]) -> Iterator[tuple[Bracket, Bracket]]:
    """Yield the inner nodes of the binary tree whose multinuclear nodes branch right.

    Each comes as a pair: its left child, which gives its start, and the bracket that it
    is part of, which gives its end, nuclearity and relation.
    """
    for node in nodes:
        for child in node.children[:-1]:
            yield nodes[child], node


def _order_dependents(tree: Tree, is_nucleus: Sequence[bool]) -> list[list[int]]:
    """List each EDU's dependents in the order in which it takes them.

    The tree's `attachments` decide, if it has them. Failing that, a dependent in the
    head's paragraph or sentence comes first, and failing that, the one on the right.
    """
    levels = [units for units in (tree.paragraphs, tree.sentences) if units]
    left: list[list[int]] = [[] for _ in tree.heads]
    right: list[list[int]] = [[] for _ in tree.heads]
    ranks = {}
    for edu, head in enumerate(tree.heads):
        if head is None or head == edu:
            continue
        side = left if edu < head else right
        side[head].append(edu)
        # At the same height, further nuclei attach before satellites.
        stated = (
            (tree.attachments[edu], not is_nucleus[edu]) if tree.attachments else ()
        )
        ranks[edu] = stated, [units[edu] != units[head] for units in levels]

    def interleave(before: list[int], after: list[int]) -> list[int]:
        if not before or not after:
            return after or before[::-1]
        # Merging keeps each side nearest first, whatever order a file claims.
        return list(merge(after, reversed(before), key=ranks.__getitem__))

    return list(map(interleave, left, right))
