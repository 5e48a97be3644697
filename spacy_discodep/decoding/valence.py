"""Hierarchical Eisner for a grammar with valence, compiled by Numba.

The grammar is the DMV of Klein and Manning (2004), "Corpus-Based Induction of Syntactic
Structure".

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
from .jit import Kernel, helper
from .warmup import run_kernel

# The sides of a head.
LEFT = 0
RIGHT = 1

# The kinds of item. An item is a kind, a head, and the EDU at its other end.
_ARC = 0
_SPAN = 1
_TREE = 2


class Rules(NamedTuple):
    """A number for each rule of one document: its score, or its count."""

    attach: Tensor  # [dependent, head, valence]. The root is at [root, root, 0].
    stop: Tensor  # [head, side, valence]


class Cells(NamedTuple):
    """The index of each rule and each item, in the flat arrays of values and of counts."""

    attach: ndarray
    stop: ndarray
    items: ndarray  # [kind, head, end]. A span's score leaves out its head's stop.


def count_rules(
    scores: Rules, *, gaps: Units | None = None, viterbi: bool = False
) -> tuple[float, Rules]:
    """Give the log of the trees' total weight, and the expected count of each rule.

    Args:
        scores: Those of one document.
        gaps: [1, n], as for TreeDistribution.
        viterbi: Give the score of the best tree instead, and the counts of its rules.
    """
    attach, stop = map(to_host, scores)
    n = len(attach)
    # Every score shows in this sum, for `check_values` to name one that is NaN.
    arcs = torch.from_numpy(attach).amax(2) + torch.from_numpy(stop).amax((1, 2))
    batch = make_batch(arcs[None], gaps=gaps)
    levels, pruned = span_levels(batch)
    constraint = batch.gaps[0].numpy(), levels[0].numpy(), pruned[0].numpy()

    values = np.concatenate([attach.ravel(), stop.ravel(), np.zeros(3 * n * n)])
    attach_cells, stop_cells, item_cells = np.split(
        np.arange(len(values)), [attach.size, attach.size + stop.size]
    )
    cells = Cells(
        attach_cells.reshape(attach.shape),
        stop_cells.reshape(stop.shape),
        item_cells.reshape(3, n, n),
    )
    total, counts = run_kernel(_count, cells, values, viterbi, *constraint)
    check_values(batch, has_tree=torch.tensor([math.isfinite(total)]))
    return total, Rules(
        from_host(counts[cells.attach], scores.attach),
        from_host(counts[cells.stop], scores.attach),
    )


def count_tree(heads: Tensor) -> Rules:
    """Count the rules that make the tree with these heads [n]. Its arcs may cross."""
    edus = torch.arange(len(heads), device=heads.device)
    arcs = heads[:, None] == edus  # [dependent, head]
    left, right = arcs.triu(1).long(), arcs.tril(-1).long()
    # For each arc, how many dependents its head has taken on that side before.
    nearer = left * (left.sum(0) - left.cumsum(0)) + right * (right.cumsum(0) - 1)
    has_any = torch.stack([left.sum(0), right.sum(0)], dim=1) > 0
    attach = torch.stack([arcs & (nearer == 0), nearer > 0], dim=2)
    return Rules(attach.float(), torch.stack([~has_any, has_any], dim=2).float())


@Kernel
def _count(
    cells: Cells,
    values: ndarray,
    viterbi: bool,
    gaps: ndarray,
    levels: ndarray,
    pruned: ndarray,
) -> tuple[float, ndarray]:
    """Give the total and each cell's count, by the inside-outside algorithm.

    It scores each item by its terms, and then goes back, sharing its count among them.

    Args:
        values: [cell], the scores of the rules. Those of the items are filled in.
        gaps: [n].
        levels: [head, end], from `span_levels`.
        pruned: [head, end], from `span_levels`.
    """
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
    """List each way to make an item, as the five cells whose values add up to it."""
    kind, head, end = item
    attach, spans = cells.attach, cells.items[_SPAN]
    side, step = (RIGHT, 1) if head < end else (LEFT, -1)
    last = len(gaps) - 1
    empty = spans[head, head]  # Its value is 0, so it pads the shorter terms.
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
    """Give the cells of a complete span, and of its head's stop on that side."""
    return cells.items[_SPAN, head, end], cells.stop[head, side, int(head != end)]


@helper(inline=False)
def _share(values: ndarray, terms: list, viterbi: bool) -> tuple[float, ndarray]:
    """Give the log of the terms' total weight, and each one's share of it."""
    scores = np.zeros(len(terms))
    for i, term in enumerate(terms):
        for cell in term:
            scores[i] += values[cell]
    best = np.argmax(scores)
    top = scores[best]
    if viterbi or not math.isfinite(top):
        shares = np.zeros(len(scores))
        shares[best] = 1
        return top, shares
    weights = np.exp(scores - top)
    return top + math.log(weights.sum()), weights / weights.sum()
