"""A boundary that falls inside one of spaCy's tokens, with the default model."""

import json
from pathlib import Path

import pytest
import spacy

from spacy_discodep import chunk, summarize

CASES = Path(__file__).parents[1] / "cases/text"


def case(name):
    return (CASES / name).read_text("utf-8").strip()


@pytest.fixture(scope="module")
def parse():
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("discourse_parser")

    def parse(text, markup="text"):
        parser.markup = markup
        return nlp(text)

    return parse


def edus(doc):
    return [edu.text for edu in doc._.edus]


def sentences(doc):
    return [span.text for span in summarize(doc, 1000, sentences=True)]


@pytest.mark.parametrize("markup", ["text", "markdown"])
@pytest.mark.parametrize(
    ("name", "ends"),
    [
        ("bracket-citation.txt", ["two streams.[1]", "winters.[2]", "accident.[3]"]),
        ("markdown-footnote.md", ["in 1962.[^a]", "was sold.[^b]", "survives."]),
        ("number-citation.txt", ["lower cholesterol.4", "are rare.5,6", "well."]),
    ],
)
def test_a_sentence_ends_after_its_citation(parse, name, ends, markup):
    doc = parse(case(name), markup)
    assert edus(doc)[:3] == sentences(doc)[:3]
    assert all(map(str.endswith, edus(doc)[:3], ends))


@pytest.mark.parametrize(
    ("marked", "markup"),
    [
        ("The fort fell in May.[12][13] |Its walls were razed.[a] |A gate stands.", "text"),
        ("He was born at sea.[citation needed] |His father was a cook.[4–6]", "text"),
        ('She called it "a folly".[7] |The tower is still there.[note 2]', "text"),
        ("Sleep aids memory.12-14 |Naps help too.¹⁵ |Coffee does not.", "text"),
        ("Cases fell by 12%.3 |Deaths rose in 2019.4 |The cause is unknown.", "text"),
        ("The drug is safe.(8) |It is also cheap.† |Few take it.", "text"),
        ("The dam is old.[^dam-age] |It leaks.[^2] |Nobody minds.", "markdown"),
        ("Bees dance.<sup>3</sup> |Wasps do not.^(4,5) |Ants use scent.", "markdown"),
        (r"The ship sank.[\[1\]](#note-1) |Her crew lived.[[2]](#b) |All left.", "markdown"),
    ],
)  # fmt: skip
def test_each_form_of_citation_stays_with_its_sentence(parse, marked, markup):
    doc = parse(marked.replace("|", ""), markup)
    assert edus(doc) == sentences(doc) == marked.split(" |")


def test_a_citation_inside_a_sentence_stays_with_its_word(parse):
    doc = parse("The old bridge[2] was closed,[3] because the river had risen.")
    assert edus(doc) == [
        "The old bridge[2] was closed,[3]",
        "because the river had risen.",
    ]


@pytest.mark.parametrize(
    "text",
    ["The rate in Fig.4 Panel B is 3.14 per cent.", "They live at No.10 Mill Lane."],
)
def test_a_number_that_is_no_citation_ends_no_sentence(parse, text):
    assert sentences(parse(text)) == [text]


def test_a_chunk_ends_after_a_citation(parse):
    doc = parse("It froze.[1] The lake was closed because the ice was thin.[2]")
    assert chunk(doc, 10)[0].text == "It froze.[1]"


# Each text, and the words at the ends of its clauses.
JOINED = [
    (case("no-space.txt"), ["in 2004", "worth it"]),
    ("We left at 10.Nobody saw us go!The gate was open.", ["at 10", "us go"]),
    ("Is the shop still open?I need some milk.", ["still open"]),
    ("She moved to the UK.Her sister stayed at home.", ["the UK"]),
    (case("dash-at-quote.txt"), ["be our", "her voice"]),
    ('"We are not"—he shut the door—"going back," Tom said.', ["are not", "the door"]),
    (
        "“Bring the rope”--she pointed at the shed--“and hurry.”",
        ["the rope", "the shed"],
    ),
    ("He gave one order—“Hold the line”—and left the room.", ["one order", "the line"]),
]


@pytest.mark.parametrize(("text", "endings"), JOINED)
def test_no_clause_loses_its_last_word(parse, text, endings):
    doc = parse(text)
    assert [t.text for t in doc] == [t.text for t in spacy.blank("en")(text)]
    assert len(doc._.edus) > 1
    for ending in endings:
        assert any(ending in edu for edu in edus(doc))


def test_the_commands_split_a_token_that_joins_two_clauses(discodep):
    text = case("no-space.txt") + "\n\n" + case("dash-at-quote.txt")
    printed = discodep("arcs", "-", "--from", "text", stdin=text.encode())
    arcs = [json.loads(line) for line in printed.splitlines()]
    found = {arc[key] for arc in arcs for key in ("text", "head_text")}
    assert found >= {
        "The shop opened in 2004.",
        "It moved twice.",
        "Was it worth it?",
        "The owner thinks so.",
        "“It will be our”",
        "“little secret,”",
    }
