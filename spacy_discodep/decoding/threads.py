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
    decode: Callable[[list[ndarray], list[ndarray]], int],
    batch: ScoreBatch,
    *outputs: ndarray,
) -> tuple[Tensor, ...]:
    """Fill `outputs`, which have a row for each document.

    decode: takes some rows of the batch and of the outputs, and gives the number of
        documents before the first bad one.
    """
    inputs, size = batch.numpy(), len(batch.lengths)
    most = batch.scores.numel() // _SCORES_PER_THREAD
    threads = max(1, min(torch.get_num_threads(), size, most))

    def first_bad(thread: int) -> int:
        start, stop = size * thread // threads, size * (thread + 1) // threads
        good = decode([a[start:stop] for a in inputs], [a[start:stop] for a in outputs])
        return size if start + good == stop else start + good

    if threads == 1:
        bad = first_bad(0)
    else:
        # A pool that outlived the call would not survive the fork of `n_process`.
        with ThreadPoolExecutor(threads) as pool:
            bad = min(pool.map(first_bad, range(threads)))
    if bad < size:
        # Finding out why takes longer than decoding a small batch, so it waits until now.
        check_values(batch, has_tree=torch.arange(size) != bad)
    return tuple(map(torch.from_numpy, outputs))
