"""Whatever a folder holds is either read or listed."""

import os
from pathlib import Path

import pytest

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.reader import Reader


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("It rains.")


def find(**options):
    skipped = []
    files = Reader(on_skip=skipped.append, **options).find([Path()])
    return list(map(str, files)), dict(line.split(": ", 1) for line in skipped)


def test_everything_that_is_not_read_is_listed_with_its_reason(monkeypatch):
    reasons = {
        ".secret.txt": "hidden",
        "b.png": "--from text",
        "c.json": "--from jsonl",
        "d.csv": "--text-field",
        "e.PDF": "spacy-layout",
        "f.docx": "spacy-layout",
        "old.jsonl.rejects.ndjson": "rejects",
    }
    for name in [*reasons, "g.ndjson", "h.markdown", "i.htm"]:
        Path(name).touch()
    Path("locked").mkdir()
    Path("linked").symlink_to(Path.cwd())
    Path("dangling.txt").symlink_to("absent")
    Path("loop.txt").symlink_to("loop.txt")
    os.mkfifo("pipe.txt")
    reasons |= {
        "locked": "no permission",
        "linked": "link to a folder",
        "dangling.txt": "leads nowhere",
        "loop.txt": "leads nowhere",
        "pipe.txt": "not a regular file",
    }
    iterdir = Path.iterdir

    def guarded(path):  # Permissions don't stop root.
        if path.name == "locked":
            raise PermissionError
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", guarded)
    files, skipped = find()
    assert files == ["a.txt", "g.ndjson", "h.markdown", "i.htm"]
    assert skipped.keys() == reasons.keys()
    assert [name for name in reasons if reasons[name] not in skipped[name]] == []


@pytest.mark.parametrize(
    ("options", "read"),
    [
        ({"format": "text"}, ["a.txt", "b.csv", "c.json", "d.rsd"]),
        ({"format": "rsd"}, ["d.rsd"]),
        ({"format": "jsonl"}, ["c.json"]),
        ({"text_field": "body"}, ["a.txt", "b.csv", "d.rsd"]),
    ],
)
def test_options_choose_among_a_folder_s_files(options, read):
    for name in ("b.csv", "c.json", "d.rsd"):
        Path(name).touch()
    files, skipped = find(**options)
    assert (files, len(files) + len(skipped)) == (read, 4)


def test_job_counts_what_it_skips(parse, monkeypatch):
    Path("b.png").touch()
    with Path("log.txt").open("w+") as log:
        monkeypatch.setattr("sys.stderr", log)
        parse(".", "-o", "out.jsonl")
    messages = Path("log.txt").read_text()
    assert "Skipped b.png" in messages
    assert "Skipped log.txt: this command is writing" in messages
    assert "Documents parsed: 1.\nFiles skipped: 2." in messages


def test_job_reads_neither_its_output_nor_an_earlier_one(parse):
    outputs = [["o.jsonl"], ["o.spacy"], ["o.conllu"], ["o"], ["rsd", "--to", "rsd"]]
    for output in outputs * 2:
        parse(".", "-o", *output, "--overwrite")
        assert [tree.text for tree in read_trees([output[0]])] == ["It rains."]
    for _ in range(2):
        parse(".", "-o", "o.ndjson", "--overwrite")
        assert Path("o.ndjson").read_bytes() == Path("o.jsonl").read_bytes()


def test_page_of_trees_is_not_taken_for_a_document(discodep, root):
    discodep("show", root / "assets/treebank")
    assert find() == (
        ["a.txt"],
        {"trees.html": "it is a page that discodep show wrote."},
    )


def test_outputs_are_parsed_again_if_a_folder_has_nothing_else(parse):
    parse("a.txt", "-o", "first")
    parse("first", "-o", "second")
    assert [tree.id for tree in read_trees(["second"])] == ["a.txt"]


def test_input_that_the_output_would_replace_is_not_taken_for_an_output(parse):
    Path("data.jsonl").write_text('{"text": "Mine."}')
    with pytest.raises(SystemExit, match="also an input"):
        parse(".", "-o", "data.jsonl")
