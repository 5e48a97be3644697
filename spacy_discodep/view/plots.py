"""Plots of what `discodep evaluate` finds."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy

try:
    from matplotlib.figure import Figure
except ImportError:
    raise ValueError('Plots need the extra "plots": pip install ".[plots]"') from None


def plot_confusion(confusion: Mapping[str, Mapping[str, int]]) -> Figure:
    """confusion: for each gold relation, how often each one was predicted."""
    names = sorted({*confusion, *(name for row in confusion.values() for name in row)})
    counts = numpy.array(
        [[confusion.get(a, {}).get(b, 0) for b in names] for a in names]
    )
    shares = counts / counts.sum(1, keepdims=True).clip(min=1)
    side = 3 + 0.28 * len(names)
    figure = Figure((side, side), layout="constrained")
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in zip(*counts.nonzero(), strict=True):
        colour = "white" if shares[row, column] > 0.5 else "black"
        text = str(counts[row, column])
        axes.text(column, row, text, ha="center", va="center", size=7, color=colour)
    # A label is the user's text, so a dollar sign in it must not start a formula.
    axes.set_xticks(range(len(names)), names, rotation=90, parse_math=False)
    axes.set_yticks(range(len(names)), names, parse_math=False)
    axes.set(
        xlabel="Predicted", ylabel="Gold", title="Relations, where the head is right"
    )
    return figure


def plot_calibration(models: Mapping[str, Mapping[str, Any]]) -> Figure:
    """Reliability, and accuracy against coverage, with a line for each model."""
    figure = Figure((10, 4.2), layout="constrained")
    reliability, coverage = figure.subplots(1, 2)
    reliability.plot([0, 1], [0, 1], color="grey", linestyle=":")
    for (name, figures), marker in zip(models.items(), cycle("os^Dv")):
        bins, steps = figures["bins"], figures["coverage"]
        x, y = ([b[key] for b in bins] for key in ("probability", "accuracy"))
        reliability.plot(x, y, marker=marker, label=f"{name}, ECE {figures['ece']:.3f}")
        x, y = ([step[key] for step in steps] for key in ("coverage", "accuracy"))
        coverage.plot(x, y, marker=marker, markersize=3)
    reliability.set(
        xlabel="Probability", ylabel="Share of right heads", title="Reliability"
    )
    coverage.set(
        xlabel="Share of arcs kept, surest first",
        ylabel="Share of right heads",
        title="Accuracy against coverage",
    )
    for text in reliability.legend(loc="upper left", fontsize="small").get_texts():
        text.set_parse_math(False)
    for axes in (reliability, coverage):
        axes.grid(alpha=0.3)
    return figure
