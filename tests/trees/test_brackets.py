import random
from dataclasses import replace

import pytest

from spacy_discodep.trees import Tree
from spacy_discodep.trees.brackets import (
    attachment_spans,
    bracket,
    complete,
    whole_brackets,
)


def make(heads, relations=None, **fields):
    edus = [(2 * i, 2 * i + 1) for i in range(len(heads))]
    relations = relations or ["cause"] * len(heads)
    return Tree("a " * len(heads), edus, heads, relations, **fields)


def grow(rng, first, last, arcs):
    """Give random nested constituents and their head, and add their arcs to `arcs`.

    An arc is a head, a relation, whether it is multinuclear, and its attachment.
    """
    if first == last:
        return first, first
    nuclearity, relation = rng.choice(["NS", "SN", "NN"]), rng.choice("xy")
    size = rng.randint(1, min(3, last - first)) if nuclearity == "NN" else 1
    starts = [first, *sorted(rng.sample(range(first + 1, last + 1), size))]
    ends = [start - 1 for start in starts[1:]] + [last]
    parts = [grow(rng, a, b, arcs) for a, b in zip(starts, ends, strict=True)]
    heads = [head for _, head in parts]
    head = heads.pop(1 if nuclearity == "SN" else 0)
    number = 1 + max((n for h, *_, n in arcs.values() if h == head), default=0)
    arcs.update(dict.fromkeys(heads, (head, relation, nuclearity == "NN", number)))
    return (nuclearity, relation, *(node for node, _ in parts)), head


def nested(nodes, i=-1):
    """Give brackets in the nested form that `grow` gives."""
    node = nodes[i]
    children = [nested(nodes, child) for child in node.children]
    return (node.nuclearity, node.relation, *children) if children else node.first


def test_arcs_with_nuclearity_and_order_give_back_any_constituents():
    rng = random.Random(0)
    for _ in range(300):
        size, arcs = rng.randint(1, 12), {}
        expected, root = grow(rng, 0, size - 1, arcs)
        arcs[root] = root, "ROOT", False, 0
        heads, relations, nuclei, order = zip(*map(arcs.get, range(size)), strict=True)
        tree = make(heads, relations, multinuclear=nuclei, attachments=order)
        assert nested(whole_brackets(tree)) == expected
        assert complete(tree).attachments == list(order)
        assert len(set(attachment_spans(tree))) == size - 1


def test_without_an_order_a_head_takes_its_sentence_then_its_paragraph_right_first():
    tree = make(
        [3] * 7, sentences=[0, 1, 2, 2, 2, 3, 4], paragraphs=[0, 1, 1, 1, 1, 1, 2]
    )
    assert complete(tree).attachments == [6, 4, 2, 0, 1, 3, 5]
    assert attachment_spans(tree) is None


def test_a_binary_order_is_kept_and_neighbours_with_one_relation_are_joined():
    relations = ["joint", "ROOT", "joint", "joint", "joint", "list"]
    tree = make([1] * 6, relations, attachments=[3, 0, 1, 2, 4, 5])
    assert nested(bracket(tree)) == (
        "NN",
        "list",
        ("NN", "joint", ("SN", "joint", 0, ("NN", "joint", 1, 2, 3)), 4),
        5,
    )
    assert attachment_spans(tree) == [(1, 2), (1, 3), (0, 3), (0, 4), (0, 5)]


def test_an_order_that_skips_a_nearer_dependent_still_gives_continuous_nodes():
    tree = make([0, 0, 0], attachments=[0, 2, 1])
    assert attachment_spans(tree) == [(0, 1), (0, 2)]


@pytest.mark.parametrize("heads", [[], [0, None], [0, 1], [0, 0, 0, 1], [2, 1, 1]])
def test_only_one_projective_tree_has_whole_brackets(heads):
    assert whole_brackets(make(heads)) is None
    assert attachment_spans(replace(make(heads), attachments=[1] * len(heads))) is None
