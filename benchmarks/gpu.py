"""Time the Triton kernel against the batched torch code, and SuPar if it is installed.

All run on the same device. Each time is the median of several whole calls.
"""

import argparse
import importlib.util
import statistics
import time
from collections.abc import Callable
from functools import partial
from types import ModuleType
from unittest.mock import patch

import torch
from decoding import import_dependency_crf, random_units, with_root_column

from spacy_discodep.decoding import TreeDistribution, eisner_torch, eisner_triton


def median_time(
    build: Callable[[], object], result: str, device: torch.device, calls: int
) -> float:
    """Give the median seconds to build a distribution and read a result, once warm."""
    times = []
    for _ in range(1 + calls):
        start = time.perf_counter()
        getattr(build(), result)
        torch.get_device_module(device).synchronize()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


def build_on(
    backend: ModuleType, scores: torch.Tensor, units: dict[str, torch.Tensor]
) -> TreeDistribution:
    """Make a distribution that uses this back end, whatever the device."""
    with patch(
        "spacy_discodep.decoding.distribution._choose_backend", lambda _: backend
    ):
        return TreeDistribution(scores, **units)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", nargs=2, type=int, default=[256, 120])
    parser.add_argument("--calls", type=int, default=7)
    parser.add_argument("--device", type=torch.device, default="cuda")
    args = parser.parse_args()
    (size, n), device = args.shape, args.device
    torch.manual_seed(0)
    scores = torch.randn(size, n, n, device=device)
    units = {
        name: numbers.to(device) for name, numbers in random_units(size, n).items()
    }
    decoders = {
        "Triton": partial(build_on, eisner_triton, scores, units),
        "torch": partial(build_on, eisner_torch, scores, units),
    }
    if importlib.util.find_spec("supar"):
        padded = with_root_column(scores).requires_grad_()
        decoders["SuPar"] = partial(import_dependency_crf(), padded)
    print(f"| {size} x {n} | decoder | ms | times Triton's |\n|---|---|--:|--:|")
    for result in ("argmax", "marginals"):
        times = {
            name: median_time(build, result, device, args.calls)
            for name, build in decoders.items()
        }
        for name, seconds in times.items():
            ratio = seconds / times["Triton"]
            print(f"| {result} | {name} | {seconds * 1e3:.1f} | {ratio:.1f} |")


if __name__ == "__main__":
    main()
