"""Finding the best arcs and constituents together, by CKY over spans with heads.

The chart is that of Zhou and Zhao (2019), "Head-Driven Phrase Structure Grammar Parsing
on Penn Treebank". An item is a span and its head. Two neighbours join into an item that
takes its head from one of them, and the other's head depends on it.

An item is also two of Eisner's complete spans, one to each side of its head, so the weak
hierarchical constraint is the rule that `eisner_numba` has for those. It limits the arcs
alone: a span may cross a unit.

The whole chart takes O(n⁵) time, so this module prunes it, and a back end fills what is
left. The result may therefore fall short of the best, but never of Eisner's best tree.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from . import joint_numba, joint_torch
from .batch import Lengths, Units, make_batch
from .distribution import TreeDistribution
from .eisner_torch import span_levels
from .joint_chart import SKIPPED, TRIED, PrunedChart


def best_bracketed_trees(
    arc_gains: Tensor,
    span_gains: Tensor,
    lengths: Lengths | None = None,
    gaps: Units | None = None,
    limit: int = 8,
) -> tuple[Tensor, Tensor]:
    """Find the trees whose arcs and spans gain the most together, as far as pruning lets.

    Args:
        arc_gains: [batch, dependent, head], like the scores of TreeDistribution.
        span_gains: [batch, first, last], both included. Finite where first < last.
        lengths: [batch], as for TreeDistribution.
        gaps: [batch, n], as for TreeDistribution.
        limit: How many of the best spans are tried that begin at each EDU, how many that
            end there, and how many heads each span keeps.

    Returns:
        The heads [batch, n], and the attachments [batch, n]. These say when each EDU's
        head takes it, from 1 for the innermost dependent. The root has 0.
    """
    batch = make_batch(arc_gains, lengths, gaps=gaps)
    device, n = batch.scores.device, batch.scores.shape[1]
    limit = min(limit, n)
    arcs = batch.scores.double().masked_fill(~batch.arc_mask(), -torch.inf)
    spans = span_gains.detach().to(device).double()

    _, ruled_out = span_levels(batch)
    first_heads = ruled_out.triu().sum(1)
    last_heads = n - 1 - ruled_out.tril().sum(1)
    has_a_head = first_heads[:, None] <= last_heads[:, :, None]
    wanted = _choose_spans(spans, (batch.arc_mask() & has_a_head).triu(1), limit)
    eisner = TreeDistribution(arcs, lengths=batch.lengths, gaps=batch.gaps).argmax
    _keep_tree(wanted, eisner)

    chart = PrunedChart(
        arcs, spans, wanted, first_heads, last_heads, *_best_exits(arcs)
    )
    backend = joint_numba if device.type == "cpu" else joint_torch
    heads, times = backend.best_trees(chart, batch.lengths, limit)
    attachments = _rank_siblings(heads, times)
    return heads.to(arc_gains.device), attachments.to(arc_gains.device)


def _choose_spans(spans: Tensor, allowed: Tensor, limit: int) -> Tensor:
    """Mark each span [batch, first, last] as TRIED or SKIPPED.

    In a tree, each span is the largest that begins at its first EDU or that ends at its
    last, so a few of each kind cover the likely ones, at every size.
    """
    spans = spans.masked_fill(~allowed, -torch.inf)
    chosen = torch.zeros_like(allowed)
    for axis in (1, 2):
        chosen.scatter_(axis, spans.topk(limit, axis).indices, True)
    return torch.where(chosen & allowed, TRIED, SKIPPED)


def _keep_tree(wanted: Tensor, heads: Tensor) -> None:
    """Write a tree's items into `wanted`, so that pruning leaves at least that tree.

    Its heads take their right dependents first.
    """
    n = heads.shape[1]
    edus = torch.arange(n, device=heads.device).expand_as(heads)
    # The first and last EDU under each EDU. Each round looks twice as far up the tree.
    firsts, lasts, ancestors = edus, edus, heads
    for _ in range(n.bit_length()):
        firsts = firsts.scatter_reduce(1, ancestors, firsts, "amin")
        lasts = lasts.scatter_reduce(1, ancestors, lasts, "amax")
        ancestors = ancestors.gather(1, ancestors)
    # The span that is made when each EDU's head takes it.
    on_the_right = edus > heads
    span_firsts = torch.where(on_the_right, heads, firsts)
    span_lasts = torch.where(on_the_right, lasts, lasts.gather(1, heads))
    wanted.view(len(heads), -1).scatter_(1, span_firsts * n + span_lasts, heads)


def _best_exits(arcs: Tensor) -> tuple[Tensor, Tensor]:
    """Give `left_exits` and `right_exits`, as PrunedChart defines them."""
    left = pad(arcs[..., :-1], (1, 0), value=-torch.inf).cummax(2).values
    right = pad(arcs[..., 1:], (0, 1), value=-torch.inf).flip(2).cummax(2).values
    as_root = arcs.diagonal(0, 1, 2)[..., None]
    return left.maximum(as_root), right.flip(2)


def _rank_siblings(heads: Tensor, times: Tensor) -> Tensor:
    """Number each head's dependents from 1, in the order of their times."""
    is_sibling = (heads[:, :, None] == heads[:, None]) & (times > 0)[:, None]
    is_no_later = times[:, :, None] >= times[:, None]
    return (is_sibling & is_no_later).sum(2)
