import json
import pickle

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_discodep.annotation.convert import doc_to_tree, tree_to_doc
from spacy_discodep.annotation.normalized import read_normalized
from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.markup.markdown import read_markdown
from spacy_discodep.trees import TreeError

TEXT = "Before.\n\n# A: *b*\n\n- One, ¦two\n\n## 3\n\n    code\n\n# D\n\n> Said.\n"
EXPECTED = [
    ("paragraph", []),
    ("heading", ["A: b"]),
    ("item", ["A: b"]),
    ("item", ["A: b"]),
    ("heading", ["A: b", "3"]),
    ("code", ["A: b", "3"]),
    ("heading", ["D"]),
    ("quote", ["D"]),
]
TRIPS = {
    "none": lambda doc: doc,
    "docbin": lambda doc: next(
        DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(spacy.vocab.Vocab())
    ),
    "json": lambda doc: Doc(spacy.vocab.Vocab()).from_json(doc.to_json()),
    "pickle": lambda doc: pickle.loads(pickle.dumps(doc)),
}


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en")


@pytest.fixture
def doc(marked, nlp):
    return tree_to_doc(marked(TEXT, read=read_markdown), nlp)


def describe(doc):
    return [(edu._.disc_block, edu._.disc_headings) for edu in doc._.edus]


@pytest.mark.parametrize("trip", TRIPS)
def test_blocks_and_headings_survive(doc, trip):
    assert describe(TRIPS[trip](doc)) == EXPECTED
    assert doc_to_tree(TRIPS[trip](doc)).blocks == tuple(read_markdown(doc.text).blocks)


def test_joined_docs_keep_their_own_headings(doc):
    assert describe(Doc.from_docs([doc, doc])) == EXPECTED * 2


def test_a_span_has_the_headings_of_its_first_word(doc):
    assert doc[doc._.edus[4].start - 1 :]._.disc_headings == ["A: b", "3"]


def test_plain_text_is_paragraphs_without_headings(marked, nlp):
    assert describe(tree_to_doc(marked("# A"), nlp)) == [("paragraph", [])]


def test_jsonl_keeps_blocks_and_refuses_bad_ones(doc, tmp_path):
    path = tmp_path / "a.jsonl"
    write_trees([doc_to_tree(doc)], path)
    assert next(iter(read_trees([path]))).blocks == doc_to_tree(doc).blocks
    record = json.loads(path.read_text())
    for bad in (
        [1],
        "a",
        [{"kind": "box", "start": 0, "end": 1}],
        record["disc_blocks"][::-1],
    ):
        path.write_text(json.dumps(record | {"disc_blocks": bad}))
        with pytest.raises(TreeError, match=r"a\.jsonl.*block"):
            list(read_trees([path]))


def test_the_normalised_copy_has_no_markup_and_maps_back(nlp):
    doc = nlp("# A\r\n- [b *c*](url) &amp; d\r\n  e\r\n~~~\r\ncode")
    copy = read_normalized(doc, line_paragraphs=False, markup="markdown")
    assert copy.text == "A\n\nb c & d e"
    assert [doc.text[a:b] for a, b in copy.offsets] == list("Abc&de")
    assert [copy.tokens[row] for row in copy.rows] == list("Abc&de")


@pytest.mark.parametrize(
    ("markup", "message"), [("layout", "spacy-layout"), ("rst", "Choose from: text,")]
)
def test_markup_that_cannot_be_read_is_refused(nlp, markup, message):
    with pytest.raises(ValueError, match=message):
        read_normalized(nlp("A"), line_paragraphs=False, markup=markup)
