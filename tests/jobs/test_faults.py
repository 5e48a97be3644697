"""A fault of the machine stops a job, and a fault of a document doesn't."""

import errno
import pickle
from pathlib import Path

import pytest
import srsly
from spacy.language import Language

from spacy_discodep.corpus.recipe import Recipe


def caused_by(cause):
    error = ValueError("the model can't be run")
    error.__cause__ = cause
    return error


FAULTS = {}


@Language.component("faulty")
def faulty(doc):
    for words, error in FAULTS.items():
        if words in doc.text:
            raise error
    return doc


@pytest.fixture
def faults(monkeypatch, write_corpus):
    """Maps some words to the error of every text that has them."""
    load = Recipe.load

    def load_faulty(recipe):
        nlp = load(recipe)
        nlp.add_pipe("faulty")
        return nlp

    monkeypatch.setattr(Recipe, "load", load_faulty)
    write_corpus(4)
    FAULTS.clear()
    return FAULTS


def ids(folder):
    shards = sorted(Path(folder).glob("part-*"))
    return [record["id"] for shard in shards for record in srsly.read_jsonl(shard)]


@pytest.mark.parametrize(
    ("words", "error"),
    [
        ("Case 2", MemoryError()),
        ("Case 2", RuntimeError("DefaultCPUAllocator: can't allocate memory")),
        ("Case 2", RuntimeError("CUDA out of memory.")),
        ("Case 2", OSError(errno.ENOSPC, "No space left on device")),
        ("Case 2", caused_by(ConnectionError("the download failed"))),
        ("", pickle.UnpicklingError("a kernel's cache is cut off")),
    ],
    ids=repr,
)
def test_second_run_parses_what_the_machine_failed_at(parse, faults, words, error):
    faults[words] = error
    with pytest.raises(SystemExit, match=r"Stopped at in.jsonl, line \d.*no fault of"):
        parse("in.jsonl", "-o", "out", "--shard-size", 2)
    faults.clear()
    parse("in.jsonl", "-o", "out", "--shard-size", 2)
    assert ids("out") == [0, 1, 2, 3]


@pytest.mark.parametrize("error", [KeyError("word"), RuntimeError("odd")], ids=repr)
def test_any_other_error_of_one_document_rejects_it_alone(parse, faults, error):
    faults["Case 2"] = error
    with pytest.raises(SystemExit, match=r"^3$"):
        parse("in.jsonl", "-o", "out")
    assert ids("out") == [0, 1, 3]


def test_lower_limit_gets_a_job_past_a_document_too_long_for_memory(parse, faults):
    with Path("in.jsonl").open("a") as file:
        file.write('{"text": "%s"}\n' % ("huge " * 200))
    faults["huge"] = MemoryError()
    with pytest.raises(SystemExit, match="out of memory"):
        parse("in.jsonl", "-o", "out", "--shard-size", 2)
    with pytest.raises(SystemExit, match=r"^3$"):
        parse("in.jsonl", "-o", "out", "--shard-size", 2, "--max-length", 900)
    assert ids("out") == [0, 1, 2, 3]
