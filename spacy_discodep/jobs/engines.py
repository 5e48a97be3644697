"""Where records are parsed: in this process, in several, or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from ..corpus.records import Record, Reject
from ..corpus.screening import LanguageCheck
from .processes import open_processes
from .rejects import Tell, announce
from .worker import Batch, Result, Submit, Worker

# A crash loses the batches in hand, so on a CPU each is no larger than speed calls for.
_CPU_BATCH_CHARACTERS = 32_000
# A GPU needs many documents at once to be busy.
_GPU_BATCH_CHARACTERS = 200_000
# Even an empty document is some work, which counts as so many characters.
_CHARACTERS_PER_DOCUMENT = 100


@dataclass
class Engine:
    """Cuts records into batches, has them parsed, and gives the results in order.

    submit: hands a batch to a worker, wherever that is.
    ahead: how many batches may be under way.
    gpu_id: the GPU that the workers use, or -1.
    tell: shows the user each reject.
    """

    submit: Submit
    ahead: int
    gpu_id: int
    tell: Tell

    def cut(
        self, records: Iterable[Record | Reject], shard_size: int = 0, start: int = 0
    ) -> Iterator[Batch]:
        """Group records into batches, none of which lies in two shards.

        start: how many records came before these.
        """
        limit = _GPU_BATCH_CHARACTERS if self.gpu_id >= 0 else _CPU_BATCH_CHARACTERS
        return cut_batches(records, limit, shard_size, start)

    def parse(self, worker: Worker, batches: Iterable[Batch]) -> Iterator[Result]:
        """Yield the result of each batch, in order."""
        pending: deque[Callable[[], Result]] = deque()
        check_language = LanguageCheck(worker.recipe)
        for batch in batches:
            for record in batch:
                if isinstance(record, Record):
                    check_language(record.place, record.text)
            pending.append(self.submit(worker, batch))
            if len(pending) >= self.ahead:
                yield self._wait_for(pending.popleft())
        yield from map(self._wait_for, pending)

    def _wait_for(self, get_result: Callable[[], Result]) -> Result:
        result = get_result()
        announce(result.rejects, self.tell)
        return result


def cut_batches(
    records: Iterable[Record | Reject],
    limit: int = _CPU_BATCH_CHARACTERS,
    shard_size: int = 0,
    start: int = 0,
) -> Iterator[Batch]:
    """Group records into batches of about `limit` characters, as `Engine.cut` describes."""
    batch: Batch = []
    size = 0
    for number, record in enumerate(records, start + 1):
        batch.append(record)
        size += _CHARACTERS_PER_DOCUMENT
        if isinstance(record, Record):
            size += len(record.text)
        if size >= limit or (shard_size and number % shard_size == 0):
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@contextmanager
def open_engine(
    size: int | None, ray: str | None, gpu_id: int | None, tell: Tell
) -> Iterator[Engine]:
    """Yield an engine that parses on a Ray cluster, in several processes, or in this one.

    size: the number of processes, or the most Ray actors.
    ray: the address of a cluster.
    gpu_id: None is the CPU or, on a cluster, whatever that has.
    """
    device = -1 if gpu_id is None else gpu_id
    if ray is not None:
        from .ray import open_cluster

        with open_cluster(ray, size, gpu_id) as cluster:
            yield Engine(cluster.submit, 2 * cluster.size, cluster.gpu_id, tell)
    elif size is not None and size > 1:
        with open_processes(size) as submit:
            yield Engine(submit, 2 * size, device, tell)
    else:
        yield Engine(_submit_here, 1, device, tell)


def _submit_here(worker: Worker, batch: Batch) -> Callable[[], Result]:
    return partial(worker.parse, batch)
