"""A CRF over the binary bracketings of a document.

It is the model of Zhang, Zhou and Li (2020), "Fast and Accurate Neural CRF Constituency
Parsing", and is summed exactly by the inside-outside algorithm:

    inside[first, last] = the span's weight * the sum, over the splits k, of
        inside[first, k] * inside[k + 1, last]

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
from .batch import from_host, to_host
from .distribution import WithGradient
from .jit import Kernel
from .warmup import is_ready


def span_log_partition(scores: Tensor) -> Tensor:
    """Give the log of the bracketings' total weight, for scores [first, last].

    Its gradient is `span_marginals`.
    """
    total, marginals = _sum_bracketings(scores)
    # A long document's total would overflow half precision.
    wide = torch.tensor(total, dtype=torch.promote_types(scores.dtype, torch.float32))
    return WithGradient.apply(scores, wide.to(scores.device), marginals)


def span_marginals(scores: Tensor) -> Tensor:
    """Give each span's probability [first, last], with 0 unless first < last.

    The result has no gradient.
    """
    return _sum_bracketings(scores)[1]


def batch_span_marginals(scores: Tensor, lengths: Sequence[int]) -> Tensor:
    """Give the `span_marginals` of a padded batch [batch, first, last].

    The scores stay on their device, if that has float64.
    """
    matrix = np.empty((0, 0))  # The type of both of the kernel's arguments.
    uses_host = scores.is_cpu or scores.is_mps
    if not (uses_host and is_ready(_sum_in_chart, matrix, matrix)):
        return _sum_in_torch(scores.cpu() if uses_host else scores, lengths).to(scores)
    host = to_host(scores)
    marginals = np.zeros(host.shape)
    for doc, n in enumerate(lengths):
        _, marginals[doc, :n, :n] = _sum_on_host(host[doc, :n, :n].copy())
    return from_host(marginals, scores)


def _sum_bracketings(scores: Tensor) -> tuple[float, Tensor]:
    """Give the log-partition and the marginals of one document, from the kernel."""
    total, marginals = _sum_on_host(to_host(scores))
    return total, from_host(marginals, scores)


def _sum_on_host(scores: ndarray) -> tuple[float, ndarray]:
    marginals = np.zeros(scores.shape)
    total = _sum_in_chart(scores, marginals) if len(scores) > 1 else 0.0
    if total == -math.inf:
        raise ValueError(
            "No bracketing is possible: each one needs a span whose score is -inf."
        )
    if not math.isfinite(total):
        raise ValueError(
            "A span's score is NaN or +inf. It must be finite, or -inf to forbid it."
        )
    return total, marginals


def _sum_in_torch(scores: Tensor, lengths: Sequence[int]) -> Tensor:
    """Give the marginals [batch, first, last], from a step for each width of span."""
    n, weights = scores.shape[1], scores.double()
    # Each table has a copy [batch, first, width] and a copy [batch, last, width], so that
    # both halves of all of a span's splits are slices.
    inside_by_first, inside_by_last = weights.new_zeros(2, *scores.shape)
    mass_by_first, mass_by_last = weights.new_zeros(2, *scores.shape)
    marginals = weights.new_zeros(scores.shape)

    def splits(width: int) -> Tensor:
        left = inside_by_first[:, :-width, :width]
        right = inside_by_last[:, width:, :width].flip(2)
        return left + right

    for width in range(1, n):
        inside = splits(width).logsumexp(2) + weights.diagonal(width, 1, 2)
        inside_by_first[:, :-width, width] = inside_by_last[:, width:, width] = inside
    mass_by_first[range(len(lengths)), 0, [length - 1 for length in lengths]] = 1
    for width in range(n - 1, 0, -1):
        mass = mass_by_first[:, :-width, width] + mass_by_last[:, width:, width]
        marginals.diagonal(width, 1, 2).copy_(mass)
        shares = splits(width).softmax(2) * mass[..., None]
        mass_by_first[:, :-width, :width] += shares
        mass_by_last[:, width:, :width] += shares.flip(2)
    return marginals.to(scores.dtype)


@Kernel
def _sum_in_chart(scores: ndarray, marginals: ndarray) -> float:
    """Fill `marginals` [first, last], and return the log-partition, or NaN for a bad score."""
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
