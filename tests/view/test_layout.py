"""What the views decide before a browser draws them."""

import random
from itertools import combinations

import pytest

from spacy_discodep.trees import Tree
from spacy_discodep.view.layout import lay_out
from spacy_discodep.view.page import make_page


def make_tree(heads, relations=None, **others):
    """Make a tree whose EDUs are one letter each."""
    edus = [(i, i + 1) for i in range(len(heads))]
    return Tree(
        "a" * len(heads), edus, heads, relations or ["x"] * len(heads), **others
    )


@pytest.mark.parametrize(
    ("gold", "predicted", "warns"),
    [
        ("cause elab-addition", "causal-cause joint-list", True),
        ("mode-means topic-question", "causal-cause joint-list", False),
        ("mode-means topic-question", "joint-list joint-list", False),
        ("ours ours", "theirs other", True),
        ("ours rare", "ours ours", False),
    ],
)
def test_warning_is_for_other_label_sets_and_not_for_mistakes(gold, predicted, warns):
    gold_tree = make_tree([0, 0, 0], ["ROOT", *gold.split()])
    predicted_tree = make_tree([0, 0, 0], ["ROOT", *predicted.split()])
    assert ("label sets differ" in make_page([(gold_tree, predicted_tree)])) == warns


def test_arcs_share_a_lane_only_as_one_trunk():
    rng = random.Random(2)
    tree = make_tree([max(0, i - rng.choice([1, 1, 2, 3, 9])) for i in range(60)])
    arcs = [arc for arc in lay_out(tree) if arc.lane]
    for first, second in combinations(arcs, 2):
        overlap = max(first.top, second.top) < min(first.bottom, second.bottom)
        if overlap and first.lane == second.lane:
            assert first.head == second.head


def test_unsure_arcs_fade():
    tree = make_tree([0, 0, 0], probabilities=[1.0, 1.0, 0.3])
    _, sure, unsure = lay_out(tree)
    assert unsure.opacity < sure.opacity == 1
