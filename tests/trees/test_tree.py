import pytest

from spacy_discodep.trees import Tree, TreeError
from spacy_discodep.trees.tree import number_units, top_down, unit_ends, unit_starts


@pytest.mark.parametrize(
    ("edus", "heads", "message"),
    [
        ([(0, 1), (2, 3)], [0], "1 heads for 2 EDUs"),
        ([(0, 1), (2, 3)], [0, 2], "EDU 1 has the head 2"),
        ([(0, 1), (2, 3)], [1, 0], "cycle"),
        ([(0, 3), (2, 3)], [0, 0], "EDU 1 starts before EDU 0 ends"),
        ([(0, 1), (1, 2)], [0, 0], "hold no text"),
        ([(0, 1)], [0], "is in no EDU"),
    ],
)
def test_a_malformed_tree_is_refused(edus, heads, message):
    with pytest.raises(TreeError, match=message):
        Tree("a b", edus, heads, [None] * len(edus))


def test_several_roots_crossing_arcs_and_missing_heads_are_allowed():
    heads = [0, 1, 0, 1, None, 4]
    edus = [(i, i + 1) for i in range(6)]
    assert Tree("abcdef", edus, heads, [None] * 6).heads == heads


def test_unit_numbers_and_unit_starts_are_inverses():
    assert unit_starts(number_units([True, False, True, True])) == {0, 2, 3}
    assert unit_starts(None) == set()


def test_the_last_edu_always_ends_a_unit():
    assert unit_ends([0, 0, 1, 2]) == {1, 2, 3}
    assert unit_ends(None) == set()


def test_top_down_puts_parents_first():
    assert top_down([3, 1, None, 1, 2]) == [1, 2, 3, 4, 0]
