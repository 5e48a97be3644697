"""Subtitles as the programs that make them write them. All the words are invented."""

from pathlib import Path

import pytest

from spacy_discodep.corpus.reader import Reader

CASES = Path(__file__).parents[1] / "cases/transcripts"


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.vtt", **options):
        (tmp_path / name).write_bytes(content.encode())
        [record] = Reader(**options).records(tmp_path / name)
        return record

    return read


def clock(seconds):
    return f"00:{seconds // 60:02}:{seconds % 60:02}.000"


def vtt(*cues, seconds=2):
    blocks = [
        f"{i + 1}\n{clock(i * seconds)} --> {clock((i + 1) * seconds)}\n{cue}\n"
        for i, cue in enumerate(cues)
    ]
    return "\n".join(["WEBVTT\n", *blocks])


def srt(*cues):
    return vtt(*cues).removeprefix("WEBVTT\n\n").replace(".000", ",000")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\n\n" + text.replace("\n\n", "\n\n\n").rstrip(),
        lambda text: text.replace("\n", " \n"),
    ],
    ids=["clean", "windows", "old mac", "blank lines", "trailing spaces"],
)
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (
            "meeting.vtt",
            "[00:00:04] Ana Roe: We should move the launch because the tests are late.\n\n"
            "[00:00:10] Bo Lind: I agree, if sales are told today.",
        ),
        (
            "subtitles.srt",
            "[00:00:01] We closed the north trail because the footbridge was washed away. "
            "It will reopen in June if the timber arrives.",
        ),
    ],
)
def test_one_speakers_cues_are_running_text(read, name, expected, save):
    record = read(save((CASES / name).read_text("utf-8")), name)
    assert (record.text, record.markup) == (expected, "transcript")


def test_zoom_names_the_speaker_in_each_cue(read):
    cues = [
        "Ana Roe: We stop",
        "Ana Roe: at noon.",
        "bo's phone: Why?",
        "bo's phone: Rain?",
    ]
    assert read(vtt(*cues, "Yes.", "Cy (he/him): Oh.")).text.split("\n\n") == [
        "[00:00:00] Ana Roe: We stop at noon.",
        "[00:00:04] [bo's phone]: Why? Rain?",
        "[00:00:08] >> Yes.",
        "[00:00:10] Cy (he/him): Oh.",
    ]


def test_teams_has_voice_tags_and_short_times(read):
    content = (
        "WEBVTT\n\n0:0:3.5 --> 0:0:7.85\n<v Roe, Ana>R&amp;D is\nlate.</v>\n\n"
        "0:1:8.0 --> 0:1:9.0\n<v.loud Bo>No!</v> <v Cy>Yes.</v>\n"
    )
    assert read(content).text.split("\n\n") == [
        "[00:00:03] Roe, Ana: R&D is late.",
        "[00:01:08] Bo: No!",
        "[00:01:08] Cy: Yes.",
    ]


YOUTUBE = "\n".join(
    [
        "WEBVTT\nKind: captions\nLanguage: en\n",
        "00:00:00.160 --> 00:00:02.000 align:start position:0%",
        " \nwe<00:00:00.900><c> shut</c><00:00:01.500><c> it</c>\n",
        "00:00:02.000 --> 00:00:02.010 align:start position:0%\nwe shut it\n \n",
        "00:00:02.010 --> 00:00:04.000 align:start position:0%",
        "we shut it\nsince<00:00:03.000><c> it</c><00:00:03.500><c> leaks</c>\n",
        "00:00:04.000 --> 00:00:04.010 align:start position:0%\nsince it leaks\n \n",
        "00:00:04.010 --> 00:00:06.000 align:start position:0%",
        "since it leaks\n&gt;&gt; good\n",
    ]
)


@pytest.mark.parametrize(
    "content",
    [
        YOUTUBE,
        srt("we shut it", "we shut it\nsince it leaks", "since it leaks\n>> good"),
    ],
    ids=["vtt", "srt"],
)
def test_youtube_repeats_each_line_as_it_rolls_up(read, content):
    assert read(content).text == (
        "[00:00:00] we shut it since it leaks\n\n[00:00:04] >> good"
    )


def test_whisper_leaves_out_the_hours_and_may_underline_each_word(read):
    content = (
        "WEBVTT\n\n00:00.000 --> 00:01.000\n[SPEAKER_00]: <u>It</u> leaks.\n\n"
        "00:01.000 --> 00:02.000\n[SPEAKER_00]: It <u>leaks.</u>\n\n"
        "00:02.000 --> 00:03.000\n[SPEAKER_01]: Where?\n"
    )
    assert read(content).text == (
        "[00:00:00] SPEAKER_00: It leaks.\n\n[00:00:02] SPEAKER_01: Where?"
    )


def test_a_film_has_dashes_and_styles_and_loses_no_word(read):
    content = srt("{\\an8}<i>No.</i>", "Go.", "Go.", "- Is a < b or c > d?\n- Yes.")
    assert read(content, "a.SRT").text.split("\n\n") == [
        "[00:00:00] No. Go. Go.",
        "[00:00:06] >> Is a < b or c > d?",
        "[00:00:06] >> Yes.",
    ]


def test_a_long_turn_gets_more_times(read):
    assert read(vtt("<v Al>One.", "<v Al>Two.", "<v Al>Three.", seconds=20)).text == (
        "[00:00:00] Al: One. Two.\n\n[00:00:40] Al: Three."
    )
    assert read(vtt("one", "two", "three", seconds=30)).text == (
        "[00:00:00] one two [00:01:00] three"
    )


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (vtt("One.", "Two.").replace("00:00:04.000", "4"), "line 7 is in no cue"),
        (vtt("One.\n\nLost.", "Two."), "line 7 is in no cue"),
        ("\n\n" + vtt(" \nOne.\n\nLost."), "line 10 is in no cue"),
        (srt("One.", "Two.").replace("00:00:04,000", "4"), "line 5 is in no cue"),
        (srt("One.", "Two.").replace("2,000 -->", "2,000 ->"), "line 6 is in no cue"),
        (srt("One.", "Two.").replace("2,000 -->", "2,000 —>"), "line 6 is in no cue"),
        ("My film\n\n" + srt("One."), "--from text"),
    ],
)
def test_a_broken_cue_is_refused_and_not_skipped(read, content, reason):
    assert reason in read(content).reason


@pytest.mark.parametrize(
    "content",
    [
        srt("One.", "Two.").replace("\n2\n", "\n"),
        srt("One.", "Two.").replace("\n\n", "\n"),
        srt("One.\n\nTwo."),
        srt("One.", "", "{\\an8}", "Two."),
        vtt("One.", "", "Two."),
    ],
    ids=["no number", "no gap", "a gap in a cue", "empty srt cues", "an empty vtt cue"],
)
def test_an_untidy_file_gives_its_words_and_no_others(read, content):
    assert read(content).text == "[00:00:00] One. Two."


@pytest.mark.parametrize("write", [vtt, srt])
@pytest.mark.parametrize(
    ("cue", "expected"),
    [
        ("Q&A is at 5 > 4.", "Q&A is at 5 > 4."),
        ("R&amp;D wrote &lt;b&gt;.", "R&D wrote <b>."),
        ("1 -> 2 is a step.", "1 -> 2 is a step."),
        ('<font color="#ff0000">Stop.</font>', "Stop."),
        ("<v Ana>Stop.</v>", "Ana: Stop."),
    ],
)
def test_both_formats_read_signs_and_tags_alike(read, write, cue, expected):
    assert read(write(cue)).text == f"[00:00:00] {expected}"


def test_from_overrides_the_extension(read):
    assert read(srt("Hi."), "a.txt", format="srt").text == "[00:00:00] Hi."
    assert read(srt("Hi."), "a.srt", format="text").text == srt("Hi.")
    assert read("WEBVTT\n").text == read("").text == ""
