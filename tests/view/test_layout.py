"""What the views decide before a browser draws them."""

import random

import pytest

from spacy_discodep.trees import Tree
from spacy_discodep.view.layout import lay_out
from spacy_discodep.view.page import make_page


def line_up(heads, relations=None, **others):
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
    trees = (line_up([0] * 3, ["ROOT", *r.split()]) for r in (gold, predicted))
    assert ("label sets differ" in make_page([tuple(trees)])) == warns


def test_arcs_share_a_lane_only_as_one_trunk():
    rng = random.Random(2)
    tree = line_up([max(0, i - rng.choice([1, 1, 2, 3, 9])) for i in range(60)])
    arcs = [arc for arc in lay_out(tree) if arc.lane]
    for a in arcs:
        for b in arcs:
            overlap = max(a.ends[0], b.ends[0]) < min(a.ends[1], b.ends[1])
            assert not (overlap and a.lane == b.lane) or a.head == b.head


def test_unsure_arcs_fade():
    tree = line_up([0, 0, 0], probabilities=[1.0, 1.0, 0.3])
    _, sure, unsure = lay_out(tree)
    assert unsure.opacity < sure.opacity == 1
