"""Filling the chart of `joint` on a CPU, where the spans that are skipped cost nothing."""

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from .jit import Kernel, helper
from .joint_chart import SKIPPED, TRIED, PrunedChart
from .warmup import run_kernel

# The columns of the table of items.
HEAD = 0
HEAD_HALF = 1  # The item that gave it its head, or NONE for a lone EDU.
OTHER_HALF = 2  # The item whose head depends on that one's.

NONE = -1


def best_trees(chart: PrunedChart[Tensor], lengths: Tensor, limit: int) -> Tensor:
    """Give [2, batch, n]: each EDU's head, and the time at which that head takes it.

    A time is any number that grows with each attachment. The root has 0.
    """
    size, n = chart.first_heads.shape
    found = np.zeros((2, size, n), np.int64)
    heads, times = found
    heads[:] = range(n)
    parts = [part.contiguous().numpy() for part in chart]
    for doc, length in enumerate(lengths.tolist()):
        arrays = PrunedChart(*(part[doc] for part in parts))
        run_kernel(_search, arrays, length, limit, heads[doc], times[doc])
    return torch.from_numpy(found)


@Kernel
def _search(
    chart: PrunedChart[ndarray], n: int, limit: int, heads: ndarray, times: ndarray
) -> None:
    """Fill `heads` and `times`, both [n], with the best tree of one document."""
    items, gains, start, stop = _fill(chart, n, limit)
    best_gain, best_item = -np.inf, 0
    for item in range(start, stop):
        root = items[item, HEAD]
        gain = gains[item] + chart.arcs[root, root]
        if gain > best_gain:
            best_gain, best_item = gain, item
    # An item comes after both of its halves, so one pass backwards finds all the tree's.
    in_tree = np.zeros(best_item + 1, np.bool_)
    in_tree[best_item] = True
    for item in range(best_item, -1, -1):
        head_half, other_half = items[item, HEAD_HALF], items[item, OTHER_HALF]
        if in_tree[item] and head_half != NONE:
            in_tree[head_half] = in_tree[other_half] = True
            dependent = items[other_half, HEAD]
            heads[dependent], times[dependent] = items[item, HEAD], item


@helper(inline=False)
def _fill(
    chart: PrunedChart[ndarray], n: int, limit: int
) -> tuple[ndarray, ndarray, int, int]:
    """Make the items of every span that is wanted, by its last EDU and then by its width.

    Returns:
        The items [item, 3], their gains [item], and the start and stop of those that
        span the whole document.
    """
    arcs, spans, wanted, first_heads, last_heads, left_exits, right_exits = chart
    most_spans = n + np.count_nonzero(wanted >= TRIED)
    most_items = most_spans * (limit + 1)
    items, gains = np.empty((most_items, 3), np.int64), np.empty(most_items)
    # Spans that have items are numbered as they are made.
    span_numbers = np.empty((n, n), np.int64)  # [last, first], or NONE
    firsts = np.empty(most_spans, np.int64)  # [span]: its first EDU
    starts = np.empty(most_spans + 1, np.int64)  # [span]: its first item
    # For each head of the span in hand, its best gain so far and the two halves for it.
    best, halves = np.empty(n), np.empty((n, 2), np.int64)
    # The heads that it keeps: those of most merit, and last the one that it must keep.
    merits, kept = np.empty(limit), np.empty(limit + 1, np.int64)

    span = item = starts[0] = 0
    for last in range(n):
        lone_edu = span
        gains[item], items[item, HEAD], items[item, HEAD_HALF] = 0.0, last, NONE
        firsts[span], span_numbers[last, last] = last, span
        span, item = span + 1, item + 1
        starts[span] = item
        for first in range(last - 1, -1, -1):
            span_numbers[last, first] = NONE
            if wanted[first, last] == SKIPPED:
                continue
            low = max(first, int(first_heads[last]))
            high = min(last, int(last_heads[first]))
            best[low : high + 1] = -np.inf
            for right in range(lone_edu, span):
                left = span_numbers[firsts[right] - 1, first]
                if left == NONE:
                    continue
                for head_span, other_span in (right, left), (left, right):
                    for half in range(starts[head_span], starts[head_span + 1]):
                        head = items[half, HEAD]
                        if not low <= head <= high:
                            continue
                        for other in range(starts[other_span], starts[other_span + 1]):
                            arc = arcs[items[other, HEAD], head]
                            gain = gains[half] + (gains[other] + arc)
                            if gain > best[head]:
                                best[head] = gain
                                halves[head, 0], halves[head, 1] = half, other

            merits[:], kept[:] = -np.inf, NONE
            kept[limit] = wanted[first, last]
            for head in range(low, high + 1):
                best_exit = max(left_exits[head, first], right_exits[head, last])
                merit = best[head] + best_exit
                if head != kept[limit] and merit > merits[-1]:
                    _insert(merits, kept, merit, head)
            for head in kept:
                if head >= 0:
                    gains[item] = best[head] + spans[first, last]
                    items[item, HEAD] = head
                    items[item, HEAD_HALF] = halves[head, 0]
                    items[item, OTHER_HALF] = halves[head, 1]
                    item += 1
            if item > starts[span]:
                firsts[span], span_numbers[last, first] = first, span
                span += 1
                starts[span] = item
    return items, gains, starts[span - 1], starts[span]


@helper(inline=False)
def _insert(merits: ndarray, heads: ndarray, merit: float, head: int) -> None:
    """Put a head into a descending ranking, after its equals, and drop the last."""
    rank = len(merits) - 1
    while rank > 0 and merits[rank - 1] < merit:
        merits[rank], heads[rank] = merits[rank - 1], heads[rank - 1]
        rank -= 1
    merits[rank], heads[rank] = merit, head
