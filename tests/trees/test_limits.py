from itertools import product

import pytest

from spacy_discodep.markup.markdown import read_markdown
from spacy_discodep.trees.limits import find_units
from spacy_discodep.trees.tree import find_cycle


@pytest.mark.parametrize(
    "text",
    [
        "Take this medicine ¦unless you are pregnant.",
        "Take this medicine, ¦but only ¦if you have eaten.",
        "We deliver on Friday, ¦and on Monday, ¦provided that the yard is open.",
        "We deliver, ¦and we fit, ¦as long\nas you pay.",
        "Take it. ¦_Unless_ you are pregnant.",
        "Left untreated, ¦it is fatal.",
        "Passengers ¦who have no ticket ¦will be fined.",
        "We fine passengers ¦travelling without a ticket.",
        "We fine passengers ¦who have no ticket ¦and refuse to pay.",
        "Children ¦(aged over twelve) ¦may come.",
        "It works, ¦but not on children.",
        "He didn't leave ¦because it rained.",
        "The dam is unsafe, ¦and it leaks, ¦the mayor claims.",
        'She said: ¦"It leaks. ¦It will fall."',
    ],
)
@pytest.mark.parametrize("label", ["elaboration-additional", "joint-list"])
def test_a_limit_stays_with_its_claim_whatever_the_parser_made_of_it(
    marked, text, label
):
    size = text.count("¦") + 1
    for heads in product(range(size), repeat=size):
        if find_cycle(heads) is None:
            units, _ = find_units(marked(text, heads, [label] * size), sentences=False)
            assert units == [0] * size, heads


@pytest.mark.parametrize("label", ["contingency-condition", "attribution", "same-unit"])
@pytest.mark.parametrize(
    "text", ["Es schneit, ¦so we stay.", "Es schneit. ¦Wir bleiben."]
)
def test_a_limiting_label_is_enough(marked, text, label):
    assert find_units(marked(text), sentences=False)[0] == [0, 1]
    assert find_units(marked(text, None, [label] * 2), sentences=False)[0] == [0, 0]


def test_a_doubtful_sentence_break_parts_nothing(marked):
    tree = marked("We fine passengers\n¦who have no ticket.", sentences=[0, 1])
    assert find_units(tree, sentences=True)[0] == [0, 0]


@pytest.mark.parametrize(
    ("text", "units", "needs"),
    [
        ("Never:\n- smoke\n- run", [0, 1, 2], [None, 0, 0]),
        ("You pay if:\n- you smoke\n- you run", [0, 0, 0], [None] * 3),
        ("- Add flour\n  - Rye\n- Add water", [0, 1, 2], [None, 0, None]),
    ],
)
def test_an_item_needs_what_leads_in_to_it(marked, text, units, needs):
    assert find_units(marked(text, read=read_markdown), sentences=False) == (
        units,
        needs,
    )
