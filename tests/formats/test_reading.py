"""What every reader promises."""

import subprocess
import sys
from codecs import BOM_UTF8

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_discodep.formats import read, reading
from spacy_discodep.trees import TreeError


def test_every_format_gives_the_same_document(load, samples, extension):
    tree = load(samples[extension], extension)
    texts = [text.replace(" ,", ",").replace(" .", ".") for text in tree.edu_texts]
    assert texts == ["When it rained,", "Zoë left.", "Bo stayed."]
    assert tree.id == "sample"
    if extension in ("tok", "edus"):
        assert tree.heads == tree.relations == [None] * 3
    else:
        assert tree.heads == [1, 1, 1]
        assert tree.relations == ["circumstance", "ROOT", "joint"]


def test_units_are_known_only_where_the_file_marks_them(load, samples, extension):
    tree = load(samples[extension], extension)
    has_sentences = extension in ("dep", "rsd", "conllu", "edus")
    has_paragraphs = extension in ("dep", "conllu", "dis")
    assert tree.sentences == ([0, 0, 1] if has_sentences else None)
    assert tree.paragraphs == ([0, 0, 1] if has_paragraphs else None)
    assert ("\n\n" in tree.text) == has_paragraphs


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda data: BOM_UTF8 + data, id="byte-order mark"),
        pytest.param(lambda data: data.replace(b"\n", b"\r\n"), id="CRLF"),
        pytest.param(lambda data: data.replace(b"\n", b"\r"), id="CR"),
        pytest.param(lambda data: data.replace(b"\n", b"\n\n"), id="blank lines"),
        pytest.param(lambda data: BOM_UTF8 + b"\n \n" + data, id="blank start"),
        pytest.param(lambda data: data.replace(b"\n", b" \n"), id="trailing spaces"),
        pytest.param(lambda data: data.rstrip(), id="no last newline"),
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(load, samples, extension, change):
    data = samples[extension].encode()
    assert load(change(data), extension.upper()) == load(data, extension)


def test_undecodable_bytes_are_refused_with_their_line(load, samples, extension):
    with pytest.raises(TreeError, match=rf"sample\.{extension}: .*line \d"):
        load(samples[extension].encode("latin-1"), extension)


def test_utf16_without_a_byte_order_mark_is_not_taken_for_text(load):
    with pytest.raises(TreeError, match="UTF-8"):
        load("It rained.\n".encode("utf-16-le"), "edus")


def test_an_empty_file_is_an_error(load, extension):
    with pytest.raises(TreeError, match="empty"):
        load("\n", extension)


@pytest.mark.parametrize("extension", ["dep", "jsonl", "rs3", "dis"])
def test_a_bracketed_file_cut_anywhere_is_an_error(load, samples, extension):
    data = samples[extension].encode().rstrip()
    for length in range(len(data)):
        with pytest.raises(TreeError, match=rf"sample\.{extension}.*--skip-invalid"):
            load(data[:length], extension)


@pytest.mark.parametrize("extension", ["rsd", "conllu", "tok"])
def test_a_table_cut_within_a_row_is_an_error(load, samples, extension):
    text = samples[extension]
    line = text.rstrip().count("\n") + 1
    with pytest.raises(TreeError, match=f"line {line} is cut off"):
        load(text[: text.rindex("\t") - 1], extension)


@pytest.mark.parametrize(
    ("extension", "old", "new", "message"),
    [
        ("dep", '"parent": 0', '"parent": 3', "EDU 2 is its own ancestor"),
        ("dep", '"parent": 0', '"parent": 2', "EDU 2 is its own head"),
        ("dep", '3, "parent": 2', '3, "parent": 9', "EDU 3 has the parent 9"),
        ("dep", '"id": 3', '"id": 1', "EDU 1 has an id that is already in use"),
        ("dep", '"text": "Bo', '"txt": "Bo', "node 3 needs"),
        ("dep", '"parent": -1', '"parent": 1', "numbered from 1"),
        ("dep", '"root"', '"nodes"', 'no list of EDUs under "root"'),
        ("rsd", "\t0\tROOT", "\t3\tROOT", "EDU 2 is its own ancestor"),
        ("rsd", "2\tjoint", "9\tjoint", "EDU 3 has the parent 9"),
        ("conllu", "ROOT:2", "cause:2->3", "EDU 2 is its own ancestor"),
        ("conllu", "3->2", "3->9", "EDU 3 has the parent 9"),
        ("conllu", "1->2:0", "1", "line 4 has Discourse=circumstance:1,"),
        ("conllu", "2\tit", "3\tit", "line 5 has word 3 where word 2"),
        ("tok", "BeginSeg=Yes", "Seg=B-Conn", "no word .* opens an EDU"),
        ("jsonl", '25, "head": 1', '25, "head": 2', "EDU 1 is its own ancestor"),
        ("jsonl", '36, "head": 1', '36, "head": 9', "EDU 2 has the head 9"),
        ("jsonl", '"end": 36', '"end": 99', "EDU 2 has the offsets 26 to 99"),
        ("jsonl", '"end": 36', '"end": "36"', 'EDU 2 needs "end"'),
        ("jsonl", '"end": 36', '"end": 36, "sentence": 1', 'EDU 0 lacks the "sent'),
        ("jsonl", "Bo", r"B\ud83d", "half a character"),
        ("jsonl", '"edus"', '"spans"', 'no "edus"'),
        ("rs3", '"multinuc"/>\n</b', '"span" parent="4"/></b', "group 4 is its own"),
        ("rs3", 'id="7" parent="2"', 'id="7" parent="7"', "segment 7 is its own"),
        ("rs3", 'parent="2"', 'parent="41"', "segment 7 has the parent 41"),
        ("rs3", 'id="1" ', "", "segment after the id 2 has no id"),
        ("dis", "Satellite", "Satelite", "line 3 is damaged"),
        ("dis", ",_!) )", ", ) )", "line 3 needs both"),
        ("dis", ",_!) )", ",_!)", "line 3 has a leaf whose bracket"),
        ("dis", "//TT_ERR", ")", "line 6 has a node outside the root"),
    ],
)
def test_an_error_names_the_file_and_the_place_as_the_file_numbers_it(
    load, samples, extension, old, new, message
):
    assert old in samples[extension]
    with pytest.raises(TreeError, match=rf"sample\.{extension}: .*{message}"):
        load(samples[extension].replace(old, new), extension)


SPLINTERS = [b"\t", b"\n", b"(", b")", b'"', b"<", b"-", b"_", b"0", b"9" * 5000]
SPLINTERS += [b"null", b"[]", b"{}", b"true", b"1e999", b"1-2", b"<S>", b"\\ud800"]


@settings(max_examples=200)
@given(data=st.data())
def test_damage_gives_a_tree_or_our_error(load_all, samples, extension, data):
    content = samples[extension].encode()
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(0, len(content)))
        end = start + data.draw(st.sampled_from([0, 1, 2, 10, 80]))
        patch = data.draw(st.binary(max_size=2) | st.sampled_from(SPLINTERS))
        content = content[:start] + patch + content[end:]
    errors = []
    trees = load_all(content, extension, on_invalid=errors.append)
    assert trees or errors
    assert all(f"sample.{extension}" in str(error) for error in errors)


def test_deeply_nested_json_gives_our_error(load):
    with pytest.raises(TreeError, match="nested too deeply"):
        load("[" * 200_000, "dep")


@pytest.mark.parametrize("extension", ["conllu", "tok", "jsonl"])
def test_only_the_bad_document_of_a_file_is_skipped(load_all, samples, extension):
    good = samples[extension].encode()
    errors = []
    content = good + good.replace(b"Bo", b"\xff") + good
    assert len(load_all(content, extension, on_invalid=errors.append)) == 2
    line = good.count(b"\n") + 1
    assert [f"document at line {line}:" in str(error) for error in errors] == [True]


def test_a_document_over_the_size_limit_is_refused(
    load, samples, extension, monkeypatch
):
    monkeypatch.setattr(reading, "MAX_DOCUMENT_BYTES", 40)
    with pytest.raises(TreeError, match="MB limit"):
        load(samples[extension], extension)


def test_the_size_limit_is_per_document(load_all, samples, monkeypatch):
    monkeypatch.setattr(reading, "MAX_DOCUMENT_BYTES", 300)
    assert len(load_all(samples["jsonl"] * 5, "jsonl")) == 5


@pytest.mark.parametrize(
    ("name", "id"),
    [("a-1.edu.txt.dep", "a-1"), ("a.out.dep", "a"), ("v1.2_anno2.DEP", "v1.2_anno2")],
)
def test_the_id_is_the_name_without_format_extensions(tmp_path, samples, name, id):
    (tmp_path / name).write_bytes(samples["dep"].encode())
    assert next(read(tmp_path / name)).id == id


@pytest.mark.parametrize(
    ("extension", "options", "message"),
    [
        ("txt", {}, "Pass --from"),
        ("edus", {"format": "csv"}, "no format 'csv'"),
        ("edus", {"convention": "lee"}, "no convention 'lee'"),
    ],
)
def test_unknown_names_list_the_choices(load, extension, options, message):
    with pytest.raises(ValueError, match=message):
        load("It rained.", extension, **options)


def test_text_formats_load_without_spacy():
    code = "import sys, spacy_discodep.corpus; sys.exit('spacy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
