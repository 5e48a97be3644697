from dataclasses import replace

import pytest

from spacy_discodep.corpus import read_trees
from spacy_discodep.decoding import right_branching
from spacy_discodep.training.scoring import score_arcs, score_edus
from spacy_discodep.trees import Tree

GOLD = Tree(
    "a b c d",
    [(0, 1), (2, 3), (4, 5), (6, 7)],
    [0, 0, 1, 0],
    ["ROOT", "elab-addition", "cause", "joint"],
)


def totals(*pairs):
    scores = score_arcs(pairs)
    return scores["disc_uas"], scores["disc_las"], scores["disc_coarse_las"]


def test_with_gold_edus_scores_are_accuracies_and_the_root_counts():
    guess = replace(
        GOLD, heads=[0, 0, 1, 2], relations=["ROOT", "elab-aspect", "joint", "joint"]
    )
    assert totals((guess, GOLD)) == pytest.approx((3 / 4, 1 / 4, 2 / 4))
    assert score_arcs([(guess, GOLD)])["disc_las_per_type"]["joint"]["f"] == 0


def test_an_arc_needs_the_offsets_of_both_its_edus():
    guess = Tree(
        GOLD.text, [(0, 1), (2, 5), (6, 7)], [0, 0, 0], ["ROOT", "cause", "joint"]
    )
    # Two of three predicted arcs are right, and two of four gold ones are found.
    assert totals((guess, GOLD)) == pytest.approx((4 / 7,) * 3)
    assert score_edus([(guess, GOLD)]) == pytest.approx(
        {"edu_p": 1, "edu_r": 3 / 4, "edu_f": 6 / 7}
    )


def test_what_is_not_annotated_is_not_scored():
    partial = replace(
        GOLD, heads=[0, 0, None, 0], relations=["ROOT", None, None, "joint"]
    )
    guess = replace(GOLD, heads=[0, 0, 3, 0])
    assert totals(
        (guess, partial), (guess, Tree("a b c d", [], [], []))
    ) == pytest.approx((1, 1, 1))


def test_right_branching_gives_the_published_score(treebanks):
    gold = list(read_trees([treebanks / "scidtb" / "test" / "gold"]))
    pairs = [
        (replace(t, heads=right_branching(t.sentences, [0] * len(t))), t) for t in gold
    ]
    assert round(100 * totals(*pairs)[0], 1) == 52.4


def test_second_annotator_gives_the_published_scores(treebanks):
    sides = [
        read_trees([treebanks / "scidtb" / "test" / name])
        for name in ("second_annotate", "gold")
    ]
    uas, las, _ = totals(*zip(*sides, strict=True))
    assert (uas, las) == pytest.approx((0.802, 0.622), abs=0.002)
