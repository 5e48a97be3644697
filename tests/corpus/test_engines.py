"""Real processes and a real Ray, some of which get killed."""

import os
import secrets
import signal
import socket
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def start(parse, write_corpus, tiny_weights):
    """Makes the output of an unbroken run, and starts another run once it is called."""
    write_corpus(240)
    options = ["in.jsonl", "--shard-size", "20"]
    parse(*options, "-o", "whole")
    command = [sys.executable, "-m", "spacy_discodep", "parse", *options, "-o", "out"]
    started = []

    def start(*more, env=None):
        job = psutil.Popen([*command, "--pretrained", tiny_weights, *more], env=env)
        started.append(job)
        wait_for(
            lambda: job.poll() is not None or Path("out/part-000001.jsonl").exists()
        )
        return job

    yield start
    for job in started:
        if job.poll() is None:
            job.kill()


@pytest.fixture
def cluster():
    """The address of a Ray on this machine alone, its environment, and its process."""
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
            "--num-gpus 0 --include-dashboard false --disable-usage-stats "
            "--object-store-memory 100000000 --temp-dir"
        )
        ray = [sys.executable, "-m", "ray.scripts.scripts"]
        head = psutil.Popen([*ray, *command.split(), home], env=environment)
        try:
            wait_for(lambda: head.poll() or Path(home, "ray_current_cluster").exists())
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
    from spacy_discodep.corpus.ray import RayCluster

    nodes = [{"CPU": 4.0}, {"CPU": 4.0, "GPU": float(gpus)}]
    assert RayCluster.plan(nodes, gpu_id) == RayCluster(*plan)
    with pytest.raises(ValueError, match=f"has a GPU {gpus}"):
        RayCluster.plan(nodes, gpus)


def test_killed_job_leaves_no_worker_and_resumes(start, parse, contents):
    job = start("--n-process", "2")
    workers = job.children()
    job.kill()
    assert job.wait() == -signal.SIGKILL
    assert len(workers) >= 2
    wait_for(lambda: all(map(has_ended, workers)))
    assert contents(Path("out")).items() < contents(Path("whole")).items()
    parse("in.jsonl", "--shard-size", 20, "-o", "out")
    assert contents(Path("out")) == contents(Path("whole"))


def test_ray_survives_a_killed_actor(start, cluster, contents):
    address, environment, head = cluster
    job = start("--ray", address, env=environment)
    actors = [
        process
        for process in head.children(recursive=True)
        if not has_ended(process) and "ray::_Actor" in "".join(process.cmdline())
    ]
    assert len(actors) == 2
    assert job.poll() is None
    max(actors, key=lambda actor: actor.cpu_times().user).kill()
    assert job.wait(180) == 0
    assert contents(Path("out")) == contents(Path("whole"))
