"""Parsing chunks in several processes of this machine."""

import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing import connection, get_context
from threading import Thread

from .worker import Chunk, Result, Worker

_worker: Worker


@contextmanager
def open_processes(
    worker: Worker, size: int
) -> Iterator[Callable[[Iterable[Chunk]], Iterator[Result]]]:
    """Yield a function that gives the results in order, and reads few chunks ahead."""

    def parse(chunks: Iterable[Chunk]) -> Iterator[Result]:
        pending: deque[Future[Result]] = deque()
        for chunk in chunks:
            pending.append(pool.submit(_parse, chunk))
            if len(pending) >= 2 * size:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    context = get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    try:
        # Letting go of the pipe comes first, so that the pool has nobody to wait for.
        with (
            ProcessPoolExecutor(size, context, _start, (worker, lifeline)) as pool,
            held,
        ):
            yield parse
    except BrokenProcessPool:
        raise OSError(
            "A worker process died, perhaps for lack of memory. Run the command "
            "again, with a lower --n-process if need be."
        ) from None


def _start(worker: Worker, lifeline: connection.Connection) -> None:
    global _worker
    _worker = worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_exit_with_parent, args=[lifeline], daemon=True).start()

    import torch

    torch.set_num_threads(1)


def _exit_with_parent(lifeline: connection.Connection) -> None:
    """The pipe closes when the job ends in any way, `kill -9` included."""
    connection.wait([lifeline])
    os._exit(0)


def _parse(chunk: Chunk) -> Result:
    return _worker.parse(chunk)
