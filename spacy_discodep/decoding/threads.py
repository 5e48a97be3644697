"""Sharing a batch's documents among as many threads as torch may use."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch
from numpy import ndarray
from torch import Tensor

from .batch import ScoreBatch, check_values

# With fewer scores than this to decode, a thread costs more to start than it saves.
_SCORES_PER_THREAD = 20_000


def decode_in_threads(
    decode: Callable[..., int], batch: ScoreBatch, strict: bool, *outputs: ndarray
) -> tuple[Tensor, ...]:
    """Fill `outputs`, which have a row for each document.

    decode: takes some rows of the batch, `strict`, and those rows of the outputs. It
        gives the number of documents before the first bad one.
    """
    inputs, size = batch.numpy(), len(outputs[0])
    most = inputs[0].size // _SCORES_PER_THREAD
    threads = min(torch.get_num_threads(), size, most)

    def first_bad(thread: int) -> int:
        rows = slice(size * thread // threads, size * (thread + 1) // threads)
        good = decode(*(a[rows] for a in inputs), strict, *(a[rows] for a in outputs))
        return size if rows.start + good == rows.stop else rows.start + good

    if threads <= 1:
        bad = decode(*inputs, strict, *outputs)
    else:
        # A pool that outlived the call would not survive the fork of `n_process`.
        with ThreadPoolExecutor(threads) as pool:
            bad = min(pool.map(first_bad, range(threads)))
    if bad < size:
        # Finding out why takes longer than decoding a small batch, so it waits until now.
        check_values(batch, has_tree=torch.arange(size) != bad)
    return tuple(map(torch.from_numpy, outputs))
