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

from .batch import Units, check_values, from_host, make_batch, to_host
from .eisner_torch import span_levels
from .jit import helper, kernel

LEFT, RIGHT = 0, 1
_ARC, _SPAN, _TREE = range(3)


class Rules(NamedTuple):
    """A number for each rule of one document: its score, or its count."""

    attach: Tensor  # [dependent, head, valence]. The root is at [root, root, 0].
    stop: Tensor  # [head, side, valence]


class Cells(NamedTuple):
    """Where one array of scores, and one of counts, has each rule and each item."""

    attach: ndarray
    stop: ndarray
    items: ndarray  # [kind, head, end]. A span's score leaves out its head's stop.


def count_rules(
    scores: Rules, *, gaps: Units | None = None, viterbi: bool = False
) -> tuple[float, Rules]:
    """The log of the trees' total weight, and the expected count of each rule.

    gaps: as for TreeDistribution, for a batch of one.
    viterbi: give the score of the best tree, and the counts of its own rules.
    """
    attach, stop = map(to_host, scores)
    # Every score shows in this sum, for `check_values` to name one that is NaN.
    arcs = torch.from_numpy(attach).amax(2) + torch.from_numpy(stop).amax((1, 2))
    batch, n = make_batch(arcs[None], gaps=gaps), len(arcs)
    values = np.concatenate([attach.ravel(), stop.ravel(), np.zeros(3 * n * n)])
    places = np.split(np.arange(len(values)), np.cumsum([attach.size, stop.size]))
    cells = Cells(*map(np.reshape, places, [attach.shape, stop.shape, (3, n, n)]))
    units = (part[0].numpy() for part in (batch.gaps, *span_levels(batch)))
    total, counts = _count(cells, values, viterbi, *units)
    check_values(batch, has_tree=torch.tensor([math.isfinite(total)]))
    return total, Rules(*(from_host(counts[own], scores.attach) for own in cells[:2]))


def count_tree(heads: Tensor) -> Rules:
    """The rules that make a given tree, which need not be projective."""
    own = torch.arange(len(heads), device=heads.device)
    arcs = heads[:, None] == own
    left, right = arcs.triu(1).long(), arcs.tril(-1).long()
    nearer = left * (left.sum(0) - left.cumsum(0)) + right * (right.cumsum(0) - 1)
    has_any = torch.stack([left.sum(0), right.sum(0)], dim=1) > 0
    attach = torch.stack([arcs & (nearer == 0), nearer > 0], dim=2)
    return Rules(attach.float(), torch.stack([~has_any, has_any], dim=2).float())


@kernel
def _count(
    cells: Cells,
    values: ndarray,
    viterbi: bool,
    gaps: ndarray,
    levels: ndarray,
    pruned: ndarray,
) -> tuple[float, ndarray]:
    """Score each item by its terms, and then go back, sharing its count among them."""
    items = [(_TREE, 0, 0)]
    for width in range(len(gaps) - 1, 0, -1):
        for first in range(len(gaps) - width):
            for head, end in (first, first + width), (first + width, first):
                if not pruned[head, end]:
                    items.append((_SPAN, head, end))
                items.append((_ARC, head, end))
    for item in items[::-1]:
        terms = _list_terms(cells, gaps, levels, item)
        values[cells.items[item]], _ = _share(values, terms, viterbi)
    counts, whole = np.zeros_like(values), cells.items[items[0]]
    counts[whole] = math.isfinite(values[whole])
    for item in items:
        count = counts[cells.items[item]]
        if count > 0:
            terms = _list_terms(cells, gaps, levels, item)
            _, shares = _share(values, terms, viterbi)
            for i, term in enumerate(terms):
                for cell in term:
                    counts[cell] += count * shares[i]
    return values[whole], counts


@helper(inline=False)
def _list_terms(cells: Cells, gaps: ndarray, levels: ndarray, item: tuple) -> list:
    """Each way to make an item, as the cells that add up to it. Empty spans are 0."""
    (kind, head, end), attach, spans = item, cells.attach, cells.items[_SPAN]
    side, step = (RIGHT, 1) if head < end else (LEFT, -1)
    last, empty = len(gaps) - 1, spans[head, head]
    terms = []
    if kind == _TREE:
        for edu in range(last + 1):
            both = _stopped(cells, edu, LEFT, 0) + _stopped(cells, edu, RIGHT, last)
            terms.append((attach[edu, edu, 0], *both))
    for edu in range(head, end, step):
        if kind == _SPAN:
            outer = _stopped(cells, edu + step, side, end)
            terms.append((cells.items[_ARC, head, edu + step], empty, empty, *outer))
        elif max(gaps[edu + side], 0) == levels[head, end]:
            taken = spans[head, edu], attach[end, head, int(edu != head)], empty
            terms.append(taken + _stopped(cells, end, 1 - side, edu + step))
    return terms


@helper()
def _stopped(cells: Cells, head: int, side: int, end: int) -> tuple[int, int]:
    return cells.items[_SPAN, head, end], cells.stop[head, side, int(head != end)]


@helper(inline=False)
def _share(values: ndarray, terms: list, viterbi: bool) -> tuple[float, ndarray]:
    """The log of the terms' total weight, and each one's share of it."""
    scores = np.zeros(len(terms))
    for i, term in enumerate(terms):
        for cell in term:
            scores[i] += values[cell]
    best = np.argmax(scores)
    top = scores[best]
    if viterbi or not math.isfinite(top):
        return top, 1.0 * (np.arange(len(scores)) == best)
    weights = np.exp(scores - top)
    return top + math.log(weights.sum()), weights / weights.sum()
