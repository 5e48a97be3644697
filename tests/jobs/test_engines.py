"""Real processes and a real Ray, some of which get killed."""

import os
import secrets
import signal
import socket
import sys
import time
from contextlib import nullcontext
from pathlib import Path
from subprocess import PIPE, run
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import psutil
import pytest
import torch

from spacy_discodep.jobs.worker import Result


def wait_for(condition):
    """With no deadline, since a slow machine is no failure."""
    while not (result := condition()):
        time.sleep(0.05)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def start(parse, write_corpus, tiny_weights):
    """Makes the output of an unbroken run, and starts another run once it is called.

    That reads a pipe, so that it can't finish before the test gives it the rest.
    """
    lines = write_corpus(120).read_bytes().splitlines(keepends=True)
    options = ["-", "--from", "jsonl", "--shard-size", "10", "-o"]
    parse(*options, "whole", stdin=b"".join(lines))
    command = [sys.executable, "-m", "spacy_discodep", "parse", *options, "out"]
    started = []

    def start(*more, env=None):
        arguments = [*command, "--pretrained", tiny_weights, *more]
        started.append(job := psutil.Popen(arguments, env=env, stdin=PIPE))
        job.stdin.writelines(lines[:70])
        job.stdin.flush()
        wait_for(
            lambda: job.poll() is not None or Path("out/part-000001.jsonl").exists()
        )
        return job, b"".join(lines[70:])

    yield start
    for job in started:
        if job.poll() is None:
            job.kill()


@pytest.fixture
def cluster():
    """The address of a Ray on this machine alone, its environment, and its process.

    It claims a GPU, as Ray does on a Mac. A job that used one without CUDA would fail.
    """
    pytest.importorskip("ray", reason="needs Ray")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    # A short path, since those of Ray's sockets are limited.
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file Ray asks cloud metadata services, even with statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        environment = os.environ | {
            "HOME": home,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
            "RAY_USAGE_STATS_ENABLED": "0",
            # Otherwise Ray swaps 127.0.0.1 for an address that others can reach.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        }
        command = (
            f"start --head --block --node-ip-address 127.0.0.1 --port {port} --num-cpus 2 "
            "--num-gpus 1 --include-dashboard false --disable-usage-stats "
            "--object-store-memory 100000000 --temp-dir"
        )
        ray = [sys.executable, "-m", "ray.scripts.scripts"]
        head = psutil.Popen([*ray, *command.split(), home], env=environment)
        started = Path(home, "ray_current_cluster")
        try:
            wait_for(lambda: head.poll() is not None or started.exists())
            yield f"127.0.0.1:{port}", environment, head
        finally:
            for process in [*head.children(recursive=True), head]:
                if not has_ended(process):
                    process.kill()
            head.wait()


@pytest.mark.parametrize(
    ("gpus", "gpu_id", "plan"),
    [
        (0, None, (8, 0, -1)),
        (2, None, (2, 1, 0)),
        (2, -1, (8, 0, -1)),
        (2, 0, (1, 2, 0)),
        (2, 1, (1, 2, 1)),
    ],
)
def test_gpu_id_decides_what_the_actors_run_on(gpus, gpu_id, plan):
    pytest.importorskip("ray", reason="needs Ray")
    from spacy_discodep.jobs.ray import RayCluster

    nodes = [{"CPU": 4.0}, {"CPU": 4.0, "GPU": float(gpus)}]
    assert RayCluster.plan(nodes, gpu_id) == RayCluster(*plan)
    with pytest.raises(ValueError, match=f"has a GPU {gpus}"):
        RayCluster.plan(nodes, gpus)


def test_job_on_a_cluster_s_gpus_does_not_take_the_precision_of_this_cpu(
    parse, write_corpus, monkeypatch
):
    pytest.importorskip("ray", reason="needs Ray")
    recipes = []

    def submit(worker, batch):
        recipes.append(worker.recipe)
        return lambda: Result(len(batch), b"", [])

    cluster = nullcontext(SimpleNamespace(submit=submit, size=1, gpu_id=0))
    monkeypatch.setattr("spacy_discodep.jobs.ray.open_cluster", lambda *_: cluster)
    parse(write_corpus(1), "-o", "out", "--ray", "mocked")
    assert [(r.gpu_id, r.settings) for r in recipes] == [(0, {"precision": "auto"})]


@pytest.mark.slow
def test_job_in_two_processes_ends_without_a_warning(parse, write_corpus, tiny_weights):
    command = [sys.executable, "-m", "spacy_discodep", "parse", write_corpus(4)]
    command += ["-o", "out", "--pretrained", tiny_weights, "--n-process", "2"]
    job = run(command, capture_output=True, text=True, check=True)
    assert job.stderr == "Documents parsed: 4.\n"


@pytest.mark.slow
def test_killed_job_leaves_no_worker_and_resumes(start, parse, contents):
    job, _ = start("--n-process", "2")
    workers = job.children()
    job.kill()
    assert job.wait() == -signal.SIGKILL
    assert len(workers) >= 2
    wait_for(lambda: all(map(has_ended, workers)))
    assert contents(Path("out")).items() < contents(Path("whole")).items()
    data = Path("in.jsonl").read_bytes()
    parse("-", "--from", "jsonl", "--shard-size", 10, "-o", "out", stdin=data)
    assert contents(Path("out")) == contents(Path("whole"))


@pytest.mark.slow
@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_ray_uses_no_gpu_without_cuda_and_survives_a_killed_actor(
    start, cluster, contents
):
    address, environment, head = cluster
    job, rest = start("--ray", address, env=environment)
    actors = [
        process
        for process in head.children(recursive=True)
        if not has_ended(process) and "ray::_Actor" in "".join(process.cmdline())
    ]
    assert job.poll() is None
    max(actors, key=lambda actor: actor.cpu_times().user).kill()
    job.communicate(rest)
    assert job.wait() == 0
    assert contents(Path("out")) == contents(Path("whole"))
