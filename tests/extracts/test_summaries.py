import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep import summarize
from spacy_discodep.extracts.salience import centralities, count_words, find_terms
from spacy_discodep.extracts.summaries import levels
from spacy_discodep.markup.mail import read_mail
from spacy_discodep.markup.markdown import read_markdown

pytestmark = pytest.mark.filterwarnings("ignore:The summary is empty")

OAK = (
    "The oak ¦by the gate ¦fell, ¦and it blocked the road ¦to Ely.",
    [0, 0, 0, 0, 3],
    ["", "elab-addition", "Same-Unit", "joint-list", "a"],
)
PIECES = ["Bees hum. ", "But no. ", "Oaks fall, ", "and rot. ", "A\n\n"]


@given(
    st.lists(st.sampled_from(PIECES), min_size=1),
    st.integers(0, 30),
    st.sampled_from([None, "", "the", "oaks"]),
)
def test_a_summary_is_in_order_and_within_its_budget(annotated, pieces, budget, query):
    summary = summarize(annotated("¦".join(pieces)), budget, query=query)
    starts = [span.start for span in summary]
    assert starts == sorted(set(starts))
    assert len(summary.text.replace("[…]", "").split()) <= budget


@pytest.mark.parametrize(
    ("budget", "text"),
    [
        (5, ""),
        (12, "The oak by the gate fell, […]"),
        (10**12, "The oak by the gate fell, and it blocked the road to Ely."),
    ],
)
def test_a_further_statement_goes_first(annotated, budget, text):
    assert summarize(annotated(*OAK), budget).text == text


def test_sentences_stay_whole_if_asked(annotated):
    assert summarize(annotated(*OAK), 12, sentences=True) == []


def test_a_limit_is_on_the_level_of_its_claim_and_so_is_its_head(marked):
    text = "Bees hum.\n\nOaks fall.\n\nElms rot.\n\nBut ash burns.\n\nYews last."
    labels = ["", "a", "joint-list", "a", "a"]
    assert levels(marked(text, [0, 0, 0, 1, 3], labels)) == [0, 0, 0, 0, 3]


def test_a_query_keeps_its_answer_and_one_that_matches_nothing_changes_nothing(
    annotated,
):
    doc = annotated("Bees make honey.\n\nBees eat honey.\n\nWasps construct nests.")
    assert summarize(doc, 3, query="Zebras?") == summarize(doc, 3) == doc._.edus[1:2]
    assert summarize(doc, 3, query="What is CONSTRUCTED?") == doc._.edus[2:]


def test_a_summary_does_not_repeat_itself(annotated):
    doc = annotated("Bees make honey.\n\nBees make honey.\n\nWasps make paper.")
    assert summarize(doc, 6).text == "Bees make honey. […] Wasps make paper."


def test_stop_words_weigh_nothing(annotated):
    doc = annotated("It is so.\n\nBees make honey.")
    assert summarize(doc, 3).text == "[…] Bees make honey."


def test_a_wrong_root_is_left_out(annotated):
    doc = annotated(
        "Hello there, everyone.\n\nBees make honey.\n\nBees eat honey.\n\nHoney keeps."
    )
    assert summarize(doc, 3).text.startswith("[…] Bees")


def test_a_doubtful_arc_gives_its_head_less_standing(marked):
    sure, doubtful = (
        centralities(marked("A. ¦B. ¦C.", probabilities=[1, 1, p])) for p in (1, 0.1)
    )
    assert sure[1] > doubtful[1]


def test_a_summary_holds_no_leaf_and_no_quoted_mail(annotated, root):
    cases = root / "tests/cases/markup"
    guide = annotated((cases / "guide.md").read_text("utf-8"), read=read_markdown)
    leaves = "code", "table", "other"
    prose = [edu for edu in guide._.edus if edu._.disc_block not in leaves]
    assert summarize(guide, 999) == prose != guide._.edus
    reply = annotated((cases / "reply.txt").read_text("utf-8"), read=read_mail)
    assert summarize(reply, 999).text.strip("[…] ") == (
        "We can deliver on Friday, provided that the yard is open. […] "
        "The driver will ring before he sets off."
    )
    assert summarize(annotated("> Only this.", read=read_mail), 9).text == "Only this."


def test_a_deep_tree_needs_no_recursion(annotated):
    assert summarize(annotated("¦".join(["Word.\n\n"] * 3000)), 1).text == "Word. […]"


@pytest.mark.parametrize(
    ("text", "words"), [("state-of-the-art, again", 2), ("下雨了。OK", 4)]
)
def test_words_are_counted_as_a_word_processor_does(text, words):
    assert count_words(text) == words


def test_markup_gives_no_terms():
    text = "Ann's _old_ [notes](https://a.org/b) <em>don't</em> http://c.org"
    assert find_terms(text, {"do"}) == ["ann", "old", "notes"]
