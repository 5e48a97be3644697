"""Scoring a pipeline, or another annotation, against a treebank."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.language import Language

from ..annotation.convert import parse_trees
from ..trees import Tree
from . import bootstrap
from .bootstrap import Pairs
from .diagnosis import diagnose, list_arcs
from .scoring import score_arcs, score_edus


@dataclass
class Predictions:
    """(predicted, gold) pairs in which the EDUs were given, and in which they were not."""

    gold_edus: Pairs | None
    raw_text: Pairs | None


def predict(nlp: Language, gold: Sequence[Tree]) -> Predictions:
    """Parse twice: given the gold EDUs, sentences and paragraphs, and given the text."""
    nlp.max_length = max([nlp.max_length, *(len(tree.text) for tree in gold)])
    texts = (Tree(tree.text, [], [], []) for tree in gold)
    return Predictions(
        list(zip(parse_trees(gold, nlp), gold, strict=True)),
        list(zip(parse_trees(texts, nlp), gold, strict=True)),
    )


def match(trees: Iterable[Tree], gold: Sequence[Tree]) -> Predictions:
    """Pair another annotation with the gold one, by their texts."""
    by_text: dict[str, deque[Tree]] = defaultdict(deque)
    for tree in trees:
        by_text[tree.text].append(tree)
    pairs = []
    for number, tree in enumerate(gold, 1):
        if not (found := by_text[tree.text]):
            raise ValueError(
                f"The gold document {tree.id or number} has no predicted one with the "
                "same text. Both must be in one format, or have the same spacing."
            )
        pairs.append((found.popleft() if len(found) > 1 else found[0], tree))
    if all(list(ours.edus) == list(theirs.edus) for ours, theirs in pairs):
        return Predictions(pairs, None)
    return Predictions(None, pairs)


def evaluate(ours: Predictions, theirs: Predictions | None = None) -> dict[str, Any]:
    """The scores and their intervals, the errors, and any lead over other predictions."""
    documents = ours.gold_edus or ours.raw_text or []
    scores: dict[str, Any] = {
        "documents": len(documents),
        "edus": sum(len(gold) for _, gold in documents),
    }
    if ours.gold_edus:
        scores["gold_edus"] = score_arcs(ours.gold_edus)
        scores["errors"] = diagnose(list_arcs(ours.gold_edus))
    if ours.raw_text:
        scores["raw_text"] = score_edus(ours.raw_text) | score_arcs(ours.raw_text)
    for setting, pairs in vars(ours).items():
        if pairs:
            own = scores[setting]
            own["intervals"] = _only(bootstrap.intervals(pairs), own)
            if others := getattr(theirs, setting, None):
                own["versus"] = _only(bootstrap.compare(pairs, others), own)
    return scores


def _only(figures: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name, value in figures.items() if name in names}
