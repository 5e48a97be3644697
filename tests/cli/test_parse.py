import io
import json
import os
import re
import subprocess
import sys
from importlib.metadata import version

import pytest

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.treebanks import read_docs

TEXT = (
    "The bakery opens at six because the ferry leaves at seven. "
    "It sells rolls that are still warm."
)
TREE = """\
0 [ROOT] The bakery opens at six
1   [cause -> 0] because the ferry leaves at seven.
2   [elaboration -> 0] It sells rolls
3     [elaboration -> 2] that are still warm.
"""


def records(output):
    return [json.loads(line) for line in output.splitlines()]


def test_standard_input_gives_an_indented_tree(parse):
    assert parse("-", stdin=TEXT.encode()) == TREE


def test_saved_pipeline_can_parse(discodep, tiny_pipeline):
    assert (
        discodep("parse", "-", "--pipeline", tiny_pipeline, stdin=TEXT.encode()) == TREE
    )


def test_offsets_point_into_the_unchanged_text(parse, tmp_path):
    text = "  " + TEXT.replace(" because", "\r\nbecause") + "\r\n"
    (tmp_path / "a.txt").write_bytes(text.encode("utf-8-sig"))
    parse("a.txt", "-o", "out.jsonl")
    [record] = records((tmp_path / "out.jsonl").read_text())
    assert (record["id"], record["text"]) == ("a.txt", text)
    second = record["edus"][1]
    assert text[second["start"] : second["end"]] == "because the ferry leaves at seven."
    assert (second["head"], second["relation"]) == (0, "cause")
    assert 0.5 < second["probability"] <= 1


def test_folder_is_read_in_order_and_an_empty_text_is_kept(parse, tmp_path):
    for name, text in {
        "b.TXT": TEXT,
        "a.md": "",
        "c.png": "not text",
        ".d.txt": TEXT,
    }.items():
        (tmp_path / name).write_text(text)
    output = records(parse(".", "--to", "jsonl"))
    assert [(r["id"], len(r["edus"])) for r in output] == [("a.md", 0), ("b.TXT", 4)]


def test_files_of_one_name_keep_their_id_and_differ_in_path(parse, tmp_path):
    for year in ("2023", "2024"):
        (tmp_path / year).mkdir()
        (tmp_path / year / "minutes.txt").write_text(TEXT)
    assert [(r["id"], r["path"]) for r in records(parse(".", "--to", "jsonl"))] == [
        ("minutes.txt", "2023/minutes.txt"),
        ("minutes.txt", "2024/minutes.txt"),
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="needs names of any bytes")
@pytest.mark.parametrize("output", ["out.jsonl", "out.spacy", "out.conllu"])
def test_file_name_that_is_not_utf8_is_spelled_out(parse, tmp_path, output):
    (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text(TEXT)
    parse(".", "-o", output)
    assert [tree.id for tree in read_trees([tmp_path / output])] == ["caf\\xe9.txt"]


def test_record_that_the_output_cannot_hold_is_rejected_alone(parse, root, tmp_path):
    with pytest.raises(SystemExit, match="3"):
        parse(root / "tests/cases/formats/empty-record.jsonl", "-o", "out.conllu")
    trees = read_trees([tmp_path / "out.conllu"])
    assert [tree.text.strip() for tree in trees] == ["It rained.", "It froze."]
    [reject] = records((tmp_path / "out.conllu.rejects.ndjson").read_text())
    assert reject["place"].endswith("empty-record.jsonl, line 2")


def test_piped_output_is_utf8_whatever_the_code_page(parse, monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr("sys.stdout", piped)
    parse("-", stdin="雨".encode())
    assert piped.buffer.getvalue().decode() == "0 [ROOT] 雨\n"


@pytest.mark.parametrize(("options", "marked"), [([], "b"), (["--markup", "text"], "")])
def test_each_file_is_parsed_with_the_markup_of_its_kind(
    parse, tmp_path, options, marked
):
    for name in ("a.txt", "b.md", "c.txt"):
        (tmp_path / name).write_text("# The bakery\n\nIt opens at six.")
    parse(".", "-o", "out.jsonl", *options)
    trees = read_trees([tmp_path / "out.jsonl"])
    assert "".join(tree.id[0] for tree in trees if tree.blocks) == marked


def test_lang_picks_the_tokeniser(parse, tmp_path):
    parse("-", "--lang", "de", "-o", "out.spacy", stdin=b"Brot usw. fehlt.")
    [doc] = read_docs(tmp_path / "out.spacy")
    assert doc[1].text == "usw."


def test_version_is_the_package_s(discodep):
    assert discodep("--version") == f"discodep {version('spacy-discodep')}\n"


def test_jsonl_keeps_its_ids_and_other_fields(parse, tmp_path):
    given = [{"id": 7, "text": TEXT, "year": {"n": 2020}}, {"text": "Hello."}]
    (tmp_path / "in.jsonl").write_text("\n\n".join(map(json.dumps, given)))
    first, second = records(parse("in.jsonl", "--to", "jsonl"))
    assert len(first.pop("edus")) == 4
    assert (first, second["id"]) == (given[0], "in.jsonl:3")


def test_given_edus_are_parsed_into_a_treebank_format(parse, tmp_path):
    (tmp_path / "a.edus").write_text(
        "The bakery\nopens at six because the ferry leaves.\n"
    )
    parse("a.edus", "-o", "a.rsd")
    [tree] = read_trees([tmp_path / "a.rsd"])
    assert tree.edu_texts == ["The bakery", "opens at six because the ferry leaves."]
    assert tree.relations.count("ROOT") == 1


def test_escape_codes_are_shown_and_not_obeyed(parse):
    output = parse("-", stdin=b"[bold]red \x1b[31m")
    assert "\x1b" not in output
    assert "\\x1b" in output


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"caf\xe9", "a.txt: .*not in UTF-8"),
        ("a.txt", "text".encode("utf-16-le"), "a.txt: .*null bytes"),
        ("a.txt", b"x" * 11, "a.txt: .*--max-length"),
        ("a.jsonl", b'{"body": "b"}', 'a.jsonl, line 1: .*"text"'),
        ("a.jsonl.gz", b"{}", "a.jsonl.gz: .*damaged"),
        ("a.spacy", b"{}", "a.spacy: .*not a DocBin"),
    ],
)
def test_bad_input_is_named_and_gives_no_output(
    parse, tmp_path, capsys, name, content, message
):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SystemExit, match="3"):
        parse(name, "--max-length", 10, "-o", "out.jsonl")
    assert re.search(message, capsys.readouterr().err)
    assert {path.name for path in tmp_path.iterdir()} == {
        name,
        "out.jsonl.rejects.ndjson",
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.txt"], "absent.txt: there is no such file"),
        (["--decoder", "best"], "no decoder 'best'"),
        (["--precision", "int4"], "no precision 'int4'"),
        (["--pipeline", "x"], "not both"),
    ],
)
def test_bad_arguments_are_named_and_nothing_is_written(
    parse, tmp_path, arguments, message
):
    (tmp_path / "a.txt").write_text("a")
    with pytest.raises(SystemExit, match=message):
        parse("a.txt", *arguments, "-o", "out.jsonl")
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_heads_of_the_input_can_be_kept(parse):
    [record] = records(parse("-", "--to", "jsonl", stdin=TEXT.encode()))
    for edu, head in zip(record["edus"], [None, None, 2, None], strict=True):
        edu["head"] = head
    arguments = ["-", "--from", "jsonl", "--to", "jsonl"]
    for options, root in ([], 0), (["--keep-heads"], 2):
        [again] = records(
            parse(*arguments, *options, stdin=json.dumps(record).encode())
        )
        assert again["edus"][root]["relation"] == "ROOT"


def test_input_is_never_overwritten(parse, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}')
    with pytest.raises(SystemExit, match="also an input"):
        parse("a.jsonl", "-o", "a.jsonl")
    assert (tmp_path / "a.jsonl").read_text() == '{"text": "a"}'


@pytest.mark.parametrize(
    ("arguments", "says"), [(["--help"], "evaluate"), (["parse", "-"], "--max-length")]
)
def test_help_and_the_refusal_of_a_long_text_do_not_wait_for_spacy(arguments, says):
    command = [sys.executable, "-X", "importtime", "-m", "spacy_discodep", *arguments]
    done = subprocess.run(
        command, input="x" * 1_000_001, capture_output=True, text=True
    )
    assert says in done.stdout + done.stderr
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert not imported & {"spacy", "torch", "transformers"}


def test_markup_reaches_a_segmenter_that_has_no_parser(tiny_weights):
    import spacy

    from spacy_discodep.corpus.predictions import using_markup

    nlp = spacy.blank("en")
    nlp.add_pipe("edu_segmenter", config={"pretrained": tiny_weights})
    text = "```\nIt rains.\n\nWe stay.\n```"
    with using_markup(nlp, "markdown"):
        assert len(nlp(text)._.edus) == 1
    assert len(nlp(text)._.edus) > 1
