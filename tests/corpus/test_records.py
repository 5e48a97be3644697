"""Each kind of file, as people and their programs save it."""

import json
import re
from email import policy
from email.message import EmailMessage
from html import escape
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.reader import Reader
from spacy_discodep.corpus.records import Reject
from spacy_discodep.formats import reading

TEXT = 'Café, "closed";\nsorry.'
CELL = '"Café, ""closed"";\nsorry."'


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / name).write_bytes(data)
        return list(Reader(**options).records(tmp_path / name))

    return read


@pytest.mark.parametrize(
    ("name", "options", "markup"),
    [
        ("a.txt", {}, None),
        ("a.MD", {}, "markdown"),
        ("a.markdown", {}, "markdown"),
        ("a.htm", {}, "markdown"),
        ("a.eml", {}, "email"),
        ("a.md", {"markup": "text"}, "text"),
        ("a.txt", {"markup": "email"}, "email"),
        ("a.html", {"format": "text"}, None),
        ("a.json", {"format": "text"}, None),
    ],
)
def test_markup_follows_the_extension_unless_it_is_given(read, name, options, markup):
    [record] = read(name, "It rains.", **options)
    assert (record.text, record.markup) == ("It rains.", markup)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.json", '{"text": "a"}', "--from jsonl"),
        ("a.pdf", "%PDF-1.7", "spacy-layout"),
        ("a.docx", "PK", "spacy-layout"),
        ("a.RTF", "{\\rtf1 a}", "as text or HTML"),
        ("a.mbox", "From a", "as an .eml"),
        ("a.txt", b"a\ncaf\xe9", "line 2 .*0xE9"),
        ("a.csv", b"text\ncaf\xe9", "line 2 .*0xE9"),
        ("a.eml", "Content-Type: a/b; c*=d\nSubject: =?utf-8?b?a?=\n\na", "malformed"),
        ("a.xlsx", "PK", "as CSV"),
        ("a.csv", "id,body\n1,a\n", "no column 'text'.*'id,body'.*--text-field"),
        ("a.csv", "id,kind\n1,text\n2,image\n", "no column 'text'"),
        ("a.csv", "text,text\na,b\n", "2 columns named 'text'"),
        ("a.tsv", "text\na\n".encode("utf-16"), "not in UTF-8"),
        ("a.html", "<div>" * 2000, "nested too deeply"),
        ("a.eml", b"Subject: a\n\ncaf\xe9", "not in UTF-8.*0xE9"),
        (
            "a.eml",
            "Content-Type: text/plain; charset=x-none\n\na",
            "'x-none' is unknown",
        ),
        ("a.eml", "Content-Type: multipart/mixed; boundary=b\n\na", "boundary"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_file_that_is_no_prose_is_refused_with_the_way_out(read, name, content, reason):
    [reject] = read(name, content)
    assert re.search(reason, reject.reason)


@pytest.mark.parametrize(
    "content",
    [
        f"id,body\n7,{CELL}\n",
        f"\ufeffid,Body \r\n7,{CELL}\r\n,\r\n\r\n",
        f"id;body;\n7;{CELL};\n",
        f"sep=;\nid;body\n7;{CELL}",
        f"Notices,\n,\nid, body\n7, {CELL}\r",
        f"id\tbody\n7\t{CELL}\n",
    ],
)
def test_sheet_reads_the_same_however_it_was_saved(read, content):
    [record] = read("a.csv", content, text_field="body")
    assert (record.text, record.content.id) == (TEXT, "7")
    assert record.content.fields == {"id": "7"}


def test_sheet_of_one_column_needs_no_quotes_and_takes_a_long_cell(read):
    texts = ["Well, yes; no.", "a" * 200_000]
    assert [r.text for r in read("a.csv", "\n".join(["text", *texts]))] == texts


def test_bad_row_is_rejected_alone_with_its_line(read):
    content = b'id,text\n1,"a\nb"\n2,caf\xe9\n3,a,b\n4,"a"b\n5\n6,ok\n'
    records = read("a.csv", content)
    assert [(r.place[-1], isinstance(r, Reject)) for r in records] == [
        ("2", False),
        *[(line, True) for line in "4567"],
        ("8", False),
    ]


def test_text_field_serves_ndjson_and_no_field_is_lost(read):
    lines = [{"id": 1, "body": TEXT, "text": "A title"}, {"text": "No body."}]
    good, bad = read("a.ndjson", "\n".join(map(json.dumps, lines)), text_field="body")
    assert (good.text, good.content.fields) == (
        TEXT,
        {"id": 1, "input_text": "A title"},
    )
    assert 'no string "body"' in bad.reason


def test_line_over_the_limit_is_one_reject(read, monkeypatch):
    monkeypatch.setattr(reading, "MAX_DOCUMENT_BYTES", 20)
    lines = [json.dumps({"text": text}) for text in ("a", "b" * 70, "c")]
    first, long, last = read("a.jsonl", "\n".join(lines))
    assert (first.text, long.record, last.place[-6:]) == ("a", None, "line 3")


def test_page_gives_its_content_as_markdown(root):
    [record] = Reader().records(root / "tests/cases/markup/page.html")
    assert record.text.split("\n\n") == [
        "# Pool closed",
        "The pool is shut this week **because** the boiler failed.",
        "Members get a refund if they ask at the desk & show their card.",
        "## Where to swim",
        "* The lido\n* The school pool, after six",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "1. a",
        "# a",
        "- a",
        "> a",
        "<b>a</b>",
        "*a* _b_ `c`",
        "[a](b)",
        "&copy;",
        "a\\*",
    ],
)
def test_text_of_a_page_is_never_taken_for_markdown(read, text):
    [record] = read("a.html", f"<p>{escape(text)}")
    assert MarkdownIt().render(record.text) == f"<p>{escape(text)}</p>\n"


@pytest.mark.parametrize(
    "content",
    [
        "<P>café".encode("utf-8-sig"),
        '<meta charset="windows-1252"><p>café'.encode("cp1252"),
        '<meta charset="utf-16"><p>café',
        "<p>café".encode("utf-16"),
        "<table role=presentation><tr><td>caf&eacute;",
        "<article><footer>café</footer></article><footer>Imprint</footer>",
        '<?xml version="1.0" encoding="utf-8"?>\n<html><body><p>café</p>',
    ],
)
@pytest.mark.filterwarnings("error")
def test_page_reads_the_same_however_it_was_written(read, content):
    assert read("a.html", content)[0].text == "café"


@pytest.mark.parametrize("encoding", ["quoted-printable", "base64", "8bit"])
@pytest.mark.parametrize("versions", [["plain"], ["html"], ["plain", "html"]])
def test_mail_is_decoded_and_its_attachments_are_reported(read, encoding, versions):
    body = "The café is closed & " + "very " * 20 + "dark."
    bodies = {"plain": body, "html": f"<p><b>{escape(body)}</b></p>"}
    mail = EmailMessage(policy.SMTP)
    mail["Received"], mail["From"], mail["Subject"] = (
        "by relay",
        "a@example.com",
        "Café",
    )
    for add, name in zip(
        [mail.set_content, mail.add_alternative], versions, strict=False
    ):
        add(bodies[name], subtype=name, charset="latin-1", cte=encoding)
    mail.add_attachment("Not prose.", filename="menu.txt")
    skipped = []
    [record] = read("a.eml", mail.as_bytes(), on_skip=skipped.append)
    assert record.text == f"From: a@example.com\nSubject: Café\n\n{body}"
    assert record.content.fields["attachments"] == ["menu.txt"]
    assert ["menu.txt" in message for message in skipped] == [True]


@pytest.mark.parametrize(
    ("mail", "text"),
    [
        (
            "Subject: =?latin1?q?It=92?=\n =?utf-8?b?cw==?= né\n\na",
            "Subject: It’s né\n\na",
        ),
        (f"Date: 1 Mar {'9' * 20} 9:00\n\na", f"Date: 1 Mar {'9' * 20} 9:00\n\na"),
        (b"Content-Type: text/html\n\n<meta charset=latin1>It\x92s", "It’s"),
        (
            "Content-Type: text/plain; Format=Flowed\n\n>a \n>b \nc \n d\n-- \ne",
            "> a b \nc d\n-- \ne",
        ),
    ],
)
def test_mail_reads_as_in_a_mail_program(read, mail, text):
    assert read("a.eml", mail)[0].text == text


def test_quotation_mark_that_is_never_closed_takes_no_other_row_of_a_tsv(read):
    records = read("a.tsv", 'id\ttext\n1\t"We will win.\n2\tNo.\n3\t"Go," he said.\n')
    assert [r.text for r in records] == ['"We will win.', "No.", '"Go," he said.']


@pytest.mark.parametrize("output", ["out.jsonl", "out.conllu", "out.spacy"])
def test_rows_without_an_id_are_named_by_file_and_line(parse, output):
    Path("b").mkdir()
    for name in ("a.csv", "b/a.csv"):
        Path(name).write_text("id,text\n,It rains.\n7,It snows.\n")
    Path("a.jsonl").write_text('{"text": "Go."}\n{"id": null, "text": "Go."}')
    parse("a.csv", "b/a.csv", "a.jsonl", "-o", output)
    ids = ["a.csv:2", "7", "b/a.csv:2", "7", "a.jsonl:1", "a.jsonl:2"]
    assert [tree.id for tree in read_trees([output])] == ids
