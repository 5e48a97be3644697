import re
from dataclasses import replace

import pytest

from spacy_discodep.corpus import read_trees
from spacy_discodep.decoding import right_branching
from spacy_discodep.training.scoring import score_edus, score_trees
from spacy_discodep.trees import Tree

GOLD = Tree(
    "a b c d",
    [(0, 1), (2, 3), (4, 5), (6, 7)],
    [0, 0, 1, 0],
    ["ROOT", "elab-addition", "cause", "joint"],
)


def totals(*pairs):
    scores = score_trees(pairs)
    return scores["disc_uas"], scores["disc_las"], scores["disc_coarse_las"]


def test_with_gold_edus_scores_are_accuracies_and_the_root_counts():
    guess = replace(
        GOLD, heads=[0, 0, 1, 2], relations=["ROOT", "elab-aspect", "joint", "joint"]
    )
    assert totals((guess, GOLD)) == pytest.approx((3 / 4, 1 / 4, 2 / 4))
    assert score_trees([(guess, GOLD)])["disc_las_per_type"]["joint"]["f"] == 0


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


def parseval(pairs):
    return [score for key, score in score_trees(pairs).items() if "parseval" in key]


def test_parseval_counts_spans_nuclearity_and_relation_classes():
    gold = replace(GOLD, attachments=[0, 1, 1, 2])
    # (b c) has the wrong nuclearity, (a b c) the right class, and the root the wrong one.
    guess = replace(
        GOLD, heads=[0, 2, 0, 0], relations=["ROOT", "cause", "elab-aspect", "list"]
    )
    scores = parseval([(guess, gold), (guess, GOLD)])
    assert scores == pytest.approx([1, 2 / 3, 2 / 3, 1 / 3, 0])
    assert set(parseval([(guess, GOLD)])) == {None}


def test_parseval_matches_nodes_by_their_characters_and_branches_lists_rightwards():
    relations = ["ROOT", "joint", "joint", "joint"]
    gold = replace(GOLD, heads=[0] * 4, relations=relations, attachments=[0, 1, 1, 1])
    guess = Tree(GOLD.text, [(0, 3), (4, 5), (6, 7)], [0, 0, 1], relations[:3])
    # Both predicted nodes are among the three gold ones: (a b c d) and (c d).
    assert score_trees([(guess, gold)])["parseval_f"] == pytest.approx(4 / 5)


@pytest.mark.parametrize("heads", [[0, 0, 1, 1], [1, 1, 1, 1]])
def test_parseval_ignores_where_an_unannotated_title_is_put(heads):
    gold = replace(GOLD, heads=[None, 1, 1, 1], attachments=[0, 0, 1, 2])
    guess = replace(GOLD, heads=heads, attachments=[1, 1, 2, 3])
    assert score_trees([(guess, gold)])["parseval_f"] == pytest.approx(1)


def test_gums_gold_arcs_bracketed_by_the_rule_give_the_known_parseval(treebanks):
    listed = (treebanks / "gum/splits.md").read_text("utf-8").split("## test")[1]
    names = re.findall(r"GUM_(?!reddit)\w+", listed.split("##")[0])
    gold = read_trees(treebanks / f"gum/dep/{name}.conllu" for name in names)
    pairs = [(replace(t, attachments=None, multinuclear=None), t) for t in gold]
    scores = parseval(pairs)[:4]
    assert scores == pytest.approx([0.931, 0.890, 0.894, 0.890], abs=0.01)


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
