import json

import pytest
import spacy


def test_scores_with_gold_edus_and_from_raw_text(
    discodep, root, tiny_weights, tmp_path
):
    output = tmp_path / "scores.json"
    printed = discodep(
        "evaluate", root / "assets/treebank", "--pretrained", tiny_weights, "-o", output
    )
    rows = [line.split() for line in printed.splitlines()]
    assert ["Segmentation", "F1", "-", "100.0"] in rows
    assert ["UAS", "100.0", "100.0"] in rows
    assert ["purpose", "100.0", "100.0", "100.0", "100.0"] in rows
    assert json.loads(output.read_text())["gold_edus"]["disc_las"] == 1


def test_parser_never_sees_the_gold_arcs(discodep, root, tiny_pipeline, tmp_path):
    output = tmp_path / "scores.json"
    arguments = [
        "--pipeline",
        tiny_pipeline,
        "--decoder",
        "right-branching",
        "-o",
        output,
    ]
    discodep("evaluate", root / "assets/treebank", *arguments)
    assert 0 < json.loads(output.read_text())["gold_edus"]["disc_uas"] < 0.8


def test_pipeline_without_a_parser_is_refused(discodep, root):
    with pytest.raises(SystemExit, match="has no discourse_parser"):
        discodep("evaluate", root / "assets/treebank", "--pipeline", "blank:en")


def test_export_makes_a_file_for_pretrained(
    discodep, root, tiny_pipeline, tmp_path, trees
):
    output = tmp_path / "mine.safetensors"
    discodep(
        "export",
        tiny_pipeline,
        root / "assets/treebank",
        "-o",
        output,
        "--n-clusters",
        3,
    )
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": str(output)})
    nlp.add_pipe("edu_cluster_tagger")
    docs = list(nlp.pipe(tree.text for tree in trees))
    assert [doc._.disc_heads for doc in docs] == [list(tree.heads) for tree in trees]
    assert {cluster for doc in docs for cluster in doc._.edu_clusters} == {0, 1, 2}
