"""The best arcs and constituents together: CKY over spans with heads, in Numba.

An item is a span and its head. Two neighbours join into an item that takes its head
from one of them, and the other's head depends on it. An item is also two of Eisner's
complete spans, one to each side of its head, so the weak hierarchical constraint is the
rule that `eisner_numba` has for those. It limits the arcs alone: a span may cross a unit.

The whole chart takes O(n⁵) time, so it is pruned. It always keeps the items of Eisner's
best tree under its best attachments, and so finds a tree that is at least as good.
"""

from typing import NamedTuple

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from .attachments import best_attachments, bracket
from .batch import Lengths, host_gaps, host_matrix
from .distribution import TreeDistribution
from .jit import helper, kernel

__all__ = ["best_attachments", "best_bracketed_tree"]

# A span is skipped, or tried, or has in place of these the head that it must keep.
SKIPPED, TRIED = -2, -1


def best_bracketed_tree(
    arc_gains: Tensor,
    span_gains: Tensor,
    gaps: Lengths | None = None,
    *,
    heads_per_span: int | None = 8,
    spans_per_edu: int | None = 8,
) -> tuple[Tensor, Tensor]:
    """The heads [n] and attachments [n] of the tree whose arcs and spans gain the most.

    Args:
        arc_gains: [dependent, head]. The diagonal is for the root, and -inf forbids.
        span_gains: [first, last], both included. Read where first < last.
        gaps: [n], as for TreeDistribution.
        heads_per_span: How many heads each span keeps, ranked by their gain with their
            best arc out of the span. None keeps all.
        spans_per_edu: How many of the spans that begin at each EDU are tried, and how
            many of those that end there, ranked by their gain. None tries all.
    """
    arcs = host_matrix("arc_gains", arc_gains)
    spans = host_matrix("span_gains", span_gains)
    if arcs.shape != spans.shape:
        raise ValueError(
            f"arc_gains are for {len(arcs)} EDUs, but span_gains for {len(spans)}."
        )
    n = len(arcs)
    limits = [n if k is None else min(k, n) for k in (heads_per_span, spans_per_edu)]
    if n and min(limits) < 1:
        raise ValueError(
            "heads_per_span and spans_per_edu must be at least 1, or None."
        )
    levels = host_gaps(gaps, n)
    trees = TreeDistribution(
        torch.from_numpy(arcs[None]), gaps=torch.tensor(levels[None])
    )
    heads = trees.argmax.numpy()[0]
    attachments, made = bracket(heads, spans)
    if n > 2:  # Shorter documents have one bracketing.
        _improve(arcs, spans, levels, *limits, made, heads, attachments)
    device = arc_gains.device
    return torch.from_numpy(heads).to(device), torch.from_numpy(attachments).to(device)


class Items(NamedTuple):
    """The items of each span that is tried lie together, in the order of `starts`."""

    starts: ndarray  # [span + 1]
    gains: ndarray  # [item]
    links: ndarray  # [item, 3]: its head, the item that gave it that, and the other


@kernel
def _improve(
    arcs: ndarray,
    spans: ndarray,
    gaps: ndarray,
    heads_per_span: int,
    spans_per_edu: int,
    made: ndarray,
    heads: ndarray,
    attachments: ndarray,
) -> None:
    """Replace the given tree, whose spans are `made`, by the best in the chart."""
    n = len(gaps)
    bounds = _head_bounds(gaps)
    wanted = _choose_spans(spans, bounds, spans_per_edu)
    for edu in range(n):
        wanted[edu, edu] = edu
        if heads[edu] != edu:
            wanted[made[edu, 0], made[edu, 1]] = heads[edu]
    items, whole = _fill(arcs, spans, bounds, wanted, heads_per_span)

    links = items.links
    best, top = -np.inf, 0
    for item in range(items.starts[whole], items.starts[whole + 1]):
        gain = items.gains[item] + arcs[links[item, 0], links[item, 0]]
        if gain > best:
            best, top = gain, item
    root = links[top, 0]
    heads[root], attachments[root] = root, 0
    # The item of each subtree, from the root down.
    queue = np.empty(n, np.int64)
    queue[0], size = top, 1
    for place in range(n):
        item, start = queue[place], size
        while links[item, 1] >= 0:
            queue[size], item = links[item, 2], links[item, 1]
            size += 1
        for later in range(start, size):
            dependent = links[queue[later], 0]
            heads[dependent], attachments[dependent] = links[item, 0], size - later


@helper(inline=False)
def _head_bounds(gaps: ndarray) -> ndarray:
    """[2, n]: the constraint. A span's head lies from [0, last] to [1, first]."""
    n = len(gaps)
    bounds = np.empty((2, n), np.int64)
    for edu in range(n):
        low = high = edu
        while low > 0 and (edu == n - 1 or gaps[low] <= gaps[edu + 1]):
            low -= 1
        while high < n - 1 and (edu == 0 or gaps[high + 1] <= gaps[edu]):
            high += 1
        bounds[0, edu], bounds[1, edu] = low, high
    return bounds


@helper(inline=False)
def _choose_spans(spans: ndarray, bounds: ndarray, limit: int) -> ndarray:
    """[first, last]: try the best spans that begin at each EDU, and that end there.

    In a tree, each span is the largest of one of those two kinds, so a few of each
    cover the likely ones, at every size.
    """
    n = len(spans)
    # [begins or ends, EDU, rank]
    gains, others = np.empty((2, n, limit)), np.empty((2, n, limit), np.int64)
    for kind in range(2):
        for edu in range(n):
            _clear(gains[kind, edu], others[kind, edu])
    wanted = np.empty((n, n), np.int64)
    for first in range(n - 1, -1, -1):
        for last in range(first + 1, n):
            wanted[first, last], gain = SKIPPED, spans[first, last]
            if bounds[0, last] <= bounds[1, first]:
                if gain > gains[0, first, limit - 1]:
                    _insert(gains[0, first], others[0, first], gain, last)
                if gain > gains[1, last, limit - 1]:
                    _insert(gains[1, last], others[1, last], gain, first)
    for edu in range(n):
        for rank in range(limit):
            if others[0, edu, rank] >= 0:
                wanted[edu, others[0, edu, rank]] = TRIED
            if others[1, edu, rank] >= 0:
                wanted[others[1, edu, rank], edu] = TRIED
    return wanted


@helper(inline=False)
def _fill(
    arcs: ndarray, spans: ndarray, bounds: ndarray, wanted: ndarray, limit: int
) -> tuple[Items, int]:
    """Build the chart, and give the number of the whole document's span with it."""
    n = len(arcs)
    size = 0
    for first in range(n):
        for last in range(first, n):
            size += wanted[first, last] != SKIPPED
    room = size * (limit + 1)
    starts = np.empty(size + 1, np.int64)
    gains, links = np.empty(room), np.empty((room, 3), np.int64)
    firsts, numbers = np.empty(size, np.int64), np.empty((n, n), np.int64)
    exits = _best_exits(arcs)
    # For each head of the span in hand, its best gain so far and the two items for it.
    best, parts = np.empty(n), np.empty((n, 2), np.int64)
    ranks, ranked = np.empty(limit + 1), np.empty(limit + 1, np.int64)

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
            low, high = max(first, bounds[0, last]), min(last, bounds[1, first])
            for head in range(low, high + 1):
                best[head] = -np.inf
            for right in range(shortest, span):
                left = numbers[firsts[right] - 1, first]
                if left < 0:
                    continue
                for own, other in (right, left), (left, right):
                    for a in range(starts[own], starts[own + 1]):
                        head = links[a, 0]
                        if low <= head <= high:
                            for b in range(starts[other], starts[other + 1]):
                                gain = gains[a] + gains[b] + arcs[links[b, 0], head]
                                if gain > best[head]:
                                    best[head] = gain
                                    parts[head, 0], parts[head, 1] = a, b

            _clear(ranks, ranked)
            for head in range(low, high + 1):
                if best[head] > -np.inf and head != wanted[first, last]:
                    way_out = max(
                        arcs[head, head],
                        exits[head, first - 1] if first > 0 else -np.inf,
                        exits[head, last + 1] if last < n - 1 else -np.inf,
                    )
                    if best[head] + way_out > ranks[limit - 1]:
                        _insert(ranks, ranked, best[head] + way_out, head)
            ranked[limit] = wanted[first, last]
            for rank in range(limit + 1):
                head = ranked[rank]
                if head >= 0:
                    gains[item], links[item, 0] = best[head] + spans[first, last], head
                    links[item, 1], links[item, 2] = parts[head, 0], parts[head, 1]
                    item += 1
            if item > starts[span]:
                firsts[span], numbers[last, first] = first, span
                span += 1
                starts[span] = item
    return Items(starts, gains, links), span - 1


@helper(inline=False)
def _best_exits(arcs: ndarray) -> ndarray:
    """[dependent, EDU]: its best arc to that EDU or to one further away on that side."""
    n = len(arcs)
    exits = np.empty((n, n))
    for dependent in range(n):
        best = -np.inf
        for head in range(dependent):
            best = exits[dependent, head] = max(best, arcs[dependent, head])
        best = -np.inf
        for head in range(n - 1, dependent, -1):
            best = exits[dependent, head] = max(best, arcs[dependent, head])
    return exits


# A ranking is two arrays: gains in descending order, and whose they are, or -1.


@helper()
def _clear(gains: ndarray, owners: ndarray) -> None:
    for rank in range(len(gains)):
        gains[rank], owners[rank] = -np.inf, -1


@helper(inline=False)
def _insert(gains: ndarray, owners: ndarray, gain: float, owner: int) -> None:
    """Put a gain in its place, after its equals, and drop the last."""
    rank = len(gains) - 1
    while rank > 0 and gains[rank - 1] < gain:
        gains[rank], owners[rank] = gains[rank - 1], owners[rank - 1]
        rank -= 1
    gains[rank], owners[rank] = gain, owner
