"""Reading links from the `PDTB=` relations of CoNLL-U, and from JSONL's "disc_links"."""

import json
from collections import Counter

import pytest

from spacy_discodep.corpus import read_trees
from spacy_discodep.trees import TreeError


def read(tmp_path, relations):
    misc = {1: "Discourse=ROOT:1", 3: "Discourse=causal-cause:2->1"}
    if relations is not None:
        misc[3] += f"|PDTB={relations}"
    lines = [
        "\t".join([str(i), word, *"_______", misc.get(i, "_")])
        for i, word in enumerate(["It", "burst", "as", "it", "froze"], 1)
    ]
    path = tmp_path / "pipe.conllu"
    path.write_text("\n".join(lines) + "\n\n")
    [tree] = read_trees([path])
    return tree


@pytest.mark.parametrize(
    ("sense", "kind", "antecedent"),
    [
        ("Contingency.Cause.Reason", "cause", "it froze"),
        ("Contingency.Cause.Result ", "cause", "It burst"),
        ("Contingency.Cause+belief.Reason+belief", "cause", "it froze"),
        ("Contingency.Condition.Arg1-as-cond", "condition", "It burst"),
        ("Contingency.Condition.Arg2-as-cond", "condition", "it froze"),
        ("Contingency.Negative-condition.Arg2-as-negCond", "condition", "it froze"),
        ("Expansion.Exception.Arg2-as-except", "condition", "it froze"),
        ("Contingency.Purpose.Arg2-as-goal", "purpose", "it froze"),
        ("Comparison.Concession.Arg1-as-denier", "contrast", "it froze"),
        ("Comparison.Concession.Arg2-as-denier", "contrast", "It burst"),
        ("Comparison.Contrast", "contrast", "It burst"),
    ],
)
def test_a_sense_gives_the_kind_and_the_roles(tmp_path, sense, kind, antecedent):
    other = "Explicit:Temporal.Synchronous:as:3:1-2:4-5"
    tree = read(tmp_path, f"{other};Explicit:{sense}:as:3:1-2:4,5")
    [link] = tree.links
    assert link.kind == kind
    assert tree.text[slice(*link.antecedent)] == antecedent
    assert tree.text[slice(*link.marker)] == "as"


def test_an_implicit_relation_has_no_marker(tmp_path):
    [link] = read(tmp_path, "Implicit:Contingency.Cause.Reason:because:_:1-2:3-5").links
    assert link.marker is None


def test_no_links_differ_from_no_annotation(tmp_path):
    assert read(tmp_path, "EntRel:EntRel:_:_:1-2:3-5").links == ()
    assert read(tmp_path, None).links is None


@pytest.mark.parametrize(
    "relation",
    [
        "Explicit:Contingency.Cause.Reason",
        "Explicit:Contingency.Cause.Reason:as:3:1-2:4-9",
    ],
)
def test_a_damaged_relation_is_refused_with_its_line(tmp_path, relation):
    with pytest.raises(TreeError, match=r"pipe\.conllu.*line 3"):
        read(tmp_path, relation)


def jsonl_with(**keys):
    edus = [{"start": 0, "end": 8}, {"start": 9, "end": 20}]
    return json.dumps({"text": "It burst as it froze", "edus": edus, **keys})


CAUSE = {"kind": "cause", "antecedent": [12, 20], "consequent": [0, 8]}


@pytest.mark.parametrize("keys", [{}, {"disc_links": None}, {"disc_links": []}])
def test_jsonl_tells_no_links_from_links_that_the_arcs_imply(load, dump, keys):
    tree = load(dump(load(jsonl_with(**keys), "jsonl"), "jsonl"), "jsonl")
    assert tree.links == (() if keys.get("disc_links") == [] else None)


def test_the_links_of_jsonl_are_read_in_text_order(load):
    later = {"kind": "purpose", "antecedent": [15.0, 20.0], "consequent": [12, 14]}
    tree = load(jsonl_with(disc_links=[later, CAUSE | {"marker": [9, 11]}]), "jsonl")
    assert [link[:4] for link in tree.links] == [
        ("cause", (12, 20), (0, 8), (9, 11)),
        ("purpose", (15, 20), (12, 14), None),
    ]


@pytest.mark.parametrize(
    "change",
    [{"kind": "reason"}, {"antecedent": [12, 99]}, {"consequent": 0}, {"marker": "as"}],
)
def test_a_bad_link_in_jsonl_is_refused(load, change):
    with pytest.raises(TreeError, match=r"sample\.jsonl: .*link"):
        load(jsonl_with(disc_links=[CAUSE | change]), "jsonl")


def test_a_probability_that_is_not_a_number_is_unknown(load):
    tree = load(jsonl_with(disc_links=[CAUSE | {"probability": float("nan")}]), "jsonl")
    assert tree.links[0].probability is None


def test_every_relation_of_our_senses_in_a_document_of_gum_is_a_link(treebanks):
    path = treebanks / "gum" / "dep" / "GUM_news_iodine.conllu"
    [tree] = read_trees([path])
    text, kinds = path.read_text("utf-8"), Counter(link.kind for link in tree.links)
    assert kinds["cause"] == text.count(":Contingency.Cause.") > 0
    assert kinds["purpose"] == text.count(":Contingency.Purpose.")
