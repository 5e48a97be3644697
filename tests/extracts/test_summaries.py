import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.extracts.salience import centralities, count_words, find_terms
from spacy_discodep.extracts.statements import join_edus
from spacy_discodep.extracts.summaries import levels, summarize
from spacy_discodep.markup.mail import read_mail
from spacy_discodep.markup.markdown import read_markdown
from spacy_discodep.trees.blocks import LEAVES, edu_kinds

OAK = (
    "The oak ¦by the gate ¦fell, ¦and it blocked the road ¦to Ely.",
    [0, 0, 0, 0, 3],
    ["", "elab-addition", "Same-Unit", "joint-list", "a"],
)


@given(
    st.lists(
        st.sampled_from(
            ["Bees hum. ", "But no. ", "Oaks fall, ", "and rot. ", "A\n\n"]
        ),
        min_size=1,
    ),
    st.integers(0, 30),
    st.sampled_from([None, "", "the", "oaks"]),
)
def test_a_summary_is_in_order_and_within_its_budget(marked, pieces, budget, query):
    tree = marked("¦".join(pieces))
    kept = summarize(tree, budget, query=query)
    assert kept == sorted(set(kept))
    assert len(join_edus(tree, kept).split()) <= budget


@pytest.mark.parametrize(
    ("budget", "kept"), [(5, []), (12, [0, 1, 2]), (10**12, [0, 1, 2, 3, 4])]
)
def test_a_further_statement_goes_first(marked, budget, kept):
    assert summarize(marked(*OAK), budget) == kept


def test_sentences_stay_whole_if_asked(marked):
    assert summarize(marked(*OAK), 12, sentences=True) == []


def test_a_limit_is_on_the_level_of_its_claim_and_so_is_its_head(marked):
    text = "Bees hum.\n\nOaks fall.\n\nElms rot.\n\nBut ash burns.\n\nYews last."
    labels = ["", "a", "joint-list", "a", "a"]
    assert levels(marked(text, [0, 0, 0, 1, 3], labels)) == [0, 0, 0, 0, 3]


def test_a_query_keeps_its_answer_and_one_that_matches_nothing_changes_nothing(marked):
    tree = marked("Bees make honey.\n\nBees eat honey.\n\nWasps construct nests.")
    assert summarize(tree, 3, query="Zebras?") == summarize(tree, 3) == [0]
    assert summarize(tree, 3, query="What is CONSTRUCTED?") == [2]


def test_a_summary_does_not_repeat_itself(marked):
    tree = marked("Bees make honey.\n\nBees make honey.\n\nWasps make paper.")
    assert summarize(tree, 6) == [0, 2]


def test_stop_words_weigh_nothing(marked):
    tree = marked("It is so.\n\nBees make honey.")
    assert summarize(tree, 3, {"it", "is", "so"}) == [1]
    assert summarize(tree, 3, {"bees", "make", "honey"}) == [0]


def test_a_wrong_root_is_left_out(marked):
    tree = marked(
        "Hello there, everyone.\n\nBees make honey.\n\nBees eat honey.\n\nHoney keeps."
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
    assert summarize(marked("¦".join(["Word.\n\n"] * 3000)), 1) == [0]


@pytest.mark.parametrize(
    ("text", "words"), [("state-of-the-art, again", 2), ("下雨了。OK", 4)]
)
def test_words_are_counted_as_a_word_processor_does(text, words):
    assert count_words(text) == words


def test_markup_gives_no_terms():
    text = "Ann's _old_ [notes](https://a.org/b) <em>don't</em> http://c.org"
    assert find_terms(text, {"do"}) == ["ann", "old", "notes"]
