"""A job resumes on the files that it began with, even if some are gone."""

import shutil
from pathlib import Path

import pytest
import srsly

from spacy_discodep.corpus.reader import Reader
from spacy_discodep.corpus.records import Reject
from spacy_discodep.jobs.feed import Feed
from spacy_discodep.jobs.worker import Worker

NAMES = [f"{letter}.txt" for letter in "abcde"]


@pytest.fixture
def resume(parse, fail):
    """Stops a job on five texts after two, and gives the function that runs it again."""
    Path("texts").mkdir()
    for name in NAMES:
        Path("texts", name).write_text("It rains.")

    def run(*inputs):
        parse(*(inputs or ["texts"]), "-o", "out", "--shard-size", 2)

    fail(Worker, "parse", 2)
    with pytest.raises(SystemExit):
        run()
    return run


def ids():
    shards = sorted(Path("out").glob("part-*"))
    return [record["id"] for shard in shards for record in srsly.read_jsonl(shard)]


@pytest.mark.parametrize("inputs", [[], [f"texts/{name}" for name in NAMES]])
def test_file_that_is_done_may_be_deleted(resume, inputs):
    Path("texts/b.txt").unlink()
    resume(*inputs)
    assert ids() == NAMES


def test_file_deleted_before_its_turn_is_rejected(resume):
    Path("texts/c.txt").unlink()
    with pytest.raises(SystemExit, match=r"^3$"):
        resume()
    assert ids() == ["a.txt", "b.txt", "d.txt", "e.txt"]
    [reject] = srsly.read_jsonl("out/rejects.ndjson")
    assert (Path(reject["place"]).name, "deleted" in reject["reason"]) == (
        "c.txt",
        True,
    )


def test_input_may_be_moved(resume):
    shutil.move("texts", "moved")
    resume("moved")
    assert ids() == NAMES


@pytest.mark.parametrize(("name", "change"), [("e", "has changed"), ("f", "is new")])
def test_refusal_names_the_file_that_differs(resume, name, change):
    Path(f"texts/{name}.txt").write_text("It pours.")
    with pytest.raises(SystemExit, match=f"other input.*{name}.txt {change}"):
        resume()


def test_any_mark_leads_to_the_records_after_it(write_corpus):
    paths = [write_corpus(2, "a.jsonl"), write_corpus(3, "b.jsonl")]
    feed = Feed(Reader(), paths, {})
    records, marks = zip(*((record, feed.mark) for record in feed), strict=True)
    for done, mark in enumerate(marks, 1):
        assert tuple(Feed(Reader(), paths, {"mark": mark})) == records[done:]
    [reject] = Feed(Reader(), [], {"files": feed.files, "mark": marks[2]})
    assert "only 1 of its records" in reject.reason


def test_file_deleted_while_the_job_runs_is_rejected(write_corpus):
    paths = [write_corpus(2, "a.jsonl"), write_corpus(3, "b.jsonl")]
    feed = Feed(Reader(), paths, {})
    paths[1].unlink()
    assert [isinstance(record, Reject) for record in feed] == [False, False, True]
