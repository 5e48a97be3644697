"""Running sequences together, by laying them end to end."""

from collections.abc import Sequence
from itertools import accumulate

import numpy
import torch
from torch import Tensor

# Up to this many rows are never padded, since padding would be much of the work.
FEW_ROWS = 64
# How many sizes rows are padded to, between one power of two and the next. The heads
# have fewer, since they do less of the work, but in many more shapes.
SIZES = 16
FEWER_SIZES = 4


def batch_by_size(sizes: Sequence[int], limit: float) -> list[list[int]]:
    """Group sequences, from the shortest, into batches of their indices.

    Args:
        limit: The most that a batch's sizes add up to. A larger sequence is alone.
    """
    batches: list[list[int]] = []
    total = 0
    for i in sorted(range(len(sizes)), key=sizes.__getitem__):
        if not batches or total + sizes[i] > limit:
            batches.append([])
            total = 0
        batches[-1].append(i)
        total += sizes[i]
    return batches


def join(parts: Sequence[Tensor]) -> Tensor:
    """Concatenate tensors as `torch.cat` does, but without copying a lone one."""
    return parts[0] if len(parts) == 1 else torch.cat(list(parts))


def find_starts(lengths: Sequence[int]) -> list[int]:
    """Give the row at which each sequence starts."""
    return list(accumulate(lengths[:-1], initial=0))


def find_offsets(lengths: Sequence[int], repeats: Sequence[int]) -> Tensor:
    """Give the row at which each sequence starts, so many times over, on the host."""
    return torch.from_numpy(numpy.repeat(find_starts(lengths), repeats))


def round_rows(count: int, sizes: int = SIZES) -> int:
    """Round a number of rows up to one of a few sizes.

    oneDNN compiles a kernel for each new size, which takes as long as running it. It
    then keeps the kernel, at a cost of up to half a megabyte.
    """
    if count <= FEW_ROWS:
        return count
    step = max(8, 2 ** (count.bit_length() - 1) // sizes)
    return count + -count % step


def add_padding(rows: Tensor, sizes: int = SIZES) -> Tensor:
    """Add rows of zeros to a matrix, up to the size that `round_rows` gives."""
    missing = round_rows(len(rows), sizes) - len(rows)
    if not missing:
        return rows
    return torch.cat([rows, rows.new_zeros(missing, rows.shape[1])])
