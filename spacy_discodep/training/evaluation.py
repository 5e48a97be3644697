"""Scoring a pipeline against a treebank."""

from collections.abc import Sequence
from typing import Any

from spacy.language import Language

from ..pipeline.convert import parse_trees
from ..trees import Tree
from .scoring import score_arcs, score_edus


def evaluate_trees(nlp: Language, gold: Sequence[Tree]) -> dict[str, Any]:
    """Score twice: given the gold EDUs, sentences and paragraphs, and given the text."""
    nlp.max_length = max([nlp.max_length, *(len(tree.text) for tree in gold)])
    texts = (Tree(tree.text, [], [], []) for tree in gold)
    from_edus = list(zip(parse_trees(gold, nlp), gold, strict=True))
    from_text = list(zip(parse_trees(texts, nlp), gold, strict=True))
    return {
        "documents": len(gold),
        "edus": sum(map(len, gold)),
        "gold_edus": score_arcs(from_edus),
        "raw_text": score_edus(from_text) | score_arcs(from_text),
    }
