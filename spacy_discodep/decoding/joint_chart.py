"""What `joint` hands to its two back ends."""

from typing import Generic, NamedTuple, TypeVar

# The values in `PrunedChart.wanted` that are no head.
SKIPPED = -2
TRIED = -1

Array = TypeVar("Array")


class PrunedChart(NamedTuple, Generic[Array]):
    """What is left to search for arcs and constituents together.

    It holds tensors of these shapes, or one document's row of each as a NumPy array.
    """

    arcs: Array  # [batch, dependent, head]: each arc's gain.
    spans: Array  # [batch, first, last]: each span's gain.
    wanted: Array  # [batch, first, last]: SKIPPED, TRIED, or a head that it must keep.
    first_heads: (
        Array  # [batch, last]: the first EDU that may head a span with that end.
    )
    last_heads: Array  # [batch, first]: the last EDU that may head one with that start.
    # The most that a span's head can gain by its arc out of the span. Heads are ranked
    # with this added.
    left_exits: Array  # [batch, head, first]: leftwards, or as the root.
    right_exits: Array  # [batch, head, last]: rightwards.
