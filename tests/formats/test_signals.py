"""Signals and secondary edges, in each format that has them."""

import json
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from spacy_discodep.trees import Tree, TreeError, detokenize
from spacy_discodep.trees.signals import SecondaryEdge, Signal
from spacy_discodep.trees.tree import hide_arcs

PREDICTED = Tree(
    '"However, we stay," said Zoë. It rained, so we did.',
    [(0, 19), (20, 29), (30, 40), (41, 51)],
    [0, 0, 0, 2],
    ["ROOT", "attribution-positive", "explanation-evidence", "causal-result"],
    id="sample",
    signals=(
        Signal(1, 8, "marker", None),
        Signal(20, 24, "cue", 1),
        Signal(25, 28, "source", 1),
        Signal(41, 43, "marker", 3),
    ),
)


def test_jsonl_keeps_signals_beside_a_users_keys_of_the_same_name(dump, load):
    users_fields = {"signals": [1], "secondary_edges": "mine"}
    tree = load(
        json.dumps(json.loads(dump(PREDICTED, "jsonl")) | users_fields), "jsonl"
    )
    assert tree.signals == PREDICTED.signals
    record = json.loads(dump(tree, "jsonl"))
    assert record.items() >= users_fields.items()
    assert record["disc_signals"][1] == {
        "start": 20,
        "end": 24,
        "kind": "cue",
        "edu": 1,
    }


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("signals", "so"),
        ("signals", [[41, 43]]),
        ("signals", [{"start": 41, "end": 99, "kind": "cue"}]),
        ("signals", [{"start": 41, "end": 43, "kind": "hint"}]),
        ("signals", [{"start": 41, "end": 43, "kind": "cue", "edu": 4}]),
        ("treebank_signals", [{"type": "a", "subtype": "b", "spans": [1, 2]}]),
        ("treebank_signals", [{"type": "a", "subtype": "b", "spans": [], "edge": 0}]),
        (
            "treebank_signals",
            [{"type": "a", "subtype": "b", "spans": [], "height": -9}],
        ),
        ("secondary_edges", [{"relation": "a", "source": 0}]),
    ],
)
def test_a_bad_list_in_jsonl_is_refused(dump, load, key, value):
    record = json.loads(dump(PREDICTED, "jsonl")) | {f"disc_{key}": value}
    with pytest.raises(TreeError, match=r"sample\.jsonl: .*(signal|edge)"):
        load(json.dumps(record), "jsonl")


RS4 = """<rst><header><relations>
<rel name="cause" type="rst"/><rel name="joint" type="multinuc"/>
</relations></header><body>
<segment id="9" parent="4" relname="cause">As it rained ,</segment>
<segment id="4" parent="5" relname="span">Zoë left</segment>
<segment id="1" parent="6" relname="joint">and so Bo stayed .</segment>
<group id="5" type="span" parent="6" relname="joint"/><group id="6" type="multinuc"/>
<secedges><secedge id="1-5" source="1" target="5" relname="result"/></secedges>
<signals>
<signal source="9" type="dm" subtype="dm" tokens="1" status="gold"/>
<signal source="9" type="graphical" subtype="layout" tokens=""/>
<signal source="1" type="semantic" subtype="antonymy" tokens="5,6,10"/>
<signal source="1" type="lexical" subtype="indicative_phrase" tokens="9,10"/>
<signal source="1-5" type="orphan" subtype="orphan" tokens="8"/>
</signals></body></rst>"""
RSD = (
    "1\tAs it rained ,\t0\t_\t_\t_\t2\tcause_r\t_\tdm-as-1-gold;graphical-layout-_-_\n"
    "2\tZoë left\t0\t_\t_\t_\t0\tROOT\t_\t_\n"
    "3\tand so Bo stayed .\t1\t_\t_\t_\t2\tjoint_m\t2:result:0:1:orphan-so-8-_\t"
    "semantic-antonymy-5-6,10-_;lexical-indicative_phrase-9-10-_\n"
)


def worded(tree):
    """Give a tree's signals with their words in place of their offsets."""
    return [(tree.text[start:end], kind, edu) for start, end, kind, edu in tree.signals]


def enhancements(tree):
    return Counter(tree.treebank_signals), tree.secondary_edges, tree.signals


def test_rs4_and_rsd_give_the_same_signals_and_edges(dump, load):
    tree = load(RS4, "rs4")
    wanted = [("As", "marker", 0), ("so", "marker", None), ("Bo stayed", "cue", 2)]
    assert worded(tree) == wanted
    assert tree.secondary_edges == (("result", 2, 1, 0, 1),)
    assert enhancements(load(RSD, "rsd")) == enhancements(tree)
    assert dump(tree, "rsd") == RSD


@pytest.mark.parametrize("way", ["rs4", "jsonl", "rsd"])
def test_every_signal_and_edge_comes_back_to_rs4(dump, load, way):
    tree = load(RS4, "rs4")
    xml = dump(load(dump(tree, way), way), "rs4")
    assert enhancements(load(xml, "rs4")) == enhancements(tree)
    assert '<secedge id="3-4" source="3" target="4" relname="result"' in xml
    assert '<rel name="result"' in xml


def test_a_signal_on_a_nucleus_stays_there_and_shows_no_arc(dump, load):
    tree = load(RS4.replace('source="9" type="dm"', 'source="5" type="dm"'), "rs4")
    assert "As" not in [words for words, *_ in worded(tree)]
    assert '<signal source="4" type="dm"' in dump(tree, "rs4")


@pytest.mark.parametrize("extension", ["rs4", "rsd"])
def test_predicted_signals_are_written_without_changing_the_text(dump, load, extension):
    tree = load(dump(PREDICTED, extension), extension)
    assert (tree.text, tree.signals) == (PREDICTED.text, PREDICTED.signals)


def test_signals_that_a_user_changed_are_written_as_changed(dump, load):
    tree = load(RS4, "rs4")
    tree = replace(tree, signals=(Signal(3, 5, "source", None), *tree.signals[1:]))
    again = load(dump(tree, "rsd"), "rsd")
    assert again.signals == tree.signals
    assert "antonymy" in [signal.subtype for signal in again.treebank_signals]


def test_signals_of_a_detokenised_tree_keep_their_words(dump, load):
    tree = load(RS4, "rs4")
    assert worded(load(dump(detokenize(tree), "rs4"), "rs4")) == worded(tree)


def test_hidden_arcs_take_their_signals_and_edges_along(load):
    assert not any(enhancements(hide_arcs(load(RS4, "rs4"))))


def conllu_of(*words):
    """Give CoNLL-U for words like "FORM [ARC]"."""
    return "".join(
        f"{i}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{f'Discourse={arc}' if arc else '_'}\n"
        for i, (form, _, arc) in enumerate((word.partition(" ") for word in words), 1)
    )


def test_conllu_gives_markers_sources_and_cues(load):
    text = conllu_of(
        "Bo attribution:1->2:0:sem-atsrc-1-gold+lex-indwd-2-_+syn-rpsp-3-_",
        "said",
        "if ROOT:2:0;cause:2->1:0:0:orp-if then-3,5-gold",
        "so",
        "then",
    )
    assert worded(load(text, "conllu")) == [
        ("Bo", "source", 0),
        ("said", "cue", 0),
        ("if", "marker", None),
        ("then", "marker", None),
    ]


def test_the_edu_that_replaces_an_empty_one_gets_its_signals(load):
    table = (
        "1\tGo\t0\t_\t_\t_\t0\tROOT\t2:cause:0:0:_\t_\n"
        "2\t \t0\t_\t_\t_\t1\tcause_r\t_\tdm-as-2-_\n"
        "3\tas said\t0\t_\t_\t_\t2\tjoint_m\t_\tlexical-indicative_word-3-_\n"
    )
    words = conllu_of(
        "Go ROOT:1:0",
        " cause:2->1:0:dm-as-3-_",
        "as joint_m:3->2:0:lex-indwd-4-_",
        "said",
    )
    for tree in load(table, "rsd"), load(words, "conllu"):
        assert worded(tree) == [("as", "marker", 1), ("said", "cue", None)]
    assert load(table, "rsd").secondary_edges == (("cause", 0, 1, 0, 0),)


@pytest.mark.parametrize(
    ("extension", "old", "new", "message"),
    [
        ("rs4", 'tokens="8"', 'tokens="12"', "node 1-5 .* from 1 to 11"),
        ("rs4", 'tokens="8"', 'tokens="so"', "node 1-5 .*'so'"),
        ("rs4", 'source="1-5"', 'source="77"', "source '77'"),
        ("rs4", 'target="5"', 'target="77"', "secedge 1-77"),
        ("rsd", "as-1-", "as-0-", "line 1 .* from 1 to 11"),
        ("rsd", "9-10", "10-9", "line 3 "),
        ("rsd", "9-10", "9-" + "9" * 5000, "line 3 "),
        ("rsd", "dm-as-1-gold", "as", "line 1 has 'as'"),
        ("rsd", "2:result", "7:result", "line 3 has the secondary edge"),
        ("conllu", "and-1-", "and-11-", "line 14 .* from 1 to 10"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_signal_or_edge_is_named(load, samples, extension, old, new, message):
    text = (samples | {"rs4": RS4, "rsd": RSD})[extension].replace(old, new)
    with pytest.raises(TreeError, match=message):
        load(text, extension)


def test_a_signals_words_may_be_listed_in_any_order(load):
    clicked = RS4.replace('"9,10"', '"10,9"').replace('"5,6,10"', '"10,6,5,6"')
    assert enhancements(load(clicked, "rs4")) == enhancements(load(RS4, "rs4"))


@pytest.mark.parametrize("extension", ["rs4", "rsd"])
@pytest.mark.parametrize("relation", ["x_m", "x_r", None])
def test_a_secondary_edge_keeps_its_whole_relation(dump, load, extension, relation):
    edges = (SecondaryEdge(relation, 3, 1, 0, 0),)
    text = dump(replace(PREDICTED, secondary_edges=edges), extension)
    assert load(text, extension).secondary_edges == edges


def test_rsd_refuses_an_edge_whose_relation_it_would_misread(dump):
    edges = (SecondaryEdge("a:b", 3, 1, 0, 0),)
    with pytest.raises(TreeError, match="EDU 4 has the relation 'a:b'"):
        dump(replace(PREDICTED, secondary_edges=edges), "rsd")


@pytest.fixture
def twin_edges(load):
    """A tree with two secondary edges that have the same ends, and a signal each."""
    return load(RSD.replace("so-8-_", "so-8-_|2:joint:0:1:orphan-and-7-_"), "rsd")


def test_two_edges_with_the_same_ends_each_keep_their_signals(dump, load, twin_edges):
    assert enhancements(load(dump(twin_edges, "rs4"), "rs4")) == enhancements(
        twin_edges
    )


def test_each_half_of_an_edges_id_is_a_node_as_rstweb_requires(dump, twin_edges):
    document = ElementTree.fromstring(dump(twin_edges, "rs4"))
    assert [edge.get("id") for edge in document.iter("secedge")] == ["3-4", "3-4"]
    nodes = {n.get("id") for tag in ("segment", "group") for n in document.iter(tag)}
    for signal in document.iter("signal"):
        assert set(signal.get("source").split("-")) <= nodes


def test_signals_that_fit_two_edges_go_to_the_first(dump, load, twin_edges):
    as_an_editor_saves_it = dump(twin_edges, "rs4").replace(' secedge="1"', "")
    tree = load(as_an_editor_saves_it, "rs4")
    assert tree.secondary_edges == twin_edges.secondary_edges
    assert [s.edge for s in tree.treebank_signals if s.type == "orphan"] == [0, 0]


def test_an_edge_is_found_by_any_id_that_the_file_gives_it(load):
    renamed = RS4.replace("1-5", "1-5.2")
    assert enhancements(load(renamed, "rs4")) == enhancements(load(RS4, "rs4"))
