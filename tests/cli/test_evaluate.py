import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest
import spacy
from typer.testing import CliRunner

from spacy_discodep.cli import app
from spacy_discodep.corpus import write_trees
from spacy_discodep.trees import TreeError


def evaluate(*arguments):
    command = ["evaluate", *map(str, arguments)]
    result = CliRunner().invoke(app, command, catch_exceptions=False)
    rows = [" ".join(line.split()) for line in result.stdout.splitlines()]
    return rows, result.stderr


def test_scores_with_gold_edus_and_from_raw_text(
    discodep, root, tiny_weights, tmp_path
):
    output = tmp_path / "scores.json"
    printed = discodep(
        "evaluate", root / "assets/treebank", "--pretrained", tiny_weights, "-o", output
    )
    rows = [" ".join(line.split()) for line in printed.splitlines()]
    assert "Segmentation F1 - - 100.0 100.0 to 100.0" in rows
    assert "UAS" + " 100.0 100.0 to 100.0" * 2 in rows
    assert "purpose" + " 100.0" * 4 in rows
    assert json.loads(output.read_text())["gold_edus"]["disc_las"] == 1


@pytest.mark.parametrize("name", ["masked.jsonl", "masked.spacy"])
def test_a_masked_corpus_that_was_stored_is_not_scored(trees, tmp_path, name):
    masked = replace(trees[0], text=re.sub(r"\w", "_", trees[0].text))
    write_trees([masked, trees[1]], path := tmp_path / name)
    with pytest.raises(TreeError, match=f"{name}, document bakery: the text is masked"):
        evaluate(path, "--predicted", path)
    rows, _ = evaluate(path, "--predicted", path, "--skip-invalid")
    assert any(row.startswith("UAS 100.0") for row in rows)


def test_scores_are_written_when_nobody_reads_the_report(root, tmp_path):
    gold, output = root / "assets/treebank", tmp_path / "scores.json"
    command = ["evaluate", gold, "--predicted", gold, "-o", output]
    with subprocess.Popen(
        [sys.executable, "-m", "spacy_discodep", *command], stdout=subprocess.PIPE
    ) as process:
        process.stdout.close()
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


def test_two_annotators_pair_up_whatever_their_spacing(root):
    first, second = (root / "tests/cases/formats" / n for n in ("first", "second"))
    with pytest.raises(ValueError, match=r"road has no predicted .* --skip-invalid"):
        evaluate(first, "--predicted", second)
    for gold, other, *flags in (first, second, "--skip-invalid"), (second, first):
        rows, messages = evaluate(gold, "--predicted", other, *flags)
        assert {"Score Gold EDUs", "UAS 100.0", "Parseval F 100.0"} <= set(rows)
        assert "road" in messages


def test_parseval_is_given_both_ways_with_a_note_on_what_the_format_lacks(
    trees, tiny_weights, tmp_path
):
    write_trees(trees, tmp_path / "gold", format="rs3")
    output = tmp_path / "scores.json"
    rows, messages = evaluate(
        tmp_path / "gold", "--pretrained", tiny_weights, "-o", output
    )
    scores = json.loads(output.read_text())
    both = [
        f"{100 * scores[key]['parseval_f']:.1f}" for key in ("gold_edus", "raw_text")
    ]
    [row] = [row.split() for row in rows if row.startswith("Parseval F ")]
    assert row[2::4] == both
    assert "marks no paragraphs in 6 of 6" in rows[1] and "sentences" not in rows[2]
    assert "labels" not in messages


def test_other_labels_than_the_models_get_a_warning(trees, tiny_weights, tmp_path):
    tree = replace(trees[0], relations=["Grund"] * len(trees[0]), attachments=None)
    write_trees([tree], tmp_path / "a.jsonl")
    rows, messages = evaluate(tmp_path / "a.jsonl", "--pretrained", tiny_weights)
    assert "not the treebank's" in messages and "such as Grund" in messages
    assert not any("Parseval" in row or "interval" in row for row in rows)


def test_the_probabilities_of_relations_are_reported(trees, tmp_path):
    tree = replace(trees[0], relation_probabilities=[0.75] * len(trees[0]))
    write_trees([tree], path := tmp_path / "a.jsonl")
    rows, _ = evaluate(path, "--predicted", path)
    assert "Expected calibration error: 0.250" in rows
    assert "At disc_rel_probs of 0.5 or more Arcs Precision" in rows


def test_lang_picks_the_tokeniser(root, tiny_weights):
    with pytest.raises(ValueError, match="no tokenizer ready for --lang nosuch"):
        evaluate(
            root / "assets/treebank", "--pretrained", tiny_weights, "--lang", "nosuch"
        )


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


def test_two_parsers_are_compared_and_plots_are_drawn(
    discodep, root, tiny_weights, tiny_pipeline, tmp_path
):
    arguments = ["--pretrained", tiny_weights, "--versus", tiny_pipeline]
    printed = discodep(
        "evaluate", root / "assets/treebank", *arguments, "--plots", tmp_path
    )
    rows = [" ".join(line.split()) for line in printed.splitlines()]
    assert "Gold EDUs: UAS +0.0 0.0 to 0.0 1.000" in rows
    assert "root 6 100.0 100.0" in rows
    assert {path.name for path in tmp_path.glob("*.png")} == {
        "calibration.png",
        "confusion.png",
    }


def test_second_annotator_of_scidtb_has_the_published_scores(
    discodep, treebanks, tmp_path
):
    test, output = treebanks / "scidtb" / "test", tmp_path / "scores.json"
    discodep(
        "evaluate", test / "gold", "--predicted", test / "second_annotate", "-o", output
    )
    scores = json.loads(output.read_text())["gold_edus"]
    # 80.2 and 62.2, but for the one EDU that has no gold head, which we leave out.
    assert scores["disc_uas"] == pytest.approx(1699 / 2117)
    assert scores["disc_las"] == pytest.approx(1318 / 2117)


def test_export_stores_the_temperature_that_it_fits(
    discodep, root, tiny_weights, tmp_path
):
    trees, output = root / "assets/treebank", tmp_path / "mine.safetensors"
    arguments = ["--dev", trees, "--n-clusters", 2, "-o", output]
    printed = discodep("export", tiny_weights, trees, *arguments)
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("discourse_parser", config={"pretrained": str(output)})
    assert parser.module.temperature != 1
    assert f"temperature is {parser.module.temperature:g}." in printed
