"""Where records are parsed: in this process, in several, or on a cluster."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from .processes import open_processes
from .records import Record, Reject
from .worker import Chunk, Result, Worker, pinned

# The characters in a chunk. A crash loses the chunks in hand, so each is little work.
_CPU_CHUNK, _GPU_CHUNK = 4_000, 200_000


@dataclass
class Engine:
    results: Callable[[Iterable[Chunk]], Iterator[Result]]
    on_gpu: bool
    on_reject: Callable[[Reject], None]
    rejected: int = 0

    def cut(
        self,
        records: Iterable[Record | Reject],
        shard_size: int | None = None,
        start: int = 0,
    ) -> Iterator[Chunk]:
        """Group records, never across two shards. `start` is the number of the first."""
        limit = _GPU_CHUNK if self.on_gpu else _CPU_CHUNK
        chunk: Chunk = []
        size = 0
        for number, record in enumerate(records, start + 1):
            chunk.append(record)
            # Even an empty document is some work.
            size += 100 + (len(record.text) if isinstance(record, Record) else 0)
            if size >= limit or (shard_size and number % shard_size == 0):
                yield chunk
                chunk, size = [], 0
        if chunk:
            yield chunk

    def parse(self, chunks: Iterable[Chunk]) -> Iterator[Result]:
        for result in self.results(chunks):
            for reject in result.rejects:
                self.on_reject(reject)
            self.rejected += len(result.rejects)
            yield result


@contextmanager
def open_engine(
    worker: Worker,
    n_process: int | None,
    ray: str | None,
    *,
    any_gpu: bool = False,
    on_reject: Callable[[Reject], None],
) -> Iterator[Engine]:
    """any_gpu: whether a cluster uses all its GPUs, instead of the recipe's device."""
    if ray is not None:
        from .ray import open_cluster

        recipe = worker.recipe
        worker = replace(worker, recipe=pinned(recipe, recipe.precision()))
        with open_cluster(
            ray, n_process, None if any_gpu else recipe.gpu_id
        ) as cluster:
            on_gpu = cluster.gpu_id >= 0
            yield Engine(partial(cluster.parse, worker=worker), on_gpu, on_reject)
    elif n_process is not None and n_process > 1:
        with open_processes(worker, n_process) as parse:
            yield Engine(parse, worker.recipe.gpu_id >= 0, on_reject)
    else:
        yield Engine(partial(map, worker.parse), worker.recipe.gpu_id >= 0, on_reject)
