"""Where records are parsed: in this process, in several, or on a cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from ..corpus.records import Record, Reject
from ..corpus.screening import LanguageCheck
from .processes import open_processes
from .worker import Batch, Result, Submit, Worker

# The characters in a batch. A crash loses the batches in hand, so each is little work.
_CPU_BATCH, _GPU_BATCH = 4_000, 200_000


@dataclass
class Engine:
    """ahead: how many batches may be under way. tell: shows the user a message."""

    submit: Submit
    ahead: int
    gpu_id: int
    tell: Callable[[str], None]

    def cut(
        self, records: Iterable[Record | Reject], shard_size: int = 0, start: int = 0
    ) -> Iterator[Batch]:
        """Group records, never across two shards. `start` is the number of the first."""
        limit = _GPU_BATCH if self.gpu_id >= 0 else _CPU_BATCH
        batch: Batch = []
        size = 0
        for number, record in enumerate(records, start + 1):
            batch.append(record)
            # Even an empty document is some work.
            size += 100 + (len(record.text) if isinstance(record, Record) else 0)
            if size >= limit or (shard_size and number % shard_size == 0):
                yield batch
                batch, size = [], 0
        if batch:
            yield batch

    def parse(self, worker: Worker, batches: Iterable[Batch]) -> Iterator[Result]:
        """The results, in order."""
        pending: deque[Callable[[], Result]] = deque()
        check = LanguageCheck(worker.recipe)
        for batch in batches:
            for record in batch:
                if isinstance(record, Record):
                    check(record.place, record.text)
            pending.append(self.submit(worker, batch))
            if len(pending) >= self.ahead:
                yield self._report(pending.popleft()())
        yield from (self._report(wait()) for wait in pending)

    def _report(self, result: Result) -> Result:
        for reject in result.rejects:
            self.tell(f"Rejected {reject.place}: {reject.reason}")
        return result


@contextmanager
def open_engine(
    size: int | None, ray: str | None, gpu_id: int | None, tell: Callable[[str], None]
) -> Iterator[Engine]:
    """gpu_id: None is the CPU or, on a cluster, whatever that has."""
    device = -1 if gpu_id is None else gpu_id
    if ray is not None:
        from .ray import open_cluster

        with open_cluster(ray, size, gpu_id) as cluster:
            yield Engine(cluster.submit, 2 * cluster.size, cluster.gpu_id, tell)
    elif size is not None and size > 1:
        with open_processes(size) as submit:
            yield Engine(submit, 2 * size, device, tell)
    else:
        yield Engine(lambda w, batch: partial(w.parse, batch), 1, device, tell)
