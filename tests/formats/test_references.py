"""Against the real treebanks, and against rst2dep."""

import re
import sys
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from unittest.mock import MagicMock

import pytest

from spacy_discodep.corpus import read_trees
from spacy_discodep.formats import read
from spacy_discodep.trees import Tree
from spacy_discodep.trees.brackets import binarize, bracket


@pytest.fixture
def rst2dep(monkeypatch):
    if find_spec("rst2dep") is None:
        pytest.skip("needs rst2dep: pip install --no-deps rst2dep==1.4.0.1")
    # This module alone needs Stanza, and the conversions under test don't use it.
    monkeypatch.setitem(sys.modules, "rst2dep.rst2rels", MagicMock())
    return import_module("rst2dep")


@pytest.fixture(scope="module")
def gum(treebanks):
    """Each document's .rs4 path, and the tree of its .rsd."""
    folder = treebanks / "gum/rst"
    paths = sorted(folder.glob("dependencies/GUM_*.rsd"))
    assert paths
    return [(folder / f"rstweb/{path.stem}.rs4", next(read(path))) for path in paths]


def arcs(tree):
    return list(zip(tree.heads, tree.relations, strict=True))


def test_all_gum_constituents_give_the_arcs_of_their_rsd(treebanks, gum):
    for rs4, expected in gum:
        for path in (rs4, treebanks / f"gum/rst/lisp_nary/{rs4.stem}.dis"):
            [tree] = read(path)
            assert arcs(tree) == arcs(expected), path
            assert tree.multinuclear == expected.multinuclear, path
            assert tree.attachments == expected.attachments is not None, path


def test_gum_binarised_to_the_right_is_its_binary_trees(treebanks, gum):
    for _, tree in gum[::5]:
        [binary] = read(treebanks / f"gum/rst/lisp_binary/{tree.id}.dis")
        ours = {
            (left.first, node.last, node.nuclearity, node.relation)
            for left, node in binarize(bracket(tree))
        }
        theirs = bracket(binary)[len(binary) :]
        assert ours == {(n.first, n.last, n.nuclearity, n.relation) for n in theirs}


def test_gum_conllu_gives_its_text_and_the_arcs_of_its_rsd(treebanks, gum):
    for _, expected in gum[::5]:
        path = treebanks / f"gum/dep/{expected.id}.conllu"
        [tree] = read(path)
        sentences = re.findall("^# text = (.*)", path.read_text("utf-8"), re.MULTILINE)
        assert tree.text.replace("\n\n", " ") == " ".join(sentences)
        assert arcs(tree) == arcs(expected)
        assert tree.attachments == expected.attachments


def signalled(tree):
    """Give a tree's signals without counting whitespace, which the formats differ in."""
    return [
        (
            len("".join(tree.text[:a].split())),
            "".join(tree.text[a:b].split()),
            kind,
            edu,
        )
        for a, b, kind, edu in tree.signals
    ]


def test_three_formats_of_gum_give_the_same_signals(treebanks, gum):
    for path, expected in gum[::5]:
        # Its group ids have a gap, and GUM's converter took signals to other nodes.
        if expected.id != "GUM_conversation_gossip":
            [tree], [words] = (
                read(path),
                read(treebanks / f"gum/dep/{expected.id}.conllu"),
            )
            assert signalled(tree) == signalled(words) == signalled(expected) != []
            assert set(tree.secondary_edges) == set(expected.secondary_edges)


def test_gum_keeps_its_signals_and_secondary_edges(dump, treebanks, load, gum):
    def columns(text):
        return [line.split("\t")[8:] for line in text.splitlines() if line]

    for path, table in gum[::10]:
        [tree] = read(path)
        xml = dump(load(dump(tree, "jsonl"), "jsonl"), "rs4")
        again = load(xml, "rs4")
        assert xml.count("<signal ") == path.read_text("utf-8").count("<signal ")
        assert again.treebank_signals == tree.treebank_signals
        assert again.secondary_edges == tree.secondary_edges
        given = (treebanks / f"gum/rst/dependencies/{table.id}.rsd").read_text("utf-8")
        assert columns(dump(table, "rsd")) == columns(given)


def test_rst2dep_reads_the_signals_of_our_rs4(dump, load, gum, rst2dep):
    for _, tree in gum[::40]:
        theirs = load(rst2dep.make_rsd(dump(tree, "rs4"), as_text=True), "rsd")
        assert theirs.signals == tree.signals
        assert set(theirs.secondary_edges) == set(tree.secondary_edges)


def test_all_of_scidtb_loads_with_sentences(treebanks):
    paths = sorted(treebanks.glob("scidtb/**/*.dep"))
    assert paths
    for path in paths:
        [tree] = read(path)
        assert tree.sentences and not re.search("\r|<S>", tree.text), path


def test_hirao_agrees_with_rst2dep(load, gum, rst2dep):
    for path, _ in gum[::20]:
        theirs = load(rst2dep.make_rsd(str(path), algorithm="hirao"), "rsd")
        assert arcs(next(read(path, convention="hirao"))) == arcs(theirs)


def test_chain_differs_from_rst2dep_only_after_a_nested_group(load, gum, rst2dep):
    for path, _ in gum[::20]:
        [ours] = read(path, convention="chain")
        theirs = load(rst2dep.make_rsd(str(path), algorithm="chain"), "rsd")
        assert ours.relations == theirs.relations
        for edu, head in enumerate(theirs.heads):
            # They pick the last nucleus of the group, which chains back to its first.
            while head != ours.heads[edu]:
                assert ours.multinuclear[edu] and ours.multinuclear[head]
                head = ours.heads[head]


def leaves_are_contiguous(xml):
    links = re.findall(r'<(\w+) id="(\d+)"[^>]*? parent="(\d+)"', xml)
    parents = {id: parent for _, id, parent in links}
    leaves = {}
    for position, node in enumerate(id for tag, id, _ in links if tag == "segment"):
        while node:
            leaves.setdefault(node, []).append(position)
            node = parents.get(node)
    return all(span[-1] - span[0] + 1 == len(span) for span in leaves.values())


@pytest.mark.parametrize(
    ("satellite", "nucleus"),
    [("context-background", "joint-list"), ("bg-goal", "joint")],
)
def test_rst2dep_turns_a_prediction_into_rs3(dump, load, rst2dep, satellite, nucleus):
    tree = Tree(
        "a b c & e f g",
        [(i, i + 1) for i in range(0, 13, 2)],
        [2, 2, 2, 2, 2, 2, 2],
        [satellite, satellite, "ROOT", satellite, nucleus, nucleus, satellite],
        sentences=[0, 1, 1, 1, 2, 3, 4],
    )
    for text in (dump(tree, "rsd"), rst2dep.conllu2rsd(dump(tree, "conllu"))):
        xml = rst2dep.rsd2rs3(text)
        assert f'<rel name="{nucleus}" type="multinuc"/>' in xml
        assert xml.count('<group id="') == 5
        assert leaves_are_contiguous(xml)
        assert arcs(load(xml, "rs3")) == arcs(tree)


def test_gum_survives_our_rs3_and_dis(dump, load, gum):
    for _, tree in gum[::5]:
        for again in load(dump(tree, "rs3"), "rs3"), load(dump(tree, "dis"), "dis"):
            assert (again.text, arcs(again)) == (tree.text, arcs(tree))
            assert bracket(again) == bracket(tree)


def test_rst2dep_reads_our_rs3(dump, load, gum, rst2dep):
    nuclei = [False, False, True, False]
    edus = [(0, 1), (2, 3), (4, 5), (6, 7)]
    awkward = Tree(
        "a & < b", edus, [1] * 4, ["x", "ROOT", "x", "x"], multinuclear=nuclei
    )
    for tree in [awkward, *(tree for _, tree in gum[::20])]:
        theirs = load(rst2dep.make_rsd(dump(tree, "rs3"), as_text=True), "rsd")
        assert bracket(theirs) == bracket(tree)


@pytest.mark.parametrize(
    ("folder", "size"), [("gcdt/data/rs3/dev", 5), ("pcc/rst", 176), ("persian", 150)]
)
def test_treebanks_of_other_languages_have_constituents(treebanks, folder, size):
    if not (treebanks / folder).exists():
        pytest.skip(f"needs {folder} in DISCODEP_TREEBANKS")
    trees = list(read_trees([treebanks / folder]))
    assert [tree.attachments is not None for tree in trees] == [True] * size


def test_gum_survives_the_way_into_rs3(dump, load, gum, rst2dep):
    for _, tree in gum[::20]:
        # It fails on two secondary edges of one EDU, in GUM's own files too.
        plain = replace(tree, treebank_signals=(), secondary_edges=())
        xml = rst2dep.rsd2rs3(dump(plain, "rsd"))
        assert leaves_are_contiguous(xml)
        assert arcs(load(xml, "rs3")) == arcs(tree)
