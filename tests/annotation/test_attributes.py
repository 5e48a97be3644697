import pickle
from dataclasses import replace

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.matcher import Matcher
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_discodep.annotation import storage
from spacy_discodep.annotation.convert import doc_to_tree, set_tree, tree_to_doc
from spacy_discodep.training.readers import give_edus
from spacy_discodep.trees import Tree
from spacy_discodep.trees.tree import hide_arcs

NLP = spacy.blank("en")
TREE = Tree(
    text="If it rains, we stay in.\n\nWe read. We cook.",
    edus=[(0, 12), (13, 24), (26, 34), (35, 43)],
    heads=[1, 1, 1, 2],
    relations=["condition", "ROOT", "elaboration", "joint"],
    sentences=[0, 0, 1, 2],
    paragraphs=[0, 0, 1, 1],
    probabilities=[0.9, 1.0, 0.5, 0.25],
    multinuclear=[False, False, False, True],
    attachments=[2, 0, 1, 1],
    relation_probabilities=[0.8, 1.0, 0.4, 0.2],
)


@pytest.fixture
def doc():
    doc = tree_to_doc(TREE, NLP)
    storage.write_values(doc, storage.CLUSTERS, [3, 0, 3, 1])
    return doc


@pytest.mark.parametrize(
    "trip",
    [
        lambda doc: next(
            DocBin()
            .from_bytes(DocBin(docs=[doc]).to_bytes())
            .get_docs(spacy.blank("en").vocab)
        ),
        lambda doc: Doc(spacy.blank("en").vocab).from_json(doc.to_json()),
        lambda doc: Doc(spacy.blank("en").vocab).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: Doc.from_docs([doc]),
        Doc.copy,
    ],
    ids=["docbin", "json", "bytes", "pickle", "from_docs", "copy"],
)
def test_tree_survives(doc, trip):
    copy = trip(doc)
    assert doc_to_tree(copy) == TREE
    assert copy._.edu_clusters == [3, 0, 3, 1]
    assert doc_to_tree(copy).attachments == TREE.attachments
    assert doc_to_tree(copy).multinuclear == TREE.multinuclear


def test_joined_docs_keep_each_tree(doc):
    plain = tree_to_doc(replace(TREE, probabilities=None), NLP)
    joined = Doc.from_docs([plain, doc])
    assert joined._.disc_heads == [1, 1, 1, 2, 5, 5, 5, 6]
    assert joined._.disc_probs == [None] * 4 + TREE.probabilities
    assert doc_to_tree(joined).paragraphs == [0, 0, 1, 1, 2, 2, 3, 3]


def test_stored_layout_is_the_documented_one(doc):
    def labelled(*labels):
        edus = zip(doc._.edus, labels, strict=True)
        return [(edu.start, edu.end, label, "") for edu, label in edus]

    stored = {
        key: [(s.start, s.end, s.label_, s.kb_id_) for s in group]
        for key, group in doc.spans.items()
    }
    assert stored == {
        "edus": [
            (0, 4, "condition", "1"),
            (4, 8, "ROOT", "0"),
            (9, 12, "elaboration", "-1"),
            (12, 15, "joint", "-1"),
        ],
        "edu_probs": [
            (0, 4, "0.9", ""),
            (4, 8, "1.0", ""),
            (9, 12, "0.5", ""),
            (12, 15, "0.25", ""),
        ],
        "edu_clusters": [
            (0, 4, "3", ""),
            (4, 8, "0", ""),
            (9, 12, "3", ""),
            (12, 15, "1", ""),
        ],
        "edu_rel_probs": labelled("0.8", "1.0", "0.4", "0.2"),
        "edu_attachments": labelled("2", "0", "1", "1"),
        "edu_nuclearity": labelled("S", "S", "S", "N"),
        "edu_sents": [(0, 8, "", ""), (9, 12, "", ""), (12, 15, "", "")],
        "edu_paras": [(0, 8, "", ""), (9, 15, "", "")],
        "edu_signals": [],
    }


def test_spans_and_tokens_find_their_place_in_the_tree(doc):
    first, root, third, last = doc._.edus
    assert (first._.disc_head, root._.disc_head) == (root, root)
    assert doc[0:4]._.disc_rel == "condition"
    assert root._.disc_children == [first, third]
    assert third._.disc_subtree == [third, last]
    assert [edu._.disc_depth for edu in doc._.edus] == [1, 0, 1, 2]
    assert [doc[i]._.edu for i in (0, 3, 4, 8, 14)] == [first, first, root, None, last]
    with pytest.raises(ValueError, match="not an EDU"):
        _ = doc[0:2]._.disc_head


def test_any_span_finds_the_edus_that_it_touches_and_the_highest(doc):
    first, root, third, last = doc._.edus
    spans = doc[:], doc[3:5], doc[8:], doc[13:14], doc[8:9], doc[2:2]
    touched = [doc._.edus, [first, root], [third, last], [last], [], []]
    assert [span._.edus for span in spans] == touched
    assert [span._.disc_root for span in spans] == [root, root, third, last, None, None]
    assert [edu._.disc_prob for edu in doc._.edus] == TREE.probabilities
    assert doc._.disc_rel_probs == TREE.relation_probabilities


@pytest.mark.parametrize("value", ["joint", {"IN": ["joint"]}, {"REGEX": "^jo"}])
def test_a_matcher_reads_relations_across_whitespace(doc, value):
    matcher = Matcher(doc.vocab)
    matcher.add("we", [[{"LOWER": "we", "_": {"disc_rel": value}}]])
    assert [start for _, start, _ in matcher(doc)] == [12]


def test_an_edus_head_and_relation_can_be_assigned(doc):
    first, root, third, last = doc._.edus
    last._.disc_head, first._.disc_rel = root, "cause"
    assert doc._.disc_heads == [1, 1, 1, 1]
    assert doc._.disc_rels == ["cause", "ROOT", "elaboration", "joint"]
    assert doc._.disc_probs == [0.9, 1.0, 0.5, None]
    assert doc._.disc_rel_probs == [None, 1.0, 0.4, None]
    third._.disc_head, first._.disc_head = third, None
    assert (third._.disc_rel, first._.disc_head) == ("ROOT", None)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("disc_head", lambda doc: doc._.edus[3], "cycle"),
        ("disc_head", lambda doc: doc[:2], "not an EDU"),
        ("disc_head", lambda doc: doc.copy()._.edus[0], "of the same Doc"),
        ("disc_head", lambda doc: 0, "as a Span"),
        ("disc_rel", lambda doc: "", "give a name"),
    ],
)
def test_a_bad_arc_for_an_edu_is_refused_and_changes_nothing(doc, name, value, message):
    with pytest.raises(ValueError, match=message):
        doc._.edus[1]._.set(name, value(doc))
    assert doc_to_tree(doc) == TREE


def test_assigning_a_read_only_attribute_raises(doc):
    names = {
        doc: "disc_probs disc_rel_probs disc_tree edu_clusters",
        doc[:4]: "disc_prob disc_children disc_subtree disc_depth disc_root edus",
        doc[0]: "edu disc_rel",
    }
    for owner, attributes in names.items():
        for name in attributes.split():
            with pytest.raises(AttributeError, match=f"{name} is read-only"):
                owner._.set(name, [0.5] * 4)
    assert not doc.user_data


def test_json_with_read_only_attributes_opens(doc):
    record = doc.to_json(underscore=["disc_heads", "disc_probs"])
    assert doc_to_tree(Doc(NLP.vocab).from_json(record)) == TREE


def test_unparsed_doc_has_no_edus():
    doc = NLP("Nothing yet.")
    assert doc._.edus == doc._.disc_heads == doc._.disc_probs == []
    assert doc[0]._.edu is doc[:]._.disc_root is doc._.disc_tree is None


def test_assigning_edus_clears_the_tree(doc):
    doc._.edus = doc._.edus
    assert doc._.disc_heads == doc._.disc_rels == [None] * 4
    assert doc._.disc_probs == doc._.edu_clusters == [None] * 4
    assert doc._.edus[0]._.disc_depth is None


def test_assigning_heads_keeps_only_what_still_holds(doc):
    doc._.disc_heads = [0, 0, None, 2]
    assert doc._.disc_rels == ["ROOT", None, "elaboration", "joint"]
    assert doc._.disc_probs == [None, None, None, 0.25]
    tree = doc_to_tree(doc)
    assert tree.relation_probabilities == [None, None, None, 0.2]
    assert (tree.attachments, tree.multinuclear) == (None, TREE.multinuclear)


def test_assigning_relations_keeps_only_what_still_holds(doc):
    doc._.disc_rels = ["condition", "ROOT", "list", "cause"]
    tree = doc_to_tree(doc)
    assert (tree.probabilities, tree.attachments) == (TREE.probabilities, [2, 0, 1, 1])
    assert tree.relation_probabilities == [0.8, 1.0, None, None]
    assert tree.multinuclear == [False, False, True, False]


def test_nothing_of_a_tree_outlives_its_arcs(doc):
    given = give_edus(Example(NLP.make_doc(doc.text), doc)).predicted
    set_tree(doc, hide_arcs(TREE))
    for bare in (doc, given):
        filled = {key for key, group in bare.spans.items() if group}
        assert filled - {"edu_clusters"} == {"edus", "edu_sents", "edu_paras"}


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("disc_heads", [0, 0], "one value per EDU"),
        ("disc_heads", [0, 0, 0, 4], "head 4"),
        ("disc_heads", [0, 0, 0, -1], "head -1"),
        ("disc_heads", [0, 0, 0, "1"], "Head 3"),
        ("disc_heads", [0, 2, 3, 1], "cycle"),
        ("disc_rels", ["a"], "one value per EDU"),
        ("disc_rels", ["a", "b", "c", 4], "Relation 3"),
        ("edus", lambda doc: [doc[0:4]], "in no EDU"),
        ("edus", lambda doc: [doc[0:5], doc[4:]], "starts before"),
        ("edus", lambda doc: [doc[0:0], doc[:]], "no text"),
        ("edus", lambda doc: [doc.copy()[:]], "not a Span of this Doc"),
    ],
)
def test_bad_assignment_is_refused_and_changes_nothing(doc, name, value, message):
    with pytest.raises(ValueError, match=message):
        doc._.set(name, value(doc) if callable(value) else value)
    assert doc_to_tree(doc) == TREE


@pytest.mark.parametrize("start", [0, 5, 13])
def test_merging_afterwards_says_to_merge_first(doc, start):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start : start + 2])
    for name in ("edus", "disc_heads", "disc_rels", "disc_probs"):
        with pytest.raises(ValueError, match="Merge or split tokens first"):
            doc._.get(name)


@given(
    st.lists(
        st.tuples(
            st.text("ab.' ", min_size=1).map(str.strip).filter(bool),
            st.sampled_from(["", " ", "  ", "\n\n"]),
        ),
        min_size=1,
    )
)
def test_boundaries_inside_tokens_split_them(parts):
    text, edus = "", []
    for edu, gap in parts:
        edus.append((len(text), len(text) + len(edu)))
        text += edu + gap
    tree = Tree(text, edus, [None] * len(edus), [None] * len(edus), id="x")
    assert doc_to_tree(tree_to_doc(tree, NLP)) == tree
