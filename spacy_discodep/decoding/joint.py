"""The best arcs and constituents together: CKY over spans with heads.

An item is a span and its head. Two neighbours join into an item that takes its head
from one of them, and the other's head depends on it. An item is also two of Eisner's
complete spans, one to each side of its head, so the weak hierarchical constraint is the
rule that `eisner_numba` has for those. It limits the arcs alone: a span may cross a unit.

The whole chart takes O(n⁵) time, so this module prunes it, for a back end to fill.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from . import joint_numba, joint_torch
from .batch import SKIPPED, TRIED, Lengths, PrunedChart, Units, make_batch
from .distribution import TreeDistribution
from .eisner_torch import span_levels


def best_bracketed_trees(
    arc_gains: Tensor,
    span_gains: Tensor,
    lengths: Lengths | None = None,
    gaps: Units | None = None,
    limit: int = 8,
) -> tuple[Tensor, Tensor]:
    """The heads and attachments, both [batch, n], whose arcs and spans gain the most.

    arc_gains, lengths, gaps: as for TreeDistribution.
    span_gains: [batch, first, last], both included. Finite where first < last.
    limit: how many of the best spans that begin at each EDU are tried, and that end
        there, and how many heads each keeps.
    """
    batch = make_batch(arc_gains, lengths, gaps=gaps)
    device, n = batch.scores.device, batch.scores.shape[1]
    arcs = batch.scores.double().masked_fill(~batch.arc_mask(), -torch.inf)
    spans, limit = span_gains.detach().to(device).double(), min(limit, n)
    pruned = span_levels(batch)[1]
    lows, highs = pruned.triu().sum(1), n - 1 - pruned.tril().sum(1)
    allowed = (batch.arc_mask() & (lows[:, None] <= highs[:, :, None])).triu(1)
    wanted = _choose_spans(spans, allowed, limit)
    eisner = TreeDistribution(arcs, lengths=batch.lengths, gaps=batch.gaps).argmax
    _keep_tree(wanted, eisner)
    chart = PrunedChart(arcs, spans, wanted, lows, highs, *_best_exits(arcs))
    backend = joint_numba if device.type == "cpu" else joint_torch
    heads, times = backend.best_trees(chart, batch.lengths, limit)
    earlier = (heads[:, :, None] == heads[:, None]) & (
        times[:, :, None] >= times[:, None]
    )
    attachments = (earlier & (times > 0)[:, None]).sum(2)
    return heads.to(arc_gains.device), attachments.to(arc_gains.device)


def _choose_spans(spans: Tensor, allowed: Tensor, limit: int) -> Tensor:
    """In a tree, each span is the largest that begins at its first EDU or that ends at
    its last, so a few of each kind cover the likely ones, at every size.
    """
    spans, chosen = spans.masked_fill(~allowed, -torch.inf), torch.zeros_like(allowed)
    for end in (1, 2):
        chosen.scatter_(end, spans.topk(limit, end).indices, True)
    return torch.where(chosen & allowed, TRIED, SKIPPED)


def _keep_tree(wanted: Tensor, heads: Tensor) -> None:
    """Keep the items of a tree, so that pruning leaves one. Its heads take their right
    dependents first.
    """
    n = heads.shape[1]
    own = torch.arange(n, device=heads.device).expand_as(heads)
    firsts, lasts, above = own, own, heads
    for _ in range(n.bit_length()):
        firsts = firsts.scatter_reduce(1, above, firsts, "amin")
        lasts = lasts.scatter_reduce(1, above, lasts, "amax")
        above = above.gather(1, above)
    cells = torch.where(
        own > heads, heads * n + lasts, firsts * n + lasts.gather(1, heads)
    )
    wanted.view(len(heads), -1).scatter_(1, cells, heads)


def _best_exits(arcs: Tensor) -> tuple[Tensor, Tensor]:
    before = pad(arcs[..., :-1], (1, 0), value=-torch.inf).cummax(2).values
    after = pad(arcs[..., 1:], (0, 1), value=-torch.inf).flip(2).cummax(2).values
    return before.maximum(arcs.diagonal(0, 1, 2)[..., None]), after.flip(2)
