"""Filling the chart of `joint` in batched torch operations, which the host never awaits.

A step handles all spans of one width. Each has a slot for every item that it may keep,
and an empty slot gains -inf. Ties fall as in `joint_numba`.
"""

import torch
from torch import Tensor

from .batch import SKIPPED, PrunedChart


def best_trees(chart: PrunedChart, lengths: Tensor, limit: int) -> Tensor:
    """[2, batch, n]: each EDU's head, and a number that grows with each attachment."""
    size, n = chart.lows.shape
    edus, rows = (torch.arange(k, device=lengths.device) for k in (n, size))
    items = torch.arange(n * n * (limit + 1), device=lengths.device).view(n, n, -1)
    gains = chart.arcs.new_full((size, items.numel()), -torch.inf)
    heads = torch.zeros_like(gains, dtype=torch.long)
    # The two halves of each item. Those of a lone EDU are itself.
    links = items.view(1, -1, 1).repeat(size, 1, 2)
    gains[:, items[edus, edus, 0]], heads[:, items[edus, edus, 0]] = 0, edus
    for width in range(1, n):
        first, last = edus[:-width], edus[width:]
        split = last[:, None] - edus[1 : width + 1]
        halves = [items[first[:, None], split], items[split + 1, last[:, None]]]
        best, parts = _join(chart.arcs, gains, heads, torch.stack(halves, dim=2))
        kept, own = _rank(chart, best, width, limit)
        slots = items[first, last]
        heads[:, slots] = kept
        gains[:, slots] = own + chart.spans[:, first, last, None]
        links[:, slots] = parts.take_along_dim(kept[..., None], 2)

    whole = items[0, lengths - 1]
    roots = chart.arcs.diagonal(0, 1, 2).gather(1, heads.gather(1, whole))
    top = (gains.gather(1, whole) + roots).argmax(1, keepdim=True)
    # Each EDU follows the items that hold it down, until it is the head of one.
    item = whole.gather(1, top).expand(-1, n)
    found = torch.stack([edus.expand(size, n), torch.zeros_like(item)])
    for time in range(n - 1, 0, -1):
        left, right = links[rows[:, None], item].aminmax(dim=2)
        child = left.where(edus <= left // (limit + 1) % n, right)
        above, item = heads.gather(1, item), child
        is_taken = (heads.gather(1, child) == edus) & (above != edus)
        found = torch.stack([above, torch.full_like(above, time)]).where(
            is_taken, found
        )
    return found


def _join(
    arcs: Tensor, gains: Tensor, heads: Tensor, halves: Tensor
) -> tuple[Tensor, Tensor]:
    """[batch, span, head]: the best gain under each head, and the two items for it.

    halves: [span, split, side, slot] items.
    """
    size, n, _ = arcs.shape
    gains, heads = gains[:, halves], heads[:, halves]
    pairs = n * heads.flip(3)[..., None, :] + heads[..., None]
    joined = arcs.flatten(1).gather(1, pairs.flatten(1)).view_as(pairs)
    taken, slots = (gains.flip(3)[..., None, :] + joined).max(5)
    own = halves.expand_as(slots)
    parts = torch.stack([own, own.flip(3).gather(4, slots)], dim=5).flatten(2, 4)
    totals, heads = (gains + taken).flatten(2), heads.flatten(2)
    best = totals.new_full((size, len(halves), n), -torch.inf)
    best.scatter_reduce_(2, heads, totals, "amax")
    last = totals.shape[2] - 1
    numbers = torch.arange(last + 1, device=arcs.device)
    numbers = numbers.where(totals == best.gather(2, heads), last)
    choices = heads.new_full(best.shape, last).scatter_reduce(2, heads, numbers, "amin")
    return best, parts.take_along_dim(choices[..., None], 2)


def _rank(
    chart: PrunedChart, best: Tensor, width: int, limit: int
) -> tuple[Tensor, Tensor]:
    """[batch, span, slot]: the heads that the spans of one width keep, and their gains."""
    edus = torch.arange(best.shape[2], device=best.device)
    wanted = chart.wanted.diagonal(width, 1, 2)[..., None]
    is_out = (edus < chart.lows[:, width:, None]) | (
        edus > chart.highs[:, :-width, None]
    )
    exits = chart.before[..., :-width].maximum(chart.after[..., width:]).mT
    is_out = is_out | (wanted == SKIPPED) | (edus == wanted)
    merits = (best + exits).masked_fill(is_out, -torch.inf)
    merits, ranked = merits.sort(dim=2, descending=True, stable=True)
    kept = torch.cat([ranked[..., :limit], wanted.clamp(min=0)], dim=2)
    is_empty = torch.cat([merits[..., :limit] == -torch.inf, wanted < 0], dim=2)
    return kept, best.gather(2, kept).masked_fill(is_empty, -torch.inf)
