from dataclasses import replace

import pytest
import spacy
from spacy.tokens import Doc

from spacy_discodep.annotation.convert import tree_to_doc
from spacy_discodep.trees import Tree

NLP = spacy.blank("en")
TREE = Tree(
    "If cold, we read, cook and rest. So there.",
    [(0, 8), (9, 17), (18, 22), (23, 32), (33, 42)],
    [1, 1, 1, 1, 1],
    ["condition", "ROOT", "joint", "joint", "comment"],
)


def show(node):
    if not node.children:
        assert node.nuclearity is node.relation is None
        return node.span.text
    assert node.span.start == node.children[0].span.start
    assert node.span.end == node.children[-1].span.end
    return f"({node.nuclearity} {node.relation} {' '.join(map(show, node.children))})"


LIST = "(NN joint we read, cook and rest.)"
CONDITION_FIRST = f"(NS comment (SN condition If cold, {LIST}) So there.)"
COMMENT_FIRST = f"(SN condition If cold, (NS comment {LIST} So there.))"


def test_the_stored_order_holds_until_a_head_changes():
    doc = tree_to_doc(replace(TREE, attachments=[3, 0, 1, 2, 4]), NLP)
    doc._.disc_heads = doc._.disc_heads
    assert show(doc._.disc_tree) == CONDITION_FIRST
    last = doc._.edus[4]
    last._.disc_head = doc._.edus[3]
    last._.disc_head = doc._.edus[1]
    assert show(doc._.disc_tree) == COMMENT_FIRST


def test_the_rule_uses_the_docs_own_sentences():
    doc = NLP.create_pipe("sentencizer")(tree_to_doc(TREE, NLP))
    assert show(doc._.disc_tree) == CONDITION_FIRST


def test_a_new_relation_changes_the_nuclearity():
    nuclei = [False, False, True, True, False]
    tree = replace(TREE, multinuclear=nuclei, attachments=[2, 0, 1, 1, 3])
    doc = tree_to_doc(tree, NLP)
    doc._.edus[3]._.disc_rel = "result"
    assert "(NS result (NN joint we read, cook) and rest.)" in show(doc._.disc_tree)


@pytest.mark.parametrize(
    "heads", [[1, 1, 1, 1, None], [1, 1, 1, 1, 4], [1, 1, 1, 1, 2]]
)
def test_a_missing_head_a_second_root_or_crossing_arcs_give_none(heads):
    assert tree_to_doc(replace(TREE, heads=heads), NLP)._.disc_tree is None


def test_a_tree_thousands_of_levels_deep_needs_no_recursion():
    size = 5000
    doc = Doc(NLP.vocab, words=["a"] * size)
    doc._.edus = [doc[i : i + 1] for i in range(size)]
    doc._.disc_heads, doc._.disc_rels = [0, *range(size - 1)], ["cause"] * size
    node, depth = doc._.disc_tree, 0
    assert repr(node) == "<NS cause: 'a a a a a … a a a a a'>"
    while node.children:
        node, depth = node.children[1], depth + 1
    assert (depth, repr(node)) == (size - 1, "<EDU: 'a'>")
