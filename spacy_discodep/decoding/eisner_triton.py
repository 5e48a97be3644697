"""Hierarchical Eisner as one Triton kernel: the chart, and the way back down it.

A program decodes a few documents, and takes their spans a width at a time, with a barrier
between the steps. A tile has a row for each span and a column for each of its terms.
`eisner_numba` gives the recurrence, its papers and the constraint.

A document's chart is one block of float64: three [n, n] tables, then a row for the
root. As on the CPU, every cell is a dot product of two contiguous runs of it. `runs` has
where each begins, the start and stop of the terms in them, and the most terms of any row.

    arcs [head, dependent] | by_head [head, end] | by_end [end, head] | roots [root]

`usage` has the same layout, and holds each cell's probability, or for the best tree
whether it is used. `notes` holds what the way down needs of each dot product: its total,
or its best term.
"""

import torch
import triton
import triton.language as tl
from torch import Tensor

from .batch import ScoreBatch, check_values
from .eisner_torch import span_levels

# The size of a tile, and the warps that share it. These have not been tuned on a card.
ROWS = 64
COLUMNS = 32
WARPS = 8


def decode(batch: ScoreBatch, strict: bool, summing: bool) -> tuple[Tensor, ...]:
    """Do the work of `eisner_numba.decode`, in one launch."""
    size, n, _ = batch.scores.shape
    scores = batch.scores.to(torch.float64).contiguous()
    chart, usage, notes = (scores.new_zeros(size, 3 * n * n + n) for _ in range(3))
    totals = scores.new_zeros(size)
    if size and n:
        per_program = max(1, ROWS // n)
        # Triton launches on the current device, whatever its arguments are on.
        with torch.cuda.device_of(scores):
            eisner[(triton.cdiv(size, per_program),)](
                scores, batch.lengths.clamp(0, n), _skips(batch, strict),
                chart, usage, notes, totals, size, n, per_program,
                SUMMING=summing, ROWS=ROWS, COLUMNS=COLUMNS, num_warps=WARPS,
            )  # fmt: skip
    arcs = usage[:, : n * n].view(size, n, n).mT
    marginals = arcs + usage[:, 3 * n * n :].diag_embed()
    check_values(batch, has_tree=totals.isfinite())
    return (totals, marginals.contiguous()) if summing else (batch.heads_of(marginals),)


def _skips(batch: ScoreBatch, strict: bool) -> Tensor:
    """Give the constraint on each complete span, as a number [batch, head, end].

    That many of the EDUs nearest to its head can't be its outermost dependent. For a
    pruned span it is n.
    """
    n = batch.scores.shape[1]
    levels, pruned = span_levels(batch)
    skips = torch.zeros_like(levels)
    if strict:
        # Signed, so that they ascend along each row.
        levels = levels.triu(1) - levels.tril(-1)
        start = torch.searchsorted(levels, levels)
        stop = torch.searchsorted(levels, levels, right=True)
        head = torch.arange(n, device=levels.device)[:, None]
        skips = ((start - head - 1).triu(1) + (head - stop).tril(-1)).clamp(min=0)
    return skips.masked_fill(pruned, n).int().contiguous()


@triton.jit(do_not_specialize=["size", "n", "per_program"])
def eisner(
    scores: tl.tensor, lengths: tl.tensor, skips: tl.tensor,
    chart: tl.tensor, usage: tl.tensor, notes: tl.tensor, totals: tl.tensor,
    size: tl.int32, n: tl.int32, per_program: tl.int32,
    SUMMING: tl.constexpr, ROWS: tl.constexpr, COLUMNS: tl.constexpr,
) -> None:  # fmt: skip
    """Fill `totals` [size] and `usage`, for `scores` [size, n, n] and `lengths` [size].

    Each program takes `per_program` documents.
    """
    table = n.to(tl.int64) * n
    for width in range(1, n):
        for tile in range(0, per_program * (n - width), ROWS):
            doc, first, live = _spans(lengths, size, n, per_program, tile, width, ROWS)
            cell, runs = _split(doc, first, width, live, n)
            split = _dot(chart, notes + cell, live, runs, SUMMING, COLUMNS)
            right, left = first * (n + 1) + width, first * (n + 1) + width * n
            for_right = tl.load(scores + doc * table + left, live)
            for_left = tl.load(scores + doc * table + right, live)
            tl.store(chart + _block(doc, n) + right, split + for_right, live)
            tl.store(chart + _block(doc, n) + left, split + for_left, live)
        tl.debug_barrier()
        for tile in range(0, per_program * (n - width), ROWS):
            doc, first, live = _spans(lengths, size, n, per_program, tile, width, ROWS)
            for side in tl.static_range(2):
                cell, twin, runs = _complete(skips, doc, first, width, live, n, side)
                value = _dot(chart, notes + cell, live, runs, SUMMING, COLUMNS)
                tl.store(chart + cell, value, live)
                tl.store(chart + twin, value, live)
        tl.debug_barrier()

    _choose_root(
        scores,
        lengths,
        chart,
        usage,
        notes,
        totals,
        size,
        n,
        per_program,
        SUMMING,
        ROWS,
        COLUMNS,
    )

    for step in range(1, n):
        width = n - step
        for tile in range(0, per_program * step, ROWS):
            doc, first, live = _spans(lengths, size, n, per_program, tile, width, ROWS)
            for side in tl.static_range(2):
                cell, twin, runs = _complete(skips, doc, first, width, live, n, side)
                mass = tl.load(usage + cell, live, 0) + tl.load(usage + twin, live, 0)
                _spread(chart, usage, notes + cell, live, mass, runs, SUMMING, COLUMNS)
        tl.debug_barrier()
        for tile in range(0, per_program * step, ROWS):
            doc, first, live = _spans(lengths, size, n, per_program, tile, width, ROWS)
            cell, runs = _split(doc, first, width, live, n)
            mirror = cell + width * (n - 1)
            mass = tl.load(usage + cell, live, 0) + tl.load(usage + mirror, live, 0)
            _spread(chart, usage, notes + cell, live, mass, runs, SUMMING, COLUMNS)
        tl.debug_barrier()


@triton.jit
def _choose_root(
    scores: tl.tensor, lengths: tl.tensor,
    chart: tl.tensor, usage: tl.tensor, notes: tl.tensor, totals: tl.tensor,
    size: tl.int32, n: tl.int32, per_program: tl.int32,
    SUMMING: tl.constexpr, ROWS: tl.constexpr, COLUMNS: tl.constexpr,
) -> None:  # fmt: skip
    """Choose the root, which ends the way up and begins the way down."""
    table = n.to(tl.int64) * n
    for tile in range(0, per_program * n, ROWS):
        doc, root, live = _spans(lengths, size, n, per_program, tile, 0, ROWS)
        leftwards = _block(doc, n) + 2 * table + root
        score = tl.load(scores + doc * table + root * (n + 1), live)
        score += tl.load(chart + leftwards, live)
        tl.store(chart + leftwards + table, score, live)
    tl.debug_barrier()

    # Now a row is a document.
    rows = tl.arange(0, ROWS).to(tl.int64)
    docs = tl.program_id(0) * per_program + rows
    stop = tl.load(lengths + docs, (rows < per_program) & (docs < size), 0)
    start, whole = tl.zeros_like(stop), stop > 0
    roots = _block(docs, n) + 3 * table
    runs = roots, roots - table + (stop - 1) * n, start, stop, n
    total = _dot(chart, notes + roots, whole, runs, SUMMING, COLUMNS)
    tl.store(totals + docs, total, whole)
    tl.debug_barrier()
    mass = (total > -float("inf")).to(tl.float64)
    _spread(chart, usage, notes + roots, whole, mass, runs, SUMMING, COLUMNS)
    tl.debug_barrier()

    for tile in range(0, per_program * n, ROWS):
        doc, root, live = _spans(lengths, size, n, per_program, tile, 0, ROWS)
        leftwards = _block(doc, n) + 2 * table + root
        tl.store(usage + leftwards, tl.load(usage + leftwards + table, live), live)
    tl.debug_barrier()


@triton.jit
def _block(doc: tl.tensor, n: tl.int32) -> tl.tensor:
    """Give the place where a document's chart begins."""
    return doc * n * (3 * n + 1)


@triton.jit
def _spans(
    lengths: tl.tensor, size: tl.int32, n: tl.int32, per_program: tl.int32,
    tile: tl.int32, width: tl.int32, ROWS: tl.constexpr,
) -> tuple:  # fmt: skip
    """Give each row's document and first EDU, and whether there is such a span."""
    rows = tile + tl.arange(0, ROWS)
    doc_in_program, first = rows // (n - width), rows % (n - width)
    doc = (tl.program_id(0) * per_program + doc_in_program).to(tl.int64)
    length = tl.load(lengths + doc, (doc_in_program < per_program) & (doc < size), 0)
    return doc, first.to(tl.int64), first + width < length


@triton.jit
def _split(
    doc: tl.tensor, first: tl.tensor, width: tl.int32, live: tl.tensor, n: tl.int32
) -> tuple:
    """Give the cell and the `runs` of an arc's span."""
    cell = _block(doc, n) + first * (n + 1) + width
    a = cell - width + n.to(tl.int64) * n
    # A split at too low a gap needs no mask: one of its halves is pruned.
    stop = tl.where(live, width, 0).to(tl.int64)
    return cell, (a, a + width * n + 1, tl.zeros_like(stop), stop, width)


@triton.jit
def _complete(
    skips: tl.tensor, doc: tl.tensor, first: tl.tensor, width: tl.int32,
    live: tl.tensor, n: tl.int32, RIGHTWARDS: tl.constexpr,
) -> tuple:  # fmt: skip
    """Give a complete span's cells in `by_head` and in `by_end`, and its `runs`."""
    table, last = n.to(tl.int64) * n, first + width
    start, stop = tl.zeros_like(first), tl.zeros_like(first) + width
    if RIGHTWARDS:
        head, end, nearest = first, last, first + 1
        start += tl.load(skips + doc * table + head * n + end, live, n)
    else:
        head, end, nearest = last, first, first
        stop -= tl.load(skips + doc * table + head * n + end, live, n)
    arcs = _block(doc, n) + head * n
    by_end = _block(doc, n) + 2 * table + end * n
    runs = arcs + nearest, by_end + nearest, start, stop, width
    return arcs + table + end, by_end + head, runs


@triton.jit
def _terms(
    chart: tl.tensor, runs: tl.tuple, column: tl.int32, COLUMNS: tl.constexpr
) -> tuple:
    """Give a tile of the terms chart[a + k] + chart[b + k], -inf out of range, and k."""
    a, b, start, stop, _ = runs
    k = (column + tl.arange(0, COLUMNS))[None, :]
    inside = (start[:, None] <= k) & (k < stop[:, None])
    terms = tl.load(chart + a[:, None] + k, inside, -float("inf"))
    return terms + tl.load(chart + b[:, None] + k, inside, 0), k


@triton.jit
def _dot(
    chart: tl.tensor, note: tl.tensor, live: tl.tensor, runs: tl.tuple,
    SUMMING: tl.constexpr, COLUMNS: tl.constexpr,
) -> tl.tensor:  # fmt: skip
    """Give each row's largest term or, if SUMMING, the log-sum-exp of its terms."""
    best = tl.full(live.shape, -float("inf"), tl.float64)
    # The sum so far, relative to `best`, or else where `best` is.
    other = tl.zeros_like(best)
    for column in range(0, runs[4], COLUMNS):
        terms, k = _terms(chart, runs, column, COLUMNS)
        largest = tl.max(terms, 1)
        better = tl.maximum(best, largest)
        if SUMMING:
            shift = tl.where(better > -float("inf"), better, 0)
            added = tl.sum(tl.exp(terms - shift[:, None]), 1)
            other = other * tl.exp(best - shift) + added
        else:
            place = tl.max(tl.where(terms == largest[:, None], k, 0), 1)
            other = tl.where(largest > best, place.to(tl.float64), other)
        best = better
    if SUMMING:
        # The sum is at least 1, unless there is no term.
        best += tl.log(tl.maximum(other, 1))
        other = best
    tl.store(note, other, live)
    return best


@triton.jit
def _spread(
    chart: tl.tensor, usage: tl.tensor, note: tl.tensor, live: tl.tensor, mass: tl.tensor,
    runs: tl.tuple, SUMMING: tl.constexpr, COLUMNS: tl.constexpr,
) -> None:  # fmt: skip
    """Pass each row's mass on to its terms.

    In one step, rows share no cell but those of one-EDU spans, whose usage is never read.
    """
    a, b, start, stop, width = runs
    used = live & (mass > 0)
    noted = tl.load(note, used, 0)
    if SUMMING:
        runs = a, b, start, tl.where(used, stop, 0), width
        for column in range(0, width, COLUMNS):
            terms, k = _terms(chart, runs, column, COLUMNS)
            possible = terms > -float("inf")
            log_shares = tl.where(possible, terms - noted[:, None], 0)
            shares = tl.where(possible, mass[:, None] * tl.exp(log_shares), 0)
            for_a, for_b = usage + a[:, None] + k, usage + b[:, None] + k
            tl.store(for_a, tl.load(for_a, possible) + shares, possible)
            tl.store(for_b, tl.load(for_b, possible) + shares, possible)
    else:
        tl.store(usage + a + noted.to(tl.int64), 1, used)
        tl.store(usage + b + noted.to(tl.int64), 1, used)
