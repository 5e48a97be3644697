from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.trees import Tree
from spacy_discodep.trees.pruning import count_words, knapsack, levels, summarize


@st.composite
def forests(draw):
    order = draw(st.permutations(range(draw(st.integers(0, 8)))))
    parents = [None] * len(order)
    for place, node in enumerate(order):
        parents[node] = draw(st.sampled_from([*order[:place], None]))
    return parents


def make_tree(rows):
    texts, heads, relations = zip(*rows, strict=True)
    starts = [sum(len(text) + 1 for text in texts[:i]) for i in range(len(texts))]
    edus = [
        (start, start + len(text)) for start, text in zip(starts, texts, strict=True)
    ]
    return Tree(" ".join(texts), edus, heads, relations)


OAK = make_tree(
    [
        ("Rangers said", 1, "attribution-positive"),
        ("the oak,", 1, "ROOT"),
        ("which was hollow,", 1, "elaboration-attribute"),
        ("fell", 1, "Same-Unit"),
        ("and blocked the road", 1, "joint-sequence"),
        ("to the farm.", 4, "elaboration-attribute"),
    ]
)


@given(forests(), st.integers(0, 25), st.data())
def test_knapsack_matches_enumeration(parents, budget, data):
    numbers = st.lists(st.integers(0, 6), min_size=len(parents), max_size=len(parents))
    costs, weights = data.draw(numbers), data.draw(numbers)
    allowed = [
        set(nodes)
        for size in range(len(parents) + 1)
        for nodes in combinations(range(len(parents)), size)
        if all(parents[node] in (None, *nodes) for node in nodes)
        and sum(costs[node] for node in nodes) <= budget
    ]
    kept = knapsack(parents, costs, weights, budget)
    assert kept in allowed
    assert sum(weights[n] for n in kept) == max(
        sum(weights[n] for n in s) for s in allowed
    )


@pytest.mark.parametrize(
    ("budget", "kept"),
    [(4, []), (5, [0, 1, 3]), (9, [0, 1, 3, 4]), (10**12, [0, 1, 2, 3, 4, 5])],
)
def test_parts_of_a_unit_and_attributions_stand_or_fall_together(budget, kept):
    assert summarize(OAK, budget) == kept


def test_equals_and_parts_are_on_the_level_of_their_head():
    assert levels(OAK) == [0, 0, 1, 0, 0, 1]


def test_recurring_words_weigh_more_unless_they_are_stop_words():
    tree = make_tree(
        [
            ("Bees dance", 0, "ROOT"),
            ("bees hum", 0, "a"),
            ("it is", 0, "a"),
            ("it is so", 2, "a"),
        ]
    )
    assert summarize(tree, 4) == [0, 2]
    assert summarize(tree, 4, {"it", "is"}) == [0, 1]


def test_a_deep_tree_needs_no_recursion():
    chain = make_tree([("word", max(0, i - 1), "a") for i in range(5000)])
    assert summarize(chain, 3) == [0, 1, 2]


@pytest.mark.parametrize(
    ("text", "words"), [("state-of-the-art, again", 2), ("下雨了。OK", 4)]
)
def test_words_are_counted_as_a_word_processor_does(text, words):
    assert count_words(text) == words
