"""The slowest of a service's short requests against the median, in a fresh install.

    python benchmarks/service.py

After a first request, which loads the model, it sends 600 of one sentence each. It then
goes on, with pauses, until the compiled kernels have taken over, so the figures include
that change. The slowest request should take at most 25 times the median.

Numba's cache is an empty folder, as in a new container.
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable
from itertools import cycle, islice
from tempfile import TemporaryDirectory
from typing import NamedTuple

TEXTS = [
    "If it snows, the match will be cancelled.",
    "The mayor said that the bridge will close unless it is repaired.",
    "We left early because the road was icy.",
    "Although prices rose, sales held up, which surprised the board.",
]
REQUESTS = 600
PAUSE_SECONDS = 0.1
PATIENCE_SECONDS = 90


class Timing(NamedTuple):
    wall: float
    cpu: float  # Of the request's thread alone, so other load hardly changes it.


def make_service() -> Callable[[str], Timing]:
    """Give a function that times a request, and checks that its tree is as before."""
    import spacy
    import torch

    torch.set_num_threads(1)
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser")
    trees = {}

    def request(text: str) -> Timing:
        wall, cpu = time.perf_counter(), time.thread_time()
        doc = nlp(text)
        timing = Timing(time.perf_counter() - wall, time.thread_time() - cpu)
        tree = doc._.disc_heads, doc._.disc_rels
        if trees.setdefault(text, tree) != tree:
            sys.exit(f"The tree of {text!r} has changed.")
        return timing

    return request


def kernels_have_taken_over() -> bool:
    from spacy_discodep.decoding import eisner_numba, joint_numba, spans

    kernels = [
        eisner_numba.sum_trees_kernel,
        eisner_numba.best_heads_kernel,
        spans._sum_in_chart,
        joint_numba._search,
    ]
    return all(kernel.is_loaded for kernel in kernels)


def report(name: str, timings: list[Timing]) -> None:
    for clock in Timing._fields:
        seconds = [getattr(timing, clock) for timing in timings]
        median, slowest = statistics.median(seconds), max(seconds)
        print(
            f"| {name} | {clock} | {median * 1e3:.1f} | {slowest * 1e3:.0f} "
            f"| {slowest / median:.1f} |",
            flush=True,
        )


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with TemporaryDirectory() as cache:
        os.environ["NUMBA_CACHE_DIR"] = cache  # Before anything imports Numba.
        request, texts = make_service(), cycle(TEXTS)
        request(next(texts))
        print("| Requests | Clock | Median ms | Slowest ms | Ratio |")
        print("|---|---|--:|--:|--:|")
        timings = [request(text) for text in islice(texts, REQUESTS)]
        report(f"The first {REQUESTS}", timings)

        deadline = time.monotonic() + PATIENCE_SECONDS
        while not kernels_have_taken_over():
            if time.monotonic() > deadline:
                sys.exit(
                    f"The kernels were not ready after {PATIENCE_SECONDS} seconds."
                )
            time.sleep(PAUSE_SECONDS)
            timings.append(request(next(texts)))
        report(f"All {len(timings)}, until the kernels took over", timings)
        report("100 more", [request(text) for text in islice(texts, 100)])


if __name__ == "__main__":
    main()
