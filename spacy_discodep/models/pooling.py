"""Pooling the vectors of a sequence into a vector for each of its ranges.

Each function takes `vectors` [n, width], and `ranges` [ranges, 2] as a start and a stop.
"""

import numpy
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, pad


def pool_mean(vectors: Tensor, ranges: Tensor) -> Tensor:
    """Give the mean of each range, or zeros if it is empty, as [ranges, width]."""
    if vectors.is_cuda:
        # The way below would have the host wait for the ranges.
        starts, stops = ranges.unbind(1)
        sums = pad(vectors.double().cumsum(0), (0, 0, 1, 0))
        means = (sums[stops] - sums[starts]) / (stops - starts).clamp(min=1)[:, None]
        return means.to(vectors)
    # The rows of all the ranges, end to end, with each range beginning at its offset.
    firsts, ends = ranges.numpy(force=True).T
    lengths = ends - firsts
    offsets = lengths.cumsum() - lengths
    rows = numpy.arange(lengths.sum()) + (firsts - offsets).repeat(lengths)
    return embedding_bag(
        torch.as_tensor(rows, device=vectors.device),
        vectors,
        torch.as_tensor(offsets, device=vectors.device),
        mode="mean",
    )


def pool_ends(vectors: Tensor, ranges: Tensor) -> Tensor:
    """Give the first and the last vector of each range, as [ranges, 2 * width]."""
    return torch.cat([vectors[ranges[:, 0]], vectors[ranges[:, 1] - 1]], dim=1)


def pool_ends_and_mean(vectors: Tensor, ranges: Tensor) -> Tensor:
    """Give the first, the last and the mean vector of each range, as [ranges, 3 * width]."""
    return torch.cat([pool_ends(vectors, ranges), pool_mean(vectors, ranges)], dim=1)


def pool_side_by_side(vectors: Tensor, ranges: Tensor, size: int) -> Tensor:
    """Give each range's first `size` vectors, padded with zeros: [ranges, size * width]."""
    rows = ranges[:, :1] + torch.arange(size, device=ranges.device)
    inside = rows < ranges[:, 1:]
    return (vectors[rows.where(inside, 0)] * inside[..., None]).flatten(1)
