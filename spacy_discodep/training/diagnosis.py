"""Where a parser's errors are, and whether its probabilities can be trusted."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

import numpy

from ..trees import Tree
from ..trees.relations import FAMILIES, relation_family

# The number of equal ranges of probability that the calibration error is measured over.
BINS = 10
# The probability of head and relation from which an arc counts as confident.
CONFIDENT = 0.5
# The shares of the arcs, surest first, whose accuracy is reported.
COVERAGES = tuple(step / 20 for step in range(1, 21))

# Each group of arc lengths, in EDUs, and the longest in it.
_LENGTHS = {"1": 1, "2": 2, "3-5": 5, "6-10": 10, "11+": math.inf}
# The places of an arc.
_ROOT = "root"
_INSIDE = "inside a sentence"
_ACROSS = "across sentences"


class ScoredArc(NamedTuple):
    """A gold arc, and what was predicted for its dependent.

    place, length: the gold arc's groups, or None where it is in none.
    relation, predicted: the gold relation, and the predicted one.
    right: whether the predicted head is the gold one.
    probability, relation_probability: those of the predicted head, and of it and its
        relation together.
    """

    place: str | None
    length: str | None
    relation: str | None
    predicted: str | None
    right: bool
    probability: float | None
    relation_probability: float | None = None


def list_arcs(pairs: Iterable[tuple[Tree, Tree]]) -> list[ScoredArc]:
    """List the annotated arcs of (predicted, gold) pairs that have the same EDUs."""
    arcs = []
    for predicted, gold in pairs:
        sentences = gold.sentences or predicted.sentences
        unknown = [None] * len(gold)
        probabilities = predicted.probabilities or unknown
        relation_probabilities = predicted.relation_probabilities or unknown
        for edu, head in enumerate(gold.heads):
            if head is None:
                continue
            arc = ScoredArc(
                place=_name_place(edu, head, sentences),
                length=_name_length(edu, head),
                relation=gold.relations[edu],
                predicted=predicted.relations[edu],
                right=predicted.heads[edu] == head,
                probability=probabilities[edu],
                relation_probability=relation_probabilities[edu],
            )
            arcs.append(arc)
    return arcs


def diagnose(arcs: Sequence[ScoredArc]) -> dict[str, Any]:
    """Give the scores of each kind of arc, the confusion of relations, and calibration."""
    confusion: dict[str, Counter[str]] = defaultdict(Counter)
    for arc in arcs:
        if arc.right and arc.relation and arc.predicted:
            confusion[arc.relation][arc.predicted] += 1
    return {
        "by_place": _score_groups(arcs, "place", (_ROOT, _INSIDE, _ACROSS)),
        "by_length": _score_groups(arcs, "length", _LENGTHS),
        "confusion": {name: dict(confusion[name]) for name in sorted(confusion)},
        "calibration": measure_calibration(arcs),
        "relation_calibration": measure_calibration(with_relations(arcs)),
        "confident": _score_confident(arcs),
    }


def with_relations(arcs: Iterable[ScoredArc]) -> list[ScoredArc]:
    """Give the labelled arcs, with `right` and `probability` for head and relation at once."""
    return [
        arc._replace(
            right=arc.right and arc.relation == arc.predicted,
            probability=arc.relation_probability,
        )
        for arc in arcs
        if arc.relation
    ]


class Guess(Protocol):
    """A prediction that is right or wrong, such as an arc or a link."""

    @property
    def probability(self) -> float | None: ...

    @property
    def right(self) -> bool: ...


def measure_calibration(guesses: Sequence[Guess]) -> dict[str, Any] | None:
    """Give the expected calibration error, its bins, and the surest guesses' accuracy.

    The result is None if no guess has a probability.
    """
    known = [
        (guess.probability, guess.right)
        for guess in guesses
        if guess.probability is not None
    ]
    if not known:
        return None
    surest_first = sorted(known, key=lambda pair: -pair[0])
    probabilities, right = numpy.array(surest_first).T

    bin_numbers = numpy.minimum(probabilities * BINS, BINS - 1).astype(int)
    bins = []
    total_error = 0.0
    for number in numpy.unique(bin_numbers):
        inside = bin_numbers == number
        size = int(inside.sum())
        probability = probabilities[inside].mean().item()
        accuracy = right[inside].mean().item()
        bins.append({"arcs": size, "probability": probability, "accuracy": accuracy})
        total_error += size * abs(probability - accuracy)

    coverage = []
    for share in COVERAGES:
        size = max(1, round(share * len(known)))
        coverage.append(
            {
                "coverage": share,
                "threshold": probabilities[size - 1].item(),
                "accuracy": right[:size].mean().item(),
            }
        )
    return {"ece": total_error / len(known), "bins": bins, "coverage": coverage}


def _name_place(edu: int, head: int, sentences: Sequence[int] | None) -> str | None:
    if head == edu:
        return _ROOT
    if not sentences:
        return None
    return _INSIDE if sentences[head] == sentences[edu] else _ACROSS


def _name_length(edu: int, head: int) -> str | None:
    if head == edu:
        return None
    return next(name for name, most in _LENGTHS.items() if abs(head - edu) <= most)


def _score_groups(
    arcs: Sequence[ScoredArc], field: str, groups: Iterable[str]
) -> dict[str, Any]:
    """Give the number of arcs, the UAS and the LAS for each value of one of their fields."""
    scores = {}
    for group in groups:
        members = [arc for arc in arcs if getattr(arc, field) == group]
        if members:
            scores[group] = {
                "arcs": len(members),
                "uas": _share([arc.right for arc in members]),
                "las": _share([arc.right for arc in with_relations(members)]),
            }
    return scores


def _score_confident(arcs: Sequence[ScoredArc]) -> dict[str, Any] | None:
    """Give the share of each family's confident arcs that have the right head and family."""
    if all(arc.relation_probability is None for arc in arcs):
        return None
    scores = {}
    for family in FAMILIES:
        right = [
            arc.right and relation_family(arc.relation) == family
            for arc in arcs
            if arc.relation
            and (arc.relation_probability or 0) >= CONFIDENT
            and relation_family(arc.predicted or "") == family
        ]
        scores[family] = {"arcs": len(right), "precision": _share(right)}
    return scores


def _share(flags: Sequence[bool]) -> float | None:
    return sum(flags) / len(flags) if flags else None
