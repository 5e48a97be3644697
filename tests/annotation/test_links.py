"""Links are kept wherever a tree is."""

import json
import pickle
from dataclasses import replace

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_discodep.annotation.convert import doc_to_tree, tree_to_doc
from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.trees import TreeError
from spacy_discodep.trees.links import Link

NLP = spacy.blank("en")
LINKS = (
    Link("cause", (17, 25), (0, 8), (9, 16), 0.875),
    Link("contrast", (0, 25), (27, 36)),
)
COPIES = {
    "DocBin": lambda doc: next(
        DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(NLP.vocab)
    ),
    "bytes": lambda doc: Doc(NLP.vocab).from_bytes(doc.to_bytes()),
    "JSON": lambda doc: Doc(NLP.vocab).from_json(doc.to_json()),
    "pickle": lambda doc: pickle.loads(pickle.dumps(doc)),
    "copy": Doc.copy,
    "from_docs": lambda doc: Doc.from_docs([doc]),
}


@pytest.fixture
def tree(marked):
    text = "It burst ¦because it froze. ¦We smiled."
    return marked(text, [0, 0, 0], [None, "causal-cause", "joint-other"])


@pytest.mark.parametrize("links", [LINKS, (), None])
@pytest.mark.parametrize("how", COPIES)
def test_a_copy_of_a_doc_has_its_links(tree, how, links):
    doc = tree_to_doc(replace(tree, links=links), NLP)
    assert doc_to_tree(COPIES[how](doc)).links == links


@pytest.mark.parametrize("links", [LINKS, (), None])
@pytest.mark.parametrize("name", ["trees.jsonl", "trees.spacy"])
def test_a_file_has_its_trees_links(tree, tmp_path, name, links):
    write_trees([replace(tree, links=links)], tmp_path / name)
    [read] = read_trees([tmp_path / name])
    assert read.links == links


def test_links_are_spans_and_survive_the_joining_of_docs(tree):
    doc = tree_to_doc(replace(tree, links=LINKS), NLP)
    links = Doc.from_docs([doc, doc])._.disc_links
    assert [(link.kind, link.probability) for link in links[2:]] == [
        ("cause", 0.875),
        ("contrast", None),
    ]
    _, antecedent, consequent, marker, _ = links[2]
    assert (consequent.text, marker.text, antecedent.text) == (
        "It burst",
        "because",
        "it froze",
    )
    assert consequent.start == len(doc)
    assert links[3].marker is None


def test_only_a_tree_that_was_stored_without_links_has_those_of_its_arcs(tree):
    assert [link.kind for link in tree_to_doc(tree, NLP)._.disc_links] == ["cause"]
    assert tree_to_doc(replace(tree, links=()), NLP)._.disc_links == []
    assert NLP("No parser has seen this.")._.disc_links == []


def test_new_edus_clear_the_links(tree):
    doc = tree_to_doc(replace(tree, links=LINKS), NLP)
    doc._.edus = [doc[:]]
    assert doc._.disc_links == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "reason"}, r"antecedent is \[17, 25\] has an unknown kind"),
        ({"antecedent": [17, 99]}, r"antecedent is \[17, 99\] .* out of place"),
        ({"consequent": None}, r'item 0 needs "consequent" to be \[start, end\]'),
        ({"marker": "because"}, r'item 0 needs "marker" to be \[start, end\] or null'),
    ],
)
def test_a_damaged_link_in_jsonl_is_refused(tree, tmp_path, change, message):
    path = tmp_path / "trees.jsonl"
    write_trees([replace(tree, links=LINKS)], path)
    record = json.loads(path.read_text())
    record["disc_links"][0] |= change
    path.write_text(json.dumps(record))
    with pytest.raises(TreeError, match=f"trees.jsonl.*{message}"):
        list(read_trees([path]))
