"""The shipped models, on what users give them."""

import pickle
import textwrap
import unicodedata

import pytest
import spacy

from spacy_discodep.annotation.convert import doc_to_tree
from spacy_discodep.decoding.documents import DECODERS, EXACT_EDUS

ODD_TEXTS = {
    "empty": "",
    "whitespace": " \n\t\r\n ",
    "one word": "Hello",
    "one EDU": "The cat sleeps.",
    "lower case": "we went out because it was sunny and then it rained so we came back",
    "emoji": "Great 🎉👩‍👩‍👧! 今天下雨，所以我们在家。 مرحبا بالعالم. Привет, мир.",
    "zero width": "\u200b\n\nOne\u200b two \u200d three. \u200b\n\n\u2060",
    "only zero width": "\u200b",
    "only a mark": "\ufeff",
    "controls": "a\x00b \x1c c\x1b[31m\x7f",
    "special pieces": "[CLS] [SEP] <s> </s> [PAD]",
    "long token": "It reads " + "x" * 5000 + " and stops.",
    "long punctuation": "." * 3000,
    "long sentence": " ".join(["the dog saw a bird and"] * 334),
}
TEXT = (
    "“The café reopened,” the owner said, because the well-known façade was safe again. "
    "It had closed in May, when a storm tore off the state-of-the-art roof of the café."
    "\n\nRegulars came back at once. If trade holds, the terrace will open too."
)


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    for name in ("edu_segmenter", "edu_cluster_tagger", "discourse_parser"):
        nlp.add_pipe(name)
    return nlp


def assert_one_tree(doc):
    # Making the Tree checks the order and cover of EDUs, and that there is no cycle.
    tree = doc_to_tree(doc)
    assert bool(tree.edus) == bool(doc.text.strip())
    roots = [i for i, head in enumerate(tree.heads) if head == i]
    assert len(roots) == min(1, len(tree))
    assert roots == [
        i for i, relation in enumerate(tree.relations) if relation == "ROOT"
    ]
    assert None not in tree.heads + tree.relations
    assert all(0 <= probability <= 1 for probability in doc._.disc_probs)


@pytest.mark.parametrize("text", ODD_TEXTS.values(), ids=ODD_TEXTS)
def test_any_text_gives_a_tree(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert_one_tree(doc)
    assert None not in doc._.edu_clusters


def test_parser_sets_the_sentences_of_a_doc_that_has_none(nlp):
    text = "It failed because it rained. We left."
    assert [s.text for s in nlp(text).sents] == [
        "It failed because it rained.",
        "We left.",
    ]
    doc = nlp.make_doc(text)
    doc[2].is_sent_start = True
    assert [sentence.start for sentence in nlp(doc).sents] == [0, 2]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT,
        "\ufeff\n\n" + TEXT + "\n\n",
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n\n", "\n \n\n"),
        TEXT.replace(" ", "  "),
        TEXT.replace(" ", "\u00a0"),
        unicodedata.normalize("NFD", TEXT),
        *(
            "\n\n".join(textwrap.fill(p, width) for p in TEXT.split("\n\n"))
            for width in (20, 72)
        ),
    ],
    ids=[
        "bom",
        "margins",
        "crlf",
        "cr",
        "blanks",
        "spaces",
        "nbsp",
        "nfd",
        "wrap20",
        "wrap72",
    ],
)
def test_how_a_text_was_saved_does_not_change_its_tree(nlp, analysis, text):
    def letters(edus):
        return [
            "".join(unicodedata.normalize("NFC", e).strip("\ufeff").split())
            for e in edus
        ]

    (edus, *rest), (clean_edus, *clean_rest) = analysis(nlp(text)), analysis(nlp(TEXT))
    assert (letters(edus), rest) == (letters(clean_edus), clean_rest)


def test_tree_does_not_depend_on_the_batch(nlp, analysis):
    texts = [TEXT, "", "Short.", TEXT * 6, "It failed because it rained."]
    assert list(map(analysis, nlp.pipe(texts))) == [
        analysis(nlp(text)) for text in texts
    ]


def test_two_processes_give_the_same_trees(nlp, analysis):
    texts = [TEXT, "It failed because it rained."] * 2
    expected = list(nlp.pipe(texts))
    for doc, alone in zip(
        nlp.pipe(texts, n_process=2, batch_size=1), expected, strict=True
    ):
        assert analysis(doc)[:3] == analysis(alone)[:3]
        assert doc._.disc_probs == pytest.approx(alone._.disc_probs, abs=1e-3)


def test_pipeline_survives_pickle(nlp, analysis):
    expected = analysis(nlp(TEXT))
    assert analysis(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected


def test_parser_alone_gives_the_tree_of_all_three(nlp):
    alone = nlp(TEXT, disable=["edu_segmenter", "edu_cluster_tagger"])
    assert doc_to_tree(alone) == doc_to_tree(nlp(TEXT))


def test_each_sentence_and_paragraph_has_one_outside_head(nlp):
    tree = doc_to_tree(nlp(TEXT))
    assert max(tree.paragraphs) == 1
    assert max(tree.sentences) == 3
    leaving = [
        tree.sentences[i]
        for i, head in enumerate(tree.heads)
        if head == i or tree.sentences[head] != tree.sentences[i]
    ]
    assert leaving == [0, 1, 2, 3]


def test_given_edus_are_kept_even_inside_a_word_or_across_paragraphs(nlp):
    doc = nlp.make_doc("I cannot go.\n\nIt rains.")
    doc._.edus = [doc[:2], doc[2:]]
    assert [edu.text for edu in nlp(doc)._.edus] == ["I can", "not go.\n\nIt rains."]
    assert_one_tree(doc)


def test_sentences_of_the_doc_are_used_and_not_written(nlp):
    doc = nlp.make_doc("The old red barn fell down. It rained\n\nall day")
    for token in doc:
        token.is_sent_start = token.i in (0, 3)
    tree = doc_to_tree(nlp(doc))
    opening = [
        tree.edu_texts[tree.sentences.index(n)].split()[0] for n in set(tree.sentences)
    ]
    assert opening == ["The", "barn", "all"]
    assert [token.i for token in doc if token.is_sent_start] == [0, 3]


def test_other_annotations_do_not_change(english):
    before = english(TEXT)
    for name in ("edu_segmenter", "edu_cluster_tagger", "discourse_parser"):
        english.add_pipe(name)
    after = english(TEXT)
    assert_one_tree(after)
    assert {**after.to_json(), "spans": {}} == {**before.to_json(), "spans": {}}
    assert (after.tensor == before.tensor).all()


def test_every_line_can_be_a_paragraph(tiny_weights):
    nlp = spacy.blank("en")
    nlp.add_pipe(
        "discourse_parser", config={"pretrained": tiny_weights, "line_paragraphs": True}
    )
    assert doc_to_tree(nlp("one line\r\nanother\nthe last")).paragraphs[-1] == 2


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("n_edus", [1, 12, EXACT_EDUS + 20])
def test_every_decoder_gives_one_whole_tree(tiny_weights, decoder, n_edus):
    nlp = spacy.blank("en")
    nlp.add_pipe(
        "discourse_parser", config={"pretrained": tiny_weights, "decoder": decoder}
    )
    doc = nlp.make_doc("It rains. " * n_edus)
    doc._.edus = [doc[i : i + 3] for i in range(0, len(doc), 3)]
    assert_one_tree(nlp(doc))


@pytest.mark.parametrize(
    ("config", "message"),
    [({"decoder": "best"}, "right-branching"), ({"pretrained": "legal"}, "science")],
)
def test_wrong_setting_lists_the_choices(config, message):
    with pytest.raises(ValueError, match=message):
        spacy.blank("en").add_pipe("discourse_parser", config=config)


def test_pretrained_and_model_exclude_each_other(tiny_model):
    config = {"pretrained": "science", "model": tiny_model}
    with pytest.raises(ValueError, match="set one"):
        spacy.blank("en").add_pipe("discourse_parser", config=config)
