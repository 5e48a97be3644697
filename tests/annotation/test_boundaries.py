"""Rules for boundaries, which hold whatever a model guesses."""

from itertools import pairwise
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.annotation import boundaries

CASES = Path(__file__).parents[1] / "cases/files"
NLP = spacy.blank("en")


def sentences(doc, characters, guess):
    edus = boundaries.cut(doc, boundaries.snap(doc, characters, doc.text))
    guesses = [guess] * len(edus)
    positions = boundaries.number_positions(
        doc.text, edus, guesses, line_paragraphs=False
    )
    found = {}
    for edu, (_, sentence, _) in zip(edus, positions, strict=True):
        found[sentence] = f"{found.get(sentence, '')} {edu.text}".strip()
    return list(found.values())


@pytest.mark.parametrize("guess", [True, False])
@pytest.mark.parametrize(
    "starts", [[], ["Open", "2.", "Wait", "3.", "Close"], ["Wait"]]
)
def test_each_step_is_a_sentence_with_its_number(starts, guess):
    text = (CASES / "numbered-steps.txt").read_text()
    assert sentences(NLP(text), map(text.index, starts), guess) == [
        "1. Open the valve.",
        "2. Wait a minute.",
        "3. Close it again.",
    ]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ((CASES / "name-with-bang.txt").read_text().replace(" at", " |at"), 1),
        ('"Why?" |she asked.', 1),
        ("We saw Oklahoma! |It was long.", 2),
        ("so good! |we went twice", 2),
        ("How many? |12. |That is all.", 3),
    ],
)
def test_sentence_runs_on_past_the_mark_of_a_name(text, count):
    starts = [i - text.count("|", 0, i) for i in range(len(text)) if text[i] == "|"]
    assert len(sentences(NLP(text.replace("|", "")), starts, True)) == count


def test_sentences_that_a_doc_has_are_not_overruled():
    doc = NLP("Oklahoma! at last")
    doc[2].is_sent_start = True
    assert sentences(doc, [10], True) == ["Oklahoma!", "at last"]


@given(st.lists(st.sampled_from(["a", " ", "\n", "\r\n", "\ufeff"])).map("".join))
def test_paragraph_starts_after_two_line_ends(text):
    doc = NLP(text)
    words = [token for token in doc if "a" in token.text]
    assert boundaries.paragraph_starts(doc, text, line_paragraphs=False) == [
        b.i for a, b in pairwise(words) if text.count("\n", a.idx, b.idx) > 1
    ]


def test_a_missing_space_does_not_join_two_sentences():
    text = "It opened in 2004.It moved. Was it worth it?The owner thinks so."
    starts = [text.index("It moved"), text.index("The")]
    assert sentences(NLP(text), starts, False) == [
        "It opened in 2004.It",
        "moved. Was it worth it?The",
        "owner thinks so.",
    ]
