"""Hierarchical Eisner on the CPU, compiled by Numba.

The chart is that of Eisner (1996), "Three New Probabilistic Models for Dependency
Parsing", and the constraint that of Zhang et al. (2021), for any number of levels. A
complete span is a head with all its descendants on one side, up to some gap:

    splits[first, last] = the sum, over the gaps between the two EDUs, of
        complete[first to the gap] * complete[last back to the gap]
    arc[head, dependent] = splits[the two, in order] * the arc's weight
    complete[head to a gap] = the sum, over the outermost dependents, of
        arc[head, dependent] * complete[dependent to that gap]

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
the place of their exponents, and has no mantissas.
"""

import math
from typing import NamedTuple

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from . import eisner_torch, lanes, scaled
from .batch import TOP_LEVEL, ScoreBatch, check_values
from .jit import Kernel, helper
from .lanes import Lanes, blocks, until
from .scaled import Scaled
from .threads import decode_in_threads
from .warmup import is_ready


def decode(batch: ScoreBatch, strict: bool, summing: bool) -> tuple[Tensor, ...]:
    """Sum over the trees of each document, or else find the best one.

    Returns:
        If `summing`, the log-partition [batch] and the marginals [batch, dependent,
        head]. Otherwise just the heads [batch, n].
    """
    size, n, _ = batch.scores.shape
    outputs: tuple[ndarray, ...]
    if summing:
        kernel, outputs = sum_trees_kernel, (np.zeros(size), np.zeros((size, n, n)))
    else:
        kernel, outputs = best_heads_kernel, (np.empty((size, n), np.int64),)
    inputs = batch.numpy()
    if not is_ready(kernel, *inputs, strict, *outputs):
        return eisner_torch.decode(batch, strict, summing)
    first_bad = decode_in_threads(kernel, inputs, strict, outputs)
    if first_bad < size:
        # Finding out why takes longer than decoding a small batch, so it waits until now.
        check_values(batch, has_tree=torch.arange(size) != first_bad)
    return tuple(map(torch.from_numpy, outputs))


# The rows of a document's layout, which has a column for each gap.
LEVEL = 0
REACH = 1  # The nearest gap on its left that is higher, or 0.
NEXT = 2  # The nearest gap on its left that is at least as high.
ENDS = 3  # Scratch space for `_list_left_ends`.
STOPS = 4  # Scratch space for that, and for `_list_right_stops`.


class Chart(NamedTuple):
    """A number for each span, in tables that are [plane, row, column].

    Plane 0 has the scores or exponents, and plane 1 the mantissas. The comments give the
    row and the column.
    """

    complete: ndarray  # [gap, head]
    splits: ndarray  # [last, first]: an arc's span, without the arc's score
    rightwards: ndarray  # [last, first]: with the arc from first to last
    leftwards: ndarray  # The other way. Row n has each root with all to its left.
    weights: ndarray  # [way, first]: those two arcs alone, for the `last` in hand


@Kernel
def best_heads_kernel(
    scores: ndarray, lengths: ndarray, gaps: ndarray, strict: bool, heads: ndarray
) -> int:
    """Fill `heads` [batch, n], and give the number of documents before a bad one.

    The first three arguments are the arrays of a ScoreBatch.
    """
    layout, chart = _allocate(scores.shape[1], np.int64(1))
    for doc in range(len(lengths)):
        n = lengths[doc]
        for edu in range(heads.shape[1]):
            heads[doc, edu] = edu
        if n == 0:
            continue
        if not _lay_out(scores[doc], n, gaps[doc], layout):
            return doc
        total = _inside(scores[doc], n, layout, strict, np.False_, chart)
        if not math.isfinite(total[0]):
            return doc
        _backtrack(n, layout, strict, chart, heads[doc])
    return len(lengths)


@Kernel
def sum_trees_kernel(
    scores: ndarray,
    lengths: ndarray,
    gaps: ndarray,
    strict: bool,
    log_partition: ndarray,
    marginals: ndarray,
) -> int:
    """Fill `log_partition` [batch] and `marginals` [batch, dependent, head].

    The other arguments and the result are as for `best_heads_kernel`.
    """
    size = scores.shape[1]
    layout, chart = _allocate(size, np.int64(2))
    usage = np.zeros((2 * size + 3, lanes.padded(size)))
    for doc in range(len(lengths)):
        n = lengths[doc]
        if n == 0:
            continue
        if not _lay_out(scores[doc], n, gaps[doc], layout):
            return doc
        total = _inside(scores[doc], n, layout, strict, np.True_, chart)
        if not math.isfinite(total[0]):
            return doc
        log_partition[doc] = scaled.log(total)
        _outside(n, layout, strict, chart, total, usage, marginals[doc])
    return len(lengths)


@helper(inline=False)
def _allocate(n: int, planes: int) -> tuple[ndarray, Chart]:
    """Make a layout and a chart, which serve all the documents of up to n EDUs."""
    block = np.zeros((4, planes, n + 1, lanes.padded(n)))
    weights = np.zeros((planes, 2, lanes.padded(n)))
    layout = np.empty((STOPS + 1, n + 1), np.int64)
    return layout, Chart(block[0], block[1], block[2], block[3], weights)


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
    """List a stop for each EDU, for the complete spans that end after `last`.

    Only the heads before its stop may take that EDU as their outermost dependent.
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
    scores: ndarray, n: int, layout: ndarray, strict: bool, summing: bool, chart: Chart
) -> Scaled:
    """Fill `chart`, and give the best score or, if `summing`, the total weight.

    It goes by each span's last EDU: first the arcs and the leftward complete spans of
    that EDU, from the inside out, and then the rightward complete spans that end there.
    """
    complete, splits, rightwards, leftwards, weights = chart
    # Numba would compile a helper again for each literal that it is given.
    zero, one = np.int64(0), np.int64(1)
    for last in range(n):
        # Unsigned, so that Numba leaves out its test for a negative index.
        for first in range(np.uint64(last)):
            weights[0, 0, first] = scores[last, first]
            weights[0, 1, first] = scores[first, last]
        for k in blocks(zero, last):
            lanes.store(splits, (0, last, k), -np.inf)
            if summing:
                _exponentiate(weights, zero, k)
                _exponentiate(weights, one, k)
        for i in range(_list_left_ends(layout, last, strict)):
            gap, span = layout[ENDS, i], scaled.ONE
            if gap < last:
                span = _dot(
                    leftwards, last, complete, gap, gap, layout[STOPS, i], summing
                )
            _push(splits, last, complete, gap, layout[REACH, gap], gap, span, summing)
            _store(complete, gap, last, span, summing)
            # These splits now have all their terms. So have any that a block
            # overshoots into, which it writes again unchanged.
            for k in blocks(layout[NEXT, gap], gap):
                _multiply(splits, last, weights, zero, rightwards, last, k, summing)
                _multiply(splits, last, weights, one, leftwards, last, k, summing)

        gap, reach = last + 1, layout[REACH, last + 1]
        for k in blocks(reach, gap):  # Zero, but for the empty span of `last`.
            lanes.store(
                complete, (0, gap, k), until(k, last, lanes.repeat(-np.inf), 0.0)
            )
            if summing:
                lanes.store(complete, (1, gap, k), 1.0)
        _list_right_stops(layout, last, strict)
        for edu in range(last, reach, -1):
            span = _normalized(complete, gap, edu, summing)
            _push(
                complete, gap, rightwards, edu, reach, layout[STOPS, edu], span, summing
            )
        if summing:
            for edu in range(reach, last):
                _store(
                    complete,
                    gap,
                    edu,
                    _normalized(complete, gap, edu, summing),
                    summing,
                )

    for root in range(n):
        weights[0, 0, root] = scores[root, root]
    for k in blocks(zero, n):
        if summing:
            _exponentiate(weights, zero, k)
        _multiply(complete, zero, weights, zero, leftwards, n, k, summing)
    return _dot(leftwards, n, complete, n, zero, n, summing)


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

    `usage` has a row for the complete spans of each gap, and for the rightward arcs of
    each `last`. Leftward arcs and splits need one row each, for the `last` in hand.
    """
    complete, splits, rightwards, leftwards, _ = chart
    right_rows = n + 1  # The first of them.
    left_row = 2 * n + 1
    split_row = 2 * n + 2
    zero = np.int64(0)
    for row in range(split_row):
        for k in blocks(zero, n):
            lanes.store(usage, (row, k), 0.0)
    scaled.undo_dot(
        leftwards, n, usage, left_row, complete, n, usage, n,
        zero, n, total[0], 1 / total[1],
    )  # fmt: skip
    for root in range(n):
        marginals[root, root] = usage[left_row, root] * leftwards[1, n, root]
        usage[0, root] = marginals[root, root] / complete[1, 0, root]

    for last in range(n - 1, 0, -1):
        gap, reach, right_row = last + 1, layout[REACH, last + 1], right_rows + last
        _list_right_stops(layout, last, strict)
        for edu in range(reach + 1, gap):
            span = complete[0, gap, edu], complete[1, gap, edu]
            used = scaled.undo_push(
                complete, gap, usage, gap, rightwards, edu, usage, right_rows + edu,
                reach, layout[STOPS, edu], span,
            )  # fmt: skip
            usage[gap, edu] += used

        for k in blocks(zero, last):
            lanes.store(usage, (left_row, k), 0.0)
        for i in range(_list_left_ends(layout, last, strict) - 1, -1, -1):
            gap = layout[ENDS, i]
            for k in blocks(layout[NEXT, gap], gap):
                mass = _probability(usage, left_row, leftwards, last, k)
                mass = mass + _probability(usage, right_row, rightwards, last, k)
                mantissa = lanes.load(splits, (1, last, k))
                lanes.store(usage, (split_row, k), mass / mantissa)
            span = complete[0, gap, last], complete[1, gap, last]
            used = usage[gap, last] + scaled.undo_push(
                splits, last, usage, split_row, complete, gap, usage, gap,
                layout[REACH, gap], gap, span,
            )  # fmt: skip
            if gap < last:
                scaled.undo_dot(
                    leftwards, last, usage, left_row, complete, gap, usage, gap,
                    gap, layout[STOPS, i], span[0], used,
                )  # fmt: skip
        for first in range(np.uint64(last)):
            marginals[last, first] = (
                usage[right_row, first] * rightwards[1, last, first]
            )
            marginals[first, last] = usage[left_row, first] * leftwards[1, last, first]


@helper(inline=False)
def _backtrack(
    n: int, layout: ndarray, strict: bool, chart: Chart, heads: ndarray
) -> None:
    """Read the best tree off a chart of best scores, finding each choice again."""
    complete, _, rightwards, leftwards, _ = chart
    best, root = -np.inf, 0
    for edu in range(n):
        if leftwards[0, n, edu] + complete[0, n, edu] > best:
            best, root = leftwards[0, n, edu] + complete[0, n, edu], edu
    # The complete spans that are still to be opened, each as its head and its gap.
    stack = np.empty((2 * n, 2), np.int64)
    stack[0, 0], stack[0, 1] = root, 0
    stack[1, 0], stack[1, 1] = root, n
    top = 1
    while top >= 0:
        head, gap = stack[top, 0], stack[top, 1]
        if head <= gap <= head + 1:
            top -= 1
            continue
        # The span's outermost dependent.
        start, stop = min(head + 1, gap), max(head, gap)
        if strict and head < gap:
            start = _highest_gaps(layout, head, gap - 1)[0]
        elif strict:
            stop = _highest_gaps(layout, gap, head)[1]
        best, dependent = -np.inf, start
        for edu in range(start, stop):
            arc = rightwards[0, edu, head] if head < edu else leftwards[0, head, edu]
            if arc + complete[0, gap, edu] > best:
                best, dependent = arc + complete[0, gap, edu], edu
        heads[dependent] = head

        # Where the arc to it splits.
        start, other = _highest_gaps(layout, min(head, dependent), max(head, dependent))
        best, split = -np.inf, start
        while other >= start:
            if complete[0, other, head] + complete[0, other, dependent] >= best:
                best = complete[0, other, head] + complete[0, other, dependent]
                split = other
            other = layout[NEXT, other]
        stack[top, 1] = split
        stack[top + 1, 0], stack[top + 1, 1] = dependent, split
        stack[top + 2, 0], stack[top + 2, 1] = dependent, gap
        top += 2


@helper()
def _highest_gaps(layout: ndarray, first: int, last: int) -> tuple[int, int]:
    """Give the first and the last of the highest gaps between two EDUs."""
    while layout[REACH, last] > first:
        last = layout[REACH, last]
    gap = last
    while layout[NEXT, gap] > first:
        gap = layout[NEXT, gap]
    return gap, last


@helper()
def _exponentiate(table: ndarray, row: int, k: int) -> None:
    """Turn the block of scores at table[row, k] into scaled weights."""
    exponent, mantissa = scaled.exp(lanes.load(table, (0, row, k)))
    lanes.store(table, (0, row, k), exponent)
    lanes.store(table, (1, row, k), mantissa)


@helper()
def _probability(usage: ndarray, row: int, table: ndarray, i: int, k: int) -> Lanes:
    """Give the probabilities of the block at table[i, k], whose usage is in `row`."""
    return lanes.load(usage, (row, k)) * lanes.load(table, (1, i, k))


# The two semirings. If `summing`, these add and multiply scaled numbers. Otherwise they
# take the maximum of scores, and add them.


@helper()
def _normalized(table: ndarray, row: int, column: int, summing: bool) -> Scaled:
    if summing:
        return scaled.normalize(table[0, row, column], table[1, row, column])
    return table[0, row, column], 1.0


@helper()
def _store(table: ndarray, row: int, column: int, value: Scaled, summing: bool) -> None:
    table[0, row, column] = value[0]
    if summing:
        table[1, row, column] = value[1]


@helper()
def _multiply(
    a: ndarray,
    i: int,
    b: ndarray,
    j: int,
    out: ndarray,
    row: int,
    k: int,
    summing: bool,
) -> None:
    """Set the block out[row, k] to a[i, k] * b[j, k]."""
    lanes.store(out, (0, row, k), lanes.load(a, (0, i, k)) + lanes.load(b, (0, j, k)))
    if summing:
        mantissa = lanes.load(a, (1, i, k)) * lanes.load(b, (1, j, k))
        lanes.store(out, (1, row, k), mantissa)


@helper()
def _dot(
    a: ndarray, i: int, b: ndarray, j: int, start: int, stop: int, summing: bool
) -> Scaled:
    """Give the sum of a[i, k] * b[j, k], for k from start to stop."""
    if summing:
        return scaled.dot(a, i, b, j, start, stop)
    return scaled.top_exponent(a, i, b, j, start, stop), 1.0


@helper()
def _push(
    a: ndarray, i: int, b: ndarray, j: int,
    start: int, stop: int, factor: Scaled, summing: bool,
) -> None:  # fmt: skip
    """Add b[j, k] * factor to each a[i, k], for k from start to stop."""
    if summing:
        scaled.push(a, i, b, j, start, stop, factor)
    else:
        for k in blocks(start, stop):
            new = until(k, stop, lanes.load(b, (0, j, k)) + factor[0], -np.inf)
            lanes.store(a, (0, i, k), lanes.larger(new, lanes.load(a, (0, i, k))))
