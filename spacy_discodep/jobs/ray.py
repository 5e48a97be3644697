"""Parsing batches on a Ray cluster. Only the driver reads and writes files."""

import logging
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

from ..corpus.recipe import missing_for_cuda
from .worker import Batch, Result, Worker

try:
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy
except ImportError:
    raise ValueError('--ray needs the extra "ray": pip install ".[ray]"') from None


# Ray restarts a dead actor and repeats its task. A batch that kills four would kill all.
@ray.remote(num_cpus=1, max_restarts=-1, max_task_retries=3)
class _Actor:
    """A worker on some node, which first checks that its model is the driver's."""

    def __init__(self, worker: Worker, fingerprint: str) -> None:
        self.worker = worker
        self.fingerprint = fingerprint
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
    """Connect to a cluster, and yield a plan for at most so many actors on it."""
    with ray.init(
        address,
        include_dashboard=False,
        log_to_driver=False,
        logging_level=logging.ERROR,
    ):
        nodes = [node for node in ray.nodes() if node["Alive"]]
        if gpu_id is None and not _all_gpus_run_cuda(nodes):
            gpu_id = -1
        cluster = RayCluster.plan([node["Resources"] for node in nodes], gpu_id)
        cluster.size = min(cluster.size, most or cluster.size)
        yield cluster


def _all_gpus_run_cuda(nodes: list[dict[str, Any]]) -> bool:
    """Ask each node that has a "GPU", which is also Ray's name for Apple's and AMD's.

    All of them must run CUDA, since Ray may place an actor on any.
    """
    answers = []
    for node in nodes:
        if node["Resources"].get("GPU"):
            there = NodeAffinitySchedulingStrategy(node["NodeID"], soft=False)
            answers.append(_runs_cuda.options(scheduling_strategy=there).remote())
    return all(ray.get(answers))


@ray.remote(num_cpus=0)
def _runs_cuda() -> bool:
    # Ray may hide the GPUs from a task that has reserved none, so look for their driver.
    return shutil.which("nvidia-smi") is not None and missing_for_cuda() is None


@dataclass
class RayCluster:
    """The actors of a job.

    size: how many there are.
    gpus_each: how many GPUs each reserves.
    gpu_id: which of those it uses, or -1. Ray shows an actor only the GPUs that it has
        reserved, numbered from 0.
    """

    size: int
    gpus_each: int
    gpu_id: int
    _actors: dict[Any, Any] = field(default_factory=dict)  # By their latest tasks.

    @classmethod
    def plan(cls, nodes: list[dict[str, float]], gpu_id: int | None) -> Self:
        """Choose the actors for a cluster.

        nodes: the resources of each.
        gpu_id: the GPU to use on each node, -1 for the CPUs, or None for every GPU if
            there is any.
        """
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
            fingerprint = worker.recipe.fingerprint()
            start = _Actor.options(num_gpus=self.gpus_each).remote  # type: ignore[attr-defined]
            # An actor for which the cluster has no room never answers, and gets no work.
            for _ in range(self.size):
                actor = start(worker, fingerprint)
                self._actors[actor.parse.remote([])] = actor
        [done], _ = ray.wait(list(self._actors))
        actor = self._actors.pop(done)
        task = actor.parse.remote(batch)
        self._actors[task] = actor
        return partial(_wait, task, batch[0].place)


def _wait(task: "ray.ObjectRef", place: str) -> Result:
    try:
        return ray.get(task)
    except ray.exceptions.RayTaskError as error:
        raise error.cause from None
    except ray.exceptions.RayError as error:
        raise OSError(f"Ray's workers keep dying at {place}. {error}") from None
