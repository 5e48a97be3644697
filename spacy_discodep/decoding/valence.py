"""Hierarchical Eisner for a grammar with valence, compiled by Numba.

The chart and the weak constraint are those of `eisner_numba`. A head takes its
dependents on each side from the inside out, and its valence there is 1 once it has
any. So an arc's score, and that of stopping, depend on whether a span is empty.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from .batch import TOP_LEVEL, Units, check_values, from_host, make_batch, to_host
from .jit import helper, kernel

LEFT, RIGHT = 0, 1


class Rules(NamedTuple):
    """A number for each rule of one document: its score, or its count."""

    attach: Tensor  # [dependent, head, valence]. The root is at [root, root, 0].
    stop: Tensor  # [head, side, valence]


def count_rules(
    scores: Rules,
    *,
    sentences: Units | None = None,
    paragraphs: Units | None = None,
    gaps: Units | None = None,
    viterbi: bool = False,
) -> tuple[float, Rules]:
    """The log of the trees' total weight, and the expected count of each rule.

    With `viterbi`, the score of the best tree, and the counts of its own rules.
    `sentences`, `paragraphs` and `gaps` are those of TreeDistribution, for a batch of
    one.
    """
    attach, stop = map(to_host, scores)
    # Every score shows in this sum, for `check_values` to name one that is NaN.
    arcs = torch.from_numpy(attach).amax(2) + torch.from_numpy(stop).amax((1, 2))
    batch = make_batch(arcs[None], None, sentences, paragraphs, gaps)
    levels = np.concatenate([[TOP_LEVEL], batch.gaps.numpy()[0, 1:], [TOP_LEVEL]])
    counts = np.zeros(attach.shape), np.zeros(stop.shape)
    total = _count(levels, viterbi, attach, stop, *counts)
    if not math.isfinite(total) or levels.min() < 0:
        check_values(batch, has_tree=torch.tensor([False]))
    return total, Rules(*(from_host(count, scores.attach) for count in counts))


def count_tree(heads: Tensor) -> Rules:
    """The rules that make a given tree, which need not be projective."""
    own = torch.arange(len(heads), device=heads.device)
    arcs = heads[:, None] == own
    left, right = arcs.triu(1).long(), arcs.tril(-1).long()
    nearer = left * (left.sum(0) - left.cumsum(0)) + right * (right.cumsum(0) - 1)
    has_any = torch.stack([left.sum(0), right.sum(0)], dim=1) > 0
    attach = torch.stack([arcs & (nearer == 0), nearer > 0], dim=2)
    return Rules(attach.float(), torch.stack([~has_any, has_any], dim=2).float())


class Chart(NamedTuple):
    """A number per rule and per span: its inside score, or its expected count."""

    attach: ndarray
    stop: ndarray
    arcs: ndarray  # [head, dependent]
    spans: ndarray  # [head, gap]: complete spans, before the head stops
    sealed: ndarray  # [head, gap]: the same, once it has


@kernel
def _count(
    levels: ndarray,
    viterbi: bool,
    attach: ndarray,
    stop: ndarray,
    attach_counts: ndarray,
    stop_counts: ndarray,
) -> float:
    n = len(attach)
    shape = n, n + 1
    chart = Chart(attach, stop, np.zeros(shape), np.zeros(shape), np.zeros(shape))
    usage = Chart(
        attach_counts, stop_counts, np.zeros(shape), np.zeros(shape), np.zeros(shape)
    )
    # For each gap, the next that is at least as high, and the next that is higher.
    # Pruned gaps are never visited.
    after = np.full((2, n + 1), n + 1)
    for gap in range(n):
        for later in range(n, gap, -1):
            if levels[later] >= levels[gap]:
                after[0, gap] = later
            if levels[later] > levels[gap]:
                after[1, gap] = later
    terms = np.empty(n)
    _inside(levels, after, viterbi, chart, terms)
    for root in range(n):
        sides = chart.sealed[root, 0] + chart.sealed[root, n]
        terms[root] = attach[root, root, 0] + sides
    total = _share(terms, n, viterbi)
    if math.isfinite(total):
        for root in range(n):
            usage.attach[root, root, 0] = terms[root]
            usage.sealed[root, 0] = usage.sealed[root, n] = terms[root]
        _outside(after, viterbi, chart, usage, terms)
    return total


@helper(inline=False)
def _inside(
    levels: ndarray, after: ndarray, viterbi: bool, chart: Chart, terms: ndarray
) -> None:
    for last in range(len(terms)):
        chart.sealed[last, last] = chart.stop[last, LEFT, 0]
        chart.sealed[last, last + 1] = chart.stop[last, RIGHT, 0]
        for first in range(last - 1, -1, -1):
            highest = _first_split(after, first, last)
            for head, end, gap, side in _both_ways(first, last):
                size = _arc_terms(chart, after, highest, head, end, terms)
                chart.arcs[head, end] = _share(terms, size, viterbi)
                if levels[gap] >= levels[highest]:
                    size = _span_terms(chart, head, gap, terms)
                    span = chart.spans[head, gap] = _share(terms, size, viterbi)
                    chart.sealed[head, gap] = span + chart.stop[head, side, 1]


@helper(inline=False)
def _outside(
    after: ndarray, viterbi: bool, chart: Chart, usage: Chart, terms: ndarray
) -> None:
    """Run `_inside` backwards, sharing each span's count among its terms."""
    for last in range(len(terms) - 1, -1, -1):
        for first in range(last):
            highest = _first_split(after, first, last)
            for head, end, gap, side in _both_ways(first, last):
                usage.stop[head, side, 1] += usage.sealed[head, gap]
                mass = usage.spans[head, gap] + usage.sealed[head, gap]
                if mass > 0:
                    size = _span_terms(chart, head, gap, terms)
                    _share(terms, size, viterbi)
                    for i in range(size):
                        dependent = min(head + 1, gap) + i
                        usage.arcs[head, dependent] += mass * terms[i]
                        usage.sealed[dependent, gap] += mass * terms[i]
                mass = usage.arcs[head, end]
                if mass > 0:
                    size = _arc_terms(chart, after, highest, head, end, terms)
                    _share(terms, size, viterbi)
                    split = highest
                    for i in range(size):
                        count = mass * terms[i]
                        usage.attach[end, head, _valence(head, split)] += count
                        usage.spans[head, split] += count
                        usage.sealed[end, split] += count
                        split = after[0, split]
    for edu in range(len(terms)):
        usage.stop[edu, LEFT, 0] = usage.sealed[edu, edu]
        usage.stop[edu, RIGHT, 0] = usage.sealed[edu, edu + 1]


@helper()
def _both_ways(first: int, last: int) -> tuple[tuple, tuple]:
    """With either end of a span as its head: the other end, the gap past it, the side."""
    return (last, first, first, np.int64(LEFT)), (
        first,
        last,
        last + 1,
        np.int64(RIGHT),
    )


@helper()
def _first_split(after: ndarray, first: int, last: int) -> int:
    """The first of the highest gaps inside a span."""
    gap = first + 1
    while after[1, gap] <= last:
        gap = after[1, gap]
    return gap


@helper()
def _valence(head: int, gap: int) -> int:
    return 0 if head <= gap <= head + 1 else 1


@helper(inline=False)
def _arc_terms(
    chart: Chart, after: ndarray, split: int, head: int, dependent: int, terms: ndarray
) -> int:
    """Score each gap where an arc's span may split, from `split` on; return how many."""
    size = 0
    while split <= max(head, dependent):
        arc = chart.attach[dependent, head, _valence(head, split)]
        terms[size] = chart.spans[head, split] + arc + chart.sealed[dependent, split]
        size, split = size + 1, after[0, split]
    return size


@helper(inline=False)
def _span_terms(chart: Chart, head: int, gap: int, terms: ndarray) -> int:
    """Score each outermost dependent of a complete span; return how many there are."""
    start, stop = min(head + 1, gap), max(head, gap)
    for dependent in range(start, stop):
        terms[dependent - start] = (
            chart.arcs[head, dependent] + chart.sealed[dependent, gap]
        )
    return stop - start


@helper(inline=False)
def _share(terms: ndarray, size: int, viterbi: bool) -> float:
    """Replace the terms by their shares of the total, and return that total's log."""
    best = 0
    for i in range(size):
        if terms[i] > terms[best] or math.isnan(terms[i]):
            best = i
    top = terms[best]
    if not math.isfinite(top):
        return top
    total = 0.0
    for i in range(size):
        terms[i] = 1.0 * (i == best) if viterbi else math.exp(terms[i] - top)
        total += terms[i]
    for i in range(size):
        terms[i] /= total
    return top + math.log(total)
