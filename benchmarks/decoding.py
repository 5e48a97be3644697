"""Time TreeDistribution against SuPar's DependencyCRF, on one CPU thread.

Only SuPar's tree code is needed, so install it apart, without its dependencies:

    python -m pip install --no-deps --target peers supar==1.1.4
    PYTHONPATH=peers python benchmarks/decoding.py

Each time is the least CPU time of several whole calls, constructor included.
SuPar has no hierarchical constraint, so it searches all projective trees.
"""

import argparse
import importlib
import importlib.util
import math
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial

import torch
from torch import Tensor

from spacy_discodep.decoding import TreeDistribution

SHAPES = {"64x15": (64, 15), "16x120": (16, 120), "2x500": (2, 500)}
# The shape of the random documents, which docs/speed.md quotes.
EDUS_PER_SENTENCE = 2.3
SENTENCES_PER_PARAGRAPH = 3


def import_dependency_crf() -> type:
    """Import SuPar's DependencyCRF, without the rest of SuPar."""
    # These are registered but not run: they import whole parsers and what those need.
    for package in ("supar", "supar.utils"):
        spec = importlib.util.find_spec(package)
        if spec is None:
            sys.exit(f"SuPar is not installed.\n\n{__doc__}")
        sys.modules[package] = importlib.util.module_from_spec(spec)
    return importlib.import_module("supar.structs").DependencyCRF


def random_units(size: int, n: int) -> dict[str, Tensor]:
    """Give random sentence and paragraph numbers [size, n], as keyword arguments."""
    sentences = (torch.rand(size, n) < 1 / EDUS_PER_SENTENCE).cumsum(1)
    sentences = sentences - sentences[:, :1]
    return {"sentences": sentences, "paragraphs": sentences // SENTENCES_PER_PARAGRAPH}


def with_root_column(scores: Tensor) -> Tensor:
    """Give scores in SuPar's layout, in which position 0 is the root."""
    padded = torch.nn.functional.pad(scores, (1, 0, 1, 0))
    padded[:, 1:, 0] = scores.diagonal(0, 1, 2)
    return padded


def best_time(build: Callable[[], object], result: str | None = None) -> float:
    """Give the least seconds per call, over about half a second of calls.

    A call is `build()`, and a read of its attribute `result`, if there is one.
    Quick calls are timed in runs, because CPU clocks can be coarse.
    """
    times: list[float] = []
    deadline = time.process_time() + 0.5
    while (start := time.process_time()) < deadline:
        calls = 0
        while (elapsed := time.process_time() - start) < 0.02:
            built = build()
            if result:
                getattr(built, result)
            del built  # SuPar's graph is too large to hold twice.
            calls += 1
        times.append(elapsed / calls)
    return min(times)


def compare(shapes: Iterable[str], repeats: int) -> None:
    """Print a table of both decoders' times, after checking that they agree."""
    crf = import_dependency_crf()
    torch.set_num_threads(1)

    # This also compiles the kernels before the clock starts.
    scores = torch.randn(4, 12, 12)
    padded = with_root_column(scores).requires_grad_()
    torch.testing.assert_close(
        TreeDistribution(scores).log_partition, crf(padded).log_partition
    )
    TreeDistribution(scores).argmax  # noqa: B018

    print("| documents x EDUs | result | SuPar (ms) | ours (ms) | ratio |")
    print("|---|---|--:|--:|--:|")
    for shape in shapes:
        size, n = SHAPES[shape]
        torch.manual_seed(0)
        scores = torch.randn(size, n, n)
        build_ours = partial(TreeDistribution, scores, **random_units(size, n))
        # SuPar finds both results by differentiating its chart.
        build_theirs = partial(crf, with_root_column(scores).requires_grad_())
        for result in ("argmax", "marginals"):
            # In turns, so that both meet the same load on a shared machine.
            ours = theirs = math.inf
            for _ in range(repeats):
                ours = min(ours, best_time(build_ours, result))
                theirs = min(theirs, best_time(build_theirs, result))
            print(
                f"| {shape} | {result} | {theirs * 1e3:.1f} | {ours * 1e3:.2f} "
                f"| {theirs / ours:.0f} |",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    compare(args.shapes, args.repeats)


if __name__ == "__main__":
    main()
