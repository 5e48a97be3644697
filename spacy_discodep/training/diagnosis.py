"""Where a parser's errors are, and whether its probabilities can be trusted."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy

from ..trees import Tree
from ..trees.relations import FAMILIES, relation_family

BINS = 10
# The probability of head and relation from which an arc counts as confident.
CONFIDENT = 0.5
COVERAGES = tuple(step / 20 for step in range(1, 21))

# Each group of arc lengths, by the longest in it.
_LENGTHS = {1: "1", 2: "2", 5: "3-5", 10: "6-10", 10**9: "11+"}
_ROOT, _INSIDE, _ACROSS = "root", "inside a sentence", "across sentences"


class ScoredArc(NamedTuple):
    """A gold arc, and what was predicted for its dependent."""

    place: str | None
    length: str | None
    relation: str | None
    predicted: str | None
    right: bool
    probability: float | None
    relation_probability: float | None = None


def list_arcs(pairs: Iterable[tuple[Tree, Tree]]) -> list[ScoredArc]:
    """The annotated arcs of (predicted, gold) pairs that have the same EDUs."""
    arcs = []
    for predicted, gold in pairs:
        sentences = gold.sentences or predicted.sentences
        sure = predicted.probabilities or [None] * len(gold)
        both = predicted.relation_probabilities or [None] * len(gold)
        for edu, head in enumerate(gold.heads):
            if head is None:
                continue
            place, length = _ROOT if head == edu else None, None
            if head != edu and sentences:
                place = _INSIDE if sentences[head] == sentences[edu] else _ACROSS
            if head != edu:
                length = [*_LENGTHS.values()][bisect_left([*_LENGTHS], abs(head - edu))]
            labels = gold.relations[edu], predicted.relations[edu]
            right = predicted.heads[edu] == head
            arcs.append(ScoredArc(place, length, *labels, right, sure[edu], both[edu]))
    return arcs


def diagnose(arcs: Sequence[ScoredArc]) -> dict[str, Any]:
    confusion: dict[str, Counter[str]] = defaultdict(Counter)
    for arc in arcs:
        if arc.right and arc.relation and arc.predicted:
            confusion[arc.relation][arc.predicted] += 1
    return {
        "by_place": _by(arcs, "place", (_ROOT, _INSIDE, _ACROSS)),
        "by_length": _by(arcs, "length", _LENGTHS.values()),
        "confusion": {name: dict(confusion[name]) for name in sorted(confusion)},
        "calibration": measure_calibration(arcs),
        "relation_calibration": measure_calibration(with_relations(arcs)),
        "confident": _confident(arcs),
    }


def with_relations(arcs: Iterable[ScoredArc]) -> list[ScoredArc]:
    """The labelled arcs, with `right` and `probability` for head and relation at once."""
    return [
        arc._replace(
            right=arc.right and arc.relation == arc.predicted,
            probability=arc.relation_probability,
        )
        for arc in arcs
        if arc.relation
    ]


def _confident(arcs: Sequence[ScoredArc]) -> dict[str, Any] | None:
    """How many confident arcs of each family have the right head and family."""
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
        precision = sum(right) / len(right) if right else None
        scores[family] = {"arcs": len(right), "precision": precision}
    return scores


def measure_calibration(arcs: Sequence[ScoredArc]) -> dict[str, Any] | None:
    """The expected calibration error, its bins, and the accuracy of the surest arcs."""
    known = [(a.probability, a.right) for a in arcs if a.probability is not None]
    if not known:
        return None
    probabilities, right = numpy.array(sorted(known, key=lambda pair: -pair[0])).T
    places = numpy.minimum(probabilities * BINS, BINS - 1).astype(int)
    bins = [
        {
            "arcs": int(inside.sum()),
            "probability": probabilities[inside].mean().item(),
            "accuracy": right[inside].mean().item(),
        }
        for inside in (places == place for place in numpy.unique(places))
    ]
    gaps = sum(b["arcs"] * abs(b["probability"] - b["accuracy"]) for b in bins)
    sizes = [max(1, round(share * len(known))) for share in COVERAGES]
    coverage = [
        {
            "coverage": share,
            "threshold": probabilities[size - 1].item(),
            "accuracy": right[:size].mean().item(),
        }
        for share, size in zip(COVERAGES, sizes, strict=True)
    ]
    return {"ece": gaps / len(known), "bins": bins, "coverage": coverage}


def _by(arcs: Sequence[ScoredArc], field: str, groups: Iterable[str]) -> dict[str, Any]:
    scores = {}
    for group in groups:
        if own := [arc for arc in arcs if getattr(arc, field) == group]:
            named = [a.right and a.relation == a.predicted for a in own if a.relation]
            scores[group] = {
                "arcs": len(own),
                "uas": sum(arc.right for arc in own) / len(own),
                "las": sum(named) / len(named) if named else None,
            }
    return scores
