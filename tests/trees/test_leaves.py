import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.markup.markdown import read_markdown
from spacy_discodep.trees import ROOT, Tree
from spacy_discodep.trees.blocks import LEAVES, edu_kinds
from spacy_discodep.trees.brackets import whole_brackets
from spacy_discodep.trees.leaves import ProseTree, add_leaves

LABELS = [ROOT, "attribution", "bg-general", "elab-addition"]
PARTS = ["a", "a ¦b", "<hr>", "<hr>", "# a", "## a", "- a", "- <hr>", "  - a", "> <hr>"]


def prose_of(tree):
    kinds = edu_kinds(tree.blocks, tree.edus)
    return [edu for edu, kind in enumerate(kinds) if kind not in LEAVES]


def add(tree, heads, attachments=None, labels=LABELS):
    """Give the whole tree, given the heads among its EDUs of prose."""
    ones, zeros = [1.0] * len(heads), [0] * len(heads)
    names = [ROOT if head == i else "a" for i, head in enumerate(heads)]
    prose = ProseTree(heads, names, zeros, zeros, ones, ones, attachments)
    return add_leaves(tree.text, tree.edus, tree.blocks, prose_of(tree), prose, labels)


@given(st.lists(st.sampled_from(PARTS), max_size=8).map("\n\n".join), st.data())
def test_leaves_cross_no_arc_and_break_no_constituent(marked, text, data):
    opening = data.draw(st.sampled_from(["", "a\n\n"]))
    tree = marked(opening + text + "\n\na", read=read_markdown)
    prose = prose_of(tree)
    heads, attachments = list(range(len(prose))), [0] * len(prose)
    roots = list(heads)
    while len(roots) > 1:  # Join neighbours, which gives any binary tree.
        i, side = data.draw(st.integers(0, len(roots) - 2)), data.draw(st.booleans())
        edu, head = roots.pop(i + side), roots[i]
        heads[edu], attachments[edu] = head, heads.count(head)
    found = add(tree, heads, attachments)
    assert set(found.heads) <= set(prose)
    assert [found.heads[edu] for edu in prose] == [prose[head] for head in heads]
    edus = [(i, i + 1) for i in range(len(prose))]
    names = ["a"] * len(prose)
    before = Tree("a" * len(prose), edus, heads, names, attachments=attachments)
    after = {
        tuple(i for i, edu in enumerate(prose) if node.first <= edu <= node.last)
        for node in whole_brackets(found)
    }
    assert after - {()} == {
        tuple(range(node.first, node.last + 1)) for node in whole_brackets(before)
    }


def test_a_leaf_depends_on_what_is_before_it_in_its_group_or_else_after(marked):
    tree = marked(
        "<hr>\n\nRun ¦this:\n\n<hr>\n\n> <hr>\n>\n> Said.", read=read_markdown
    )
    found = add(tree, [0, 0, 0])
    assert found.heads == [1, 1, 1, 1, 5, 1]
    assert found.relations == [
        "bg-general",
        ROOT,
        "a",
        "elab-addition",
        "bg-general",
        "a",
    ]
    assert found.paragraphs == found.sentences == [0, 1, 1, 2, 3, 4]


@pytest.mark.parametrize(("labels", "name"), [(LABELS[:2], None), (["x"], "x")])
def test_leaves_alone_are_a_tree_too(marked, labels, name):
    found = add(
        marked("<hr>\n\n- <hr>\n- <hr>\n\n<hr>", read=read_markdown), [], None, labels
    )
    assert (found.heads, found.relations) == ([0, 0, 1, 0], [ROOT, name, name, name])
