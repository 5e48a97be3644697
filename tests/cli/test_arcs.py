"""discodep arcs, and summarize with a query."""

import csv
import json
from pathlib import Path

import pytest

from spacy_discodep.corpus import write_trees


@pytest.fixture
def parsed(marked, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    labels = ["", "causal-cause", "contingency-condition"]
    text = '=SUM(A1) is café ¦@once; =1+1, "so" ¦-5 it\nis.'
    probabilities = {
        "probabilities": [1, 0.9, 0.2],
        "relation_probabilities": [1, 0.6, 0.1],
    }
    tree = marked(text, [0, 0, 0], labels, id="+a", **probabilities)
    write_trees([tree, tree], Path("trees.jsonl"))
    return "trees.jsonl"


def test_records_go_to_stdout_or_a_file_and_can_be_filtered(discodep, parsed):
    def found(*options):
        lines = discodep("arcs", parsed, *options).splitlines()
        return [(arc["doc"], arc["edu"]) for arc in map(json.loads, lines)]

    assert found() == [(0, 1), (0, 2), (1, 1), (1, 2)]
    assert found("--relation", "cause", "--relation", "condition") == found()
    assert found("--relation", "condition") == [(0, 2), (1, 2)]
    assert found("--min-probability", 0.5) == [(0, 1), (1, 1)]
    assert found("--min-relation-probability", 0.5) == [(0, 1), (1, 1)]
    assert found("--min-relation-probability", 0.7) == []
    discodep("arcs", parsed, "-o", "arcs.jsonl")
    assert Path("arcs.jsonl").read_text("utf-8") == discodep("arcs", parsed)


def test_no_cell_of_a_sheet_is_a_formula(discodep, parsed):
    discodep("arcs", parsed, "-o", "arcs.CSV")
    with Path("arcs.CSV").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows[:2]] == ['\'@once; =1+1, "so"', "'-5 it\nis."]
    first = rows[0]
    assert (first["id"], first["head_text"]) == ("'+a", "'=SUM(A1) is café")
    assert (first["doc"], first["probability"], first["source"]) == ("0", "0.9", "")
    assert first["path"] == "trees.jsonl"


def test_a_sheet_with_no_rows_has_its_header(discodep, parsed):
    with pytest.warns(UserWarning, match="matches 'purpose'"):
        discodep("arcs", parsed, "--relation", "purpose", "-o", "arcs.csv")
    assert Path("arcs.csv").read_text("utf-8-sig").startswith('"doc","id",')


@pytest.mark.parametrize(
    ("output", "message"),
    [("notes.txt", "Name a .csv or a .jsonl"), ("trees.jsonl", "is also an input")],
)
def test_a_wrong_output_is_left_as_it_is(discodep, parsed, output, message):
    Path("notes.txt").write_text("Mine.")
    before = Path(output).read_bytes()
    with pytest.raises(SystemExit, match=message):
        discodep("arcs", parsed, "-o", output)
    assert Path(output).read_bytes() == before


def test_line_paragraphs_reaches_the_parser(discodep, tiny_weights):
    def texts(*options):
        arguments = ["-", "--pretrained", tiny_weights, "--relation", "ROOT", *options]
        text = b"The bakery\nopens at six"
        return json.loads(discodep("arcs", *arguments, stdin=text))["text"]

    assert texts() == "The bakery\nopens at six"
    assert texts("--line-paragraphs") in ("The bakery", "opens at six")


def test_text_is_parsed_first(discodep, tiny_weights):
    text = b"The ferry left.\n\nIt rained."
    lines = discodep("arcs", "-", "--pretrained", tiny_weights, stdin=text).splitlines()
    assert lines
    assert all(json.loads(line)["text"] in text.decode() for line in lines)


def test_a_query_chooses_the_summary(discodep, marked, tmp_path):
    tree = marked("Bees make honey.\n\nWasps make paper.")
    write_trees([tree], path := tmp_path / "a.jsonl")
    options = "--max-words", 3, "--query", "Who makes paper?"
    assert discodep("summarize", path, *options) == "[…] Wasps make paper.\n"
