"""The segmenter's sources of EDUs."""

import pytest
import spacy

from spacy_discodep.annotation.boundaries import cut, snap


@spacy.registry.misc("commas.v1")
def make_commas():
    return lambda doc: [doc[token.i + 1 :] for token in doc if token.text == ","]


def add(nlp, source, overwrite=False, **settings):
    config = {"source": {"@misc": source, **settings}, "overwrite": overwrite}
    nlp.add_pipe("edu_segmenter", config=config)
    return nlp


def texts(doc):
    return [edu.text for edu in doc._.edus]


def test_sentences_are_cut_at_paragraphs():
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    add(nlp, "spacy-discodep.sentence_edus.v1")
    assert texts(nlp(" A title\n\nOne.  Two\nlines. ")) == [
        "A title",
        "One.",
        "Two\nlines.",
    ]
    assert texts(nlp("")) == texts(nlp(" \n")) == []


def test_clauses_follow_the_syntactic_parse(english):
    doc = add(english, "spacy-discodep.clause_edus.v1")(
        "When it rained, we stayed inside. The man who called was angry, and he left."
    )
    assert texts(doc) == [
        "When it rained,",
        "we stayed inside.",
        "The man",
        "who called",
        "was angry,",
        "and he left.",
    ]


def test_text_outside_a_span_group_still_gets_edus():
    nlp = add(spacy.blank("en"), "spacy-discodep.span_group_edus.v1", key="mine")
    doc = nlp.make_doc("a b c d e")
    doc.spans["mine"] = [doc[3:4], doc[1:3]]
    assert texts(nlp(doc)) == ["a", "b c", "d", "e"]


@pytest.mark.parametrize(
    ("overwrite", "expected"), [(False, ["a, b"]), (True, ["a,", "b"])]
)
def test_custom_source_overwrites_only_if_asked(overwrite, expected):
    nlp = add(spacy.blank("en"), "commas.v1", overwrite)
    doc = nlp.make_doc("a, b")
    doc._.edus = [doc[:]]
    assert texts(nlp(doc)) == expected


@pytest.mark.parametrize(
    ("source", "settings", "message"),
    [
        ("sentence_edus", {}, "sentencizer"),
        ("clause_edus", {}, "syntactic parse"),
        ("span_group_edus", {"key": "mine"}, "Set that group"),
    ],
)
def test_source_says_what_it_lacks(source, settings, message):
    nlp = add(spacy.blank("en"), f"spacy-discodep.{source}.v1", **settings)
    with pytest.raises(ValueError, match=message):
        nlp("Two words.")


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ('He said, "|Go."', ["He said,", '"Go."']),
        ('"Go.|" He went.', ['"Go."', "He went."]),
        ("It works |(mostly).", ["It works", "(mostly)."]),
        ("see exam|ple now", ["see example", "now"]),
        ("It ends|.", ["It ends."]),
    ],
)
def test_boundary_snaps_to_a_token_and_leaves_punctuation_with_its_word(
    marked, expected
):
    doc = spacy.blank("en")(marked.replace("|", ""))
    assert [
        edu.text for edu in cut(doc, snap(doc, [marked.index("|")], doc.text))
    ] == expected
