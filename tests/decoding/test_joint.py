"""Joint decoding against every allowed tree under every order of attachment."""

import functools
import itertools
import random

import pytest
import torch

from spacy_discodep.decoding import TreeDistribution, joint, joint_torch
from spacy_discodep.decoding.spans import span_marginals

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def on_the_device(*gains, **options):
    """Decode with the back end of a GPU, on a card if there is one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(joint, "joint_numba", joint_torch)
        found = joint.best_bracketed_trees(*(g.to(DEVICE) for g in gains), **options)
    return [part.cpu() for part in found]


@pytest.fixture(params=[joint.best_bracketed_trees, on_the_device])
def best_tree(request):
    def best_tree(arcs, spans, gaps, **options):
        found = request.param(arcs[None], spans[None], gaps=[list(gaps)], **options)
        return [part[0] for part in found]

    return best_tree


@pytest.fixture(autouse=True)
def seed():
    random.seed(0)
    torch.manual_seed(0)


def spans_of(heads, attachments):
    """Give the spans that the attachments make, or None if one of them has a hole."""
    spans = []

    def grow(head):
        edus = {head}
        dependents = [d for d, h in enumerate(heads) if h == head != d]
        for rank, edu in enumerate(sorted(dependents, key=attachments.__getitem__), 1):
            assert attachments[edu] == rank
            edus = edus | grow(edu)
            spans.append(edus)
        return edus

    [root] = [edu for edu, head in enumerate(heads) if edu == head]
    assert attachments[root] == 0
    assert len(grow(root)) == len(heads)
    if all(max(edus) - min(edus) + 1 == len(edus) for edus in spans):
        return [(min(edus), max(edus)) for edus in spans]
    return None


@functools.cache
def bracketings_of(heads):
    """List the spans of a tree under each order of attachment that leaves no hole."""
    families = [
        [d for d, h in enumerate(heads) if h == head != d] for head in set(heads)
    ]
    found = []
    for orders in itertools.product(*map(itertools.permutations, families)):
        ranks = {edu: rank for order in orders for rank, edu in enumerate(order, 1)}
        found.append(spans_of(heads, [ranks.get(edu, 0) for edu in range(len(heads))]))
    return [spans for spans in found if spans is not None]


def gain(arcs, spans, heads, bracketing):
    arc_gain = sum(arcs[edu][head] for edu, head in enumerate(heads))
    return arc_gain + sum(spans[first][last] for first, last in bracketing)


def gain_of(arcs, spans, heads, attachments):
    heads = heads.tolist()
    bracketing = spans_of(heads, attachments.tolist())
    return gain(arcs.tolist(), spans.tolist(), heads, bracketing)


@pytest.mark.parametrize("n", [1, 2, 3, 4, 5, 6])
def test_without_pruning_it_matches_enumeration(enumerate_trees, best_tree, n):
    for _ in range(25):
        gaps = random.choices([0, 1, 2, 9], [4, 2, 1, 1], k=n)
        allowed = enumerate_trees(n, gaps=gaps).tolist()
        arcs, spans = (
            torch.randn(2, n, n).double().round(decimals=random.choice([0, 5]))
        )
        forbidden = torch.rand(n, n) < random.choice([0, 0.5])
        forbidden[range(n), random.choice(allowed)] = False
        arcs[forbidden] = -torch.inf
        spans[torch.ones(n, n).tril().bool()] = torch.nan
        lists = arcs.tolist(), spans.tolist()
        best = max(
            gain(*lists, h, b) for h in allowed for b in bracketings_of(tuple(h))
        )
        heads, attachments = best_tree(arcs, spans, gaps)
        assert heads.tolist() in allowed
        assert gain_of(arcs, spans, heads, attachments) == pytest.approx(best)


def right_first(heads):
    """Give the attachments with which each head takes its right dependents first."""
    edus = range(len(heads))
    order = sorted(edus, key=lambda edu: (edu < heads[edu], abs(edu - heads[edu])))
    families = [[d for d in order if heads[d] == h != d] for h in edus]
    ranks = {d: rank for family in families for rank, d in enumerate(family, 1)}
    return torch.tensor([ranks.get(edu, 0) for edu in edus])


@pytest.mark.parametrize("limit", [1, 4])
@pytest.mark.parametrize("n", [7, 30, 70])
def test_pruning_keeps_a_valid_tree_that_is_no_worse_than_eisners(best_tree, n, limit):
    for share in (0, 0.5, 0.97):
        gaps = torch.tensor([random.choices(range(5), [8, 4, 2, 1, 1], k=n)])
        arcs, spans = torch.randn(2, n, n).double()
        forbidden = torch.rand(n, n) < share
        spared = TreeDistribution(torch.randn(1, n, n), gaps=gaps).argmax[0]
        forbidden[range(n), spared] = False
        arcs[forbidden] = -torch.inf
        heads, attachments = best_tree(arcs, spans, gaps[0], limit=limit)
        eisner = TreeDistribution(arcs[None], gaps=gaps).argmax[0]
        floor = gain_of(arcs, spans, eisner, right_first(eisner.tolist()))
        assert gain_of(arcs, spans, heads, attachments) >= floor - 1e-9
        only = torch.nn.functional.one_hot(heads, n).log()
        assert TreeDistribution(only[None], gaps=gaps).log_partition == 0


@pytest.mark.parametrize("limit", [1, 2, 8])
@pytest.mark.parametrize("decimals", [0, 9], ids=["ties", "no ties"])
def test_a_batch_gets_the_same_trees_from_both_back_ends(limit, decimals):
    lengths = [24, 1, 2, 13, 23, 9]
    arcs, spans = torch.randn(2, 6, 24, 24).double()
    arcs = arcs.round(decimals=decimals)
    # Which of two equal spans is tried is up to the device.
    spans = spans.round(decimals=decimals if DEVICE == "cpu" else 9)
    options = {"lengths": lengths, "gaps": torch.randint(3, (6, 24)), "limit": limit}
    heads, attachments = joint.best_bracketed_trees(arcs, spans, **options)
    torch.testing.assert_close(
        on_the_device(arcs, spans, **options), [heads, attachments]
    )
    for i, n in enumerate(lengths):
        assert spans_of(heads[i, :n].tolist(), attachments[i, :n].tolist()) is not None


def test_on_marginals_the_default_pruning_loses_little():
    gaps = torch.tensor([random.choices(range(3), [4, 2, 1], k=50)])
    arcs = TreeDistribution(3 * torch.randn(1, 50, 50), gaps=gaps).marginals
    spans = span_marginals(3 * torch.randn(50, 50))[None]
    found = (joint.best_bracketed_trees(arcs, spans, None, gaps, k) for k in (8, 50))
    pruned, exact = (gain_of(arcs[0], spans[0], h[0], order[0]) for h, order in found)
    assert 0.99 * exact < pruned <= exact + 1e-9


@pytest.mark.parametrize(
    ("gain", "message"), [(-torch.inf, "no possible tree"), (torch.nan, "NaN")]
)
def test_bad_gains_are_refused(best_tree, gain, message):
    with pytest.raises(ValueError, match=message):
        best_tree(torch.full((3, 3), gain), torch.zeros(3, 3), [0, 0, 0])
