"""Which lines of a transcript open a turn, who speaks it, and what the model reads."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.markup.labels import find_evident_turns, find_labels, format_label
from spacy_discodep.markup.outline import HIDDEN
from spacy_discodep.markup.transcript import read_transcript


def turns(text):
    outline = read_transcript(text)
    return [
        (title, " ".join(outline.visible[start:end].replace(HIDDEN, "").split()))
        for _, start, end, title in outline.blocks
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize(
    ("label", "time"),
    [
        ("{}: ", None),
        ("  {} : ", None),
        ("**{}:** ", None),
        ("[{}]: ", None),
        (">> {}: ", None),
        ("{}:\n", None),
        ("[00:12:04] {}: ", "00:12:04"),
        ("12:04 {}: ", "12:04"),
        ("(9:15 AM) {}: ", "9:15 AM"),
        ("00:12:04.500 - {}: ", "00:12:04.500"),
        ("{} (12:04): ", "12:04"),
        ("{} [00:12:04]: ", "00:12:04"),
        ("12:04\n{}: ", "12:04"),
        ("[{}] 10:02:03\n", "10:02:03"),  # Zoom's saved captions
        ("{}   0:03\n", "0:03"),  # Teams
        ("[00:04.000 --> 00:07.000]  [{}]: ", "00:04.000"),  # WhisperX
    ],
)
def test_each_form_of_label_gives_the_name_and_the_time(label, time, line_end):
    said = [
        ("Ana Roe", "is it sent"),
        ("Bo", "not yet"),
        ("Ana Roe", "why"),
        ("Cy", "oh"),
    ]
    text = "\ufeff" + line_end.join(label.format(name) + words for name, words in said)
    assert turns(text) == said
    assert [label.time for label in find_labels(text)] == [time] * 4


@pytest.mark.parametrize(
    "name",
    ["Dr. Ana van Roe", "Roe, Ana", "Ana (she/her)", "Speaker 2", "ÉLODIE", "张伟"],
)
def test_a_name_may_have_several_parts(name):
    assert turns(f"Bo: Hello.\n{name}: Hi.") == [("Bo", "Hello."), (name, "Hi.")]


def test_a_chat_may_have_names_in_lower_case():
    assert [name for name, _ in turns("jo: hi\nbo_7: hey\njo: so")] == [
        "jo",
        "bo_7",
        "jo",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Ana: Read the last line.\nNote: it is small.\nBo: I will.\nAna: Good.",
        "Ana: We need only the\nfollowing: a pen.\nBo: I have one.\nAna: Good.",
        "Ana: We leave on\nMonday: it is dry.\n\nBo: Fine.\n\nAna: Good.",
        "[0:01] Ana: We leave on\nMonday: it is dry.\n[0:05] Bo: Fine.\n[0:09] Ana: Good.",
        "Ana: We spoke to the whole of\nthe board, and will leave on\nMonday: it is dry.\n"
        "Bo: Fine.\nAna: Good.",
        "Ana: Fine.\n\nHere is the thing: we are late.\n\nBo: I know.\n\nAna: Good.",
        "Ana: We meet at\n10:30 on the quay.\nBo: Fine.\nAna: Good.",
    ],
)
def test_a_line_that_only_looks_like_a_turn_is_read_whole(text):
    found = turns(text)
    assert [name for name, _ in found] == ["Ana", "Bo", "Ana"]
    assert text.replace("\n\n", "\n").split("\n")[1] in found[0][1]


@pytest.mark.parametrize(
    "text",
    [
        "0:01\nWe shut it\n0:03\nsince it leaks.\n0:06\nIt is old.",  # YouTube's panel
        "[00:01.000 --> 00:03.000]  We shut it\n[00:03.000 --> 00:06.000]  since it leaks.\n"
        "[00:06.000 --> 00:08.000]  It is old.",  # Whisper
        "We shut it [00:03] since it leaks.\n>> It is old.",
    ],
)
def test_a_time_inside_a_sentence_starts_no_turn(text):
    assert turns(text) == [("", "We shut it since it leaks."), ("", "It is old.")]


def test_a_title_above_the_turns_is_nobodys(shape):
    text = "Weekly call\nDate: 3 May\n\nAna: Hello.\nBo:\nAna: Bo?"
    assert shape(text, read_transcript(text)) == (
        "paragraph:Weekly call Date: 3 May|turn:Hello.|other|turn:Bo?"
    )


@pytest.mark.parametrize(
    "text",
    [
        "We left early.\nNote: it rained.\nNote: it was cold.\nWarning: ice.",
        "Name: Ann\nAge: 31\nTown: Leeds",
        "Needs:\n- eggs\n\nMethod:\n\nBoil.\n\nNeeds:\n- rice\n\nMethod:\n\nSteam.",
    ],
)
def test_plain_text_without_recurring_speakers_has_no_turns(text):
    assert find_evident_turns(text) == []


@pytest.mark.parametrize(
    "name", ["Ana Roe", "ana's phone", "Note", "Roe: Sales | Acme"]
)
def test_any_name_can_be_written_as_a_label(name):
    assert turns(format_label("00:00:01", name) + " Hi.") == [(name, "Hi.")]


PIECES = ["Ana:", "Bo", "[0:01]", "0:02", ">>", "hi", ".", " ", " ", "\n", "\r\n"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_the_blocks_of_any_text_hold_all_of_it(shape, text):
    shape(text, read_transcript(text))
