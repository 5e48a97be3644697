"""Treebanks as they are really published: enhanced, trimmed, shallow, masked or mistyped."""

import re
import shutil
from pathlib import Path

import pytest

from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.formats import read
from spacy_discodep.trees import Tree, TreeError

CASES = Path(__file__).parents[1] / "cases" / "treebanks"


def case(name):
    return (CASES / name).read_text("utf-8")


@pytest.fixture
def read_rels(tmp_path):
    """Reads rows like "DEPENDENT HEAD LABEL [TYPE]" over EDUs of one word, from 0."""

    def read_rels(*rows, size, name="sample"):
        words = [f"{i + 1}\tword" + "\t_" * 7 + "\tSeg=B-seg" for i in range(size)]
        (tmp_path / f"{name}.tok").write_text("\n".join(["# newdoc_id = d", *words]))
        table = ["doc\tunit1_toks\tunit2_toks\tdir\trel_type\torig_label\tlabel"]
        for row in rows:
            dependent, head, label, *rel_type = row.split()
            first, second = sorted([int(dependent) + 1, int(head) + 1])
            direction = "1>2" if int(dependent) < int(head) else "1<2"
            cells = ["d", str(first), str(second), direction, "".join(rel_type)]
            table.append("\t".join([*cells, label, label.partition("-")[0]]))
        (tmp_path / f"{name}.rels").write_text("\n".join(table))
        [tree] = read(tmp_path / f"{name}.rels")
        return tree

    return read_rels


def edges(tree):
    return [(edge.source, edge.target, edge.relation) for edge in tree.secondary_edges]


def test_a_second_row_for_one_unit_is_a_secondary_edge():
    [tree] = read(CASES / "secondary-edge.rels")
    assert (tree.heads, tree.relations) == ([1, 1, 1], ["causal", "ROOT", "causal"])
    assert edges(tree) == [(2, 1, "joint")]


@pytest.mark.parametrize(
    ("rows", "heads", "secondary_edges"),
    [
        pytest.param(
            ["1 0 a", "2 0 b", "2 1 c", "2 3 d", "3 0 e"],
            [0, 0, 0, 0],
            [(2, 1, "c"), (2, 3, "d")],
            id="other heads",
        ),
        pytest.param(
            ["1 0 causal-cause", "1 0 causal-result", "1 0 causal-cause"],
            [0, 0],
            [(1, 0, "causal")],
            id="labels of one class, and a repeated row",
        ),
        pytest.param(
            ["0 1 a explicit", "1 0 b implicit"],
            [0, 0],
            [(0, 1, "a")],
            id="from the root, with a connective",
        ),
        pytest.param(
            ["0 3 a", "1 0 b", "2 1 c", "3 1 d", "4 0 e"],
            [0, 0, 1, 1, 0],
            [(0, 3, "a")],
            id="from the root, without a connective",
        ),
        pytest.param(
            ["1 2 a", "1 0 b", "2 1 c"],
            [0, 0, 1],
            [(1, 2, "a")],
            id="listed before the arc",
        ),
        pytest.param(["1 1 a", "1 0 b"], [0, 0], [(1, 1, "a")], id="within one unit"),
    ],
)
def test_rows_that_break_the_tree_are_secondary_edges(
    read_rels, rows, heads, secondary_edges
):
    tree = read_rels(*rows, size=len(heads))
    assert (tree.heads, edges(tree)) == (heads, secondary_edges)


@pytest.mark.parametrize("extension", ["jsonl", "rsd", "rs4"])
def test_the_secondary_edges_of_rels_are_passed_on(tmp_path, extension):
    write_trees(read(CASES / "secondary-edge.rels"), tmp_path / f"out.{extension}")
    [tree] = read(tmp_path / f"out.{extension}")
    assert edges(tree) == [(2, 1, "joint")]


@pytest.mark.parametrize("row", ["2 1 c", "0 2 c", "1 1 c"])
def test_an_sdrt_graph_is_not_passed_off_as_a_tree(read_rels, row):
    with pytest.raises(TreeError, match=r"line \d .* SDRT .* not a tree"):
        read_rels("1 0 a", "2 0 b", row, size=3, name="fra.sdrt.invented_dev")


def test_a_missing_last_column_is_empty():
    [tree] = read(CASES / "nine-columns.conllu")
    assert tree.edu_texts == [
        "The pipe froze ,",
        "it burst ,",
        "and then the cellar flooded .",
    ]


@pytest.mark.parametrize("ending", ["", "\t", "\t\t\t", "\r"])
@pytest.mark.parametrize("extension", ["conllu", "tok", "rsd"])
def test_every_row_may_lack_its_last_column(load, samples, extension, ending):
    trimmed = samples[extension].replace("\t_\n", ending + "\n")
    assert trimmed != samples[extension]
    assert load(trimmed, extension) == load(samples[extension], extension)


def test_the_words_of_rels_may_lack_their_last_column(tmp_path):
    shutil.copy(CASES / "nine-columns.conllu", tmp_path / "a.conllu")
    shutil.copy(CASES / "secondary-edge.rels", tmp_path / "a.rels")
    assert list(read(tmp_path / "a.rels")) == list(read(CASES / "secondary-edge.rels"))


def test_a_boundary_is_not_lost_where_an_earlier_column_is_missing(load):
    text = case("nine-columns.conllu").replace("5\tit\t_", "5\tit")
    with pytest.raises(TreeError, match="line 8 is cut off, or is not"):
        load(text, "conllu")


def assert_refused(path, reason):
    """Check that reading is refused for the reason, and that no fix is asked for."""
    with pytest.raises(TreeError, match=rf"{re.escape(path.name)}.*{reason}") as error:
        list(read_trees([path]))
    assert "Fix it" not in str(error.value)


SHALLOW = "PDTB-style corpus, which has no trees"


@pytest.mark.parametrize("name", ["shallow.rels", "shallow.conllu"])
def test_a_pdtb_style_corpus_is_refused_as_one(name):
    assert_refused(CASES / name, SHALLOW)


@pytest.mark.parametrize(
    ("name", "connective", "other_word", "sense"),
    [
        ("a", "Seg=B-Conn", "_", "Contingency.Cause"),
        ("a", "Seg=B-Conn", "_", "causal"),
        ("a", "Conn=O", "Conn=O", "causal"),
        ("a", "_", "_", "Expansion.Conjunction"),
        ("eng.pdtb.invented_dev", "_", "_", "causal"),
    ],
)
def test_marks_senses_or_a_name_show_a_pdtb_style_corpus(
    tmp_path, name, connective, other_word, sense
):
    words = case("shallow.conllu").replace("Conn=O", other_word)
    (tmp_path / f"{name}.tok").write_text(words.replace("Conn=B-conn", connective))
    rows = case("shallow.rels").replace("contingency.cause.reason", sense)
    (tmp_path / f"{name}.rels").write_text(rows)
    assert_refused(tmp_path / f"{name}.rels", SHALLOW)


def test_the_words_of_a_pdtb_style_corpus_can_still_be_parsed():
    [tree] = read(CASES / "shallow.conllu", require_edus=False)
    assert tree.text == "We left because it snowed ."


MASKED = "the text is masked"


def test_a_masked_corpus_is_refused_as_one():
    assert_refused(CASES / "licensed.tok", MASKED)


@pytest.mark.parametrize("extension", ["conllu", "rsd", "rs3", "dis", "dep", "edus"])
def test_masked_text_is_refused_in_any_format(tmp_path, samples, extension):
    text = re.sub("When|rained|Zoë|left|Bo|stayed", "____", samples[extension])
    (tmp_path / f"a.{extension}").write_text(re.sub(r"\bit\b", "_", text))
    assert_refused(tmp_path / f"a.{extension}", MASKED)


def test_rels_over_masked_words_are_refused(tmp_path):
    words = re.sub(r"(?m)^(\d+\t)\S+", r"\1_", case("secondary-edge.conllu"))
    (tmp_path / "a.conllu").write_text(words)
    shutil.copy(CASES / "secondary-edge.rels", tmp_path / "a.rels")
    assert_refused(tmp_path / "a.rels", MASKED)


def test_masked_words_without_edus_are_not_parsed(load):
    with pytest.raises(TreeError, match=MASKED):
        load(case("licensed.tok").replace("B-seg", "O"), "tok", require_edus=False)


def test_only_the_masked_documents_of_a_file_are_skipped(load_all, samples):
    errors = []
    text = case("licensed.tok") + samples["tok"]
    [tree] = load_all(text, "tok", on_invalid=errors.append)
    assert (tree.id, len(errors)) == ("sample", 1)


@pytest.mark.parametrize(
    "text", ["Name: ________ Date: ____ Place: ____", "__init__ a_b __x_", "_____"]
)
def test_blanks_and_names_with_underscores_are_no_mask(load, text):
    assert load(text, "edus").text == text


def test_jsonl_opens_whatever_its_text_is(tmp_path):
    tree = Tree("___ ___ ___", [(0, 11)], [0], ["ROOT"], id="rules")
    write_trees([tree], tmp_path / "a.jsonl")
    assert list(read(tmp_path / "a.jsonl")) == [tree]


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param({}, id="a span group"),
        pytest.param({'name="list" type': 'name="List" type'}, id="letter case"),
        pytest.param({'id="4" type="span"': 'id="4"'}, id="no type"),
        pytest.param({'"list">Bring': '"span">Bring'}, id="span for the first"),
        pytest.param({'"list">and': '"span">and'}, id="span for the last"),
        pytest.param(
            {'"list">Bring': '"span">Bring', '3" parent="4"': '3" parent="2"'},
            id="linked to a segment",
        ),
    ],
)
def test_a_relation_declared_only_as_multinuclear_joins_nuclei(load, changes):
    xml = case("mistyped-group.rs3")
    for old, new in changes.items():
        assert old in xml
        xml = xml.replace(old, new)
    tree = load(xml, "rs3")
    assert (tree.heads, tree.multinuclear) == ([0, 0, 1], [False, False, True])
    assert tree.relations == ["ROOT", "elaboration", "list"]


def test_a_satellite_of_a_mistyped_group_stays_a_satellite(load):
    xml = case("mistyped-group.rs3")
    xml = xml.replace('parent="5" relname="span"', 'parent="4" relname="elaboration"')
    xml = xml.replace('parent="1" relname="elaboration"', 'parent="5" relname="span"')
    tree = load(xml, "rs3")
    assert (tree.heads, tree.multinuclear) == ([1, 1, 1], [False, False, True])
