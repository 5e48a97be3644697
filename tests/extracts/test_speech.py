"""Who said what, from raw text with the default model."""

from pathlib import Path

import pytest
import spacy

from spacy_discodep import find_arcs
from spacy_discodep.extracts.saying import is_denial

CASES = Path(__file__).parents[1] / "cases/speech"


def case(name):
    return (CASES / f"{name}.txt").read_text("utf-8").strip()


@pytest.fixture(scope="module")
def reports(default_model):
    """Gives a text's attributions, once it has checked the offsets of their sources."""

    def reports(text):
        arcs = find_arcs(default_model(text), "attribution")
        for arc in arcs:
            start, end = arc["source_start"], arc["source_end"]
            if arc["source"] is None:
                assert (start, end) == (None, None)
            else:
                assert text[start:end] == arc["source"]
        return arcs

    return reports


@pytest.mark.parametrize(
    ("text", "sources"),
    [
        (case("passive"), ["Bob", None]),
        ("Passengers were informed by the driver that the bus was full.", ["the driver"]),
        ("The tenants have been assured that the roof will be mended.", [None]),
        ('"You must leave," the guests were told by a porter.', ["a porter"]),
        ("Ann was told last week by email that she had won.", [None]),
        ("Drivers, who had queued for hours, were told that the port was shut.", [None]),
        ("Ann heard from Bob that the shop had closed.", ["Bob"]),
        ("MPs heard that the scheme had cost millions.", [None]),
        ("Bob told Ann that the shop had closed.", ["Bob"]),
        ("The minister was quoted as saying that taxes would rise.", ["The minister"]),
    ],
)  # fmt: skip
def test_the_source_is_never_the_listener(reports, text, sources):
    assert [arc["source"] for arc in reports(text)] == sources


@pytest.mark.parametrize(
    ("text", "source"),
    [
        (case("source-is-an-article"), "a woman"),
        ('"We lost it all," said an elderly farmer whose barn fell.', "an elderly farmer"),
        ('"It shook," said one neighbour who asked not to be named.', "one neighbour"),
        ('"I ran," said a 34-year-old man who lives nearby.', "a 34-year-old man"),
        ("“Prices are mad,” said the owner of a small café.", "the owner of a small café"),
        ("Ann Lee and Bob Ray said that they would resign.", "Ann Lee and Bob Ray"),
        ("Residents near the plant said that the air smelt.", "Residents near the plant"),
        (case("nickname"), 'Daniel "Buzz" Ferrow'),
        ("\"It is a good day,\" said Maria 'Mimi' de la Cruz.", "Maria 'Mimi' de la Cruz"),
        ("William “Bill” Hart said that the mill would reopen.", "William “Bill” Hart"),
        ('"It is over," said James "Big Jim" Walsh.', 'James "Big Jim" Walsh'),
    ],
)  # fmt: skip
def test_the_source_is_one_whole_phrase(reports, text, source):
    # A model may take in the clause that describes the speaker.
    assert reports(text)[0]["source"].split(" who")[0] == source


@pytest.mark.parametrize(
    "text",
    [
        case("negated"),
        "Nobody has suggested that the driver was drunk.",
        "At no point did the witness state that she saw him.",
        "The minister refused to confirm that the plant will close.",
        "She has never once said that she was unhappy.",
    ],
)
def test_a_denial_is_not_an_assertion(reports, text):
    assert {arc["relation"] for arc in reports(text)} == {"attribution-negative"}


@pytest.mark.slow
def test_a_model_that_was_not_taught_denials_gives_them_too():
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": "general-open"})
    for report in "The mayor never claimed", "Nobody has suggested", "He disputed":
        doc = nlp(f"{report} that the bridge was safe.")
        assert doc._.disc_rels == ["attribution-negative", "ROOT"]


@pytest.mark.parametrize(
    "report",
    [
        "The mayor denied",
        "It was denied",
        "She has never, to my knowledge, said",
        "No official would confirm",
        "None of them believed",
        "There is no evidence",
    ],
)
def test_denials_are_known_by_their_words(report):
    assert is_denial(report)


@pytest.mark.parametrize(
    "report",
    [
        "The mayor did not deny",
        "There is no doubt",
        "A man was denied entry and said",
        "Not surprisingly, Ann said",
        "No, Ann said,",
        "She did not only say",
        "A man with no shoes said",
        "He said with no regret",
        "She didn't stay but said",
    ],
)
def test_other_negative_words_make_no_denial(report):
    assert not is_denial(report)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (case("nested-quotation"), {"She": "'Take the ferry,'"}),
        (
            "\"My father always said, 'Never lend money,' and he was right,\" Ann recalled.",
            {"My father": "'Never lend money,'"},
        ),
        (
            "'He told us, \"Stay inside,\" and we did,' a resident said.",
            {"He": '"Stay inside,"'},
        ),
        (
            "\"'Go home,' she told me, and so I left,\" the man said.",
            {"she": "'Go home,'"},
        ),
    ],
)
def test_a_quotation_inside_another_keeps_its_speaker(reports, text, said):
    inner, outer = reports(text)
    assert {inner["source"]: inner["head_full_text"]} == said
    assert text.startswith(f"{outer['head_full_text']} {outer['source']} ")


@pytest.mark.parametrize(
    "text",
    [
        case("title-after-speaker"),
        "“The sea is rising,” said Lopez, who directed the film “Salt and Stone.”",
        "“Nobody listened,” Kim said in her memoir, “The Long Road Home.”",
        "“We need time,” said Hall, author of “Why cities flood.”",
    ],
)
def test_a_title_is_no_speech(reports, text):
    assert reports(text)[0]["head_full_text"] == text[: text.index("”") + 1]


@pytest.mark.parametrize(
    ("text", "source"),
    [
        (case("speech-verb"), "he"),
        ("“We have no more bread,” muttered the baker.", "the baker"),
        ('"It will rain tonight," Maria Cole whispered softly.', "Maria Cole"),
        ("“We are out of time,” she retorted.", "she"),
        ("'You are late,' chortled Tom.", "Tom"),
    ],
)
def test_any_verb_of_saying_reports(reports, text, source):
    assert [arc["source"] for arc in reports(text)] == [source]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            case("treebank-quotes"),
            "`` We will not sell the farm . It has been ours for a century , ''",
        ),
        ("`` It is late . We go , '' she replied .", "`` It is late . We go , ''"),
        ("He said , `` It is shut . We left . ''", "`` It is shut . We left . ''"),
        (
            "`` I was scared . I hid , '' said Mr. Cole . `` Then it stopped . ''",
            "`` I was scared . I hid , '' … `` Then it stopped . ''",
        ),
    ],
)  # fmt: skip
def test_a_treebanks_marks_hold_a_whole_quotation(reports, text, said):
    assert [arc["head_full_text"] for arc in reports(text)] == [said]
