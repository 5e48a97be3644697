"""Corpora in which a few trees stand among many texts."""

from collections.abc import Sequence
from dataclasses import replace

from ..trees import Tree


def hide_arcs(tree: Tree, *, below: float = 2.0) -> Tree:
    """Drop the arcs whose probability is below a bound, or by default all of them."""
    probabilities = tree.probabilities or [None] * len(tree)
    kept = [(1.0 if p is None else p) >= below for p in probabilities]
    return replace(
        tree,
        heads=[head if k else None for head, k in zip(tree.heads, kept, strict=True)],
        relations=[r if k else None for r, k in zip(tree.relations, kept, strict=True)],
        probabilities=None,
    )


def mix(trees: Sequence[Tree], texts: Sequence[Tree], share: float = 0.2) -> list[Tree]:
    """Both, with the trees repeated until they are about this share of the documents."""
    wanted = len(texts) * share / (1 - share)
    return [*trees] * max(1, round(wanted / max(1, len(trees)))) + [*texts]
