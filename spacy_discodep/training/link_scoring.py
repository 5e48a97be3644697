"""Scoring links against a treebank's. Pairs are of a predicted tree and a gold one."""

from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean
from typing import Any, NamedTuple

from spacy.scorer import PRFScore

from ..extracts.links import links_of
from ..trees import Tree
from ..trees.links import LINK_KINDS, states_same_fact
from .diagnosis import measure_calibration

# The probability from which a link counts as sure.
SURE = 0.8


class JudgedLink(NamedTuple):
    """A predicted link, and whether the treebank has it."""

    kind: str
    probability: float | None
    right: bool


def judge_links(pairs: Iterable[tuple[Tree, Tree]]) -> Iterator[JudgedLink]:
    """Judge each predicted link, where the gold tree has links.

    A link is right if it states the same fact as a gold one. Each gold link answers for
    one predicted link, and the likelier ones go first.
    """
    for predicted, gold in pairs:
        if gold.links is None:
            continue
        unfound = list(gold.links)
        for link in sorted(
            links_of(predicted), key=lambda link: -(link.probability or 0)
        ):
            match = next(
                (true for true in unfound if states_same_fact(link, true)), None
            )
            if match is not None:
                unfound.remove(match)
            yield JudgedLink(link.kind, link.probability, match is not None)


def count_links(pairs: Sequence[tuple[Tree, Tree]]) -> dict[str, PRFScore]:
    """Count the right, the wrong and the missed links of each kind, and of "all"."""
    counts = {kind: PRFScore() for kind in LINK_KINDS}
    for _, gold in pairs:
        for link in gold.links or ():
            counts[link.kind].fn += 1
    for guess in judge_links(pairs):
        if guess.right:
            counts[guess.kind].tp += 1
            counts[guess.kind].fn -= 1
        else:
            counts[guess.kind].fp += 1
    return {"all": sum(counts.values(), PRFScore()), **counts}


def describe_links(pairs: Sequence[tuple[Tree, Tree]]) -> dict[str, Any]:
    """Give each kind's precision, recall and F1, the sides' length, and the calibration.

    Overlap is a lenient test, so a score means little without the length of the sides.
    """
    scores: dict[str, Any] = {
        kind: counts.to_dict() for kind, counts in count_links(pairs).items()
    }
    lengths = [
        sum(len(tree.text[start:end].split()) for start, end in parts)
        for tree, _ in pairs
        for link in links_of(tree)
        for parts in (link.antecedent_parts, link.consequent_parts)
    ]
    scores["side_words"] = fmean(lengths) if lengths else None
    judged = list(judge_links(pairs))
    calibration = measure_calibration(judged)
    scores["ece"] = calibration["ece"] if calibration else None
    sure = [link.right for link in judged if (link.probability or 0) >= SURE]
    scores["sure"] = {"links": len(sure), "precision": fmean(sure) if sure else None}
    return scores
