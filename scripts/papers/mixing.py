"""Corpora in which a few trees stand among many texts."""

from collections.abc import Sequence

from spacy_discodep.trees import Tree


def mix(trees: Sequence[Tree], texts: Sequence[Tree], share: float = 0.2) -> list[Tree]:
    """Both, with the trees repeated until they are about this share of the documents."""
    wanted = len(texts) * share / (1 - share)
    return [*trees] * max(1, round(wanted / max(1, len(trees)))) + [*texts]
