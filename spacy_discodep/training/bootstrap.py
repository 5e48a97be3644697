"""How much a score owes to which documents happen to be in the test set."""

from typing import NamedTuple

import numpy

from .link_scoring import count_links
from .scoring import Pairs, count_arcs, count_edus, count_parseval, count_signals

# The number of samples of the documents. The least p that can be given is about 0.001.
SAMPLES = 2000


class _Resampled(NamedTuple):
    """A score on the documents as they are, and on each sample of them."""

    observed: float
    samples: numpy.ndarray


def intervals(pairs: Pairs) -> dict[str, list[float]]:
    """Give each score's 95% interval, over (predicted, gold) pairs. One pair gives none."""
    if len(pairs) < 2:
        return {}
    return {name: _interval(score.samples) for name, score in _resample(pairs).items()}


def compare(first: Pairs, second: Pairs) -> dict[str, dict]:
    """Give the first's "lead" in each score, with its "interval" and "p".

    Both are scored on the same samples of the same documents. p is two-sided: twice the
    share of samples in which the lead has the rarer sign. One document gives only a lead.
    """
    first_scores, second_scores = _resample(first), _resample(second)
    differences = {}
    for name, score in first_scores.items():
        if name not in second_scores:
            continue
        other = second_scores[name]
        interval, p = None, None
        if len(first) > 1:
            leads = score.samples - other.samples
            rarer = int(min((leads <= 0).sum(), (leads >= 0).sum()))
            interval, p = _interval(leads), min(1.0, 2 * (rarer + 1) / (SAMPLES + 1))
        lead = score.observed - other.observed
        differences[name] = {"lead": lead, "interval": interval, "p": p}
    return differences


def _resample(pairs: Pairs) -> dict[str, _Resampled]:
    """Compute each F-score that the documents have anything to count for."""
    counts = [
        {"edu_f": count_edus([pair]), "link_f": count_links([pair])["all"]}
        | count_arcs([pair])[0]
        | count_parseval([pair])
        | count_signals([pair])
        for pair in pairs
    ]
    # Always the same seed, so that two parsers get the same samples.
    samples = numpy.random.default_rng(0).integers(
        len(pairs), size=(SAMPLES, len(pairs))
    )
    scores = {}
    for name in counts[0]:
        # F is 2 tp / (2 tp + fp + fn). These are each document's share of those two sums.
        right = numpy.array([2 * count[name].tp for count in counts])
        total = right + [count[name].fp + count[name].fn for count in counts]
        if total.any():
            scores[name] = _Resampled(
                float(right.sum() / total.sum()),
                right[samples].sum(1) / total[samples].sum(1).clip(min=1),
            )
    return scores


def _interval(scores: numpy.ndarray) -> list[float]:
    return numpy.quantile(scores, [0.025, 0.975]).tolist()
