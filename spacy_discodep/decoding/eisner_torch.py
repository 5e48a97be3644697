"""Hierarchical Eisner in batched torch operations, for any device.

A step handles all spans of one width in all documents. The constraint is the one
that `eisner_numba` describes, applied as masks.
"""

import torch
from torch import Tensor

from .batch import TOP_LEVEL, ScoreBatch, check_values


def decode(batch: ScoreBatch, strict: bool, add: bool) -> tuple[Tensor, ...]:
    size, n, _ = batch.scores.shape
    if n == 0:
        total = batch.scores.new_zeros(size)
        check_values(batch, has_tree=total.isfinite())
        return (total, batch.scores) if add else (batch.gaps,)
    chart = TensorChart(batch, strict, add)
    total = chart.inside().masked_fill(batch.lengths == 0, 0)
    marginals = chart.outside()
    # Last, so that all the work is queued before the host waits for the flag.
    check_values(batch, has_tree=total.isfinite())
    return (total, marginals) if add else (batch.heads_of(marginals),)


def span_levels(batch: ScoreBatch) -> tuple[Tensor, Tensor]:
    """[batch, head, end] twice: a complete span's level, and whether it is pruned."""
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
    """Each span's best score or, if `add`, its log total weight."""

    def __init__(self, batch: ScoreBatch, strict: bool, add: bool) -> None:
        scores, lengths = batch.scores, batch.lengths
        self.strict, self.add, self.n = strict, add, scores.shape[1]
        self.scores = scores.double().masked_fill(~batch.arc_mask(), -torch.inf)
        positions = torch.arange(self.n, device=scores.device)
        self.is_last = positions == lengths[:, None] - 1
        self.levels, self.pruned = span_levels(batch)

        # [batch, head, dependent] and [batch, head, end]
        self.arcs = self.scores.new_zeros(scores.shape)
        self.complete = self.scores.new_zeros(scores.shape)

    def inside(self) -> Tensor:
        """Fill the chart, and return each document's total."""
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
        """Run `inside` backwards for the marginals.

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
        # A split at too low a gap needs no mask: one of its halves is pruned.
        return torch.add(*_halves(self.complete, width))

    def _complete_terms(self, reach: int) -> Tensor:
        terms = _dependents(self.arcs, reach) + _remainders(self.complete, reach)
        if self.strict:
            level = _spans(self.levels, reach)[..., None]
            terms.masked_fill_(_dependents(self.levels, reach) < level, -torch.inf)
        return terms

    def _root_terms(self) -> Tensor:
        rightwards = self.complete.masked_fill(~self.is_last[:, None], 0).sum(2)
        return _spans(self.scores, 0) + self.complete[:, :, 0] + rightwards

    def _reduce(self, terms: Tensor) -> Tensor:
        return terms.logsumexp(-1) if self.add else terms.amax(-1)

    def _shares(self, terms: Tensor) -> Tensor:
        if self.add:
            return terms.softmax(-1).nan_to_num(0)
        return torch.zeros_like(terms).scatter_(-1, terms.argmax(-1, keepdim=True), 1)


# Views of a contiguous [batch, n, n] table, with a row per span from left to right.
# A span's reach is its width, negated when its head is on the right.


def _spans(table: Tensor, reach: int) -> Tensor:
    """[batch, span]: the cells [head, head + reach]."""
    return table.diagonal(reach, 1, 2)


def _halves(table: Tensor, width: int) -> tuple[Tensor, Tensor]:
    """[batch, span, k] twice: the cells [first, k] and [last, k + 1]."""
    return _band(table, width, 0, 0), _band(table, width, width, 1)


def _dependents(table: Tensor, reach: int) -> Tensor:
    """[batch, span, k]: the cells [head, k], for every other EDU k of the span."""
    row, column = (0, 1) if reach > 0 else (-reach, 0)
    return _band(table, abs(reach), row, column)


def _remainders(table: Tensor, reach: int) -> Tensor:
    """[batch, span, k]: the cells [k, head + reach], for the same k."""
    row, column = (1, reach) if reach > 0 else (0, 0)
    return _band(table, abs(reach), row, column, down=True)


def _band(
    table: Tensor, width: int, row: int, column: int, down: bool = False
) -> Tensor:
    """Runs of `width` cells, across or down, from each cell [row + i, column + i]."""
    size, n, _ = table.shape
    strides = n * n, n + 1, n if down else 1
    return table.as_strided((size, n - width, width), strides, row * n + column)
