"""How much a score owes to which documents happen to be in the test set."""

import numpy

from .link_scoring import count_links
from .scoring import Pairs, count_arcs, count_edus, count_parseval, count_signals

SAMPLES = 2000


def intervals(pairs: Pairs) -> dict[str, list[float]]:
    """Each score's 95% interval, over (predicted, gold) pairs. One pair gives none."""
    if len(pairs) < 2:
        return {}
    return {name: _interval(scores[1:]) for name, scores in _resample(pairs).items()}


def compare(first: Pairs, second: Pairs) -> dict[str, dict]:
    """The first's lead in each score, on the same samples of the same documents.

    p is two-sided: twice the share of samples in which the lead has the rarer sign.
    One document gives a lead, but no interval or p.
    """
    ours, theirs = _resample(first), _resample(second)
    differences = {}
    for name in (name for name in ours if name in theirs):
        lead, leads = numpy.split(ours[name] - theirs[name], [1])
        rarer = min((leads <= 0).sum(), (leads >= 0).sum())
        differences[name] = {"lead": lead.item(), "interval": None, "p": None}
        if len(first) > 1:
            p = min(1.0, 2 * (int(rarer) + 1) / (SAMPLES + 1))
            differences[name].update(interval=_interval(leads), p=p)
    return differences


def _resample(pairs: Pairs) -> dict[str, numpy.ndarray]:
    """Each score on the documents as they are, and then on each sample of them."""
    counts = [
        {"edu_f": count_edus([pair]), "link_f": count_links([pair])["all"]}
        | count_arcs([pair])[0]
        | count_parseval([pair])
        | count_signals([pair])
        for pair in pairs
    ]
    rng, size = numpy.random.default_rng(0), len(pairs)
    samples = numpy.vstack(
        [numpy.arange(size), rng.integers(size, size=(SAMPLES, size))]
    )
    scores = {}
    for name in counts[0]:
        right = numpy.array([2 * count[name].tp for count in counts])
        total = right + [count[name].fp + count[name].fn for count in counts]
        if total.any():
            scores[name] = right[samples].sum(1) / total[samples].sum(1).clip(min=1)
    return scores


def _interval(scores: numpy.ndarray) -> list[float]:
    return numpy.quantile(scores, [0.025, 0.975]).tolist()
