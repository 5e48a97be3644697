"""Plots of what `discodep evaluate` finds."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy

try:
    from matplotlib.figure import Figure
except ImportError:
    raise ValueError('Plots need the extra "plots": pip install ".[plots]"') from None

_LABEL_INCHES = 3  # Room for the longest of GUM's relations beside the matrix.
_CELL_INCHES = 0.28  # Room for a count of three digits.
_MARKERS = "os^Dv"  # Matplotlib's shapes, which tell lines apart without their colours.


def plot_confusion(confusion: Mapping[str, Mapping[str, int]]) -> Figure:
    """Plot which relations are mistaken for which, as a matrix.

    confusion: for each gold relation, how often each relation was predicted.
    """
    names = sorted({*confusion, *(name for row in confusion.values() for name in row)})
    counts = numpy.array(
        [[confusion.get(gold, {}).get(guess, 0) for guess in names] for gold in names]
    )
    shares = counts / counts.sum(1, keepdims=True).clip(min=1)
    inches = _LABEL_INCHES + _CELL_INCHES * len(names)
    figure = Figure((inches, inches), layout="constrained")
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
    """Plot reliability, and accuracy against coverage, with a line for each model.

    models: for each model's name, the "calibration" of its error analysis.
    """
    figure = Figure((10, 4.2), layout="constrained")
    reliability, coverage = figure.subplots(1, 2)
    reliability.plot([0, 1], [0, 1], color="grey", linestyle=":")
    for (name, calibration), marker in zip(models.items(), cycle(_MARKERS)):
        reliability.plot(
            [point["probability"] for point in calibration["bins"]],
            [point["accuracy"] for point in calibration["bins"]],
            marker=marker,
            label=f"{name}, ECE {calibration['ece']:.3f}",
        )
        coverage.plot(
            [point["coverage"] for point in calibration["coverage"]],
            [point["accuracy"] for point in calibration["coverage"]],
            marker=marker,
            markersize=3,
        )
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
