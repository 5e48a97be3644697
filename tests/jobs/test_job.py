"""A job gives the same output however it is stopped, and loses nothing on the way."""

import errno
import gzip
import json
import shutil
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.tokens import DocBin, Span

from spacy_discodep.corpus.guard import Guard
from spacy_discodep.corpus.reader import Reader
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.jobs import journal
from spacy_discodep.jobs.worker import Worker
from spacy_discodep.pipeline import parsing

OUTPUTS = [["out.jsonl.gz"], ["out.spacy"], ["out"], ["out", "--to", "docbin"]]


@pytest.fixture
def interrupted(parse, write_corpus, fail):
    """A folder of shards that is half written."""
    write_corpus(9)
    fail(Worker, "parse", 3)
    with pytest.raises(SystemExit):
        parse("in.jsonl", "-o", "out", "--shard-size", 2)
    return lambda *more: parse("in.jsonl", "-o", "out", "--shard-size", 2, *more)


def read_docs(path):
    return list(DocBin().from_disk(path).get_docs(spacy.blank("en").vocab))


def test_shards_keep_the_order_and_join_to_the_single_file(
    parse, write_corpus, contents
):
    write_corpus(7)
    parse("in.jsonl", "-o", "one.jsonl")
    parse("in.jsonl", "-o", "out", "--shard-size", 3)
    shards = sorted(contents(Path("out")).items())
    assert [(name, data.count(b"\n")) for name, data in shards] == [
        ("part-000000.jsonl", 3),
        ("part-000001.jsonl", 3),
        ("part-000002.jsonl", 1),
    ]
    assert b"".join(data for _, data in shards) == contents(Path("one.jsonl"))
    assert [record["id"] for record in srsly.read_jsonl("one.jsonl")] == list(range(7))


def test_gzip_is_read_and_written(parse, write_corpus):
    Path("in.JSONL.GZ").write_bytes(gzip.compress(write_corpus(3).read_bytes()))
    parse("in.JSONL.GZ", "-o", "out.jsonl.gz")
    written = gzip.decompress(Path("out.jsonl.gz").read_bytes()).decode()
    assert written == parse("in.jsonl", "--to", "jsonl")


def test_docs_keep_their_annotations_and_user_data(parse, english, trees):
    docs = list(english.pipe(tree.text for tree in trees[:2]))
    docs[0].user_data.update({"id": 5, "tags": ("a",), ("._.", "mine", None, None): 1})
    docs[0].spans["mine"] = [Span(docs[0], 0, 2, "label")]
    docs[1].cats["news"] = 0.5
    DocBin(store_user_data=True, docs=docs).to_disk("in.spacy")
    parse("in.spacy", "-o", "out")
    parsed = read_docs("out/part-000000.spacy")
    for before, after in zip(read_docs("in.spacy"), parsed, strict=True):
        assert after._.disc_rels.count("ROOT") == 1
        assert after.user_data == before.user_data
        for key in [key for key in after.spans if key.startswith("edu")]:
            del after.spans[key]
        assert after.to_json() == before.to_json()
    first, second = map(json.loads, parse("in.spacy", "--to", "jsonl").splitlines())
    assert (first["id"], first["tags"], second["id"]) == (5, ["a"], "in")


def test_user_data_that_json_can_hold_becomes_fields(parse):
    doc = spacy.blank("en")("It rains.")
    doc.user_data.update({"year": 0, "raw": b"a", ("._.", "mine", None, None): 1})
    DocBin(store_user_data=True, docs=[doc]).to_disk("in.spacy")
    record = json.loads(parse("in.spacy", "--to", "jsonl"))
    assert (record["id"], record["year"], "raw" in record) == ("in", 0, False)


def test_fields_of_a_record_become_user_data(parse):
    srsly.write_jsonl("in.jsonl", [{"id": 7, "text": "It rains.", "year": 2020}])
    parse("in.jsonl", "-o", "out.spacy")
    assert [doc.user_data for doc in read_docs("out.spacy")] == [
        {"id": 7, "year": 2020}
    ]


@pytest.mark.parametrize("output", OUTPUTS, ids=" ".join)
@pytest.mark.parametrize(
    ("owner", "name", "error"),
    [
        (Worker, "parse", KeyboardInterrupt),
        (Guard, "write", OSError(errno.ENOSPC, "No space left on device")),
    ],
    ids=["ctrl-c", "full disk"],
)
def test_stopped_job_resumes_to_the_same_bytes(
    parse, write_corpus, contents, fail, tmp_path, output, owner, name, error
):
    with write_corpus(50).open("a") as file:
        file.write("not JSON\n")
    options = ["in.jsonl", "--shard-size", 20, *output[1:], "-o"]
    with pytest.raises(SystemExit, match="3"):
        parse(*options, f"whole/{output[0]}")
    parsed = fail(parsing, "_make_input", None)
    fail(owner, name, 2, error)
    with pytest.raises(SystemExit, match=r"130|No space"):
        parse(*options, output[0])
    assert not (tmp_path / output[0]).is_file()
    with pytest.raises(SystemExit, match="3"):
        parse(*options, output[0])
    assert len(parsed) == 50
    for whole in Path("whole").iterdir():
        assert contents(Path(whole.name)) == contents(whole)
    assert not list(tmp_path.glob(".*"))


def test_stop_between_a_shard_and_its_entry_doubles_nothing(
    parse, write_corpus, contents, fail
):
    write_corpus(5)
    parse("in.jsonl", "-o", "whole", "--shard-size", 2)
    fail(journal.Journal, "drop_parts", 2)
    with pytest.raises(SystemExit):
        parse("in.jsonl", "-o", "out", "--shard-size", 2)
    parse("in.jsonl", "-o", "out", "--shard-size", 2)
    assert contents(Path("out")) == contents(Path("whole"))


def test_finished_folder_is_not_parsed_again(interrupted, contents, fail):
    interrupted()
    before, calls = contents(Path("out")), fail(Worker, "parse", None)
    interrupted()
    assert (contents(Path("out")), calls) == (before, [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--pretrained", "science"], "another model"),
        (["--decoder", "mst"], "another model or settings"),
        (["--shard-size", 3], "shard size"),
        (["--markup", "markdown"], "another --from, --markup"),
        (["--max-length", 2_000_000], "--max-length 1000000"),
        (["--to", "docbin"], "another format"),
    ],
)
def test_other_settings_do_not_resume(interrupted, contents, options, message):
    before = contents(Path("out"))
    with pytest.raises(SystemExit, match=f"{message}.*--restart"):
        interrupted(*options)
    assert contents(Path("out")) == before


def test_job_keeps_its_precision_on_a_machine_that_would_choose_another(
    interrupted, tiny_weights, monkeypatch, fail
):
    first = Recipe(str(tiny_weights)).precision()
    monkeypatch.setattr(Recipe, "precision", lambda recipe: "int8")
    loads = fail(Recipe, "load", None)
    interrupted()
    assert [recipe.settings["precision"] for (recipe,) in loads] == [first]


def test_changed_input_needs_a_restart_which_leaves_no_old_shard(
    interrupted, write_corpus, contents
):
    write_corpus(10)
    with pytest.raises(SystemExit, match="other input"):
        interrupted()
    write_corpus(1)
    interrupted("--restart")
    assert list(contents(Path("out"))) == ["part-000000.jsonl"]


def test_a_pipe_resumes_only_if_it_starts_the_same(parse, write_corpus, fail):
    data = write_corpus(6).read_bytes()
    arguments = ["-", "--from", "jsonl", "-o", "out", "--shard-size", 2]
    calls = fail(Worker, "parse", 2)
    with pytest.raises(SystemExit):
        parse(*arguments, stdin=data)
    with pytest.raises(SystemExit, match="other input"):
        parse(*arguments, stdin=data.replace(b"Case 1", b"Case one"))
    parse(*arguments, stdin=data)
    assert len(calls) == 4
    with pytest.raises(SystemExit, match="other input"):
        parse(*arguments, stdin=data + data)


def test_missing_shard_or_journal_is_noticed(interrupted):
    Path("out/part-000001.jsonl").unlink()
    with pytest.raises(
        SystemExit, match=r"part-000001\.jsonl was written, but is gone"
    ):
        interrupted()
    shutil.rmtree("out/.discodep")
    with pytest.raises(SystemExit, match=r"part-000000\.jsonl exists.*--overwrite"):
        interrupted()


def test_overwrite_resumes_an_unfinished_job_and_replaces_a_finished_one(
    interrupted, write_corpus, contents, fail
):
    calls = fail(Worker, "parse", None)
    interrupted("--overwrite")
    assert len(calls) == 3
    write_corpus(1)
    with pytest.raises(SystemExit, match=r"other input.*--overwrite"):
        interrupted()
    interrupted("--overwrite")
    assert list(contents(Path("out"))) == ["part-000000.jsonl"]


@pytest.mark.parametrize("options", [[], ["--restart"]])
@pytest.mark.parametrize("name", ["part-000003.jsonl", "rejects.ndjson"])
def test_file_that_the_job_did_not_write_is_kept(interrupted, name, options):
    Path("out", name).write_text("Mine.")
    with pytest.raises(SystemExit, match=f"{name} exists.*--overwrite"):
        interrupted(*options)
    assert Path("out", name).read_text() == "Mine."


def test_job_that_is_stopped_after_writing_its_file_ends_without_a_flag(
    parse, write_corpus, fail, tmp_path
):
    write_corpus(2)
    fail(journal.Journal, "finish", 1)
    with pytest.raises(SystemExit):
        parse("in.jsonl", "-o", "out.jsonl")
    parse("in.jsonl", "-o", "out.jsonl")
    assert {path.name for path in tmp_path.iterdir()} == {"in.jsonl", "out.jsonl"}


def test_two_runs_do_not_share_an_output(interrupted):
    with (
        journal.open_journal(Path("out/.discodep/journal.sqlite")),
        pytest.raises(SystemExit, match="another run"),
    ):
        interrupted()


def test_shards_are_never_both_input_and_output(parse, write_corpus, contents):
    write_corpus(2)
    for _ in range(2):
        parse(".", "-o", "out")
    before = contents(Path("out"))
    assert before["part-000000.jsonl"].count(b"\n") == 2
    for given in ("out", "out/part-000000.jsonl"):
        with pytest.raises(SystemExit, match="also an input"):
            parse(given, "-o", "out", "--restart")
    assert contents(Path("out")) == before


def test_bad_records_are_set_aside_with_place_and_reason(parse):
    roots = [{"start": i, "end": i + 1, "head": i // 2} for i in (0, 2)]
    lines = [
        '{"id": "first", "text": "It rains."}',
        "# a remark",
        '{"id": "second", "text": "It pours."}',
        json.dumps({"text": "a b", "edus": roots}),
        '{"id": "third", "text": "It stops."}',
    ]
    Path("in.jsonl").write_text("\n".join(lines))
    with pytest.raises(SystemExit, match="3"):
        parse("in.jsonl", "-o", "out.jsonl", "--keep-heads")
    assert [r["id"] for r in srsly.read_jsonl("out.jsonl")] == [
        "first",
        "second",
        "third",
    ]
    unread, unparsed = srsly.read_jsonl("out.jsonl.rejects.ndjson")
    assert (unread["place"], unread["record"]) == ("in.jsonl, line 2", "# a remark")
    assert unparsed["place"] == "in.jsonl, line 4"
    assert "not valid JSON" in unread["reason"]
    assert "both fixed as the root" in unparsed["reason"]


def test_cut_off_gzip_keeps_every_whole_record(write_corpus, tmp_path):
    path = tmp_path / "in.jsonl.gz"
    path.write_bytes(gzip.compress(write_corpus(3).read_bytes())[:-4])
    *whole, last = Reader().records(path)
    assert [record.content.id for record in whole] == ["0", "1", "2"]
    assert "cut off" in last.reason
    assert Reader().count([path, tmp_path / "in.jsonl"]) >= 4


def test_vocabulary_does_not_grow_with_the_corpus(tiny_weights, write_corpus):
    worker = Worker(Recipe(tiny_weights), output="docbin", max_length=1000)
    sizes = set()
    for record in Reader().records(write_corpus(8)):
        assert not worker.parse([record]).rejects
        sizes.add(len(worker.nlp.vocab.strings))
    assert len(sizes) == 1


def test_a_full_pipeline_gives_what_it_gives_in_python(
    discodep, english, tiny_weights, write_corpus, tmp_path
):
    english.add_pipe("discourse_parser", config={"pretrained": tiny_weights})
    english.to_disk(tmp_path / "both")
    corpus, output = write_corpus(4), tmp_path / "out"
    options = ["--to", "docbin", "--shard-size", 2, "--pipeline", tmp_path / "both"]
    discodep("parse", corpus, "-o", output, *options)
    parsed = [
        doc for shard in sorted(output.glob("part-*")) for doc in read_docs(shard)
    ]
    expected = english.pipe(record["text"] for record in srsly.read_jsonl(corpus))
    assert [doc.to_json() for doc in parsed] == [doc.to_json() for doc in expected]
