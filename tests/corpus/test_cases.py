"""The files of cases/files, each of which stands for a kind of misreading."""

import json
import re
from pathlib import Path

import pytest

from spacy_discodep.corpus.reader import Reader

CASES = Path(__file__).parents[1] / "cases/files"
HEADERS = "other"
REPLY = [
    HEADERS,
    "paragraph:Please cancel the order.",
    "other",
    "quote:We will take all forty chairs in oak, and we agree to pay the higher price "
    "for the chairs.",
]


@pytest.fixture
def blocks(parse):
    def blocks(name):
        record = json.loads(parse(CASES / name, "--to", "jsonl"))
        return [
            kind if kind == "other" else f"{kind}:{record['text'][start:end]}"
            for kind, start, end, _ in map(dict.values, record["disc_blocks"])
            if kind not in ("section", "message")
        ]

    return blocks


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("outlook-html.eml", REPLY),
        ("unmarked-quote.eml", REPLY),
        ("localised-headers.eml", REPLY),
        ("disclaimer.eml", [HEADERS, "paragraph:We sign at ten tomorrow.", "other"]),
        ("latin-1.eml", [HEADERS, "paragraph:It’s “fine”."]),
        ("flowed.eml", [HEADERS, "paragraph:The match is cancelled."]),
        ("blank-part.eml", [HEADERS, "paragraph:The ferry sails at nine."]),
        ("odd-header.eml", [HEADERS, "paragraph:The roof is mended."]),
        ("hidden.html", ["paragraph:The price is 9."]),
    ],
)
def test_blocks_are_those_that_a_reader_sees(blocks, name, expected):
    assert blocks(name) == expected


@pytest.mark.parametrize(
    ("name", "starts"),
    [
        ("thanks.eml", ["Thanks!", "The meeting"]),
        ("dashes.eml", ["Here are", "The pump", "The alarm"]),
        ("prose-ends-in-wrote.eml", ["Do not pay", "I will ring"]),
        ("admonition.md", ["Never open"]),
        ("layout-table.html", ["It snowed", "We read"]),
        (
            "superscript.html",
            ["The tank holds 10⁴ litres of water. The repair cost 250¹"],
        ),
        (
            "struck.html",
            [
                "~~Visitors may park in the yard all day.~~ V",
                "A permit costs ~~40~~ 55",
            ],
        ),
    ],
)
def test_prose_is_read(blocks, name, starts):
    found = "\n".join(blocks(name))
    assert [start for start in starts if f"paragraph:{start}" not in found] == []


def test_headings_have_no_permalinks(blocks):
    assert blocks("permalink.html")[::2] == [
        "heading:# Setting up",
        "heading:## Threading",
    ]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("stray-byte.html", "stray-byte.html: line 1 .*0xA9"),
        ("undeclared.html", "undeclared.html: line 1 .*0xF1"),
        ("open-quote.tsv", "open-quote.tsv, line 2: .*line 4.*quotation mark"),
    ],
)
def test_what_is_in_doubt_is_refused_with_its_place(name, message):
    [reject] = Reader().records(CASES / name)
    assert re.search(message, f"{reject.place}: {reject.reason}")


def test_speech_in_a_tsv_is_read_as_typed():
    texts = [record.text for record in Reader().records(CASES / "speech.tsv")]
    assert texts == ['"Stop," he said.', "It snowed."]


def test_summary_of_a_mail_is_not_its_signature(discodep, tiny_weights):
    arguments = [CASES / "disclaimer.eml", "--pretrained", tiny_weights]
    assert discodep("summarize", *arguments) == "[…] We sign at ten tomorrow. […]\n"
