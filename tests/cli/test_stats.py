import json
from statistics import fmean

import pytest

from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.trees import Tree
from spacy_discodep.trees.measures import count_leaves, longest_path


def test_stats_prints_shapes_and_labels_as_text(discodep, tmp_path):
    edus = [(0, 1), (2, 3), (4, 5), (6, 7)]
    relations = ["ROOT", "[bold]a", "b", "b"]
    crossing = Tree("a b c d", edus, [0, 0, 0, 1], relations, [0, 0, 1, 1])
    bare = Tree("a b c d", edus, [None] * 4, [None] * 4)
    write_trees([crossing, bare], tmp_path / "trees.jsonl")
    rows = [" ".join(line.split()) for line in discodep("stats", tmp_path).splitlines()]
    assert {
        "Documents 2",
        "EDUs without a head 4",
        "Mean longest path 3.000",
        "Mean share of leaves 0.400",
        "Projective trees 0",
        "Trees of gap degree 1 1",
        "Arcs that break up sentences 1",
        "Arcs that break up paragraphs -",
        "[bold]a 1 25.0",
    } <= set(rows)


def test_scidtb_has_31_non_projective_trees(discodep, treebanks):
    folders = [treebanks / "scidtb" / s for s in ("train", "dev/gold", "test/gold")]
    figures = json.loads(discodep("stats", *folders, "--json"))
    assert (figures["projective"], figures["non_projective"]) == (1018, 31)
    assert figures["gap_degree"] == figures["edge_degree"] == {"0": 1018, "1": 31}


@pytest.mark.parametrize(
    ("split", "path", "leaves"), [("dev", 4.474, 0.450), ("test", 4.447, 0.455)]
)
def test_fus_gold_figures_leave_out_each_last_edu(treebanks, split, path, leaves):
    trees = read_trees([treebanks / "scidtb" / split / "gold"])
    cut = [[*tree.heads[:-1], None] for tree in trees]
    assert fmean(map(longest_path, cut)) == pytest.approx(path, abs=0.007)
    # The last EDU is still a node where it is another's head.
    shares = [count_leaves(h) / (len(h) + (len(h) - 1 in h)) for h in cut]
    assert fmean(shares) == pytest.approx(leaves, abs=0.001)
