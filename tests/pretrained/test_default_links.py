"""The links that the default model finds. The texts are invented and model-labelled."""

import pytest
import spacy

from spacy_discodep import find_links


@pytest.fixture(scope="module")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"precision": "float32"})
    return nlp


def facts(doc):
    return [
        (link["kind"], link["marker"], link["antecedent"], link["consequent"])
        for link in find_links(doc)
    ]


CASES = {
    "one-fact-three-ways": [
        ("cause", "because", "it froze", "The pipe burst"),
        ("cause", "so", "The pipe froze", "it burst"),
        ("cause", "As a result", "The pipe froze", "it burst"),
    ],
    "three-conditions": [
        (
            "condition",
            "if",
            "you give notice in writing, the flat is clean, and you hand back both keys",
            "Your deposit is returned",
        )
    ],
    "consequence-is-a-list": [
        (
            "condition",
            "If",
            "you keep a pet in the flat",
            "(a) you must have the carpets cleaned; and\n\n"
            "(b) you must pay a second deposit",
        )
    ],
    "exceptions": [
        ("condition", "except that", "vans must use the yard", "You may park anywhere"),
        ("condition", "Except as", "the lease allows", "you may not sublet"),
    ],
    "due-to": [("cause", "due to", "strong winds", "Flights were cancelled")],
}


@pytest.mark.parametrize("name", CASES)
def test_each_reported_case_gives_its_links(nlp, root, name):
    text = (root / "tests" / "cases" / "links" / f"{name}.txt").read_text("utf-8")
    assert facts(nlp(text)) == CASES[name]


@pytest.mark.parametrize(
    ("kind", "template", "marker", "antecedent", "consequent"),
    [
        (
            "cause",
            "{C} {M} {A}.",
            "due to",
            "a shortage of drivers",
            "Two routes were cut",
        ),
        ("cause", "{M} {A}, {C}.", "Due to", "ice", "the pass is closed"),
        ("cause", "{C} {M} {A}.", "owing to", "a full disk", "The backup failed"),
        (
            "cause",
            "{A}. {M}, {C}.",
            "Consequently",
            "The key had expired",
            "logins failed",
        ),
        ("cause", "{A}, {M} {C}.", "so", "The oven broke", "we ate salad"),
        ("condition", "{C} {M} {A}.", "unless", "you object", "We will renew the plan"),
        (
            "condition",
            "{C}, {M} {A}.",
            "except where",
            "a sign forbids it",
            "Dogs may run free",
        ),
        (
            "condition",
            "{M} {A}, {C}.",
            "Except as",
            "this page states",
            "all sales are final",
        ),
        (
            "condition",
            "{C}, {M} {A}.",
            "except that",
            "pupils pay half",
            "Everyone pays in full",
        ),
        (
            "condition",
            "{C} {M} {A}.",
            "provided that",
            "you keep this notice, you mark any changes, and you pay the fee",
            "You may copy the work",
        ),
        (
            "condition",
            "{M} {A}, {C}.",
            "If",
            "the light is red, the fan is off, and the door is shut",
            "call the engineer",
        ),
        (
            "condition",
            "{C} {M}:\n\n- {A}.",
            "if",
            "you are over 18, and\n- you live here",
            "You qualify",
        ),
        (
            "condition",
            "{M} {A}:\n\n{C}.",
            "If",
            "the alarm sounds",
            "1. leave your bags;\n2. take the stairs",
        ),
        ("contrast", "{M} {A}, {C}.", "Although", "it rained", "we went out"),
        (
            "purpose",
            "{C} {M} {A}.",
            "so that",
            "nobody would trip",
            "We taped the cable down",
        ),
    ],
)
def test_other_wordings_give_their_link(
    nlp, kind, template, marker, antecedent, consequent
):
    text = template.format(M=marker, A=antecedent, C=consequent)
    assert facts(nlp(text)) == [(kind, marker, antecedent, consequent)]


@pytest.mark.parametrize(
    "text", ["The train is due to arrive at six.", "I wonder if the shop is open.", ""]
)
def test_a_text_that_states_no_link_has_none(nlp, text):
    assert nlp(text)._.disc_links == []


def test_links_come_back_from_other_processes(nlp):
    texts = [
        "If it snows, the match will be cancelled to keep the fans safe.",
        "Hello there.",
    ]
    found = [facts(doc) for doc in nlp.pipe(texts, n_process=2, batch_size=1)]
    assert found == [facts(nlp(text)) for text in texts]
    assert [[kind for kind, *_ in links] for links in found] == [
        ["condition", "purpose"],
        [],
    ]
