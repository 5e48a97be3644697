"""From the vectors of a sequence to the vectors of its ranges."""

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, pad


def pool_mean(vectors: Tensor, ranges: Tensor) -> Tensor:
    """[ranges, width]: the mean of each [start, stop) range, or zeros if it is empty."""
    starts, stops = ranges.unbind(1)
    lengths = stops - starts
    if vectors.is_cuda:  # The host would wait for the number of rows below.
        sums = pad(vectors.double().cumsum(0), (0, 0, 1, 0))
        return ((sums[stops] - sums[starts]) / lengths.clamp(min=1)[:, None]).to(
            vectors
        )
    offsets = lengths.cumsum(0) - lengths
    shifts = (starts - offsets).repeat_interleave(lengths)
    rows = torch.arange(len(shifts), device=vectors.device) + shifts
    return embedding_bag(rows, vectors, offsets, mode="mean")


def pool_ends(vectors: Tensor, ranges: Tensor) -> Tensor:
    """[ranges, 2 * width]: the first and the last vector of each range."""
    return torch.cat([vectors[ranges[:, 0]], vectors[ranges[:, 1] - 1]], dim=1)


def pool_ends_and_mean(vectors: Tensor, ranges: Tensor) -> Tensor:
    """[ranges, 3 * width]: the first, the last and the mean vector of each range."""
    return torch.cat([pool_ends(vectors, ranges), pool_mean(vectors, ranges)], dim=1)


def pool_side_by_side(vectors: Tensor, ranges: Tensor, size: int) -> Tensor:
    """[ranges, size * width]: the first `size` vectors of each range, padded with zeros."""
    rows = ranges[:, :1] + torch.arange(size, device=ranges.device)
    inside = rows < ranges[:, 1:]
    return (vectors[rows * inside] * inside[..., None]).flatten(1)
