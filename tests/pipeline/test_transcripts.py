"""Transcripts, from the text to the records, with the default model."""

import json
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_discodep import chunk, find_arcs, find_links, summarize

CASES = Path(__file__).parents[1] / "cases/transcripts"
MARKUPS = ["transcript", "text", "markdown", "email"]


def case(name):
    return (CASES / name).read_text("utf-8").strip()


@pytest.fixture(scope="module")
def parse():
    nlp = spacy.blank("en")
    parser = nlp.add_pipe("discourse_parser")

    def parse(text, markup="transcript"):
        parser.markup = markup
        return nlp(text)

    return parse


@pytest.fixture
def records(discodep):
    return lambda *arguments: list(map(json.loads, discodep(*arguments).splitlines()))


@pytest.mark.parametrize("markup", MARKUPS)
@pytest.mark.parametrize(
    "text",
    [
        case("speaker-turns.txt"),
        "DR. LEE: where does it hurt\nMAY: in the\nDR. LEE: knee\nMAY: yes when I walk",
        "[00:01] Jo Park: shall we\r\n[00:02] Al: go on\r\n[00:04] Jo Park: start with costs",
        "**Q:** and then\n**A:** we left\n**Q:** by car\n**A:** on foot",
    ],
)
def test_no_edu_runs_across_a_turn_or_is_only_a_name(parse, text, markup):
    edus = [edu.text for edu in parse(text, markup)._.edus]
    assert not any("\n" in edu or edu.rstrip("*").endswith(":") for edu in edus)
    assert all(any(map(line.startswith, edus)) for line in text.splitlines())


def test_a_span_knows_its_speaker_which_is_no_heading(parse):
    parsed = parse("A call\n\n" + case("speaker-turns.txt"))
    [doc] = DocBin(docs=[parsed]).get_docs(parsed.vocab)
    speakers = {token.text: doc[token.i : token.i + 1]._.disc_speaker for token in doc}
    words = ["call", "invoice", "yet", "why", "sign", "do"]
    assert [speakers[word] for word in words] == [None, "Ana", "Bo", "Ana", "Bo", "Cy"]
    assert {edu._.disc_block for edu in doc._.edus[1:]} == {"turn"}
    assert not any(edu._.disc_headings for edu in doc._.edus)


def test_names_and_times_do_not_change_the_tree(parse):
    text = case("turn-chunks.txt")
    other = text.replace("Bo:", "[00:12:04] Mr. If Because:")
    assert parse(other)._.disc_probs == parse(text)._.disc_probs


@pytest.mark.parametrize("markup", MARKUPS)
@pytest.mark.parametrize(
    ("text", "size"),
    [
        (case("turn-chunks.txt"), 28),
        (case("turn-chunks.txt").lower().replace(".", ""), 28),
        ("Al: Ready?\nJo: No. The van is late. We wait.\nAl: Fine.\nJo: Sit down.", 8),
        (
            "Al (0:01): ok\n\nJo (0:02): It broke. We sold it.\n\nAl (0:09): I see. Good.",
            9,
        ),
    ],
)
def test_each_chunk_starts_at_a_turn(parse, text, size, markup):
    chunks = chunk(parse(text, markup), size)
    assert len(chunks) > 1
    assert all(span.text.splitlines()[0] in text.splitlines() for span in chunks)


def test_records_say_who_spoke_and_when(parse):
    doc = parse(
        "[00:05] Ana: Tom said that the van is late.\n"
        "[00:09] Bo: If it rains, we will stay at home."
    )
    [said] = find_arcs(doc, "attribution")
    assert (said["speaker"], said["time"], said["source"]) == ("Ana", "00:05", "Tom")
    assert (said["text"], said["full_text"]) == ("[00:05] Ana: Tom said", "Tom said")
    [link] = find_links(doc, "condition")
    assert (link["speaker"], link["time"]) == ("Bo", "00:09")
    assert doc.text[link["antecedent_start"] : link["antecedent_end"]] == "it rains"


@pytest.mark.parametrize("markup", MARKUPS)
def test_a_name_or_a_time_is_in_no_side_of_a_link(parse, markup):
    doc = parse(
        "[10:02] Ana: We left because it rained.\n"
        "[10:03] Bo: If it snows, we will stay.\n"
        "[10:04] Ana: Tom said that the van is late.",
        markup,
    )
    sides = [(link.antecedent.text, link.consequent.text) for link in doc._.disc_links]
    assert sides == [("it rained", "We left"), ("it snows", "we will stay")]
    [said] = find_arcs(doc, "attribution")
    assert (said["full_text"], said["source"]) == ("Tom said", "Tom")


def test_records_of_other_texts_have_no_speaker(parse):
    [arc] = find_arcs(parse("We left because it rained.", "text"))
    assert arc["speaker"] is arc["time"] is None


def test_a_summary_does_not_run_two_speakers_together(parse):
    doc = parse("[00:05] Ana: We should sell.\n[00:09] Bo: We should wait.")
    assert summarize(doc).text == "Ana: We should sell. Bo: We should wait."
    doc = parse("0:05\nWe should sell.\n>> We should wait.")
    assert summarize(doc).text == ">> We should sell. >> We should wait."


def test_a_clause_depends_on_its_head_in_another_cue(records):
    arcs = {arc["text"]: arc for arc in records("arcs", CASES / "subtitles.srt")}
    arc = arcs["because the footbridge was washed away."]
    assert arc["head_text"].endswith("We closed the north trail")
    assert (arc["speaker"], arc["time"]) == (None, "00:00:01")


def test_the_commands_give_the_speakers_of_subtitles(records, discodep, tmp_path):
    trees = tmp_path / "trees.jsonl"
    discodep("parse", CASES / "meeting.vtt", "-o", trees)
    expected = [("Ana Roe", "00:00:04"), ("Bo Lind", "00:00:10")]
    chunks = records("chunk", trees, "--max-size", 18)
    for found in (chunks, records("links", trees)):
        assert [(record["speaker"], record["time"]) for record in found] == expected
    assert [record["headings"] for record in chunks] == [[], []]


@pytest.mark.parametrize("markup", ["text", "transcript"])
@pytest.mark.parametrize(
    "text",
    [
        case("unpunctuated.txt"),
        "hi everyone welcome back to the garden this week i planted the early potatoes the "
        "soil was still cold so i covered them with straw you need to water them twice a "
        "week my neighbour lost his whole crop last year the slugs ate every single leaf "
        "i have put copper tape around the beds we will see how it goes",
        "thanks for calling i have your order here it left our warehouse on monday the "
        "courier tried to deliver it yesterday nobody was at home so they took it back to "
        "the depot i can book another delivery for friday there is no charge for that you "
        "will get a text message in the morning",
        "Kim: right so the budget is nearly gone we spent most of it on the new servers "
        "the old ones kept failing at night i asked finance for more money they have not "
        "answered yet we can still pay the contractors until june after that the project "
        "has to stop i will write to the director today",
    ],
    ids=["repair", "garden", "call", "meeting"],
)
def test_unpunctuated_text_gets_sentences_and_a_summary(parse, text, markup):
    doc = parse(text, markup)
    lengths = [len(span) for span in summarize(doc, 1000, sentences=True)]
    assert len(lengths) >= 3 and max(lengths) <= 35
    assert 0 < sum(len(span) for span in summarize(doc, 40)) <= 41
