"""Parsing batches in several processes of this machine."""

import os
import signal
from collections.abc import Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import connection, get_context
from threading import Thread

from .worker import Batch, Result, Submit, Worker

# In a worker process, the one that has loaded the pipeline.
_worker: Worker | None = None


@contextmanager
def open_processes(size: int) -> Iterator[Submit]:
    """Start so many processes, and yield the function that hands them a batch."""
    context = get_context("spawn")
    # Each process watches one end of a pipe, and exits when the other end closes.
    lifeline, parent_end = context.Pipe(duplex=False)
    try:
        # After an error the pipe closes first, so that the pool has nobody to wait for.
        with (
            ProcessPoolExecutor(size, context, _start, (lifeline,)) as pool,
            parent_end,
        ):
            yield lambda worker, batch: pool.submit(_parse, worker, batch).result
            pool.shutdown(cancel_futures=True)  # Lets workers free their semaphores.
    except BrokenProcessPool:
        raise OSError(
            "A worker process died, perhaps for lack of memory. Run the command "
            "again, with a lower --n-process if need be."
        ) from None


def _start(lifeline: connection.Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with_parent, args=[lifeline], daemon=True).start()

    import torch

    torch.set_num_threads(1)


def _exit_with_parent(lifeline: connection.Connection) -> None:
    """End this process when the job ends in any way, `kill -9` included."""
    connection.wait([lifeline])
    os._exit(0)


def _parse(worker: Worker, batch: Batch) -> Result:
    global _worker
    _worker = _worker or worker
    return _worker.parse(batch)
