"""Eisner with valence against sums over every tree."""

import itertools
import math

import pytest
import torch
from torch.testing import assert_close

from spacy_discodep.decoding.valence import Rules, count_rules, count_tree


def generate(heads):
    """Count a tree's rules as the grammar makes them: inside out, and then a stop."""
    n = len(heads)
    attach, stop = torch.zeros(n, n, 2).double(), torch.zeros(n, 2, 2).double()
    for head in range(n):
        attach[head, head, 0] = heads[head] == head
        for side, outwards in enumerate([range(head - 1, -1, -1), range(head + 1, n)]):
            valence = 0
            for dependent in outwards:
                if heads[dependent] == head:
                    attach[dependent, head, valence] = 1
                    valence = 1
            stop[head, side, valence] = 1
    return Rules(attach, stop)


def random_scores(n, scale=1.0):
    return Rules(*(scale * torch.randn(s).double() for s in [(n, n, 2), (n, 2, 2)]))


@pytest.mark.parametrize("n", [1, 2, 3, 5])
def test_every_way_to_divide_a_document_matches_enumeration(enumerate_trees, n):
    torch.manual_seed(n)
    rules = {tuple(heads): generate(heads) for heads in enumerate_trees(n).tolist()}
    for inner in itertools.product([0, 1, 2, 70], repeat=n - 1):
        gaps = [0, *inner]
        units = {"gaps": [gaps]}
        allowed = enumerate_trees(n, gaps=gaps).tolist()
        used = [
            torch.stack(k)
            for k in zip(*(rules[tuple(h)] for h in allowed), strict=True)
        ]
        scores = random_scores(n)
        totals = sum((u * s).sum((1, 2, 3)) for u, s in zip(used, scores, strict=True))

        total, counts = count_rules(scores, **units)
        assert total == pytest.approx(totals.logsumexp(0).item())
        assert_close(list(counts), [u.movedim(0, -1) @ totals.softmax(0) for u in used])
        total, counts = count_rules(scores, **units, viterbi=True)
        assert total == pytest.approx(totals.max().item())
        assert_close(list(counts), [u[totals.argmax()] for u in used])


def test_any_tree_is_counted_as_it_is_generated(enumerate_trees):
    for heads in enumerate_trees(4, projective=False):
        assert_close(count_tree(heads), generate(heads.tolist()), check_dtype=False)


def test_long_documents_with_sharp_scores_stay_finite():
    torch.manual_seed(0)
    total, counts = count_rules(random_scores(120, scale=500.0))
    assert math.isfinite(total)
    assert_close(counts.attach.sum((1, 2)), torch.ones(120).double())


@pytest.mark.parametrize(
    ("score", "problem"), [(math.nan, "NaN"), (-math.inf, "no possible")]
)
def test_bad_scores_are_named(score, problem):
    scores = random_scores(3)
    scores.attach[1] = score
    with pytest.raises(ValueError, match=problem):
        count_rules(scores)


def test_a_negative_gap_is_refused():
    with pytest.raises(ValueError, match="negative gap"):
        count_rules(random_scores(3), gaps=[[0, -1, 0]])
