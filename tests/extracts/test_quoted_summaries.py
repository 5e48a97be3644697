"""A summary is a quotation that says so, from raw text with the default model."""

import warnings
from pathlib import Path

import pytest

from spacy_discodep import summarize

CASES = Path(__file__).parents[1] / "cases/summaries"
OTHER_POINT = "The office on Mill Street opens at nine and closes at five on weekdays."


def case(name):
    return (CASES / name).read_text("utf-8")


def all_summaries(doc, queries=()):
    """The texts of the summaries of many lengths, with and without each query."""
    lengths = range(len(doc.text.split()), 0, -3)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The summary is empty")
        return {
            summarize(doc, length, query=query).text
            for query in (None, *queries)
            for length in lengths
        }


def assert_all_or_none(doc, phrases):
    """Check that no summary parts some phrases, although each is asked for in turn."""
    counts = {
        text: sum(phrase in text for phrase in phrases)
        for text in all_summaries(doc, phrases)
    }
    assert {text for text, count in counts.items() if 0 < count < len(phrases)} == set()
    assert len(phrases) in counts.values()


@pytest.mark.parametrize("markup", ["text", "markdown"])
@pytest.mark.parametrize(
    ("text", "items"),
    [
        (case("part-of-a-list.md"), ["Kestrel", "before 2019", "Heron"]),
        (case("lettered-list.txt"), ["landlord", "new tenant", "liable"]),
        (
            "Bring these to the exam.\n\n(i) A black pen with plenty of ink.\n\n"
            "(ii) A ruler marked in centimetres.\n\n(iii) Your student card. It has a photo.",
            ["black pen", "ruler", "student card", "photo"],
        ),
        (
            "The grant covers three costs.\na) Travel by rail.\nb) Lodging near the "
            "campus for the whole stay.\nc) Books from the reading list.",
            ["Travel", "Lodging", "Books"],
        ),
        (
            "We will (a) paint the fence, and (b) mend the gate, and (c) clear the drain.",
            ["paint", "mend", "clear"],
        ),
        (
            "Three trails are open.\n\n1. The ridge trail climbs to the tower.\n"
            "2. The lake trail is flat.\n3. The quarry trail passes the caves.",
            ["ridge", "lake", "quarry"],
        ),
    ],
)  # fmt: skip
def test_a_list_comes_whole_or_not_at_all(default_model, markup, text, items):
    assert_all_or_none(default_model(f"{text}\n\n{OTHER_POINT}", markup), items)


@pytest.mark.parametrize("markup", ["text", "markdown"])
@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        (case("limit-in-next-paragraph.txt"), ["two tablets", "pregnant"]),
        (
            "Spray the roses every week.\n\nNever spray near the pond or the hives.",
            ["roses", "pond"],
        ),
        (
            "Rub the cream into the skin.\n\nChildren under six should not be given any.",
            ["cream", "Children"],
        ),
        (
            "Clean the oven with bleach.\n\nThe fumes can cause burns in a closed room.",
            ["bleach", "fumes"],
        ),
        (case("warning-and-footnote.md"), ["purge", "replica", "full backup"]),
        (
            "Reset the router to clear the fault.\n\n```\nreset -f\n```\n\n"
            "!!! warning\n\n    Every saved password goes.\n\n    So does the log.",
            ["router", "password", "the log"],
        ),
        (
            "Flash the new firmware.\n\n> [!CAUTION]\n> A power cut ruins the board.",
            ["firmware", "power cut"],
        ),
        (
            "WARNING: The blade stays hot for an hour.\n\nWipe the saw with a cloth.",
            ["blade", "Wipe"],
        ),
        (
            f"Delivery is quick.[^far]\n\n{OTHER_POINT}\n\n[^far]: Islands wait a week.",
            ["Delivery", "Islands"],
        ),
        (
            f"Returns cost nothing.†\n\n{OTHER_POINT}\n\n† Sale goods are not covered.",
            ["Returns", "Sale goods"],
        ),
        (
            f"Double the dose at night [1].\n\n{OTHER_POINT}\n\n[1] For adults only.",
            ["Double", "adults"],
        ),
    ],
)
def test_advice_keeps_its_warning(default_model, markup, text, phrases):
    assert_all_or_none(default_model(text, markup), phrases)


@pytest.mark.parametrize(
    "text",
    [
        case("two-letters.txt"),
        "Close the pool. It loses money.\n\nAnn Roe\n\nSave the pool. We love it.\n\nBo Day",
        "Bees make honey.\n\nWasps make paper nests.\n\nAnts farm aphids on the roses.",
        "The river rose, and it flooded the lower town. The council met on Monday to "
        "count the cost of the flood and to plan the repairs to the old stone bridge.",
    ],
)  # fmt: skip
def test_every_gap_is_marked(default_model, text):
    whole = " ".join(text.split())
    texts = all_summaries(default_model(text)) - {""}
    assert whole in texts
    assert len(texts) > 1
    for summary in texts - {whole}:
        pieces = [piece.strip() for piece in summary.split("[…]")]
        assert whole.startswith(pieces[0]) and whole.endswith(pieces[-1])
        assert len(pieces) > 1
        done = 0
        for piece in pieces:
            done = whole.index(piece, done) + len(piece)


def test_the_text_has_no_markup_and_marks_the_code_that_it_leaves_out(default_model):
    text = "# Setup\n\nRun **the** [`installer`](a.md).\n\n```\nmake\n```\n\n- It is quick."
    summary = summarize(default_model(text, "markdown"))
    assert summary.text == "Setup Run the installer. […] It is quick."


@pytest.mark.parametrize(
    ("text", "max_words", "reason"),
    [
        ("Take this medicine unless you are pregnant.", 3, "The shortest has 7 words"),
        ("- one red hen\n- two grey geese", 5, "The shortest has 8 words"),
        ("```\nmake install\n```", 100, "there is no prose"),
        ("It is so.\n\nSo it is.", 3, "say too little"),
    ],
)
def test_an_empty_summary_says_why(default_model, text, max_words, reason):
    with pytest.warns(UserWarning, match=reason):
        summary = summarize(default_model(text, "markdown"), max_words)
    assert (summary, summary.text) == ([], "")
