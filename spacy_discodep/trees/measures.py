"""Measures of a tree's shape, and their totals over a treebank."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from .tree import Tree, top_down

Heads = Sequence[int | None]


def find_depths(heads: Heads) -> list[int]:
    """Give the number of arcs between each EDU and its root."""
    depths = [0] * len(heads)
    for edu, head in _arcs(heads):
        depths[edu] = depths[head] + 1
    return depths


def longest_path(heads: Heads) -> int:
    """Count the EDUs on the longest path down from a root."""
    return max(find_depths(heads), default=-1) + 1


def count_leaves(heads: Heads) -> int:
    """Count the EDUs that have no dependent, among those that are annotated."""
    annotated = {edu for edu, head in enumerate(heads) if head is not None}
    return len(annotated - {head for _, head in _arcs(heads)})


def gap_degree(heads: Heads) -> int:
    """Give the most gaps that any EDU's subtree has (Kuhlmann and Nivre 2006)."""
    degree = 0
    for subtree in _subtrees(heads):
        # A run of EDUs starts wherever a bit is set and the bit before it is not.
        runs = (subtree & ~(subtree << 1)).bit_count()
        degree = max(degree, runs - 1)
    return degree


def edge_degree(heads: Heads) -> int:
    """Give the most components that any arc passes over, and its head doesn't dominate.

    A component is a subtree of the EDUs that lie between the arc's ends. A tree is
    projective if its edge degree is 0 (Kuhlmann and Nivre 2006).
    """
    subtrees = _subtrees(heads)
    degree = 0
    for edu, head in _arcs(heads):
        between = range(min(edu, head) + 1, max(edu, head))
        between_as_bits = (1 << between.stop) - (1 << between.start)
        undominated = between_as_bits & ~subtrees[head]
        if undominated:
            tops = [i for i in between if heads[i] == i or heads[i] not in between]
            degree = max(degree, sum((undominated >> top) & 1 for top in tops))
    return degree


def count_violations(heads: Heads, units: Sequence[int]) -> int:
    """Count the arcs that leave a sentence or paragraph, beyond the one each may have."""
    leaving = [
        units[edu]
        for edu, head in enumerate(heads)
        if head is not None and (head == edu or units[head] != units[edu])
    ]
    return len(leaving) - len(set(leaving))


def describe(trees: Iterable[Tree]) -> dict[str, Any]:
    """Give the figures that `discodep stats` prints for a treebank.

    A document without any head adds to the counts, but not to the measures of shape.
    """
    counts = Counter(documents=0, edus=0, unannotated=0, several_roots=0)
    relations: Counter[str] = Counter()
    gap_degrees: Counter[int] = Counter()
    edge_degrees: Counter[int] = Counter()
    path_lengths, leaf_shares = [], []
    # Each stays None unless some document marks those units.
    violations: dict[str, int | None] = {"sentences": None, "paragraphs": None}
    for tree in trees:
        heads = tree.heads
        counts.update(documents=1, edus=len(tree), unannotated=list(heads).count(None))
        if not tree.has_arcs:
            continue
        relations.update(relation for relation in tree.relations if relation)
        path_lengths.append(longest_path(heads))
        # As in Fu (2022), the artificial node above the root counts.
        leaf_shares.append(count_leaves(heads) / (len(tree) + 1))
        gap_degrees[gap_degree(heads)] += 1
        edge_degrees[edge_degree(heads)] += 1
        if sum(head == edu for edu, head in enumerate(heads)) > 1:
            counts["several_roots"] += 1
        for level, total in violations.items():
            if (units := getattr(tree, level)) is not None:
                violations[level] = (total or 0) + count_violations(heads, units)
    return {
        **counts,
        "longest_path": fmean(path_lengths) if path_lengths else None,
        "leaf_share": fmean(leaf_shares) if leaf_shares else None,
        "projective": edge_degrees[0],
        "non_projective": edge_degrees.total() - edge_degrees[0],
        "gap_degree": dict(sorted(gap_degrees.items())),
        "edge_degree": dict(sorted(edge_degrees.items())),
        "violations": violations,
        "relations": dict(relations.most_common()),
    }


def _arcs(heads: Heads) -> list[tuple[int, int]]:
    """List the (dependent, head) pairs, from the top down."""
    pairs = ((edu, heads[edu]) for edu in top_down(heads))
    return [(edu, head) for edu, head in pairs if head is not None and head != edu]


def _subtrees(heads: Heads) -> list[int]:
    """Give each EDU's subtree as a number, whose bit i is set if EDU i is in it."""
    subtrees = [1 << edu for edu in range(len(heads))]
    for edu, head in reversed(_arcs(heads)):
        subtrees[head] |= subtrees[edu]
    return subtrees
