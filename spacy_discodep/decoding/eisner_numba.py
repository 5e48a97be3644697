"""Hierarchical Eisner on the CPU, compiled by Numba.

Gap g lies before EDU g. Its level is 0 inside a sentence, 1 between sentences and 2
between paragraphs or at an end of the document. A span's level is that of the highest
gap inside it. The constraint is then:

- an arc's span splits only at a gap of its own level;
- a complete span, from a head to a gap on either side, ends only at a gap of at
  least its own level;
- when strict, the arc to its outermost dependent has the level of the complete span.

Every cell is a dot product of two contiguous rows of float64 logs, in the max-plus
or the log semiring.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic
from numpy import ndarray
from torch import Tensor

from .batch import ScoreBatch
from .jit import helper, kernel
from .threads import decode_in_threads

LEVELS = 3

# Smaller probabilities count as 0, so that no product of two is a slow subnormal.
LOG_NEGLIGIBLE = -300.0
NEGLIGIBLE = math.exp(LOG_NEGLIGIBLE)

LOG_2 = math.log(2)
ROUNDER = 1.5 * 2**52 + 1023
EXP_SERIES = tuple(1 / math.factorial(power) for power in range(11, -1, -1))


def best_heads(batch: ScoreBatch, strict: bool) -> Tensor:
    """The heads [batch, n] of each document's best tree."""
    size, n, _ = batch.scores.shape

    def decode(inputs: list[ndarray], outputs: list[ndarray]) -> int:
        workspace = _new_layout(n), _new_chart(n), np.empty((2 * n, 2), np.int64)
        return _best_heads(*inputs, strict, *workspace, *outputs)

    return decode_in_threads(decode, batch, np.empty((size, n), np.int64))[0]


def sum_trees(batch: ScoreBatch, strict: bool) -> tuple[Tensor, ...]:
    """The log-partition [batch], marginals [batch, n, n] and entropy [batch]."""
    size, n, _ = batch.scores.shape

    def decode(inputs: list[ndarray], outputs: list[ndarray]) -> int:
        workspace = _new_layout(n), _new_chart(n), _new_chart(n)
        return _sum_trees(*inputs, strict, *workspace, *outputs)

    results = np.zeros(size), np.zeros((size, n, n)), np.zeros(size)
    return decode_in_threads(decode, batch, *results)


class Layout(NamedTuple):
    """A document's gaps, listed once per level that they reach.

    A place in that list is a slot. The gaps at which a span may split are a run of
    slots, which is how pruned work is skipped without a test in the inner loop.
    """

    levels: ndarray  # [gap]
    gaps: ndarray  # [slot]
    slots: ndarray  # [level, gap]: the level's first slot at or after the gap


class Chart(NamedTuple):
    """A number per span. Complete spans are kept twice, once for each inner loop."""

    splits: ndarray  # [last, first]: an arc's span, without the arc's score
    arcs: ndarray  # [head, dependent]; row n has the root with all to its left
    by_head: ndarray  # [head, slot]: complete spans
    by_gap: ndarray  # [gap, head]: complete spans


def _new_layout(n: int) -> Layout:
    shapes = n + 1, LEVELS * (n + 1), (LEVELS, n + 1)
    return Layout(*(np.empty(shape, np.int64) for shape in shapes))


def _new_chart(n: int) -> Chart:
    shapes = (n, n), (n + 1, n), (n, LEVELS * (n + 1)), (n + 1, n)
    return Chart(*map(np.empty, shapes))


@kernel
def _best_heads(
    scores: ndarray,
    lengths: ndarray,
    sentences: ndarray,
    paragraphs: ndarray,
    strict: bool,
    layout: Layout,
    chart: Chart,
    stack: ndarray,
    heads: ndarray,
) -> int:
    """Fill `heads`, and return the number of documents before the first bad one."""
    for doc in range(len(lengths)):
        n = lengths[doc]
        for edu in range(heads.shape[1]):
            heads[doc, edu] = edu
        if n == 0:
            continue
        if not _lay_out(scores[doc], n, sentences[doc], paragraphs[doc], layout):
            return doc
        if not math.isfinite(_inside(scores[doc], n, layout, strict, np.False_, chart)):
            return doc
        _backtrack(n, layout, strict, chart, stack, heads[doc])
    return len(lengths)


@kernel
def _sum_trees(
    scores: ndarray,
    lengths: ndarray,
    sentences: ndarray,
    paragraphs: ndarray,
    strict: bool,
    layout: Layout,
    chart: Chart,
    usage: Chart,
    log_partition: ndarray,
    marginals: ndarray,
    entropy: ndarray,
) -> int:
    """Fill the last three, and return the number of documents before a bad one."""
    for doc in range(len(lengths)):
        n = lengths[doc]
        if n == 0:
            continue
        if not _lay_out(scores[doc], n, sentences[doc], paragraphs[doc], layout):
            return doc
        total = _inside(scores[doc], n, layout, strict, np.True_, chart)
        if not math.isfinite(total):
            return doc
        log_partition[doc] = total
        entropy[doc] = _outside(n, layout, strict, chart, total, usage, marginals[doc])
    return len(lengths)


@helper(inline=False)
def _lay_out(
    scores: ndarray, n: int, sentences: ndarray, paragraphs: ndarray, layout: Layout
) -> bool:
    """Fill `layout`, and return whether the document passes `check_values`."""
    if not 0 < n <= len(scores):
        return False
    valid = True
    for dependent in range(n):
        for head in range(n):
            valid &= scores[dependent, head] < np.inf
    levels, gaps, slots = layout
    levels[0] = levels[n] = LEVELS - 1
    for gap in range(1, n):
        sentence_step = sentences[gap] - sentences[gap - 1]
        paragraph_step = paragraphs[gap] - paragraphs[gap - 1]
        valid &= (sentence_step >= 0) & (paragraph_step >= 0)
        valid &= (sentence_step > 0) | (paragraph_step == 0)
        levels[gap] = (sentence_step > 0) + (paragraph_step > 0)
    slot = 0
    for level in range(LEVELS):
        for gap in range(n + 1):
            slots[level, gap] = slot
            gaps[slot] = gap
            slot += levels[gap] >= level
    return valid


# Inlined, so that each kernel keeps only its own semiring.
@helper()
def _inside(
    scores: ndarray, n: int, layout: Layout, strict: bool, add: bool, chart: Chart
) -> float:
    """Fill `chart` with each span's best score or, if `add`, its log total weight."""
    splits, arcs, by_head, by_gap = chart
    for last in range(n):
        _store(layout, chart, last, last, 0.0)
        _store(layout, chart, last, last + 1, 0.0)
        for first in range(last - 1, -1, -1):
            level, start, stop = _split_slots(layout, first, last)
            split = _dot(by_head, first, by_head, last, start, stop, add)
            splits[last, first] = split
            arcs[first, last] = split + scores[last, first]
            arcs[last, first] = split + scores[first, last]
            for head, gap in ((last, first), (first, last + 1)):
                if layout.levels[gap] >= level:
                    start, stop = _outermost(layout, head, gap, strict)
                    value = _dot(arcs, head, by_gap, gap, start, stop, add)
                    _store(layout, chart, head, gap, value)
    for root in range(n):
        arcs[n, root] = scores[root, root] + by_gap[0, root]
    return _dot(arcs, n, by_gap, n, np.int64(0), n, add)


@helper(inline=False)
def _backtrack(
    n: int, layout: Layout, strict: bool, chart: Chart, stack: ndarray, heads: ndarray
) -> None:
    """Read the best tree off a max-plus chart, finding each choice on it again."""
    _, arcs, by_head, by_gap = chart
    root = _argmax(arcs, n, by_gap, n, np.int64(0), n)
    stack[0, 0], stack[0, 1] = root, 0
    stack[1, 0], stack[1, 1] = root, n
    top = 1
    while top >= 0:
        head, gap = stack[top, 0], stack[top, 1]
        if head <= gap <= head + 1:
            top -= 1
            continue
        start, stop = _outermost(layout, head, gap, strict)
        dependent = _argmax(arcs, head, by_gap, gap, start, stop)
        heads[dependent] = head
        _, start, stop = _split_slots(
            layout, min(head, dependent), max(head, dependent)
        )
        split = layout.gaps[_argmax(by_head, head, by_head, dependent, start, stop)]
        stack[top, 1] = split
        stack[top + 1, 0], stack[top + 1, 1] = dependent, split
        stack[top + 2, 0], stack[top + 2, 1] = dependent, gap
        top += 2


@helper(inline=False)
def _outside(
    n: int,
    layout: Layout,
    strict: bool,
    chart: Chart,
    total: float,
    usage: Chart,
    marginals: ndarray,
) -> float:
    """Run `_inside` backwards to find each span's probability; return the entropy.

    The entropy is summed over the choices in the chart. Taking it as the total less
    the expected score would lose all its digits when scores are large.
    """
    levels, _, slots = layout
    splits, arcs, by_head, by_gap = chart
    for row in range(n + 1):
        for column in range(n):
            usage.arcs[row, column] = usage.by_gap[row, column] = 0.0
    for row in range(n):
        for slot in range(slots[LEVELS - 1, n] + 1):
            usage.by_head[row, slot] = 0.0

    start = np.int64(0)
    entropy = _spread(
        arcs, usage.arcs, n, by_gap, usage.by_gap, n, start, n, total, 1.0
    )
    for root in range(n):
        marginals[root, root] = usage.arcs[n, root]
        usage.by_gap[0, root] += usage.arcs[n, root]
    for last in range(n - 1, 0, -1):
        for first in range(last):
            level, first_slot, end_slot = _split_slots(layout, first, last)
            for head, gap in ((last, first), (first, last + 1)):
                if levels[gap] >= level:
                    mass = usage.by_gap[gap, head]
                    for copy in range(level, levels[gap] + 1):
                        mass += usage.by_head[head, slots[copy, gap]]
                    start, stop = _outermost(layout, head, gap, strict)
                    entropy += _spread(
                        arcs, usage.arcs, head,
                        by_gap, usage.by_gap, gap,
                        start, stop, by_gap[gap, head], mass,
                    )  # fmt: skip
            marginals[last, first] = usage.arcs[first, last]
            marginals[first, last] = usage.arcs[last, first]
            mass = marginals[last, first] + marginals[first, last]
            entropy += _spread(
                by_head, usage.by_head, first,
                by_head, usage.by_head, last,
                first_slot, end_slot, splits[last, first], mass,
            )  # fmt: skip
    return entropy


@helper()
def _split_slots(layout: Layout, first: int, last: int) -> tuple[int, int, int]:
    """The level of the span from `first` to `last`, and the slots it may split at."""
    slots = layout.slots
    level = 0
    for higher in range(1, LEVELS):
        level += slots[higher, first + 1] < slots[higher, last + 1]
    return level, slots[level, first + 1], slots[level, last + 1]


@helper()
def _outermost(layout: Layout, head: int, gap: int, strict: bool) -> tuple[int, int]:
    """The range of EDUs that may be a complete span's outermost dependent."""
    if not strict:
        return (head + 1, gap) if head < gap else (gap, head)
    if head < gap:
        return layout.gaps[_split_slots(layout, head, gap - 1)[1]], gap
    return gap, layout.gaps[_split_slots(layout, gap, head)[2] - 1]


@helper()
def _store(layout: Layout, chart: Chart, head: int, gap: int, value: float) -> None:
    chart.by_gap[gap, head] = value
    for level in range(layout.levels[gap] + 1):
        chart.by_head[head, layout.slots[level, gap]] = value


# The loops below run over the terms a[i, k] + b[j, k]. Their index is unsigned
# because Numba's handling of negative indices would keep them from vectorising.


@helper("reassoc", "contract", "nnan", "nsz")
def _dot(
    a: ndarray, i: int, b: ndarray, j: int, start: int, stop: int, add: bool
) -> float:
    """The largest term or, if `add`, the log of the sum of the terms' exponentials."""
    best = -np.inf
    for k in range(np.uint64(start), np.uint64(stop)):
        best = _larger(best, a[i, k] + b[j, k])  # type: ignore[call-arg]
    if not add or stop - start == 1 or best == -np.inf:
        return best
    total = 0.0
    for k in range(np.uint64(start), np.uint64(stop)):
        total += _share(a[i, k], b[j, k], best)[0]
    return best + math.log(total)


@intrinsic
def _larger(typing_context: Any, a: Any, b: Any) -> tuple:
    """`max`, with the flags that LLVM needs to vectorise it, which Numba leaves off."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = ("nnan", "nsz")
        return builder.select(
            builder.fcmp_ordered(">", *values, flags=flags), *values, flags=flags
        )

    return a(a, b), generate


@helper()
def _argmax(a: ndarray, i: int, b: ndarray, j: int, start: int, stop: int) -> int:
    best, choice = -np.inf, start
    for k in range(start, stop):
        if a[i, k] + b[j, k] > best:
            best, choice = a[i, k] + b[j, k], k
    return choice


@helper("reassoc", "contract")
def _spread(
    a: ndarray, a_usage: ndarray, i: int,
    b: ndarray, b_usage: ndarray, j: int,
    start: int, stop: int, total: float, mass: float,
) -> float:  # fmt: skip
    """Share a span's probability among its terms; return the entropy that this adds."""
    if mass < NEGLIGIBLE:
        return 0.0
    entropy = 0.0
    for k in range(np.uint64(start), np.uint64(stop)):
        share, log_share = _share(a[i, k], b[j, k], total)
        a_usage[i, k] += mass * share
        b_usage[j, k] += mass * share
        entropy -= share * log_share
    return mass * entropy


# No "reassoc": with large scores, another order of additions would not cancel.
@helper("contract")
def _share(a: float, b: float, total: float) -> tuple[float, float]:
    """exp(a + b - total) and its log, both finite, for a + b <= total.

    Unlike a call to `math.exp`, this vectorises. It is good to 14 digits.
    """
    x = max(a + b - total, LOG_NEGLIGIBLE)
    # The large term rounds x / log(2), and leaves it, biased, in the lowest bits.
    shifted = x * (1 / LOG_2) + ROUNDER
    power_of_two = np.int64(np.float64(shifted).view(np.int64) << 52).view(np.float64)
    rest = x - (shifted - ROUNDER) * LOG_2
    series = 0.0
    for coefficient in EXP_SERIES:
        series = series * rest + coefficient
    return (series * power_of_two if x > LOG_NEGLIGIBLE else 0.0), x
