"""A CRF over the binary bracketings of one document, compiled by Numba.

`scores[first, last]` scores the span of those EDUs, both included. Only cells with
first < last are read, and -inf forbids a span. `gaps` are those of TreeDistribution,
for one document. With them, each span lies in a unit or is a run of whole units, at
every level. Each unit then brackets its own parts, whatever the other units do, so the
time is cubic only in the number of parts of one unit.
"""

import math
from typing import Any

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor
from torch.autograd.function import once_differentiable

from . import lanes, scaled
from .batch import Lengths, from_host, host_gaps, host_matrix
from .jit import helper, kernel


def span_log_partition(scores: Tensor, gaps: Lengths | None = None) -> Tensor:
    """The log of the bracketings' total weight. Its gradient is `span_marginals`."""
    return _SpanLogPartition.apply(scores, gaps)


def span_marginals(scores: Tensor, gaps: Lengths | None = None) -> Tensor:
    """Like `scores`, each span's probability, and 0 unless first < last. No gradient."""
    return _sum_bracketings(scores, gaps)[1]


class _SpanLogPartition(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, scores: Tensor, gaps: Lengths | None) -> Tensor:
        total, marginals = _sum_bracketings(scores, gaps)
        ctx.save_for_backward(marginals)
        # A long document's total would overflow half precision.
        wide = torch.promote_types(scores.dtype, torch.float32)
        return torch.tensor(total, dtype=wide).to(scores.device)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return grad * ctx.saved_tensors[0], None


def _sum_bracketings(scores: Tensor, gaps: Lengths | None) -> tuple[float, Tensor]:
    host = host_matrix("Span scores", scores)
    marginals = np.zeros(host.shape)
    total = _sum_units(host, host_gaps(gaps, len(host)), marginals)
    if total == -math.inf:
        raise ValueError(
            "No bracketing is possible: each one needs a span whose score is -inf."
        )
    if not math.isfinite(total):
        raise ValueError(
            "A span's score is NaN or +inf. It must be finite, or -inf to forbid it."
        )
    return total, from_host(marginals, scores)


@kernel
def _sum_units(scores: ndarray, gaps: ndarray, marginals: ndarray) -> float:
    """Fill `marginals`, and return the log-partition, or NaN for a bad score."""
    n = len(gaps)
    # Where the parts of the units that are still open begin. Their levels descend.
    stack = np.zeros(n + 1, np.int64)
    top, total = 0, 0.0
    for gap in range(1, n + 1):
        while top > 0 and (gap == n or gaps[stack[top]] < gaps[gap]):
            start = top - 1
            while start > 0 and gaps[stack[start]] == gaps[stack[top]]:
                start -= 1
            stack[top + 1] = gap
            total += _sum_unit(scores, stack[start : top + 2], marginals)
            top = start
        top += 1
        stack[top] = gap
    return total


@helper(inline=False)
def _sum_unit(scores: ndarray, edges: ndarray, marginals: ndarray) -> float:
    """The same for one unit, whose parts lie between the gaps `edges`."""
    size = len(edges)
    # [edge, edge]. `inside` has each span both ways round, so that both halves of a
    # split are read along rows. `splits` leaves out the span's own score.
    block = np.zeros((5, size, lanes.padded(size)))
    inside, splits, usage = block[:2], block[2:4], block[4]
    for right in range(1, size):
        exponent, mantissa = scaled.ONE
        for left in range(right - 1, -1, -1):
            if left < right - 1:
                score = scores[edges[left], edges[right] - 1]
                if not score < np.inf:
                    return np.nan
                split = scaled.dot(inside, left, inside, right, left + 1, right)
                splits[0, right, left], splits[1, right, left] = split
                weight = scaled.exp(lanes.repeat(score))
                exponent = split[0] + lanes.unpack(weight[0])[0]
                mantissa = split[1] * lanes.unpack(weight[1])[0]
            inside[0, left, right] = inside[0, right, left] = exponent
            inside[1, left, right] = inside[1, right, left] = mantissa

    usage[size - 1, 0] = 1 / inside[1, size - 1, 0]
    for right in range(size - 1, 1, -1):
        for left in range(right - 1):
            mass = (usage[left, right] + usage[right, left]) * inside[1, right, left]
            marginals[edges[left], edges[right] - 1] = mass
            scaled.undo_dot(
                inside, left, usage, left, inside, right, usage, right, left + 1, right,
                splits[0, right, left], mass / splits[1, right, left],
            )  # fmt: skip
    return scaled.log((inside[0, size - 1, 0], inside[1, size - 1, 0]))
