"""A CRF over the binary bracketings of a document.

`scores[first, last]` scores the span of those EDUs, both included. Only cells with
first < last are read, and -inf forbids a span.
"""

import math
from collections.abc import Sequence

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from . import lanes, scaled
from .batch import from_host, stack_squares, to_host
from .distribution import WithGradient
from .jit import kernel, uncompiled


def span_log_partition(scores: Tensor) -> Tensor:
    """The log of the bracketings' total weight. Its gradient is `span_marginals`."""
    total, marginals = _sum_bracketings(scores)
    # A long document's total would overflow half precision.
    wide = torch.tensor(total, dtype=torch.promote_types(scores.dtype, torch.float32))
    return WithGradient.apply(scores, wide.to(scores.device), marginals)


def span_marginals(scores: Tensor) -> Tensor:
    """Like `scores`, each span's probability, and 0 unless first < last. No gradient."""
    return _sum_bracketings(scores)[1]


def batch_span_marginals(scores: Tensor, lengths: Sequence[int]) -> Tensor:
    """The same for [batch, first, last], without leaving a device that has float64."""
    if not scores.is_mps and (uncompiled.get() or not scores.is_cpu):
        return _sum_in_torch(scores, lengths)
    parts = (span_marginals(scores[i, :n, :n]) for i, n in enumerate(lengths))
    return stack_squares(list(parts))


def _sum_bracketings(scores: Tensor) -> tuple[float, Tensor]:
    host = to_host(scores)
    marginals = np.zeros(host.shape)
    total = _sum_in_chart(host, marginals) if len(host) > 1 else 0.0
    if total == -math.inf:
        raise ValueError(
            "No bracketing is possible: each one needs a span whose score is -inf."
        )
    if not math.isfinite(total):
        raise ValueError(
            "A span's score is NaN or +inf. It must be finite, or -inf to forbid it."
        )
    return total, from_host(marginals, scores)


def _sum_in_torch(scores: Tensor, lengths: Sequence[int]) -> Tensor:
    """The marginals, a width at a time. Tables are [batch, first or last, width]."""
    n, given = scores.shape[1], scores.double()
    by_first, by_last, used_first, used_last, marginals = given.new_zeros(
        5, *given.shape
    )

    def halves(width: int) -> Tensor:
        return by_first[:, :-width, :width] + by_last[:, width:, :width].flip(2)

    for width in range(1, n):
        total = halves(width).logsumexp(2) + given.diagonal(width, 1, 2)
        by_first[:, :-width, width] = by_last[:, width:, width] = total
    used_first[range(len(lengths)), 0, [length - 1 for length in lengths]] = 1
    for width in range(n - 1, 0, -1):
        used = used_first[:, :-width, width] + used_last[:, width:, width]
        marginals.diagonal(width, 1, 2).copy_(used)
        shares = halves(width).softmax(2) * used[..., None]
        used_first[:, :-width, :width] += shares
        used_last[:, width:, :width] += shares.flip(2)
    return marginals.to(scores.dtype)


@kernel
def _sum_in_chart(scores: ndarray, marginals: ndarray) -> float:
    """Fill `marginals`, and return the log-partition, or NaN for a bad score."""
    size = len(scores) + 1
    # [gap, gap]. `inside` has each span both ways round, so that both halves of a
    # split are read along rows. `splits` leaves out the span's own score.
    block = np.zeros((5, size, lanes.padded(size)))
    inside, splits, usage = block[:2], block[2:4], block[4]
    for right in range(1, size):
        exponent, mantissa = scaled.ONE
        for left in range(right - 1, -1, -1):
            if left < right - 1:
                score = scores[left, right - 1]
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
            marginals[left, right - 1] = mass
            scaled.undo_dot(
                inside, left, usage, left, inside, right, usage, right, left + 1, right,
                splits[0, right, left], mass / splits[1, right, left],
            )  # fmt: skip
    return scaled.log((inside[0, size - 1, 0], inside[1, size - 1, 0]))
