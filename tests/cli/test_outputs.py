"""Without --overwrite no command changes a file that exists, and with it no input."""

import json
import os
import shutil
import sys
from pathlib import Path
from typing import get_type_hints

import pytest
import typer

from spacy_discodep.cli import app, main
from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.corpus.recipe import Recipe

COMMANDS = typer.main.get_command(app).commands

# The commands that reject bad documents, each with its kinds of output file.
TEXT_COMMANDS = {
    "parse --pretrained MODEL": ["o.jsonl", "o.jsonl.gz", "o.spacy", "o.conllu"],
    "arcs": ["o.jsonl", "o.csv"],
    "links": ["o.jsonl", "o.csv"],
    "chunk --max-size 9": ["o.jsonl"],
    "summarize": ["o.jsonl", "o.csv"],
}
# A command line for every kind of output, with the files that it may write.
WRITES = {
    **{
        f"{command} in.jsonl -o {name}": [name, f"{name}.rejects.ndjson"]
        for command, names in TEXT_COMMANDS.items()
        for name in names
    },
    "parse --pretrained MODEL in.jsonl -o o": [
        "o/part-000000.jsonl",
        "o/rejects.ndjson",
    ],
    "parse --pretrained MODEL in.jsonl -o o --restart": ["o/part-000000.jsonl"],
    "parse --pretrained MODEL in.jsonl -o o.jsonl --restart": ["o.jsonl"],
    "parse --pretrained MODEL in.jsonl -o o --to rsd": [
        "o/bakery.rsd",
        "o/rejects.ndjson",
    ],
    "show in.jsonl -o index.html": ["index.html"],
    "show in.jsonl -o o.svg": ["o.svg"],
    "convert in.jsonl -o o.jsonl": ["o.jsonl"],
    "convert in.jsonl -o o.spacy": ["o.spacy"],
    "convert in.jsonl -o o.rs3": ["o.rs3"],
    "convert in.jsonl -o o --to jsonl": ["o/bakery.jsonl"],
    "evaluate in.jsonl --pretrained MODEL -o package.json": ["package.json"],
    "evaluate in.jsonl --pretrained MODEL --plots o": ["o/calibration.png"],
    "export MODEL in.jsonl --n-clusters 2 -o o.safetensors": ["o.safetensors"],
    "train in.jsonl --dev in.jsonl --pretrained MODEL --steps 1 -o o": ["o/config.cfg"],
}
each_output = pytest.mark.parametrize(
    ("command", "file"), [(line, file) for line in WRITES for file in WRITES[line]]
)
# The options whose value is a path that is only read.
READ_ONLY = {"--dev", "--predicted"}


@pytest.fixture(autouse=True)
def inputs(trees, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_trees(trees[:1], Path("in.jsonl"))


@pytest.fixture
def run(discodep, tiny_weights):
    def run(line, *more):
        words = [tiny_weights if word == "MODEL" else word for word in line.split()]
        return discodep(*words, *more)

    return run


def make(name, content="Mine."):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content)


def snapshot():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(run, line, message):
    before = snapshot()
    with pytest.raises(SystemExit, match=message):
        run(line)
    assert snapshot() == before


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_that_writes_is_tested_here(name):
    flags = {flag for parameter in COMMANDS[name].params for flag in parameter.opts}
    tested = {
        word for line in WRITES if line.split()[0] == name for word in line.split()
    }
    types = get_type_hints(COMMANDS[name].callback)
    for parameter in COMMANDS[name].params:
        is_option = parameter.opts[0].startswith("-")
        if is_option and types[parameter.name] in (Path, Path | None):
            assert not (tested | READ_ONLY).isdisjoint(parameter.opts)
    assert ("--overwrite" in flags) == bool(tested)


@each_output
def test_file_that_exists_is_replaced_only_with_overwrite(
    run, monkeypatch, command, file
):
    make(file)
    with monkeypatch.context() as patch:
        # The refusal comes before the work, unless the documents give the files' names.
        if "bakery" not in file:
            patch.delattr(Recipe, "load")
        assert_refused(run, command, "--overwrite")
    run(command, "--overwrite")
    assert snapshot().get(Path(file)) != b"Mine."


@each_output
@pytest.mark.parametrize("link", [os.link, os.symlink], ids=["hard link", "symlink"])
def test_overwrite_never_replaces_an_input(run, command, file, link):
    Path(file).parent.mkdir(exist_ok=True)
    link(Path("in.jsonl").resolve(), file)
    assert_refused(run, f"{command} --overwrite", "is also an input")


@pytest.mark.parametrize("command", [*TEXT_COMMANDS, "show", "convert", "evaluate"])
def test_overwrite_never_replaces_the_file_behind_standard_input(
    monkeypatch, tiny_weights, command
):
    line = f"discodep {command} - --from jsonl -o in.jsonl --overwrite"
    monkeypatch.setattr("sys.argv", line.replace("MODEL", tiny_weights).split())
    with Path("in.jsonl").open() as stdin:
        monkeypatch.setattr("sys.stdin", stdin)
        assert_refused(lambda _: main(), line, "is also an input")


def test_standard_output_is_not_appended_to_an_input(run, monkeypatch):
    with Path("in.jsonl").open("a") as stdout:
        monkeypatch.setattr("sys.stdout", stdout)
        assert_refused(run, "arcs in.jsonl", "Standard output is also an input")


@pytest.mark.parametrize(
    "command",
    [
        "arcs corpus -o corpus/reviews.csv",
        "arcs corpus -o corpus/reviews.csv --text-field text",
        "parse corpus -o corpus/more.jsonl --from text",
        "export m.safetensors in.jsonl -o m.safetensors",
        "evaluate in.jsonl --predicted corpus/more.jsonl -o corpus/more.jsonl",
        "evaluate in.jsonl --pipeline pipeline -o pipeline/meta.json",
        "evaluate in.jsonl --versus pipeline -o pipeline/meta.json",
        "chunk in.jsonl --max-size 9 --tokenizer pipeline -o pipeline/meta.json",
        "train in.jsonl -o .",
    ],
)
def test_documents_of_an_input_folder_and_models_are_inputs_too(run, command):
    make("corpus/a.txt")
    make("corpus/reviews.csv", "text\nGood.\n")
    make("corpus/more.jsonl", '{"text": "Mine."}\n')
    make("m.safetensors")
    make("pipeline/meta.json")
    assert_refused(run, f"{command} --overwrite", "is also an input")


def test_forgotten_name_of_the_output_costs_no_input(run):
    shutil.copy("in.jsonl", "a.jsonl")
    assert_refused(run, "parse -o a.jsonl in.jsonl", "a.jsonl exists.*--overwrite")


def test_show_replaces_its_page_and_no_other_command_does(run):
    run("show in.jsonl")
    first = Path("trees.html").read_bytes()
    assert_refused(run, "chunk in.jsonl --max-size 9 -o trees.html", "--overwrite")
    assert_refused(run, "show trees.html", "is also an input")
    run("show in.jsonl --pretrained MODEL")
    assert Path("trees.html").read_bytes() != first


def test_folder_keeps_a_tree_of_the_same_name_and_gets_the_others(parse):
    make("a/x.txt", "It rains.")
    make("b/x.txt", "It snows.")
    make("b/y.txt", "It hails.")
    for _ in range(2):
        parse("a", "-o", "trees", "--to", "rsd")
    with pytest.raises(SystemExit, match=r"x\.txt\.rsd"):
        parse("b", "-o", "trees", "--to", "rsd")
    assert [tree.text for tree in read_trees(["trees"])] == ["It rains.", "It hails."]


@pytest.mark.parametrize("command", ["parse", "arcs"])
def test_file_that_appears_during_the_work_is_kept(run, monkeypatch, command):
    load = Recipe.load
    monkeypatch.setattr(Recipe, "load", lambda recipe: make("o.jsonl") or load(recipe))
    with pytest.raises(SystemExit, match="--overwrite"):
        run(f"{command} in.jsonl --pretrained MODEL -o o.jsonl")
    assert Path("o.jsonl").read_text() == "Mine."


def test_interrupted_overwrite_leaves_the_old_file(run, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    make("o.csv")
    monkeypatch.setattr(os, "fsync", interrupt)
    assert_refused(run, "arcs in.jsonl -o o.csv --overwrite", "130")


@pytest.mark.parametrize("command", TEXT_COMMANDS)
def test_output_is_not_emptied_when_every_document_is_rejected(run, command):
    make("bad.jsonl", "{\n")
    make("o.jsonl")
    with pytest.raises(SystemExit, match=r"^3$"):
        run(f"{command} bad.jsonl -o o.jsonl --overwrite")
    assert Path("o.jsonl").read_text() == "Mine."


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix permissions")
def test_private_file_stays_private_when_it_is_replaced(run):
    Path("o.csv").touch(0o600)
    run("arcs in.jsonl -o o.csv --overwrite")
    assert Path("o.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("command", ["parse", "convert --to rsd", "train"])
def test_file_is_not_replaced_by_a_folder(run, command):
    make("NOTES")
    assert_refused(run, f"{command} in.jsonl -o NOTES --overwrite", "not a folder")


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
def test_restart_with_a_typo_deletes_nothing(run, typo):
    make("texts.jsonl", '{"text": "It rains."}\nnot JSON\n')
    command = "parse texts.jsonl --pretrained MODEL -o out"
    with pytest.raises(SystemExit, match=r"^3$"):
        run(command)
    assert_refused(run, f"{command} --restart {typo}", "Error")


@pytest.mark.parametrize("command", TEXT_COMMANDS)
def test_bad_document_is_rejected_and_the_rest_go_on_with_their_paths(
    run, trees, command
):
    # The tiny model knows this text, so every command has a record for it.
    text = next(tree.text for tree in trees if "cause" in tree.relations)
    make("texts/a.txt", text)
    make("texts/b.jsonl", "{\n")
    make("texts/c.txt", text)
    with pytest.raises(SystemExit, match=r"^3$"):
        run(f"{command} texts --pretrained MODEL --line-paragraphs -o o.jsonl")
    records = map(json.loads, Path("o.jsonl").read_text().splitlines())
    assert {record["path"] for record in records} == {"texts/a.txt", "texts/c.txt"}
    reject = json.loads(Path("o.jsonl.rejects.ndjson").read_text())
    assert reject["place"] == f"{Path('texts/b.jsonl')}, line 1"


@pytest.mark.parametrize("name", ["trees.jsonl", "trees.spacy"])
@pytest.mark.parametrize("command", ["arcs", "chunk --max-size 9", "summarize"])
def test_stored_trees_need_no_model_and_keep_the_path_of_their_text(
    run, monkeypatch, command, name
):
    make("a.txt", "It rains.\n\nWe stay.")
    make("empty.txt", "")
    run(f"parse a.txt empty.txt --pretrained MODEL -o {name}")
    monkeypatch.delattr(Recipe, "load")
    first, *_ = run(f"{command} {name} -o -").splitlines()
    assert json.loads(first)["path"] == "a.txt"


def test_no_output_in_the_input_folder_is_read_by_the_next_command(run):
    make("texts/a.txt", "It rains.\n\nWe stay.")
    for number, (command, names) in enumerate(TEXT_COMMANDS.items()):
        for name in names:
            run(f"{command} texts --pretrained MODEL -o texts/{number}{name}")
    run("parse texts --pretrained MODEL -o texts/shards")
    run("parse texts/a.txt --pretrained MODEL -o texts/a.rs3")
    run("convert texts/a.rs3 -o texts/converted.jsonl")
    run("arcs texts --pretrained MODEL --min-probability 1 -o texts/few.jsonl")
    run("show texts --pretrained MODEL -o texts/page.html")
    lines = run(
        "summarize texts --pretrained MODEL --text-field text -o -"
    ).splitlines()
    assert [json.loads(line)["id"] for line in lines] == ["a.txt"]


def test_folder_of_outputs_gives_its_trees_once(run):
    run("parse in.jsonl --pretrained MODEL -o out/trees.jsonl")
    run("arcs out -o out/arcs.jsonl")
    run("chunk out --max-size 9 -o out/chunks.jsonl")
    run("arcs out -o out/arcs.jsonl --overwrite")
    assert Path("out/arcs.jsonl").read_text("utf-8") == run("arcs out/trees.jsonl")
    assert json.loads(run("stats out --json"))["documents"] == 1


@pytest.mark.parametrize("format", ["rsd", "conllu", "jsonl"])
def test_terminal_is_sent_no_escape_character(discodep, monkeypatch, format):
    Path("x.edus").write_text("It\x1b[2J\x9b2J rains.\n")
    assert "\x9b" in discodep("convert", "x.edus", "-o", "-", "--to", format)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = discodep("convert", "x.edus", "-o", "-", "--to", format)
    assert "\\x9b2J" in shown
    assert not {"\x1b", "\x9b"} & set(shown)
