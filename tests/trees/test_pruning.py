from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.markup.mail import read_mail
from spacy_discodep.markup.markdown import read_markdown
from spacy_discodep.trees.blocks import LEAVES, edu_kinds
from spacy_discodep.trees.pruning import Unit, levels, select, summarize
from spacy_discodep.trees.salience import centralities, count_words, find_terms
from spacy_discodep.trees.statements import join_edus

OAK = (
    "Rangers said ¦the oak, ¦which was hollow, ¦fell, ¦and it blocked the road ¦to Ely.",
    [1, 1, 1, 1, 1, 4],
    ["attribution-positive", "", "elab-addition", "Same-Unit", "joint-sequence", "a"],
)


@given(
    st.lists(st.tuples(st.integers(4, 9), st.integers(1, 9)), max_size=7),
    st.integers(0, 40),
)
def test_units_that_share_no_term_are_chosen_as_by_enumeration(rows, budget):
    units = [Unit(cost, [str(i)], None) for i, (cost, _) in enumerate(rows)]
    weights = {str(i): weight for i, (_, weight) in enumerate(rows)}
    allowed = [
        set(chosen)
        for size in range(len(rows) + 1)
        for chosen in combinations(range(len(rows)), size)
        if sum(rows[i][0] for i in chosen) <= budget
    ]
    best = max(sum(rows[i][1] - 0.08 for i in chosen) for chosen in allowed)
    kept = select(units, weights, budget)
    assert kept in allowed
    assert sum(rows[i][1] - 0.08 for i in kept) == pytest.approx(best)


@given(st.integers(0, 300), st.data())
def test_a_choice_is_within_the_budget_and_has_what_it_needs(budget, data):
    units = [
        Unit(
            data.draw(st.integers(0, 90)),
            data.draw(st.lists(st.sampled_from("abcdef"), max_size=3)),
            data.draw(st.sampled_from([None, *range(i)])),
        )
        for i in range(8)
    ]
    kept = select(units, dict.fromkeys("abcdef", 0.5), budget)
    assert sum(units[i].cost for i in kept) <= budget
    assert {units[i].needs for i in kept} <= {None, *kept}


@pytest.mark.parametrize(
    ("budget", "kept"),
    [(4, []), (5, [0, 1, 3]), (12, [0, 1, 3, 4, 5]), (10**12, [0, 1, 2, 3, 4, 5])],
)
def test_asides_and_further_statements_go_first(marked, budget, kept):
    assert summarize(marked(*OAK), budget) == kept


def test_sentences_stay_whole_if_asked(marked):
    assert summarize(marked(*OAK), 12, sentences=True) == []


def test_equals_and_parts_are_on_the_level_of_their_head(marked):
    assert levels(marked(*OAK)) == [0, 0, 1, 0, 0, 1]


def test_a_summary_does_not_repeat_itself(marked):
    tree = marked("Bees make honey. ¦Bees make honey. ¦Wasps make paper.")
    assert summarize(tree, 6) == [0, 2]


def test_stop_words_weigh_nothing(marked):
    tree = marked("It is so. ¦Bees make honey.")
    assert summarize(tree, 3, {"it", "is", "so"}) == [1]
    assert summarize(tree, 3, {"bees", "make", "honey"}) == [0]


def test_a_wrong_root_is_left_out(marked):
    tree = marked(
        "Hello there, everyone. ¦Bees make honey. ¦Bees eat honey. ¦Honey keeps."
    )
    assert summarize(tree, 3) in ([1], [2])


def test_a_doubtful_arc_gives_its_head_less_standing(marked):
    sure, doubtful = (
        centralities(marked("A. ¦B. ¦C.", probabilities=[1, 1, p])) for p in (1, 0.1)
    )
    assert sure[1] > doubtful[1]


def test_a_summary_holds_no_leaf_and_no_quoted_mail(marked, root):
    cases = root / "tests/cases/markup"
    guide = marked((cases / "guide.md").read_text("utf-8"), read=read_markdown)
    kinds = edu_kinds(guide.blocks, guide.edus)
    assert summarize(guide, 999) == [i for i, k in enumerate(kinds) if k not in LEAVES]
    reply = marked((cases / "reply.txt").read_text("utf-8"), read=read_mail)
    assert join_edus(reply, summarize(reply, 999)) == (
        "We can deliver on Friday, provided that the yard is open. "
        "The driver will ring before he sets off."
    )
    assert summarize(marked("> Only this.", read=read_mail), 9) == [0]


def test_a_deep_tree_needs_no_recursion(marked):
    assert summarize(marked("¦".join(["Word. "] * 3000)), 1) == [0]


@pytest.mark.parametrize(
    ("text", "words"), [("state-of-the-art, again", 2), ("下雨了。OK", 4)]
)
def test_words_are_counted_as_a_word_processor_does(text, words):
    assert count_words(text) == words


def test_markup_gives_no_terms():
    text = "Ann's _own_ [notes](https://a.org/b) <em>don't</em> http://c.org"
    assert find_terms(text, {"do"}) == ["ann", "own", "notes"]
