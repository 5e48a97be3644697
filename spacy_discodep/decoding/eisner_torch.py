"""Hierarchical Eisner in batched torch operations, for any device.

A step handles all spans of one width in all documents. `eisner_numba` gives the
recurrence, its papers and the constraint, which is applied here as masks.
"""

import torch
from torch import Tensor

from .batch import TOP_LEVEL, ScoreBatch, check_values


def decode(batch: ScoreBatch, strict: bool, summing: bool) -> tuple[Tensor, ...]:
    """Do the work of `eisner_numba.decode`, on the device of the scores."""
    size, n, _ = batch.scores.shape
    if n == 0:
        total = batch.scores.new_zeros(size)
        check_values(batch, has_tree=total.isfinite())
        return (total, batch.scores) if summing else (batch.gaps,)
    chart = TensorChart(batch, strict, summing)
    total = chart.inside().masked_fill(batch.lengths == 0, 0)
    marginals = chart.outside()
    # Last, so that all the work is queued before the host waits for the flag.
    check_values(batch, has_tree=total.isfinite())
    return (total, marginals) if summing else (batch.heads_of(marginals),)


def span_levels(batch: ScoreBatch) -> tuple[Tensor, Tensor]:
    """Give each complete span's level, and whether the constraint prunes that span.

    Both are [batch, head, end], where `end` is the span's EDU furthest from its head.
    """
    n = batch.gaps.shape[1]
    positions = torch.arange(n, device=batch.gaps.device)
    levels = batch.gaps[:, None].expand(-1, n, n).triu(1).cummax(2).values
    levels = levels + levels.mT
    before = batch.gaps.masked_fill(positions == 0, TOP_LEVEL)
    is_last = positions == batch.lengths[:, None] - 1
    after = batch.gaps.roll(-1, 1).masked_fill(is_last, TOP_LEVEL)
    leftwards = positions[:, None] > positions
    return levels, torch.where(leftwards, before[:, None], after[:, None]) < levels


class TensorChart:
    """Holds each span's best score or, if `summing`, its log total weight."""

    def __init__(self, batch: ScoreBatch, strict: bool, summing: bool) -> None:
        scores, lengths = batch.scores, batch.lengths
        self.strict = strict
        self.summing = summing
        self.n = scores.shape[1]
        self.scores = scores.double().masked_fill(~batch.arc_mask(), -torch.inf)
        positions = torch.arange(self.n, device=scores.device)
        self.is_last = positions == lengths[:, None] - 1
        self.levels, self.pruned = span_levels(batch)

        self.arcs = self.scores.new_zeros(scores.shape)  # [batch, head, dependent]
        self.complete = self.scores.new_zeros(scores.shape)  # [batch, head, end]

    def inside(self) -> Tensor:
        """Fill the chart, and return each document's total, as [batch]."""
        for width in range(1, self.n):
            split = self._reduce(self._split_terms(width))
            for reach in (width, -width):
                arcs = split + _spans(self.scores, -reach)
                _spans(self.arcs, reach).copy_(arcs)
                complete = self._reduce(self._complete_terms(reach))
                complete.masked_fill_(_spans(self.pruned, reach), -torch.inf)
                _spans(self.complete, reach).copy_(complete)
        return self._reduce(self._root_terms())

    def outside(self) -> Tensor:
        """Run `inside` backwards, and give the marginals [batch, dependent, head].

        For the best tree, they are 1 for its arcs and 0 for all others.

        Autograd would do the same, but keep O(n³) numbers per document to do it.
        """
        arcs, complete = torch.zeros_like(self.arcs), torch.zeros_like(self.complete)

        def spread(terms: Tensor, mass: Tensor) -> Tensor:
            return self._shares(terms) * mass[..., None]

        has_edus = self.is_last.any(1, keepdim=True)
        roots = spread(self._root_terms()[:, None], has_edus)[:, 0]
        _spans(arcs, 0).copy_(roots)
        complete[:, :, 0] += roots
        complete += roots[:, :, None] * self.is_last[:, None]
        for width in range(self.n - 1, 0, -1):
            for reach in (width, -width):
                usage = spread(self._complete_terms(reach), _spans(complete, reach))
                _dependents(arcs, reach).add_(usage)
                _remainders(complete, reach).add_(usage)
            mass = _spans(arcs, width) + _spans(arcs, -width)
            usage = spread(self._split_terms(width), mass)
            for half in _halves(complete, width):
                half.add_(usage)
        return arcs.mT.contiguous()

    def _split_terms(self, width: int) -> Tensor:
        """Give [batch, span, split]: each way to make an arc's span."""
        # A split at too low a gap needs no mask: one of its halves is pruned.
        return torch.add(*_halves(self.complete, width))

    def _complete_terms(self, reach: int) -> Tensor:
        """Give [batch, span, outermost dependent]: each way to make a complete span."""
        terms = _dependents(self.arcs, reach) + _remainders(self.complete, reach)
        if self.strict:
            level = _spans(self.levels, reach)[..., None]
            terms.masked_fill_(_dependents(self.levels, reach) < level, -torch.inf)
        return terms

    def _root_terms(self) -> Tensor:
        """Give [batch, root]: each way to make the whole tree."""
        rightwards = self.complete.masked_fill(~self.is_last[:, None], 0).sum(2)
        return _spans(self.scores, 0) + self.complete[:, :, 0] + rightwards

    def _reduce(self, terms: Tensor) -> Tensor:
        return terms.logsumexp(-1) if self.summing else terms.amax(-1)

    def _shares(self, terms: Tensor) -> Tensor:
        """Give each term's share in what `_reduce` makes of them."""
        if self.summing:
            return terms.softmax(-1).nan_to_num(0)
        return torch.zeros_like(terms).scatter_(-1, terms.argmax(-1, keepdim=True), 1)


# Views of a contiguous [batch, n, n] table, with a row per span from left to right.
# A span's reach is its width, negated when its head is on the right.


def _spans(table: Tensor, reach: int) -> Tensor:
    """View the cells [head, head + reach], as [batch, span]."""
    return table.diagonal(reach, 1, 2)


def _halves(table: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """View the cells [first, k] and [last, k + 1], each as [batch, span, k]."""
    return _band(table, width, 0, 0), _band(table, width, width, 1)


def _dependents(table: Tensor, reach: int) -> Tensor:
    """View the cells [head, k] for every other EDU k of a span, as [batch, span, k]."""
    row, column = (0, 1) if reach > 0 else (-reach, 0)
    return _band(table, abs(reach), row, column)


def _remainders(table: Tensor, reach: int) -> Tensor:
    """View the cells [k, head + reach] for the same EDUs k, as [batch, span, k]."""
    row, column = (1, reach) if reach > 0 else (0, 0)
    return _band(table, abs(reach), row, column, down=True)


def _band(
    table: Tensor, width: int, row: int, column: int, down: bool = False
) -> Tensor:
    """View runs of `width` cells, across or down, from each cell [row + i, column + i]."""
    size, n, _ = table.shape
    strides = n * n, n + 1, n if down else 1
    return table.as_strided((size, n - width, width), strides, row * n + column)
