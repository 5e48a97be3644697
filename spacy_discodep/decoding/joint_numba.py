"""Filling the chart of `joint` on a CPU, where the spans that are skipped cost nothing."""

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from .batch import SKIPPED, TRIED, PrunedChart
from .jit import helper, kernel, uncompiled


def best_trees(chart: PrunedChart, lengths: Tensor, limit: int) -> Tensor:
    """[2, batch, n]: each EDU's head, and a number that grows with each attachment."""
    found = np.zeros((2, *chart.lows.shape), np.int64)
    found[0] = range(found.shape[2])
    search = _search.py_func if uncompiled.get() else _search  # type: ignore[attr-defined]
    for i, n in enumerate(lengths.tolist()):
        own = PrunedChart(*(part[i].contiguous().numpy() for part in chart))  # type: ignore[arg-type]
        search(own, n, limit, *found[:, i])
    return torch.from_numpy(found)


@kernel
def _search(
    chart: PrunedChart, n: int, limit: int, heads: ndarray, times: ndarray
) -> None:
    starts, gains, links, whole = _fill(chart, n, limit)
    best, top = -np.inf, 0
    for item in range(starts[whole], starts[whole + 1]):
        gain = gains[item] + chart.arcs[links[item, 0], links[item, 0]]
        if gain > best:
            best, top = gain, item
    used = np.zeros(top + 1, np.bool_)
    used[top] = True
    for item in range(top, -1, -1):
        head, own, other = links[item, 0], links[item, 1], links[item, 2]
        if used[item] and own >= 0:
            used[own] = used[other] = True
            heads[links[other, 0]], times[links[other, 0]] = head, item


@helper(inline=False)
def _fill(chart: PrunedChart, n: int, limit: int) -> tuple:
    """Where each span's items start, their gains, their links, and the top span.

    An item's links are its head, the item that gave it that, and the other half.
    """
    arcs, spans, wanted, lows, highs, before, after = chart
    size = n + np.count_nonzero(wanted >= TRIED)
    room = size * (limit + 1)
    starts = np.empty(size + 1, np.int64)
    gains, links = np.empty(room), np.empty((room, 3), np.int64)
    firsts, numbers = np.empty(size, np.int64), np.empty((n, n), np.int64)
    # For each head of the span in hand, its best gain so far and the two items for it.
    best, parts = np.empty(n), np.empty((n, 2), np.int64)
    ranks, ranked = np.empty(limit), np.empty(limit + 1, np.int64)

    span = item = starts[0] = 0
    for last in range(n):
        shortest = span
        gains[item], links[item, 0], links[item, 1] = 0.0, last, -1
        firsts[span], numbers[last, last] = last, span
        span, item = span + 1, item + 1
        starts[span] = item
        for first in range(last - 1, -1, -1):
            numbers[last, first] = -1
            if wanted[first, last] == SKIPPED:
                continue
            low, high = max(first, int(lows[last])), min(last, int(highs[first]))
            best[low : high + 1] = -np.inf
            for right in range(shortest, span):
                left = numbers[firsts[right] - 1, first]
                if left < 0:
                    continue
                for own, other in (right, left), (left, right):
                    for a in range(starts[own], starts[own + 1]):
                        head = links[a, 0]
                        if low <= head <= high:
                            for b in range(starts[other], starts[other + 1]):
                                gain = gains[a] + (gains[b] + arcs[links[b, 0], head])
                                if gain > best[head]:
                                    best[head] = gain
                                    parts[head, 0], parts[head, 1] = a, b

            ranks[:], ranked[:] = -np.inf, -1
            ranked[limit] = wanted[first, last]
            for head in range(low, high + 1):
                merit = best[head] + max(before[head, first], after[head, last])
                if head != ranked[limit] and merit > ranks[-1]:
                    _insert(ranks, ranked, merit, head)
            for head in ranked:
                if head >= 0:
                    gains[item], links[item, 0] = best[head] + spans[first, last], head
                    links[item, 1], links[item, 2] = parts[head, 0], parts[head, 1]
                    item += 1
            if item > starts[span]:
                firsts[span], numbers[last, first] = first, span
                span += 1
                starts[span] = item
    return starts, gains, links, span - 1


@helper(inline=False)
def _insert(gains: ndarray, owners: ndarray, gain: float, owner: int) -> None:
    """Put a gain into a descending ranking, after its equals, and drop the last."""
    rank = len(gains) - 1
    while rank > 0 and gains[rank - 1] < gain:
        gains[rank], owners[rank] = gains[rank - 1], owners[rank - 1]
        rank -= 1
    gains[rank], owners[rank] = gain, owner
