"""Joint decoding against every allowed tree under every order of attachment."""

import functools
import itertools
import random

import pytest
import torch

from spacy_discodep.decoding import TreeDistribution
from spacy_discodep.decoding.joint import best_attachments, best_bracketed_tree
from spacy_discodep.decoding.spans import span_marginals

UNPRUNED = {"heads_per_span": None, "spans_per_edu": None}


@pytest.fixture(autouse=True)
def seed():
    random.seed(0)
    torch.manual_seed(0)


def spans_of(heads, attachments):
    """The spans that the attachments make, or None if one of them has a hole."""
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
def test_without_pruning_it_matches_enumeration(enumerate_trees, n):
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
        heads, attachments = best_bracketed_tree(arcs, spans, gaps, **UNPRUNED)
        assert heads.tolist() in allowed
        assert gain_of(arcs, spans, heads, attachments) == pytest.approx(best)


def test_given_heads_get_their_best_order(enumerate_trees):
    arcs = torch.zeros(6, 6)
    for heads in enumerate_trees(6):
        spans = torch.randn(6, 6).double()
        lists = arcs.tolist(), spans.tolist(), heads.tolist()
        best = max(gain(*lists, b) for b in bracketings_of(tuple(heads.tolist())))
        found = gain_of(arcs, spans, heads, best_attachments(heads, spans))
        assert found == pytest.approx(best)


def test_between_equal_gains_the_right_comes_first():
    assert best_attachments([2] * 5, torch.zeros(5, 5)).tolist() == [4, 3, 0, 1, 2]


@pytest.mark.parametrize("limit", [1, 4])
@pytest.mark.parametrize("n", [7, 30, 200])
def test_pruning_keeps_a_valid_tree_that_is_no_worse_than_eisners(n, limit):
    for share in (0, 0.5, 0.97):
        gaps = torch.tensor(random.choices(range(5), [8, 4, 2, 1, 1], k=n))
        arcs, spans = torch.randn(2, n, n).double()
        forbidden = torch.rand(n, n) < share
        spared = TreeDistribution(torch.randn(1, n, n), gaps=gaps[None]).argmax[0]
        forbidden[range(n), spared] = False
        arcs[forbidden] = -torch.inf
        heads, attachments = best_bracketed_tree(
            arcs, spans, gaps, heads_per_span=limit, spans_per_edu=limit
        )
        eisner = TreeDistribution(arcs[None], gaps=gaps[None]).argmax[0]
        floor = gain_of(arcs, spans, eisner, best_attachments(eisner, spans))
        assert gain_of(arcs, spans, heads, attachments) >= floor - 1e-9
        only = torch.nn.functional.one_hot(heads, n).log()
        assert TreeDistribution(only[None], gaps=gaps[None]).log_partition == 0


def test_on_marginals_the_default_pruning_loses_little():
    gaps = torch.tensor(random.choices(range(3), [4, 2, 1], k=50))
    arcs = TreeDistribution(3 * torch.randn(1, 50, 50), gaps=gaps[None]).marginals[0]
    spans = span_marginals(3 * torch.randn(50, 50), gaps)
    pruned, exact = (
        gain_of(arcs, spans, *best_bracketed_tree(arcs, spans, gaps, **options))
        for options in ({}, UNPRUNED)
    )
    assert 0.99 * exact < pruned <= exact + 1e-9


def test_no_edus_give_an_empty_tree():
    empty = torch.zeros(0, 0)
    results = *best_bracketed_tree(empty, empty, []), best_attachments([], empty)
    assert [result.tolist() for result in results] == [[], [], []]


@pytest.mark.parametrize(
    "heads", [[0, 1, 1, 1], [1, 0, 2, 2], [1, 2, 3, 0], [0, 3, 0, 0], [0, 4, 0, 0]]
)
def test_heads_that_are_no_projective_tree_are_refused(heads):
    with pytest.raises(ValueError, match="tree without crossing arcs"):
        best_attachments(heads, torch.zeros(4, 4))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"arc_gains": torch.full((3, 3), -torch.inf)}, "no possible tree"),
        ({"arc_gains": torch.full((3, 3), torch.nan)}, "NaN"),
        ({"span_gains": torch.full((3, 3), -torch.inf)}, "must be finite"),
        ({"span_gains": torch.zeros(4, 4)}, "3 EDUs, but span_gains for 4"),
        ({"gaps": [0, -1, 0]}, "negative"),
        ({"heads_per_span": 0}, "at least 1"),
    ],
)
def test_bad_input_is_refused(options, message):
    gains = {"arc_gains": torch.zeros(3, 3), "span_gains": torch.zeros(3, 3)}
    with pytest.raises(ValueError, match=message):
        best_bracketed_tree(**gains | options)
