"""Corpora in which a few trees stand among many texts."""

from collections.abc import Sequence

from spacy_discodep.trees import Tree


def mix(trees: Sequence[Tree], texts: Sequence[Tree], share: float = 0.2) -> list[Tree]:
    """Join trees and texts, repeating the trees until they are about this share of all."""
    if not trees:
        return list(texts)
    wanted = len(texts) * share / (1 - share)
    repeats = max(1, round(wanted / len(trees)))
    return list(trees) * repeats + list(texts)
