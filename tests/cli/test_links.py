"""discodep links, and the links that evaluate scores and train learns."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest
import spacy

from spacy_discodep.corpus import write_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.trees.links import Link


@pytest.fixture
def tree(marked, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    links = [
        Link("cause", (12, 19), (0, 6), (7, 11), 0.9),
        Link("contrast", (0, 19), (21, 27), None, 0.4),
    ]
    return marked("We ran ¦when it fell. ¦=1+1 ok.", links=links, id="fall")


def test_stored_trees_give_their_links_without_a_model(discodep, tree, monkeypatch):
    monkeypatch.delattr(Recipe, "load")
    write_trees([tree, tree], Path("trees.spacy"))

    def found(*options):
        lines = discodep("links", "trees.spacy", *options).splitlines()
        return [(link["doc"], link["kind"]) for link in map(json.loads, lines)]

    assert found() == [(0, "cause"), (0, "contrast"), (1, "cause"), (1, "contrast")]
    assert found("--kind", "Contrast", "--kind", "purpose") == found()[1::2]
    assert found("--min-probability", 0.8) == found()[::2]
    with pytest.raises(SystemExit, match="no kind of link 'reason'"):
        found("--kind", "reason")


def test_a_sheet_has_each_link_with_its_place_and_no_formula(discodep, tree):
    write_trees([tree], Path("trees.jsonl"))
    discodep("links", "trees.jsonl", "-o", "links.csv")
    with Path("links.csv").open(encoding="utf-8-sig", newline="") as file:
        cause, contrast = csv.DictReader(file)
    assert cause == {
        "doc": "0",
        "id": "fall",
        "path": "trees.jsonl",
        "kind": "cause",
        "antecedent": "it fell",
        "consequent": "We ran",
        "marker": "when",
        "probability": "0.9",
        "context": "We ran when it fell.",
        "antecedent_start": "12",
        "antecedent_end": "19",
        "consequent_start": "0",
        "consequent_end": "6",
        "speaker": "",
        "time": "",
    }
    assert contrast["consequent"].startswith("'=1+1")


def test_evaluate_scores_links_by_kind(discodep, tree):
    write_trees([tree], Path("gold.jsonl"))
    write_trees([replace(tree, links=tree.links[:1])], Path("found.jsonl"))
    printed = discodep(
        "evaluate", "gold.jsonl", "--predicted", "found.jsonl", "-o", "s.json"
    )
    scores = json.loads(Path("s.json").read_text())["links"]
    assert (scores["cause"]["f"], scores["contrast"]["f"]) == (1.0, 0.0)
    assert (scores["all"]["p"], scores["all"]["r"], scores["side_words"]) == (1, 0.5, 2)
    assert "Links F1" in printed


def test_train_gives_a_link_head_to_a_model_that_had_none(discodep, tree, tiny_weights):
    write_trees([tree], Path("gold.jsonl"))
    options = "--dev", "gold.jsonl", "--pretrained", tiny_weights, "--steps", 3
    discodep("train", "gold.jsonl", *options, "-o", "model")
    assert "edu_links" in spacy.load("model")(tree.text).spans
