"""Parsing batches on a Ray cluster. Only the driver reads and writes files."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from .worker import Batch, Result, Worker

try:
    import ray
except ImportError:
    raise ValueError('--ray needs the extra "ray": pip install ".[ray]"') from None


# Ray restarts a dead actor and repeats its task. A batch that kills four would kill all.
@ray.remote(num_cpus=1, max_restarts=-1, max_task_retries=3)
class _Actor:
    def __init__(self, worker: Worker, fingerprint: str) -> None:
        self.worker, self.fingerprint = worker, fingerprint
        self.is_checked = False

    def parse(self, batch: Batch) -> Result:
        if not self.is_checked and self.worker.recipe.fingerprint() != self.fingerprint:
            raise ValueError(
                "A node of the cluster has another model, or another version of "
                "spacy-discodep, than this machine. Install the same on every node."
            )
        self.is_checked = True
        return self.worker.parse(batch)


@contextmanager
def open_cluster(
    address: str, most: int | None, gpu_id: int | None
) -> Iterator["RayCluster"]:
    quiet: Any = {"log_to_driver": False, "logging_level": logging.ERROR}
    with ray.init(address, include_dashboard=False, **quiet):
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        cluster = RayCluster.plan(nodes, gpu_id)
        cluster.size = min(cluster.size, most or cluster.size)
        yield cluster


@dataclass
class RayCluster:
    """How many actors there are, how many GPUs each reserves, and which it uses.

    Ray shows an actor only the GPUs that it has reserved, numbered from 0.
    """

    size: int
    gpus_each: int
    gpu_id: int
    _actors: dict[Any, Any] = field(default_factory=dict)  # By their latest tasks.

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

    def submit(self, worker: Worker, batch: Batch) -> Callable[[], Result]:
        """Give the batch to the first actor that is free."""
        if not self._actors:
            worker = worker.pinned(worker.recipe.precision())
            arguments = worker, worker.recipe.fingerprint()
            start = _Actor.options(num_gpus=self.gpus_each).remote  # type: ignore[attr-defined]
            # An actor for which the cluster has no room never answers, and gets no work.
            for actor in (start(*arguments) for _ in range(self.size)):
                self._actors[actor.parse.remote([])] = actor
        [done], _ = ray.wait(list(self._actors))
        actor = self._actors.pop(done)
        self._actors[task := actor.parse.remote(batch)] = actor
        return partial(_wait, task, batch[0].place)


def _wait(task: Any, place: str) -> Result:
    try:
        return ray.get(task)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None
    except ray.exceptions.RayError as error:
        raise OSError(f"Ray's workers keep dying at {place}. {error}") from None
