"""Parsing chunks on a Ray cluster. Only the driver reads and writes files."""

import logging
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, Self

from .worker import Chunk, Result, Worker

try:
    import ray
except ImportError:
    raise ValueError('--ray needs the extra "ray": pip install ".[ray]"') from None

# A chunk that kills this many actors would kill them all.
_TRIES = 4


class _Task(NamedTuple):
    number: int
    chunk: Chunk | None  # None has a new actor get ready.
    tries: int = 1


class _Actor:
    def __init__(self, worker: Worker, fingerprint: str) -> None:
        self.worker = worker
        self.fingerprint = fingerprint

    def run(self, chunk: Chunk | None) -> Result | None:
        if chunk is not None:
            return self.worker.parse(chunk)
        if self.worker.recipe.fingerprint() != self.fingerprint:
            raise ValueError(
                "A node of the cluster has another model, or another version of "
                "spacy-discodep, than this machine. Install the same on every node."
            )
        self.worker.nlp  # noqa: B018
        return None


@contextmanager
def open_cluster(
    address: str, most: int | None, gpu_id: int | None
) -> Iterator["RayCluster"]:
    ray.init(
        address,
        include_dashboard=False,
        log_to_driver=False,
        logging_level=logging.ERROR,
    )
    try:
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        cluster = RayCluster.plan(nodes, gpu_id)
        yield replace(cluster, size=min(cluster.size, most or cluster.size))
    finally:
        ray.shutdown()


@dataclass(frozen=True)
class RayCluster:
    """How many actors there are, how many GPUs each reserves, and which it uses.

    Ray shows an actor only the GPUs that it has reserved, numbered from 0.
    """

    size: int
    gpus_each: int
    gpu_id: int

    @classmethod
    def plan(cls, nodes: list[dict[str, float]], gpu_id: int | None) -> Self:
        """Use one GPU of each node, or CPUs for -1. None is every GPU, if there is any."""
        gpus = [int(node.get("GPU", 0)) for node in nodes]
        if gpu_id is None and any(gpus):
            return cls(sum(gpus), 1, 0)
        if gpu_id is None or gpu_id < 0:
            return cls(max(1, sum(int(node.get("CPU", 0)) for node in nodes)), 0, -1)
        if enough := [count for count in gpus if count > gpu_id]:
            return cls(len(enough), min(enough), gpu_id)
        raise ValueError(
            f"No node of the Ray cluster has a GPU {gpu_id}. Leave out --gpu-id to use "
            "what the cluster has."
        )

    def parse(self, chunks: Iterable[Chunk], worker: Worker) -> Iterator[Result]:
        """The results in order. A dead actor is replaced, and its chunk is done again."""
        recipe = replace(worker.recipe, gpu_id=self.gpu_id)
        arguments = replace(worker, recipe=recipe), recipe.fingerprint()
        actors: Any = ray.remote(num_cpus=1, num_gpus=self.gpus_each)(_Actor)
        unread = (_Task(number, chunk) for number, chunk in enumerate(chunks))
        waiting: deque[_Task] = deque()
        idle: list[Any] = []
        running: dict[Any, tuple[Any, _Task]] = {}
        results: dict[int, Result] = {}
        read = given = 0

        def run(actor: Any, task: _Task) -> None:
            running[actor.run.remote(task.chunk)] = actor, task

        for _ in range(self.size):
            run(actors.remote(*arguments), _Task(-1, None))
        while True:
            for task in islice(unread, given + 2 * self.size - read):
                waiting.append(task)
                read += 1
            if given == read:
                return
            while idle and waiting:
                run(idle.pop(), waiting.popleft())
            [reference], _ = ray.wait(list(running))
            actor, task = running.pop(reference)
            try:
                results[task.number] = ray.get(reference)
                idle.append(actor)
            except ray.exceptions.RayTaskError as error:
                raise error.cause from None
            except ray.exceptions.RayError as error:
                if task.tries == _TRIES:
                    place = task.chunk[0].place if task.chunk else "the start"
                    raise OSError(
                        f"Ray's workers keep dying at {place}. {error}"
                    ) from None
                ray.kill(actor)
                again = task._replace(tries=task.tries + 1)
                if task.chunk is not None:
                    waiting.appendleft(again)
                    again = _Task(-1, None)
                run(actors.remote(*arguments), again)
            while given in results:
                yield results.pop(given)
                given += 1
