"""Measures of a tree's shape, and their totals over a treebank."""

from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import Any

from .tree import Tree, top_down

Heads = Sequence[int | None]


def find_depths(heads: Heads) -> list[int]:
    depths = [0] * len(heads)
    for edu, head in _arcs(heads):
        depths[edu] = depths[head] + 1
    return depths


def longest_path(heads: Heads) -> int:
    """The most EDUs on a path down from a root."""
    return max(find_depths(heads), default=-1) + 1


def count_leaves(heads: Heads) -> int:
    """The EDUs that have a head, or are a root, and have no dependent."""
    annotated = {edu for edu, head in enumerate(heads) if head is not None}
    return len(annotated - {head for _, head in _arcs(heads)})


def gap_degree(heads: Heads) -> int:
    """The most gaps in the EDUs below any one EDU (Kuhlmann and Nivre 2006)."""
    # Each subtree as the bits of a number, in which a run of ones has two edges.
    return max(
        ((bits ^ bits << 1).bit_count() // 2 - 1 for bits in _subtrees(heads)),
        default=0,
    )


def edge_degree(heads: Heads) -> int:
    """The most components under any one arc that its head doesn't dominate."""
    subtrees = _subtrees(heads)
    degree = 0
    for edu, head in _arcs(heads):
        first, last = sorted((edu, head))
        strangers = ((1 << last) - (2 << first)) & ~subtrees[head]
        inside = range(first + 1, last) if strangers else ()
        tops = (i for i in inside if heads[i] in (None, i) or heads[i] not in inside)
        degree = max(degree, sum(strangers >> i & 1 for i in tops))
    return degree


def count_violations(heads: Heads, units: Sequence[int]) -> int:
    """The arcs that leave a sentence or paragraph, beyond the one that each may have."""
    leaving = [
        units[edu]
        for edu, head in enumerate(heads)
        if head is not None and (head == edu or units[head] != units[edu])
    ]
    return len(leaving) - len(set(leaving))


def describe(trees: Iterable[Tree]) -> dict[str, Any]:
    """The figures of `discodep stats`. Documents without any head have no shape."""
    counts = Counter(documents=0, edus=0, unannotated=0, several_roots=0)
    relations: Counter[str] = Counter()
    gaps: Counter[int] = Counter()
    edges: Counter[int] = Counter()
    paths, leaves = [], []
    violations: dict[str, int | None] = {"sentences": None, "paragraphs": None}
    for tree in trees:
        heads = tree.heads
        counts.update(documents=1, edus=len(tree), unannotated=list(heads).count(None))
        if all(head is None for head in heads):
            continue
        relations.update(filter(None, tree.relations))
        paths.append(longest_path(heads))
        # As in Fu (2022), the artificial node above the root counts.
        leaves.append(count_leaves(heads) / (len(tree) + 1))
        gaps[gap_degree(heads)] += 1
        edges[edge_degree(heads)] += 1
        counts["several_roots"] += sum(h == edu for edu, h in enumerate(heads)) > 1
        for level, found in violations.items():
            if (units := getattr(tree, level)) is not None:
                violations[level] = (found or 0) + count_violations(heads, units)
    return {
        **counts,
        "longest_path": fmean(paths) if paths else None,
        "leaf_share": fmean(leaves) if leaves else None,
        "projective": edges[0],
        "non_projective": edges.total() - edges[0],
        "gap_degree": dict(sorted(gaps.items())),
        "edge_degree": dict(sorted(edges.items())),
        "violations": violations,
        "relations": dict(relations.most_common()),
    }


def _arcs(heads: Heads) -> list[tuple[int, int]]:
    """(dependent, head) pairs, from the top down."""
    pairs = ((edu, heads[edu]) for edu in top_down(heads))
    return [(edu, head) for edu, head in pairs if head is not None and head != edu]


def _subtrees(heads: Heads) -> list[int]:
    subtrees = [1 << edu for edu in range(len(heads))]
    for edu, head in reversed(_arcs(heads)):
        subtrees[head] |= subtrees[edu]
    return subtrees
