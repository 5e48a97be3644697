import io
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.corpus.files import atomic_write
from spacy_discodep.trees import Tree, TreeError

TREE = Tree(
    "We left early.\n\nIt rained.",
    [(0, 7), (8, 14), (16, 26)],
    [0, None, 0],
    ["ROOT", None, "cause"],
    sentences=[0, 0, 1],
    paragraphs=[0, 0, 1],
    id="walk",
)


def make_files(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("It rained.\n")


def ids(*inputs, **options):
    return [tree.id for tree in read_trees(inputs, **options)]


@pytest.mark.parametrize("extension", ["dep", "rsd", "conllu", "JSONL", "spacy"])
def test_a_tree_survives_every_writable_format(tmp_path, extension):
    path = tmp_path / "new" / f"walk.{extension}"
    write_trees([TREE], path)
    assert list(read_trees([path])) == [TREE]
    assert list(path.parent.iterdir()) == [path]


def test_docbin_keeps_ids_probabilities_and_boundaries_within_words(tmp_path):
    chinese = Tree("下雨了所以走", [(0, 3), (3, 6)], [1, 1], ["因果", "ROOT"], id="雨")
    trees = [replace(TREE, probabilities=[0.5, None, 0.25]), chinese]
    write_trees(trees, tmp_path / "all.spacy")
    assert list(read_trees([tmp_path])) == trees


def test_lang_picks_the_tokenizer(tmp_path):
    path = tmp_path / "a.spacy"
    write_trees([Tree("下雨", [(0, 2)], [0], ["ROOT"])], path, lang="zh")
    [doc] = DocBin().from_disk(path).get_docs(spacy.blank("zh").vocab)
    assert len(doc) == 2
    with pytest.raises(ValueError, match="--lang nosuch"):
        write_trees([TREE], path, lang="nosuch")


def test_a_damaged_docbin_gives_our_error(tmp_path):
    path = tmp_path / "a.spacy"
    write_trees([TREE], path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(TreeError, match=r"a\.spacy: the file is cut off"):
        ids(path)


def test_a_doc_without_edus_is_invalid(tmp_path):
    DocBin(docs=[spacy.blank("en")("It rained.")]).to_disk(tmp_path / "a.spacy")
    errors = []
    assert ids(tmp_path, on_invalid=errors.append) == []
    assert "a.spacy, Doc 1: there are no EDUs" in str(errors[0])


def test_folders_are_read_in_order_without_hidden_or_unknown_files(tmp_path):
    make_files(
        tmp_path / ".top", "c.EDUS", "a/z.edu", "._c.edus", ".git/d.edus", "e.md"
    )
    assert ids(tmp_path / ".top") == ["z", "c"]


def test_a_named_format_picks_its_files_from_a_folder(tmp_path):
    make_files(tmp_path, "a.txt", "b.rsd")
    assert ids(tmp_path, format="edus") == ["a"]
    make_files(tmp_path, "c.edus")
    assert ids(tmp_path, format="edus") == ["c"]


def test_an_input_without_a_treebank_fails_before_any_is_read(tmp_path):
    make_files(tmp_path, "a.edus", "notes/b.txt")
    with pytest.raises(ValueError, match="notes: no file"):
        read_trees([tmp_path / "a.edus", tmp_path / "notes"])
    with pytest.raises(FileNotFoundError, match="missing"):
        read_trees([tmp_path / "a.edus", tmp_path / "missing"])


def test_a_dash_means_the_standard_streams(monkeypatch, capsysbinary):
    write_trees([TREE], Path("-"))
    written = io.BytesIO(capsysbinary.readouterr().out)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(written))
    assert list(read_trees([Path("-")], format="jsonl")) == [TREE]


def test_ids_neither_clash_nor_leave_the_folder(tmp_path):
    names = ["a", "A", "a-2", "a", "../up", "b/c", "..", None, "é" * 300]
    write_trees([replace(TREE, id=id) for id in names], tmp_path / "out", format="rsd")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert sorted(ids(tmp_path / "out")) == sorted(
        ["a", "A-2", "a-2-2", "a-3", "_up", "b_c", "document", "document-2", "é" * 100]
    )


@pytest.mark.parametrize(
    ("trees", "name", "message"),
    [
        ([TREE, TREE], "a.rsd", "-o FOLDER --to rsd"),
        ([TREE, Tree("", [], [], [], id="blank")], "a.conllu", "blank: .* one EDU"),
        ([], "a.spacy", "no trees"),
        ([TREE], "a.rels", "rels can only be read"),
        ([TREE], "a.csv", "Pass --to"),
        ([TREE], "folder", "Pass --to"),
    ],
)
def test_a_refused_output_leaves_nothing_behind(tmp_path, trees, name, message):
    with pytest.raises(ValueError, match=message):
        write_trees(trees, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("output", ["walk.rsd", ""])
def test_an_input_is_never_overwritten(tmp_path, output):
    make_files(tmp_path, "walk.rsd")
    source = tmp_path / "walk.rsd"
    with pytest.raises(ValueError, match="is also an input"):
        write_trees([TREE], tmp_path / output, format="rsd", inputs=[source])
    assert source.read_text() == "It rained.\n"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as temporary:
        temporary.write_text("new")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
