"""Time and memory of Hierarchical Eisner, as ratios to flat Eisner in the same run.

Each case finds the best tree and the marginals of one document, on one thread. Memory
is the peak of NumPy's and Numba's allocations, which hold the charts.

A second table times 64 levels, span marginals and joint decoding, as ratios to the arc
marginals at two levels.
"""

import argparse
import tracemalloc
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from decoding import best_time, random_units

from spacy_discodep.decoding import TreeDistribution
from spacy_discodep.decoding.joint import best_bracketed_trees
from spacy_discodep.decoding.spans import span_marginals

LENGTHS = (15, 30, 60, 120, 250, 500, 1000)


class Cost(NamedTuple):
    best_tree_ms: float
    marginals_ms: float
    marginals_mb: float


def measure(scores: torch.Tensor, **units: torch.Tensor) -> Cost:
    """Give the cost of decoding these scores, with these sentences and paragraphs."""
    build = partial(TreeDistribution, scores, **units)
    best_tree, marginals = best_time(build, "argmax"), best_time(build, "marginals")
    tracemalloc.start()
    build().marginals  # noqa: B018
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return Cost(best_tree * 1e3, marginals * 1e3, peak / 1e6)


def compare_extensions(n: int) -> list[float]:
    """Give the three ratios of the second table, for a document of n EDUs."""
    scores, span_scores = 3 * torch.randn(2, n, n)
    numbers = torch.cat(list(random_units(1, n).values()))
    gaps = numbers.diff(prepend=numbers[:, :1]).sum(0)
    # The same paragraphs, in sections of up to 64 levels.
    deep = gaps + torch.randint(63, (n,)).where(gaps == 2, 0)
    two_levels = partial(TreeDistribution, scores[None], gaps=gaps[None])
    gains = two_levels().marginals, span_marginals(span_scores)[None]
    times = [
        best_time(
            partial(TreeDistribution, scores[None], gaps=deep[None]), "marginals"
        ),
        best_time(partial(span_marginals, span_scores)),
        best_time(partial(best_bracketed_trees, *gains, gaps=gaps[None])),
    ]
    base = best_time(two_levels, "marginals")
    return [seconds / base for seconds in times]


def plot(flat: list[Cost], hierarchical: list[Cost], path: Path) -> None:
    """Save the curves of each kind of cost against LENGTHS."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3), layout="constrained")
    titles = "Best tree (ms)", "Marginals (ms)", "Memory (MB)"
    for i, (axes, title) in enumerate(zip(figure.subplots(1, 3), titles, strict=True)):
        axes.loglog(LENGTHS, [cost[i] for cost in flat], "o-", label="Flat")
        axes.loglog(
            LENGTHS, [cost[i] for cost in hierarchical], "x--", label="Hierarchical"
        )
        axes.set(title=title, xlabel="EDUs")
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, help="An image file for the curves.")
    args = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    measure(torch.randn(1, 3, 3))  # Compiles the kernels.
    print("| EDUs | Time, best tree | Time, marginals | Memory |\n|--:|--:|--:|--:|")
    flat, hierarchical = [], []
    for n in LENGTHS:
        scores = torch.randn(1, n, n)
        flat.append(measure(scores))
        hierarchical.append(measure(scores, **random_units(1, n)))
        ratios = (
            f"{a / b:.2f}" for a, b in zip(hierarchical[-1], flat[-1], strict=True)
        )
        print(f"| {n:,} |", " | ".join(ratios), "|", flush=True)
    if args.plot:
        plot(flat, hierarchical, args.plot)

    compare_extensions(LENGTHS[0])  # Compiles their kernels.
    print("\n| EDUs | 64 levels | Span marginals | Joint decoding |\n|--:|--:|--:|--:|")
    for n in LENGTHS[::3]:
        ratios = (f"{ratio:.2f}" for ratio in compare_extensions(n))
        print(f"| {n:,} |", " | ".join(ratios), "|", flush=True)


if __name__ == "__main__":
    main()
