"""Dividing the relations of a .rels table into a tree and its secondary edges.

Enhanced RST has relations beside the tree, and DISRPT's table doesn't say which they
are. It does list each unit's primary relation first. So only a root's secondary edge
needs finding, and that shows as a cycle.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ..trees.tree import find_cycle, top_down


class Relation(NamedTuple):
    """A row of the table, between the first EDUs of its two units.

    Attributes:
        is_explicit: Whether the row says that a connective shows the relation.
    """

    dependent: int
    head: int
    label: str | None
    is_explicit: bool
    line: int


def choose_arcs(
    relations: Sequence[Relation], default_heads: Sequence[int | None]
) -> dict[int, Relation]:
    """Choose each EDU's arc: the first of its relations that closes no cycle.

    Args:
        default_heads: The head that each EDU has if none of its relations is chosen.

    Returns:
        The chosen relation of each EDU that has one.
    """
    # Each EDU's relations that may still be its arc. The first is the present choice.
    options: list[list[Relation]] = [[] for _ in default_heads]
    for relation in relations:
        if relation.dependent != relation.head:
            options[relation.dependent].append(relation)
    while True:
        arcs = {edu: listed[0] for edu, listed in enumerate(options) if listed}
        heads = [
            arcs[edu].head if edu in arcs else default
            for edu, default in enumerate(default_heads)
        ]
        cycle = [edu for edu in _list_cycle(heads) if edu in arcs]
        if not cycle:
            return arcs
        rooted = set(top_down(heads))
        ways_out = [
            relation
            for edu in cycle
            for relation in options[edu]
            if relation.head in rooted
        ]
        if ways_out:
            options[ways_out[0].dependent] = [ways_out[0]]
        else:
            options[_choose_root(cycle, arcs)] = []


def _list_cycle(heads: Sequence[int | None]) -> list[int]:
    """List the EDUs of one cycle, if there is any."""
    cycle: list[int] = []
    edu = find_cycle(heads)
    while edu is not None and edu not in cycle:
        cycle.append(edu)
        edu = heads[edu]
    return cycle


def _choose_root(cycle: Sequence[int], arcs: dict[int, Relation]) -> int:
    """Choose the EDU of a cycle whose relation is the likeliest to be a secondary edge.

    An RST tree has no crossing arcs, and none over its root, so that counts most. Next,
    most secondary edges have a connective, and a root tends to have many dependents.
    """
    extents = {edu: sorted((edu, arc.head)) for edu, arc in arcs.items()}

    def fitness(edu: int) -> tuple[int, bool, int, int]:
        first, last = extents[edu]
        crossing_its_arc = sum(
            start < first < end < last or first < start < last < end
            for start, end in extents.values()
        )
        passing_over_it = sum(start < edu < end for start, end in extents.values())
        dependents = sum(arc.head == edu for arc in arcs.values())
        return (
            crossing_its_arc - passing_over_it,
            arcs[edu].is_explicit,
            dependents,
            arcs[edu].line,
        )

    return max(cycle, key=fitness)
