import re
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest

from spacy_discodep.extracts.statements import join_edus
from spacy_discodep.extracts.summaries import levels, summarize
from spacy_discodep.markup.markdown import read_markdown
from spacy_discodep.trees.signals import Signal
from spacy_discodep.trees.tree import find_cycle

CASES = Path(__file__).parents[1] / "cases/meaning"
CAVEATS = [
    line.replace("\\n", "\n").split("\t")
    for name in ("caveats.tsv", "caveats-short-tuning.tsv")
    for line in (CASES / name).read_text("utf-8").splitlines()
]
LONG = "the whole of the valley below the old mill floods every year in early spring"


def summaries(tree, **options):
    """The texts of a tree's summaries of every length, but for the empty one."""
    lengths = range(len(tree.text.split()) + 1)
    return {join_edus(tree, summarize(tree, n, **options)) for n in lengths} - {""}


def cut(text):
    """Start an EDU after each comma and full stop."""
    return re.sub(r"([,.] )", r"\1¦", text)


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
        "It is safe, ¦but it can cause bleeding.",
        "It worked, ¦although the trial was small.",
        "The claim, ¦which was withdrawn, ¦stands.",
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
            tree = marked(text, heads, [label] * size)
            assert levels(tree) == [0] * size, heads
            assert summarize(tree, len(tree.text.split()) - 1) == [], heads


@pytest.mark.parametrize(("text", "claim", "limit"), CAVEATS)
def test_no_summary_has_a_claim_alone_though_no_label_helps(marked, text, claim, limit):
    tree = marked(cut(text))
    found = summaries(tree) | summaries(tree, query=claim)
    assert [kept for kept in found if claim in kept and limit not in kept] == []


def test_texts_with_caveats_still_get_shorter(marked):
    shorter = [len(summaries(marked(cut(text)))) > 1 for text, _, _ in CAVEATS]
    assert sum(shorter) > 0.9 * len(shorter)


@pytest.mark.parametrize(
    "label",
    ["contingency-condition", "adversative-concession", "Antithesis", "attribution"],
)
@pytest.mark.parametrize(
    "text", ["Es schneit, ¦so we stay.", f"Es schneit. ¦So {LONG}."]
)
def test_a_limiting_label_is_enough(marked, text, label):
    assert summarize(marked(text), 2) == [0]
    assert summarize(marked(text, None, [label] * 2), 2) == []
    assert levels(marked(text)) == [0, 1]
    assert levels(marked(text, None, [label] * 2)) == [0, 0]


def test_a_marker_is_enough_whatever_its_label(marked):
    tree = marked(f"Es schneit. ¦Conversely, {LONG}.")
    assert len(summaries(tree)) > 1
    tree = marked(
        f"Es schneit. ¦Conversely, {LONG}.", signals=[Signal(12, 22, "marker", 1)]
    )
    assert summaries(tree) == {tree.text}


@pytest.mark.parametrize("opening", ["However,", "Otherwise", "This means", '"Look,'])
def test_a_sentence_that_leans_on_the_last_never_follows_another(marked, opening):
    tree = marked(f'Rain fell. ¦{opening} {LONG}."')
    assert all(
        kept.startswith("Rain fell.") for kept in summaries(tree, query="valley")
    )


def test_a_doubtful_sentence_break_parts_nothing(marked):
    tree = marked("We fine passengers\n¦who have no ticket.", sentences=[0, 1])
    assert summaries(tree, sentences=True) == {tree.text}


@pytest.mark.parametrize(
    ("text", "item", "lead"),
    [
        ("Never:\n- smoke a big pipe\n- run to the gate", "run", "Never"),
        ("You pay if:\n- you smoke\n- you run\n\nAsk at the desk.", "You pay", "run"),
        ("- Add flour\n  - Rye is the best\n- Add water", "Rye", "flour"),
    ],
)
def test_an_item_and_what_leads_in_to_it_stay_together(marked, text, item, lead):
    text += "\n\nThe shop on the corner sells maps of the valley."
    found = summaries(marked(text, read=read_markdown), query=item)
    assert len(found) > 1
    assert all(lead in kept for kept in found if item in kept)


@pytest.mark.parametrize("markup", ["markdown", "text", "no marks"])
@pytest.mark.parametrize("query", [None, "chocolate", "meat"])
def test_text_comes_with_the_heading_above_it(marked, markup, query):
    text = (CASES / "wrong-heading.md").read_text("utf-8").replace("\n- ", "\n¦- ")
    text = re.sub("#+ |- ", "", text) if markup == "no marks" else text
    tree = marked(text, read=read_markdown if markup == "markdown" else None)
    tree = replace(tree, sentences=range(len(tree)))
    found = summaries(tree, query=query)
    assert len(found) > 2
    for kept in found:
        assert "Never give" in kept or not re.search("Grapes|Chocolate|Onions", kept)


@pytest.mark.parametrize("read", [read_markdown, None])
def test_struck_text_is_left_out_or_keeps_both_marks(marked, read):
    tree = marked(cut((CASES / "struck.md").read_text("utf-8")), read=read)
    assert summaries(tree, query="tablets") == {
        "# Dosing",
        "# Dosing The vet now gives one injection instead.",
    }
    tree = marked(
        f"Give ~~two. ¦Crush {LONG}. ¦Give~~ one.\n\nThe old vet left.", read=read
    )
    assert {kept.count("~~") for kept in summaries(tree, query="crush")} == {0, 2}
