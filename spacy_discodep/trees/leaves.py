"""Adding code, tables and the like to the tree of a document's prose, by rule."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from .blocks import Block, edu_ranges
from .relations import is_binding
from .signals import Signal
from .tree import ROOT, Tree, number_units, unit_starts

# A leaf takes the first of a model's labels that starts with one of these.
_PREFIXES_AFTER_HEAD = ("elaboration-add", "elab-add", "elab", "joint")
_PREFIXES_BEFORE_HEAD = (
    "organization-prep",
    "context-back",
    "bg-general",
    "background",
    *_PREFIXES_AFTER_HEAD,
)
_LEFT = -1
_RIGHT = 1


class _LeafArc(NamedTuple):
    """A leaf's arc. The rank sorts it among the attachments of its head's dependents."""

    leaf: int
    head: int
    rank: float


class ProseTree(NamedTuple):
    """The fields of a Tree for only those EDUs that are not leaves, numbered from 0."""

    heads: Sequence[int] = ()
    relations: Sequence[str | None] = ()
    sentences: Sequence[int] = ()
    paragraphs: Sequence[int] = ()
    probabilities: Sequence[float] = ()
    relation_probabilities: Sequence[float | None] = ()
    attachments: Sequence[int] | None = None
    signals: Sequence[Signal] = ()


def add_leaves(
    text: str,
    edus: Sequence[tuple[int, int]],
    blocks: Sequence[Block],
    prose: Sequence[int],
    tree: ProseTree,
    labels: Sequence[str],
) -> Tree:
    """Give the tree of all a document's EDUs, from the tree of its prose.

    A leaf is an EDU such as a code block or a table, which the parser doesn't read. It
    depends on the block or group before it in its group, or else on the one after it.
    No arc comes to cross another, and every constituent stays.

    Args:
        prose: The indices of the EDUs that are not leaves.
        tree: The tree of those EDUs.
        labels: The relations to choose the leaves' relations from.
    """
    size = len(edus)
    heads, ranks = list(range(size)), [0.0] * size
    relations: list[str | None] = [ROOT] * size
    probabilities: list[float | None] = [1.0] * size
    relation_probabilities = probabilities.copy()
    for i, edu in enumerate(prose):
        heads[edu], relations[edu] = prose[tree.heads[i]], tree.relations[i]
        probabilities[edu] = tree.probabilities[i]
        relation_probabilities[edu] = tree.relation_probabilities[i]
        ranks[edu] = tree.attachments[i] if tree.attachments else 0

    enclosing = _enclosing_ranges(blocks, edus)
    if prose:
        arcs = _attach_to_prose(heads, ranks, prose, enclosing)
    else:
        arcs = _attach_to_each_other(enclosing)
    for leaf, head, rank in arcs:
        heads[leaf], ranks[leaf] = head, rank
        prefixes = _PREFIXES_AFTER_HEAD if head < leaf else _PREFIXES_BEFORE_HEAD
        relations[leaf] = _choose_label(labels, prefixes)

    signals = [
        signal if signal.edu is None else signal._replace(edu=prose[signal.edu])
        for signal in tree.signals
    ]
    return Tree(
        text,
        edus,
        heads,
        relations,
        _number_with_leaves(tree.sentences, prose, size),
        _number_with_leaves(tree.paragraphs, prose, size),
        probabilities,
        attachments=_ranks_to_attachments(heads, ranks) if tree.attachments else None,
        relation_probabilities=relation_probabilities,
        blocks=tuple(blocks),
        signals=signals,
    )


def _enclosing_ranges(
    blocks: Sequence[Block], edus: Sequence[tuple[int, int]]
) -> list[list[range]]:
    """List the ranges of EDUs around each EDU: the document, its groups, and its block."""
    enclosing = [[range(len(edus))] for _ in edus]
    for _, inside in edu_ranges(blocks, edus):
        for edu in inside:
            enclosing[edu].append(inside)
    return enclosing


def _attach_to_prose(
    heads: list[int],
    ranks: list[float],
    prose: Sequence[int],
    enclosing: list[list[range]],
) -> list[_LeafArc]:
    """Give each leaf an arc to the block or group of prose that is next to it."""
    dependents: dict[int, list[int]] = {edu: [] for edu in prose}
    for edu in prose:
        if heads[edu] != edu:
            dependents[heads[edu]].append(edu)

    @cache
    def find_head(neighbour: int, side: int, unit: range) -> tuple[int, float]:
        """Give the head and the rank for a leaf on one side of a unit.

        The head is the highest EDU of the unit that the leaf can reach without crossing
        an arc. The search starts at the neighbour, the unit's EDU next to the leaf.
        """
        head = neighbour
        while True:
            ranks_past_leaf = [
                ranks[edu] for edu in dependents[head] if (edu - neighbour) * side > 0
            ]
            parent = heads[head]
            parent_is_further_off = (head - parent) * side > 0
            if ranks_past_leaf or parent not in unit or not parent_is_further_off:
                break
            head = parent
        # The leaf attaches after the head's dependents in the unit, but before any that
        # lie past it. Other ranks are whole numbers, so a half sorts between them.
        last = max((ranks[edu] for edu in dependents[head] if edu in unit), default=0)
        return head, min(last + 0.5, min(ranks_past_leaf, default=last + 1) - 0.5)

    arcs = []
    for leaf in range(len(heads)):
        if leaf not in dependents:
            neighbour, unit = _find_neighbour(leaf, prose, enclosing)
            side = _RIGHT if neighbour < leaf else _LEFT
            arcs.append(_LeafArc(leaf, *find_head(neighbour, side, unit)))
    return arcs


def _find_neighbour(
    leaf: int, prose: Sequence[int], enclosing: list[list[range]]
) -> tuple[int, range]:
    """Find the nearest EDU of prose in the innermost group that has the leaf and prose.

    The one before the leaf is preferred. The second result is the child of that group,
    a block or another group, that the EDU is in.
    """
    i = bisect_left(prose, leaf)
    before_and_after = prose[max(0, i - 1) : i + 1]
    depth, neighbour = next(
        (depth, edu)
        for depth in reversed(range(len(enclosing[leaf])))
        for edu in before_and_after
        if edu in enclosing[leaf][depth]
    )
    innermost = len(enclosing[neighbour]) - 1
    return neighbour, enclosing[neighbour][min(depth + 1, innermost)]


def _attach_to_each_other(enclosing: list[list[range]]) -> list[_LeafArc]:
    """In a document of leaves alone, make what is in a group depend on its first leaf."""
    arcs = []
    for leaf in range(1, len(enclosing)):
        head = max(group.start for group in enclosing[leaf] if group.start < leaf)
        arcs.append(_LeafArc(leaf, head, rank=0))
    return arcs


def _number_with_leaves(
    units: Sequence[int], prose: Sequence[int], size: int
) -> list[int]:
    """Number the sentences or paragraphs of all the EDUs. Each leaf is one by itself."""
    starts = {prose[i] for i in unit_starts(units)}
    for leaf in set(range(size)) - set(prose):
        starts.update((leaf, leaf + 1))
    return number_units(edu in starts for edu in range(size))


def _ranks_to_attachments(heads: list[int], ranks: list[float]) -> list[int]:
    """Number each head's dependents from 1, by their ranks and then from the nearest."""
    attachments, taken = [0] * len(heads), [0] * len(heads)
    for edu in sorted(range(len(heads)), key=lambda i: (ranks[i], abs(i - heads[i]))):
        if heads[edu] != edu:
            taken[heads[edu]] += 1
            attachments[edu] = taken[heads[edu]]
    return attachments


def _choose_label(labels: Sequence[str], prefixes: Sequence[str]) -> str | None:
    """Give a label with the earliest prefix that any has, or else the first label.

    It is never one that would bind a leaf to its head in summaries.
    """
    usable = [label for label in labels if label != ROOT and not is_binding(label)]
    for prefix in prefixes:
        for label in usable:
            if label.lower().startswith(prefix):
                return label
    return usable[0] if usable else None
