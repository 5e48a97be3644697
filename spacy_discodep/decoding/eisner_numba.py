"""Hierarchical Eisner on the CPU, compiled by Numba.

Gap g lies before EDU g. Its level is 0 inside the smallest unit, higher between larger
units, and highest at the ends of the document. A span's level is that of the highest
gap inside it. The constraint is then:

- a complete span, from a head to a gap on either side, ends only at a gap of at
  least its own level;
- so an arc's span, which is two complete spans, splits only at a gap of its own level;
- when strict, the arc to its outermost dependent has the level of the complete span.

So the heads whose complete spans may end at a gap are a run of EDUs, which reaches to
the next higher gap on each side. Every inner loop goes over such a run. That is how
pruned work is skipped without a test, however many levels there are.

The chart holds `scaled` numbers for sums. For the best tree it holds plain scores, in
the place of their exponents.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from torch import Tensor

from . import scaled
from .batch import TOP_LEVEL, ScoreBatch
from .jit import helper, kernel
from .scaled import Scaled
from .threads import decode_in_threads


def best_heads(batch: ScoreBatch, strict: bool) -> Tensor:
    """The heads [batch, n] of each document's best tree."""
    heads = np.empty(batch.gaps.shape, np.int64)
    return decode_in_threads(_best_heads, batch, strict, heads)[0]


def sum_trees(batch: ScoreBatch, strict: bool) -> tuple[Tensor, ...]:
    """The log-partition [batch] and the marginals [batch, n, n]."""
    results = np.zeros(batch.lengths.shape), np.zeros(batch.scores.shape)
    return decode_in_threads(_sum_trees, batch, strict, *results)


# The rows of a document's layout, which has a column for each gap.
LEVEL = 0
REACH = 1  # The nearest gap on its left that is higher, or 0.
NEXT = 2  # The nearest gap on its left that is at least as high.
ENDS = 3  # Scratch space, for `_list_left_ends`
STOPS = 4  # and for both that and `_list_right_stops`.


class Chart(NamedTuple):
    """A number per span."""

    complete: ndarray  # [gap, head]
    splits: ndarray  # [last, first]: an arc's span, without the arc's score
    rightwards: ndarray  # [last, first]: with the arc from first to last
    leftwards: ndarray  # The other way. Row n has each root with all to its left.


@kernel
def _best_heads(
    scores: ndarray, lengths: ndarray, gaps: ndarray, strict: bool, heads: ndarray
) -> int:
    """Fill `heads`, and return the number of documents before the first bad one."""
    layout, chart = _allocate(scores.shape[1])
    for doc in range(len(lengths)):
        n = lengths[doc]
        for edu in range(heads.shape[1]):
            heads[doc, edu] = edu
        if n == 0:
            continue
        if not _lay_out(scores[doc], n, gaps[doc], layout):
            return doc
        total = _inside(scores[doc], n, layout, strict, np.False_, chart)
        if not math.isfinite(total[1]):
            return doc
        _backtrack(n, layout, strict, chart, heads[doc])
    return len(lengths)


@kernel
def _sum_trees(
    scores: ndarray,
    lengths: ndarray,
    gaps: ndarray,
    strict: bool,
    log_partition: ndarray,
    marginals: ndarray,
) -> int:
    """Fill the last two, and return the number of documents before a bad one."""
    size = scores.shape[1]
    layout, chart = _allocate(size)
    usage = np.empty((size + 3, size))
    for doc in range(len(lengths)):
        n = lengths[doc]
        if n == 0:
            continue
        if not _lay_out(scores[doc], n, gaps[doc], layout):
            return doc
        total = _inside(scores[doc], n, layout, strict, np.True_, chart)
        if not math.isfinite(total[1]):
            return doc
        log_partition[doc] = scaled.log(total)
        _outside(n, layout, strict, chart, total, usage, marginals[doc])
    return len(lengths)


@helper(inline=False)
def _allocate(n: int) -> tuple[ndarray, Chart]:
    block = np.empty((4, 2, n + 1, n))
    layout = np.empty((STOPS + 1, n + 1), np.int64)
    return layout, Chart(block[0], block[1], block[2], block[3])


@helper(inline=False)
def _lay_out(scores: ndarray, n: int, gaps: ndarray, layout: ndarray) -> bool:
    """Fill `layout`, and return whether the document passes `check_values`."""
    if not 0 < n <= len(scores):
        return False
    valid = True
    for dependent in range(n):
        for head in range(n):
            valid &= scores[dependent, head] < np.inf
    layout[LEVEL, 0], layout[REACH, 0], layout[NEXT, 0] = TOP_LEVEL, 0, 0
    for gap in range(1, n + 1):
        level = layout[LEVEL, gap] = gaps[gap] if gap < n else TOP_LEVEL
        valid &= level >= 0
        other = gap - 1
        while layout[LEVEL, other] < level:
            other = layout[REACH, other]
        layout[NEXT, gap] = other
        higher = layout[LEVEL, other] > level
        layout[REACH, gap] = other if higher else layout[REACH, other]
    return valid


@helper()
def _list_left_ends(layout: ndarray, head: int, strict: bool) -> int:
    """List where the complete spans to the left of `head` end, and count them.

    They go from the inside out, and the first is empty. The outermost dependent of
    each lies between its end and its stop.
    """
    count, gap, stop = 0, head, head
    while True:
        layout[ENDS, count], layout[STOPS, count] = gap, stop
        count += 1
        if gap == 0:
            return count
        if strict and layout[LEVEL, gap] > layout[LEVEL, stop]:
            stop = gap
        gap = layout[NEXT, gap]


@helper()
def _list_right_stops(layout: ndarray, last: int, strict: bool) -> None:
    """Say which heads may take each EDU as the outermost dependent of a complete
    span that ends after `last`: those before its stop.
    """
    stop, level = last, 0
    for dependent in range(last, layout[REACH, last + 1], -1):
        stop = min(stop, dependent)
        while strict and layout[LEVEL, stop] < level:
            stop = layout[REACH, stop]
        layout[STOPS, dependent] = stop
        level = max(level, layout[LEVEL, dependent])


# Inlined, so that each kernel keeps only its own semiring.
@helper()
def _inside(
    scores: ndarray, n: int, layout: ndarray, strict: bool, add: bool, chart: Chart
) -> Scaled:
    """Fill `chart` with each span's best score or, if `add`, its total weight."""
    complete, splits, rightwards, leftwards = chart
    for last in range(n):
        for first in range(np.uint64(last)):
            _store(splits, last, first, scaled.ZERO, add)
            _store(rightwards, last, first, _weight(scores[last, first], add), add)
            _store(leftwards, last, first, _weight(scores[first, last], add), add)
        for i in range(_list_left_ends(layout, last, strict)):
            gap, span = layout[ENDS, i], scaled.ONE
            if gap < last:
                span = _dot(leftwards, last, complete, gap, gap, layout[STOPS, i], add)
            _store(complete, gap, last, span, add)
            _push(splits, last, complete, gap, layout[REACH, gap], gap, span, add)
            for first in range(np.uint64(layout[NEXT, gap]), np.uint64(gap)):
                split = scaled.load(splits, last, first)
                right = scaled.times(split, scaled.load(rightwards, last, first))
                left = scaled.times(split, scaled.load(leftwards, last, first))
                _store(rightwards, last, first, right, add)
                _store(leftwards, last, first, left, add)

        gap, reach = last + 1, layout[REACH, last + 1]
        for head in range(np.uint64(reach), np.uint64(last)):
            _store(complete, gap, head, scaled.ZERO, add)
        _store(complete, gap, last, scaled.ONE, add)
        _list_right_stops(layout, last, strict)
        for edu in range(last, reach - 1, -1):
            span = scaled.load(complete, gap, edu)
            if add:
                span = scaled.normalize(span)
                scaled.store(complete, gap, edu, span)
            if edu > reach:
                stop = layout[STOPS, edu]
                _push(complete, gap, rightwards, edu, reach, stop, span, add)

    start = np.int64(0)
    for root in range(n):
        weight = _weight(scores[root, root], add)
        left = scaled.times(weight, scaled.load(complete, start, root))
        _store(leftwards, n, root, left, add)
    return _dot(leftwards, n, complete, n, start, n, add)


@helper(inline=False)
def _outside(
    n: int,
    layout: ndarray,
    strict: bool,
    chart: Chart,
    total: Scaled,
    usage: ndarray,
    marginals: ndarray,
) -> None:
    """Run `_inside` backwards to find each span's usage, as `scaled` defines it.

    Rows 0 to n of `usage` are for complete spans. The other two serve the leftward
    arcs and the splits of one `last` after another. Rightward arcs use `marginals`.
    """
    complete, splits, rightwards, leftwards = chart
    arc_row, split_row = n + 1, n + 2
    for row in range(n + 2):
        for column in range(n):
            usage[row, column] = 0.0
    scaled.undo_dot(
        leftwards, n, usage, arc_row, complete, n, usage, n,
        np.int64(0), n, total[1], 1 / total[0],
    )  # fmt: skip
    for root in range(n):
        marginals[root, root] = usage[arc_row, root] * leftwards[0, n, root]
        usage[0, root] = marginals[root, root] / complete[0, 0, root]
        usage[arc_row, root] = 0.0

    for last in range(n - 1, 0, -1):
        gap, reach = last + 1, layout[REACH, last + 1]
        _list_right_stops(layout, last, strict)
        for edu in range(reach, gap):
            used = usage[gap, edu]
            if edu > reach:
                used += scaled.undo_push(
                    complete, gap, usage, gap, rightwards, edu, marginals, edu,
                    reach, layout[STOPS, edu], scaled.load(complete, gap, edu),
                )  # fmt: skip
            usage[gap, edu] = used if used > scaled.NEGLIGIBLE else 0.0

        for i in range(_list_left_ends(layout, last, strict) - 1, -1, -1):
            gap = layout[ENDS, i]
            for first in range(np.uint64(layout[NEXT, gap]), np.uint64(gap)):
                right = marginals[last, first] * rightwards[0, last, first]
                left = usage[arc_row, first] * leftwards[0, last, first]
                marginals[last, first], marginals[first, last] = right, left
                used = (left + right) / splits[0, last, first]
                usage[split_row, first] = used if used > scaled.NEGLIGIBLE else 0.0
                usage[arc_row, first] = 0.0
            span = scaled.load(complete, gap, last)
            used = usage[gap, last] + scaled.undo_push(
                splits, last, usage, split_row, complete, gap, usage, gap,
                layout[REACH, gap], gap, span,
            )  # fmt: skip
            scaled.undo_dot(
                leftwards, last, usage, arc_row, complete, gap, usage, gap,
                gap, layout[STOPS, i], span[1], used,
            )  # fmt: skip


@helper(inline=False)
def _backtrack(
    n: int, layout: ndarray, strict: bool, chart: Chart, heads: ndarray
) -> None:
    """Read the best tree off a chart of best scores, finding each choice again."""
    complete, _, rightwards, leftwards = chart
    best, root = -np.inf, 0
    for edu in range(n):
        if leftwards[1, n, edu] + complete[1, n, edu] > best:
            best, root = leftwards[1, n, edu] + complete[1, n, edu], edu
    stack = np.empty((2 * n, 2), np.int64)
    stack[0, 0], stack[0, 1] = root, 0
    stack[1, 0], stack[1, 1] = root, n
    top = 1
    while top >= 0:
        head, gap = stack[top, 0], stack[top, 1]
        if head <= gap <= head + 1:
            top -= 1
            continue
        start, stop = min(head + 1, gap), max(head, gap)
        if strict and head < gap:
            start = _highest_gaps(layout, head, gap - 1)[0]
        elif strict:
            stop = _highest_gaps(layout, gap, head)[1]
        best, dependent = -np.inf, start
        for edu in range(start, stop):
            arc = rightwards[1, edu, head] if head < edu else leftwards[1, head, edu]
            if arc + complete[1, gap, edu] > best:
                best, dependent = arc + complete[1, gap, edu], edu
        heads[dependent] = head

        start, other = _highest_gaps(layout, min(head, dependent), max(head, dependent))
        best, split = -np.inf, start
        while other >= start:
            if complete[1, other, head] + complete[1, other, dependent] >= best:
                best = complete[1, other, head] + complete[1, other, dependent]
                split = other
            other = layout[NEXT, other]
        stack[top, 1] = split
        stack[top + 1, 0], stack[top + 1, 1] = dependent, split
        stack[top + 2, 0], stack[top + 2, 1] = dependent, gap
        top += 2


@helper()
def _highest_gaps(layout: ndarray, first: int, last: int) -> tuple[int, int]:
    """The first and the last of the highest gaps between two EDUs."""
    while layout[REACH, last] > first:
        last = layout[REACH, last]
    gap = last
    while layout[NEXT, gap] > first:
        gap = layout[NEXT, gap]
    return gap, last


# The two semirings. Without `add`, no mantissa is ever stored, so the compiler drops
# the work on them.


@helper()
def _weight(score: float, add: bool) -> Scaled:
    return scaled.exp(score) if add else (1.0, score)


@helper()
def _store(table: ndarray, row: int, column: int, value: Scaled, add: bool) -> None:
    if add:
        table[0, row, column] = value[0]
    table[1, row, column] = value[1]


@helper()
def _dot(
    a: ndarray, i: int, b: ndarray, j: int, start: int, stop: int, add: bool
) -> Scaled:
    if add:
        return scaled.dot(a, i, b, j, start, stop)
    return 1.0, scaled.top_exponent(a, i, b, j, start, stop)


@helper()
def _push(
    a: ndarray, i: int, b: ndarray, j: int,
    start: int, stop: int, factor: Scaled, add: bool,
) -> None:  # fmt: skip
    if add:
        scaled.push(a, i, b, j, start, stop, factor)
    else:
        for k in range(np.uint64(start), np.uint64(stop)):
            term = b[1, j, k] + factor[1]
            a[1, i, k] = term if term > a[1, i, k] else a[1, i, k]
