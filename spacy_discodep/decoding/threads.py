"""Sharing a batch's documents among as many threads as torch may use."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import torch
from numpy import ndarray

from .jit import Kernel

# With fewer scores than this to decode, a thread costs more to start than it saves.
_SCORES_PER_THREAD = 20_000


def decode_in_threads(
    kernel: Kernel, inputs: Sequence[ndarray], strict: bool, outputs: Sequence[ndarray]
) -> int:
    """Fill `outputs`, and give the number of documents before the first bad one.

    Args:
        kernel: Does the same for some rows of the inputs, `strict`, and those rows of
            the outputs.
        inputs: The scores, lengths and gaps, each with a row for each document.
        outputs: Arrays that also have a row for each document.
    """
    size, n_scores = len(inputs[0]), inputs[0].size
    threads = min(torch.get_num_threads(), size, n_scores // _SCORES_PER_THREAD)
    if threads <= 1:
        return kernel(*inputs, strict, *outputs)

    def first_bad_document(thread: int) -> int:
        """Decode a thread's share, and give its first bad document, or else `size`."""
        start, stop = size * thread // threads, size * (thread + 1) // threads
        first_bad = start + kernel(
            *(array[start:stop] for array in inputs),
            strict,
            *(array[start:stop] for array in outputs),
        )
        return first_bad if first_bad < stop else size

    # A pool that outlived the call would not survive the fork of `n_process`.
    with ThreadPoolExecutor(threads) as pool:
        return min(pool.map(first_bad_document, range(threads)))
