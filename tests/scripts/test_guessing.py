import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from papers.guessing import guess_tree
from papers.mixing import mix
from spacy.tokens import Doc

from spacy_discodep.trees import Tree
from spacy_discodep.trees.measures import count_violations
from spacy_discodep.trees.tree import hide_arcs

VOCAB = spacy.blank("en").vocab


def test_what_is_reported_heads_the_clause_that_reports_it(english):
    tree = guess_tree(english("She said that the roof leaks because a tile broke."))
    assert tree.edu_texts == [
        "She said",
        "that the roof leaks",
        "because a tile broke.",
    ]
    assert tree.heads == [1, 1, 1]


def test_the_root_shares_most_words_and_others_follow_their_like(english):
    text = "Hello. Otters eat fish in rivers. Rivers flood. Otters swim. Floods recede."
    assert guess_tree(english(text)).heads[:4] == [1, 1, 1, 1]


@given(st.data())
def test_any_syntax_gives_one_tree_that_keeps_units_whole(data):
    word = st.sampled_from(["otter", "fish", "the", ".", "\n\n"])
    words = ["otter", *data.draw(st.lists(word, max_size=14))]
    order = data.draw(st.permutations(range(len(words))))
    heads = {w: data.draw(st.sampled_from(order[: i + 1])) for i, w in enumerate(order)}
    deps = [data.draw(st.sampled_from(["ccomp", "advcl", "obj"])) for _ in words]
    doc = Doc(VOCAB, words=words, heads=[heads[i] for i in sorted(heads)], deps=deps)
    tree = guess_tree(doc)
    assert tree.relations.count("ROOT") == 1
    for units in (tree.sentences, tree.paragraphs):
        assert count_violations(tree.heads, units) == 0


def test_guessing_needs_a_parse():
    with pytest.raises(ValueError, match="syntactic parse"):
        guess_tree(Doc(VOCAB, words=["Hello"]))


def test_only_confident_arcs_are_kept():
    tree = Tree(
        "a b", [(0, 1), (2, 3)], [0, 0], ["ROOT", "x"], probabilities=[0.9, 0.6]
    )
    kept = hide_arcs(tree, below=0.8)
    assert (kept.heads, kept.relations) == ([0, None], ["ROOT", None])
    assert hide_arcs(tree).heads == [None, None]


def test_trees_are_repeated_to_their_share_but_never_dropped():
    assert mix("t", "x" * 8).count("t") == 2
    assert mix("t" * 9, "x").count("t") == 9
    assert mix("", "xx") == ["x", "x"]
