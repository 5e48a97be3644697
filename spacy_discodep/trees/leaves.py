"""Adding code, tables and the like to the tree of a document's prose, by rule."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from .blocks import Block, edu_ranges
from .relations import is_binding
from .signals import Signal
from .tree import ROOT, Tree, number_units, unit_starts

# What a leaf's relation may start with, best first, if it is after or before its head.
_AFTER = ("elaboration-add", "elab-add", "elab", "joint")
_BEFORE = ("organization-prep", "context-back", "bg-general", "background", *_AFTER)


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
    """The tree of all the EDUs, given that of those whose indices are in `prose`.

    A leaf depends on the block or group before it in its own group, or else on the one
    after it. No arc comes to cross another, and every constituent stays.
    labels: the relations to choose from.
    """
    size = len(edus)
    heads, order = list(range(size)), [0.0] * size
    relations: list[str | None] = [ROOT] * size
    probabilities: list[float | None] = [1.0] * size
    relation_probabilities = probabilities.copy()
    for i, edu in enumerate(prose):
        heads[edu], relations[edu] = prose[tree.heads[i]], tree.relations[i]
        probabilities[edu] = tree.probabilities[i]
        relation_probabilities[edu] = tree.relation_probabilities[i]
        order[edu] = tree.attachments[i] if tree.attachments else 0
    after, before = _choose(labels, _AFTER), _choose(labels, _BEFORE)
    around = _ranges_around(blocks, edus)
    arcs = list(_attach(heads, order, prose, around) if prose else _link(around))
    for leaf, head, place in arcs:
        heads[leaf], order[leaf] = head, place
        relations[leaf] = after if head < leaf else before
    # A leaf is a sentence and a paragraph of its own.
    apart = {leaf + step for leaf in set(range(size)) - set(prose) for step in (0, 1)}

    def number(units: Sequence[int]) -> list[int]:
        starts = apart | {prose[i] for i in unit_starts(units)}
        return number_units(edu in starts for edu in range(size))

    return Tree(
        text,
        edus,
        heads,
        relations,
        number(tree.sentences),
        number(tree.paragraphs),
        probabilities,
        attachments=_renumber(heads, order) if tree.attachments else None,
        relation_probabilities=relation_probabilities,
        blocks=tuple(blocks),
        signals=[
            s if s.edu is None else s._replace(edu=prose[s.edu]) for s in tree.signals
        ],
    )


def _ranges_around(
    blocks: Sequence[Block], edus: Sequence[tuple[int, int]]
) -> list[list[range]]:
    """For each EDU, the EDUs of the document, of each group around it, and of its block."""
    around = [[range(len(edus))] for _ in edus]
    for _, own in edu_ranges(blocks, edus):
        for edu in own:
            around[edu].append(own)
    return around


def _attach(
    heads: list[int],
    order: list[float],
    prose: Sequence[int],
    around: list[list[range]],
) -> Iterator[tuple[int, int, float]]:
    """Each leaf, its head, and a number that sorts it among that head's dependents."""
    dependents: dict[int, list[int]] = {edu: [] for edu in prose}
    for edu in prose:
        if heads[edu] != edu:
            dependents[heads[edu]].append(edu)

    @cache
    def climb(edge: int, side: int, unit: range) -> tuple[int, float]:
        """The highest EDU of a unit that reaches its edge, on the right if `side` is 1."""
        head = edge
        while True:
            beyond = [order[edu] for edu in dependents[head] if (edu - edge) * side > 0]
            if beyond or heads[head] not in unit or (head - heads[head]) * side <= 0:
                break
            head = heads[head]
        last = max((order[edu] for edu in dependents[head] if edu in unit), default=0)
        return head, min(last + 0.5, min(beyond, default=last + 1) - 0.5)

    for leaf in range(len(heads)):
        if leaf in dependents:
            continue
        i = bisect_left(prose, leaf)
        depth, edge = next(
            (depth, edge)
            for depth, group in reversed(list(enumerate(around[leaf], 1)))
            for edge in prose[max(0, i - 1) : i + 1]
            if edge in group
        )
        unit = around[edge][min(depth, len(around[edge]) - 1)]
        yield leaf, *climb(edge, 1 if edge < leaf else -1, unit)


def _link(around: list[list[range]]) -> Iterator[tuple[int, int, float]]:
    """Where there are only leaves, each group depends on its first."""
    for leaf, groups in enumerate(around[1:], 1):
        yield leaf, max(group.start for group in groups if group.start < leaf), 0


def _renumber(heads: list[int], order: list[float]) -> list[int]:
    attachments, taken = [0] * len(heads), [0] * len(heads)
    for edu in sorted(range(len(heads)), key=lambda i: (order[i], abs(i - heads[i]))):
        if heads[edu] != edu:
            taken[heads[edu]] += 1
            attachments[edu] = taken[heads[edu]]
    return attachments


def _choose(labels: Sequence[str], prefixes: Sequence[str]) -> str | None:
    free = [label for label in labels if label != ROOT and not is_binding(label)]
    found = (label for p in prefixes for label in free if label.lower().startswith(p))
    return next(found, free[0] if free else None)
