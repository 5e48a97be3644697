import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep import find_arcs
from spacy_discodep.extracts.arcs import KEYS
from spacy_discodep.markup.mail import read_mail
from spacy_discodep.markup.markdown import read_markdown
from spacy_discodep.trees.signals import Signal

HARVEST = (
    "The harvest was poor ¦because the rain ¦that comes in May ¦did not arrive. ¦Odd.",
    [0, 0, 1, 1, 3],
    ["", "causal-cause", "elaboration-attribute", "same-unit", "evaluation-comment"],
)
LABELS = {
    "a": "attribution-positive",
    "c": "contingency-condition",
    "e": "elaboration-additional",
    "s": "same-unit",
    "x": "adversative-contrast",
}


@pytest.fixture(scope="module")
def make(annotated):
    """Makes a Doc from arcs such as "1a 1e": each EDU's head, and the initial of its label."""

    def make(text, arcs, **options):
        heads = [int(arc[0]) for arc in arcs.split()]
        return annotated(
            text, heads, [LABELS[arc[1]] for arc in arcs.split()], **options
        )

    return make


def ends(doc, *relations):
    """The two statements of each arc."""
    return [
        (arc["full_text"], arc["head_full_text"]) for arc in find_arcs(doc, *relations)
    ]


def signals_in(text, *signals):
    """Signals from their words, kinds and EDUs."""
    text = text.replace("¦", "")
    return [
        Signal(text.index(words), text.index(words) + len(words), kind, edu)
        for words, kind, edu in signals
    ]


def test_full_texts_are_whole_statements_less_the_other_end(annotated):
    assert ends(annotated(*HARVEST)) == [
        ("because the rain that comes in May did not arrive.", "The harvest was poor"),
        ("that comes in May", "because the rain … did not arrive."),
        ("did not arrive.", "because the rain that comes in May"),
        ("Odd.", "because the rain that comes in May did not arrive."),
    ]


def test_offsets_give_both_ends(annotated):
    doc = annotated(*HARVEST)
    [arc] = find_arcs(doc, "same-unit")
    assert tuple(arc) == KEYS
    assert doc.text[arc["start"] : arc["end"]] == "did not arrive."
    assert doc.text[arc["head_start"] : arc["head_end"]] == "because the rain"


def test_each_probability_has_its_own_filter(annotated):
    doc = annotated(
        *HARVEST,
        probabilities=[1, 0.9, 0.9, 0.4, None],
        relation_probabilities=[1, 0.8, 0.2, 0.3, None],
    )
    sure_heads = find_arcs(doc, min_probability=0.5)
    assert [arc["relation_probability"] for arc in sure_heads] == [0.8, 0.2, None]
    sure_relations = find_arcs(doc, min_relation_probability=0.3)
    assert [arc["relation_probability"] for arc in sure_relations] == [0.8, 0.3, None]


@given(st.data())
def test_a_statement_is_a_quotation_whatever_the_tree(annotated, data):
    forms = [
        "w{} ",
        "w{}, ",
        "W{}. ",
        "“W{} ",
        "w{},” ",
        "w{}.” ",
        "v, w{} said, ",
        "w{}: ",
    ]
    pieces = data.draw(st.lists(st.sampled_from(forms), min_size=2, max_size=8))
    order = data.draw(st.permutations(range(len(pieces))))
    heads = {
        e: data.draw(st.sampled_from(order[:i] or [e])) for i, e in enumerate(order)
    }
    doc = annotated(
        "¦".join(piece.format(i) for i, piece in enumerate(pieces)),
        [heads[edu] for edu in sorted(heads)],
        [data.draw(st.sampled_from(sorted(LABELS.values()))) for _ in pieces],
    )
    for statement in (end for pair in ends(doc) for end in pair):
        done = 0
        for piece in statement.split(" … "):
            assert piece
            done = doc.text.index(piece, done) + len(piece)


@pytest.mark.parametrize(
    ("text", "arcs", "said", "source"),
    [
        ('Ann said: ¦"It leaks. ¦It will fall."', "1a 1e 1e", None, "Ann"),
        ("Ann said: ¦“It leaks. ¦It will fall.”", "2a 2e 2e", None, "Ann"),
        ("Ann said: ¦“It leaks.\n\n“It will fall.”", "1a 1e 1e", None, "Ann"),
        ("Ann, a vet, said: ¦'It's old. ¦It leaks.'", "1a 1e 1e", None, None),
        ("Dr. A. Lee said: ¦„Es leckt. ¦Es fällt.“", "1a 1e 1e", None, "Dr. A. Lee"),
        (
            '"It leaks. ¦It is old," ¦she said. ¦"It will fall. ¦Run."',
            "0e 0e 1a 0e 3e",
            '"It leaks. It is old," … "It will fall. Run."',
            "she",
        ),
        ('"Yes," ¦said Ann. ¦"No," ¦Bo cried.', "0e 0a 0e 2e", '"Yes,"', "Ann"),
        ('"Yes," ¦said Ann.\n\n"No."', "0e 0a 0e", '"Yes,"', "Ann"),
        ('"Yes." ¦"No," ¦said Bo.', "0e 0e 0a", '"No,"', "Bo"),
        ('Ann said: ¦"Yes.\n\nBo left. ¦"No."', "1a 1e 1e 2e", '"Yes.', "Ann"),
        ("The dam, ¦engineers say, ¦is old.", "0e 0a 0s", "The dam, … is old.", "engineers"),
        ("The dam, engineers say, ¦is old.", "1a 1e", "The dam, … is old.", "engineers"),
        ("He stole, ¦police thought, ¦but he was cleared.", "0e 0a 0x", "He stole,", "police"),
        ("If it rains, ¦Ann said ¦we stay.", "2c 2a 2e", "If it rains, … we stay.", "Ann"),
        ("Asked, ¦the mayor denied ¦it leaks.", "2e 2a 2e", "it leaks.", "the mayor"),
        ("It leaks, ¦according to Ann Lee, a vet.", "0e 0a", "It leaks,", "Ann Lee"),
        ("Ann was told ¦that it leaks.", "1a 1e", "that it leaks.", None),
    ],
)  # fmt: skip
def test_what_was_said_is_whole_and_no_more(make, text, arcs, said, source):
    doc = make(text, arcs)
    [arc] = find_arcs(doc, "attribution")
    assert arc["head_full_text"] == (said or doc.text.partition(": ")[2])
    assert arc["source"] == source


def test_a_report_inside_a_quotation_stays_inside(make):
    doc = make('Ann Lee, a vet, said: ¦"We know ¦that it leaks. ¦Run."', "2a 2a 2e 2e")
    assert ends(doc, "attribution") == [
        ("Ann Lee, a vet, said:", '"We know that it leaks. Run."'),
        ('"We know', "that it leaks."),
    ]
    assert [arc["source"] for arc in find_arcs(doc)] == ["Ann Lee", "We", None]


def test_each_speaker_of_a_report_has_their_own_words(make, root):
    text = (root / "tests/cases/meaning/quotation.txt").read_text("utf-8")
    text = re.sub(r"(: |\. |say, |denied )", r"\1¦", text)
    arcs = find_arcs(make(text, "1a 1e 1e 1e 5a 1e 7a 5e"), "attribution")
    assert [(arc["source"], arc["head_full_text"]) for arc in arcs] == [
        ("The inspector", re.search('".*"', text.replace("¦", ""))[0]),
        ("engineers", "The repairs, … are unlikely to end this year."),
        ("The mayor", "that the dam was unsafe."),
    ]


def test_signals_give_the_source_and_the_signal(make):
    text = "Word from the mayor is ¦that if it rains, ¦then we stay."
    unmarked = find_arcs(make(text, "2a 2c 2e"))
    assert [(arc["signal"], arc["source"]) for arc in unmarked] == [(None, None)] * 2
    signals = signals_in(
        text,
        ("Word", "cue", 0),
        ("the mayor", "source", 0),
        ("if", "marker", 1),
        ("then", "marker", 1),
        ("stay", "marker", None),
    )
    arcs = find_arcs(make(text, "2a 2c 2e", signals=signals))
    assert [(arc["signal"], arc["source"]) for arc in arcs] == [
        ("Word", "the mayor"),
        ("if … then", None),
    ]


@pytest.mark.parametrize(
    ("report", "marks", "source"),
    [
        ("Ann said", ["Bo"], "Ann"),
        ("Ann was warned by the vet", ["Ann"], "the vet"),
        ("Ann was worried", ["Ann"], "Ann"),
        ("Ann was hurt and said", ["Ann"], "Ann"),
        ("Warned by Cy", [], "Cy"),
        ("She told Ann", ["Ann"], "She"),
        ("The vet said to Ann", ["The vet", "Ann"], "The vet"),
        ('Dan "Buzz" Ferrow said', ["Dan", "Ferrow"], 'Dan "Buzz" Ferrow'),
        ("Dr. Ann Lee said", ["Lee"], "Dr. Ann Lee"),
        ("Yesterday Lee said", ["Lee"], "Lee"),
        ("The head of the school said", ["The head of"], "The head of the school"),
        ("An old farmer said", ["An old"], "An old farmer"),
        ("A 38-year-old said", ["old"], "A 38-year-old"),
        ("Ann and Cy said", ["Ann", "Cy"], "Ann and Cy"),
        ("Which means", ["Which"], None),
        ("Aides close to the king said", ["Aides", "king"], "Aides close to the king"),
        ("Aides close to the king said", ["the king"], None),
        ("In a note to Cy, Ann said", ["Cy", "Ann"], "Ann"),
    ],
)
def test_a_source_that_a_model_marks_wrongly_is_mended(make, report, marks, source):
    text = f"{report} ¦Bo left."
    signals = signals_in(text, *[(words, "source", 0) for words in marks])
    [arc] = find_arcs(make(text, "1a 1e", signals=signals))
    assert arc["source"] == source


@pytest.mark.parametrize(
    ("cut", "arcs", "lead"),
    [("¦if", "0e 0c 1e 2e 2e", "if:\n"), ("if", "0e 0c 1e 1e", "")],
)
def test_a_condition_includes_its_list(make, root, cut, arcs, lead):
    text = (root / "tests/cases/meaning/eligible.md").read_text("utf-8")
    [(condition, _)] = ends(
        make(text.replace("if", cut), arcs, read=read_markdown), "condition"
    )
    items = "you live in the county\nyou are over 18\nyou have no other pension"
    assert condition == lead + items


def test_a_list_in_plain_text_is_included_too(make):
    doc = make("You pay ¦if:\n\n• you smoke\n¦• you run\n\nAsk us.", "0e 0c 1e 2e 0e")
    assert ends(doc, "condition") == [("if:\n\n• you smoke\n• you run", "You pay")]


@pytest.mark.parametrize(
    ("text", "read", "expected"),
    [
        ("- **Go ¦if** the [`gate`](a.md) opens", read_markdown, ("if the gate opens", "Go")),
        ("> Go ¦if it\n> opens <here>", read_mail, ("if it\nopens <here>", "Go")),
        ("*Go* ¦if 2 * 3 is 6", None, ("if 2 * 3 is 6", "*Go*")),
        ("~~Go ¦if it opens~~", read_markdown, ("~~if it opens~~", "~~Go~~")),
        ("Go ¦if <del>A</del> B opens", read_markdown, ("if ~~A~~ B opens", "Go")),
    ],
)  # fmt: skip
def test_statements_have_no_markup_but_that_of_struck_text(make, text, read, expected):
    assert ends(make(text, "0e 0c", read=read)) == [expected]
