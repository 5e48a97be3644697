"""No command replaces someone's work."""

import sys
from pathlib import Path

import pytest

from spacy_discodep.corpus import read_trees


@pytest.fixture(autouse=True)
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a/x.txt": "It rains.", "b/x.txt": "It snows."}.items():
        Path(name).parent.mkdir()
        Path(name).write_text(text)
    Path("x.edus").write_text("It rains.\n")


@pytest.mark.parametrize("name", ["x.rs3", "x.rsd", "x.dis", "x.dep", "x.conllu.gz"])
def test_tree_that_differs_is_replaced_only_with_overwrite(parse, name):
    for _ in range(2):
        parse("a/x.txt", "-o", name)
    before = Path(name).read_bytes()
    with pytest.raises(SystemExit, match=f"(?s)--overwrite.*{name}"):
        parse("b/x.txt", "-o", name)
    assert Path(name).read_bytes() == before
    parse("b/x.txt", "-o", name, "--overwrite")
    assert next(read_trees([name])).edu_texts == ["It snows."]


def test_folder_keeps_a_tree_of_the_same_name_and_gets_the_others(parse):
    parse("a", "-o", "trees", "--to", "rsd")
    Path("b/y.txt").write_text("It hails.")
    with pytest.raises(SystemExit, match=r"x\.txt\.rsd"):
        parse("b", "-o", "trees", "--to", "rsd")
    assert [tree.text for tree in read_trees(["trees"])] == ["It rains.", "It hails."]


def test_convert_keeps_a_corrected_tree(discodep):
    Path("mine.rsd").write_text("corrected")
    with pytest.raises(SystemExit, match="--overwrite"):
        discodep("convert", "x.edus", "-o", "mine.rsd")
    assert Path("mine.rsd").read_text() == "corrected"
    discodep("convert", "x.edus", "-o", "mine.rsd", "--overwrite")
    assert "It rains." in Path("mine.rsd").read_text()


@pytest.mark.parametrize("name", ["notes.md", "link.jsonl"])
@pytest.mark.parametrize(
    "command",
    [
        "parse --to jsonl",
        "parse --to rsd --overwrite",
        "convert --to jsonl --overwrite",
        "chunk --max-size 9",
        "show",
        "evaluate",
    ],
)
def test_file_of_another_kind_is_never_replaced(discodep, command, name):
    Path("notes.md").write_text("Mine.")
    Path("link.jsonl").symlink_to("notes.md")
    with pytest.raises(SystemExit, match=f"{name} exists, and is not a"):
        discodep(*command.split(), "x.edus", "-o", name)
    assert Path("notes.md").read_text() == "Mine."


def test_export_does_not_replace_the_model_that_it_reads(discodep):
    Path("m.safetensors").write_text("weights")
    with pytest.raises(SystemExit, match="also an input"):
        discodep("export", "m.safetensors", "x.edus", "-o", "m.safetensors")


@pytest.mark.parametrize(
    "typo",
    [
        "--decoder best",
        "--precision int4",
        "--lang nosuch",
        "--markup md",
        "--text-field txet",
        "--from rs3",
        "--max-length 1",
    ],
)
def test_restart_with_a_typo_deletes_nothing(parse, typo):
    Path("in.jsonl").write_text('{"text": "It rains."}\nnot JSON\n')
    with pytest.raises(SystemExit, match=r"^3$"):
        parse("in.jsonl", "-o", "out")
    files = [path for path in Path("out").rglob("*") if path.is_file()]
    before = list(map(Path.read_bytes, files))
    with pytest.raises(SystemExit, match="Error"):
        parse("in.jsonl", "-o", "out", "--restart", *typo.split())
    assert list(map(Path.read_bytes, files)) == before


@pytest.mark.parametrize("format", ["rsd", "conllu", "jsonl"])
def test_terminal_is_sent_no_escape_character(discodep, monkeypatch, format):
    Path("x.edus").write_text("It\x1b[2J\x9b2J rains.\n")
    assert "\x9b" in discodep("convert", "x.edus", "-o", "-", "--to", format)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = discodep("convert", "x.edus", "-o", "-", "--to", format)
    assert "\\x9b2J" in shown
    assert not {"\x1b", "\x9b"} & set(shown)
