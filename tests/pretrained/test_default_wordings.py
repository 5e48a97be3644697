"""What the default was taught by variants of its training texts, in other words than those.

The texts are invented and model-labelled. test_default_links.py has causes and exceptions.
"""

import pytest

from spacy_discodep import find_arcs

SAID, DENIED = "attribution-positive", "attribution-negative"
VERBS = "whispered snapped sighed boasted stammered croaked drawled sneered gushed"


def sources(doc):
    """Give the sources that the model itself marked, before any rule mends them."""
    signals = [signal for edu in doc._.edus for signal in edu._.disc_signals]
    return [signal.text for signal in signals if signal.label_ == "source"]


@pytest.mark.parametrize("verb", VERBS.split())
@pytest.mark.parametrize(
    "template",
    [
        '"The door is locked," the porter {}.',
        "“Where is the key?” {} the porter.",
        "Then the porter {}, “The tide is turning.”",
    ],
)
def test_any_verb_reports_on_either_side_of_its_quotation(
    default_model, template, verb
):
    [arc] = find_arcs(default_model(template.format(verb)), "attribution")
    assert (arc["relation"], arc["source"]) == (SAID, "the porter")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The crew were told by the captain that the voyage was off.", ["the captain"]),
        ("I was informed by my bank that the card had expired.", ["my bank"]),
        ("Priya was reminded by her coach that the race starts at nine.", ["her coach"]),
        ("Parents have been warned that the school may close.", []),
        ("The jury was told that the knife had been cleaned.", []),
        ("“We heard a bang,” said an old fisherman.", ["an old fisherman"]),
        ("“It works,” the firm's chief engineer said.", ["the firm's chief engineer"]),
    ],
)  # fmt: skip
def test_the_model_marks_the_whole_speaker_and_no_listener(
    default_model, text, expected
):
    assert sources(default_model(text)) == expected


@pytest.mark.parametrize(
    ("report", "relation"),
    [
        ("The firm never said", DENIED),
        ("She didn't say", DENIED),
        ("Nobody claimed", DENIED),
        ("No one has ever argued", DENIED),
        ("Police would not confirm", DENIED),
        ("The mayor, who resigned, never claimed", DENIED),
        ("The mayor did not deny", SAID),
        ("Not surprisingly, Ann said", SAID),
    ],
)
def test_the_model_tells_a_denial_without_the_rule(
    default_model, monkeypatch, report, relation
):
    monkeypatch.setattr("spacy_discodep.pipeline.parsing.is_denial", lambda _: False)
    [arc] = find_arcs(
        default_model(f"{report} that the toys were safe."), "attribution"
    )
    assert arc["relation"] == relation


@pytest.mark.parametrize(
    "marked",
    [
        "The mill shut in May.[3] |Its owner moved away.",
        "Salt raises blood pressure.12 |Exercise lowers it.",
        "the van broke down on the way |we waited two hours for help |nobody came",
        "hello this is a message for mister patel |your car is ready "
        "|we replaced the brake pads and changed the oil",
        "Great phone. |The battery lasts for days.",
    ],
)
def test_sentences_are_found_in_short_and_untidy_texts(default_model, marked):
    doc = default_model(marked.replace("|", ""))
    assert [sentence.text for sentence in doc.sents] == marked.split(" |")
