"""Filling the chart of `joint` in batched torch operations, which the host never awaits.

A step handles all spans of one width. Each span has a slot for every item that it may
keep, and an empty slot gains -inf. Ties fall as in `joint_numba`.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from .joint_chart import SKIPPED, PrunedChart


class _Items(NamedTuple):
    """The filled chart."""

    numbers: Tensor  # [first, last, slot]: the number of each item.
    gains: Tensor  # [batch, item]
    heads: Tensor  # [batch, item]
    halves: Tensor  # [batch, item, 2]. Both halves of a lone EDU are that item itself.


def best_trees(chart: PrunedChart[Tensor], lengths: Tensor, limit: int) -> Tensor:
    """Give [2, batch, n]: each EDU's head, and the time at which that head takes it.

    A time is any number that grows with each attachment. The root has 0.
    """
    items = _fill(chart, limit)
    whole = items.numbers[0, lengths - 1]  # [batch, slot]
    as_root = chart.arcs.diagonal(0, 1, 2).gather(1, items.heads.gather(1, whole))
    best_slot = (items.gains.gather(1, whole) + as_root).argmax(1, keepdim=True)
    return _read_trees(items, whole.gather(1, best_slot))


def _fill(chart: PrunedChart[Tensor], limit: int) -> _Items:
    """Make the items of all spans, from the narrowest."""
    size, n = chart.first_heads.shape
    edus = torch.arange(n, device=chart.arcs.device)
    numbers = torch.arange(n * n * (limit + 1), device=edus.device).view(n, n, -1)
    gains = chart.arcs.new_full((size, numbers.numel()), -torch.inf)
    heads = torch.zeros_like(gains, dtype=torch.long)
    halves = numbers.view(1, -1, 1).repeat(size, 1, 2)
    lone_edus = numbers[edus, edus, 0]
    gains[:, lone_edus], heads[:, lone_edus] = 0, edus
    for width in range(1, n):
        first, last = edus[:-width], edus[width:]
        split = last[:, None] - edus[1 : width + 1]
        sides = [numbers[first[:, None], split], numbers[split + 1, last[:, None]]]
        best, best_halves = _join(chart.arcs, gains, heads, torch.stack(sides, dim=2))
        kept_heads, kept_gains = _rank(chart, best, width, limit)
        slots = numbers[first, last]
        heads[:, slots] = kept_heads
        gains[:, slots] = kept_gains + chart.spans[:, first, last, None]
        halves[:, slots] = best_halves.take_along_dim(kept_heads[..., None], 2)
    return _Items(numbers, gains, heads, halves)


def _join(
    arcs: Tensor, gains: Tensor, heads: Tensor, sides: Tensor
) -> tuple[Tensor, Tensor]:
    """Find the best way to make each span of one width, under each head.

    Args:
        arcs: [batch, dependent, head].
        gains: [batch, item].
        heads: [batch, item].
        sides: [span, split, side, slot], the items to the left and right of each split.

    Returns:
        The gains [batch, span, head], and the two halves [batch, span, head, 2].
    """
    size, n, _ = arcs.shape
    gains, heads = gains[:, sides], heads[:, sides]
    # Each item takes the best item across its split as a dependent. `flip` swaps sides.
    arc_numbers = n * heads.flip(3)[..., None, :] + heads[..., None]
    arc_gains = arcs.flatten(1).gather(1, arc_numbers.flatten(1)).view_as(arc_numbers)
    added, other_slots = (gains.flip(3)[..., None, :] + arc_gains).max(5)
    head_halves = sides.expand_as(other_slots)
    other_halves = head_halves.flip(3).gather(4, other_slots)

    # From here on, a span's candidates of all splits, sides and slots lie on one axis.
    halves = torch.stack([head_halves, other_halves], dim=5).flatten(2, 4)
    totals, heads = (gains + added).flatten(2), heads.flatten(2)
    best = totals.new_full((size, len(sides), n), -torch.inf)
    best.scatter_reduce_(2, heads, totals, "amax")
    # Each head chooses the first of its candidates that has its best total.
    last = totals.shape[2] - 1
    candidates = torch.arange(last + 1, device=arcs.device)
    winners = candidates.where(totals == best.gather(2, heads), last)
    choices = heads.new_full(best.shape, last).scatter_reduce(2, heads, winners, "amin")
    return best, halves.take_along_dim(choices[..., None], 2)


def _rank(
    chart: PrunedChart[Tensor], best: Tensor, width: int, limit: int
) -> tuple[Tensor, Tensor]:
    """Give the heads that the spans of one width keep, and their gains.

    Both are [batch, span, slot]. The last slot is for the head that a span must keep.

    Args:
        best: [batch, span, head], the gains from `_join`.
    """
    edus = torch.arange(best.shape[2], device=best.device)
    wanted = chart.wanted.diagonal(width, 1, 2)[..., None]
    is_unranked = (
        (edus < chart.first_heads[:, width:, None])
        | (edus > chart.last_heads[:, :-width, None])
        | (wanted == SKIPPED)
        | (edus == wanted)
    )
    exits = chart.left_exits[..., :-width].maximum(chart.right_exits[..., width:]).mT
    merits = (best + exits).masked_fill(is_unranked, -torch.inf)
    merits, ranked = merits.sort(dim=2, descending=True, stable=True)
    kept = torch.cat([ranked[..., :limit], wanted.clamp(min=0)], dim=2)
    is_empty = torch.cat([merits[..., :limit] == -torch.inf, wanted < 0], dim=2)
    return kept, best.gather(2, kept).masked_fill(is_empty, -torch.inf)


def _read_trees(items: _Items, top: Tensor) -> Tensor:
    """Give the heads and times [2, batch, n] of the trees under the items `top` [batch, 1].

    Each EDU follows the items that hold it downwards, until it is the head of one.
    """
    size, (n, _, n_slots) = len(top), items.numbers.shape
    edus = torch.arange(n, device=top.device)
    docs = torch.arange(size, device=top.device)[:, None]
    item = top.expand(-1, n)
    found = torch.stack([edus.expand(size, n), torch.zeros_like(item)])
    for time in range(n - 1, 0, -1):
        left, right = items.halves[docs, item].aminmax(dim=2)
        last_of_left = left // n_slots % n
        half = left.where(edus <= last_of_left, right)
        head = items.heads.gather(1, item)
        is_taken = (items.heads.gather(1, half) == edus) & (head != edus)
        found = torch.stack([head, torch.full_like(head, time)]).where(is_taken, found)
        item = half
    return found
