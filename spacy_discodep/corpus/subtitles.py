"""WebVTT and SubRip files as transcripts, with each speaker's cues joined into running text."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from ..extracts.typography import ends_sentence
from ..markup.labels import find_labels, format_label
from ..trees import TreeError
from .charsets import decode_charset

_LINE_END = re.compile(r"\r\n?|\n")
# The start of a cue's times: a time and an arrow, or two exact times with a broken arrow.
_TIMINGS = re.compile(r"\d+:[\d:.,]+\s*-+>|\d+:[\d:]+[.,]\d{3}\W+\d+:\d")
# The start of a speaker's words: <v Ana Roe>, or with a class, <v.loud Ana Roe>.
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
# <i>, a word's time <00:00:01.500>, or a position {\an8}, but not the middle of
# "a < b or c > d".
_TAG = re.compile(r"</?[A-Za-z][^<>]*>|<\d[\d:.]*>|\{\\[^{}]*\}")
# Subtitles of films put a dash before each of two speakers.
_DASH = re.compile(r"[-–—]\s*(?=[^\s\da-z-])")
_BEFORE_NEW_SPEAKER = re.compile(r"\s(?=>>\s)")

# In milliseconds. A cue that comes later than this after the last is no part of it.
_LONGEST_GAP = 1000
# In milliseconds. Between two lines, YouTube has a cue of 10 that nobody could read.
_SHORTEST_CUE = 50
# In seconds. So that a record's time is near its words, a longer turn is divided at the
# end of a sentence.
_LONG_TURN = 30
# In seconds. If no sentence has ended by then, a time code goes between the words.
_LONGEST_WITHOUT_TIME = 60


class _Line(NamedTuple):
    """A line of a cue.

    speaker: a name, "" for someone new who is not named, or None if the line doesn't say.
    """

    seconds: int
    speaker: str | None
    text: str
    opens_cue: bool


def subtitles_to_text(data: bytes) -> str:
    """Give the transcript of a .vtt or .srt file, with a paragraph for each turn."""
    lines = list(_spoken_lines(_read_cues(decode_charset(data, None))))
    return _join(_with_written_names(lines))


def _read_cues(text: str) -> list[webvtt.Caption]:
    """Parse a file in either format, which its first line tells."""
    # A line of spaces is blank, except where YouTube pads the top of a cue with one.
    lines = [
        line if line.isspace() and _TIMINGS.match(previous) else line.strip()
        for previous, line in pairwise(["", *_LINE_END.split(text)])
    ]
    first = next((i for i, line in enumerate(lines) if line), None)
    if first is None:
        return []
    format = "vtt" if lines[first].startswith("WEBVTT") else "srt"
    try:
        file = webvtt.from_buffer(lines[first:], format=format)
    except MalformedFileError:
        raise TreeError(
            'the file starts with neither "WEBVTT" nor a numbered cue. Remove what comes '
            "before, or pass --from text."
        ) from None
    except MalformedCaptionError as error:
        raise TreeError(f"a cue can't be read: {error}. Correct it.") from None
    broken = min(_find_broken_lines(file, lines[first:]), default=None)
    if broken is not None:
        raise TreeError(
            f"line {first + broken + 1} is in no cue that can be read. Correct the "
            "times of its cue, and remove any blank line above it."
        )
    if format == "srt":
        # The library escapes SubRip's voices and entities, which programs write there too.
        for cue in file.captions:
            cue.lines = [html.unescape(line) for line in cue.lines]
    return file.captions


def _find_broken_lines(file: webvtt.WebVTT, lines: list[str]) -> Iterator[int]:
    """Yield the index of a line of each cue that the library has skipped or misread."""
    for skipped in file.parse_issues:
        written = _TAG.sub("", "\n".join(skipped.lines)).strip()
        is_empty_cue = _TIMINGS.match(written.rpartition("\n")[2])
        if written and not is_empty_cue:
            yield skipped.line - 1
    # In SubRip, a cue with a broken arrow is taken for more text of the cue before.
    spoken = {html.unescape(line) for cue in file.captions for line in cue.lines}
    for i, line in enumerate(lines):
        if line in spoken and _TIMINGS.match(line):
            yield i


def _spoken_lines(cues: list[webvtt.Caption]) -> Iterator[_Line]:
    """Yield the lines of all the cues, less those that only stay on the screen."""
    shown: list[tuple[str | None, str]] = []
    for i, cue in enumerate(cues):
        lines = _plain_lines(cue)
        repeated = 0
        if i > 0 and _may_repeat(cues[i - 1], cue):
            sizes = range(min(len(shown), len(lines)), 0, -1)
            repeated = next((n for n in sizes if shown[-n:] == lines[:n]), 0)
        for number, (voice, text) in enumerate(lines[repeated:]):
            yield _Line(cue.start_in_seconds, voice, text, opens_cue=number == 0)
        shown = lines


def _plain_lines(cue: webvtt.Caption) -> list[tuple[str | None, str]]:
    """Give the voice and the text of each of a cue's lines, without tags or entities."""
    # These are a text, a voice, its text, and so on.
    pieces = _VOICE.split(cue.raw_text)
    voices = [None, *(" ".join(html.unescape(name).split()) for name in pieces[1::2])]
    lines = []
    for voice, piece in zip(voices, pieces[::2], strict=True):
        text = _BEFORE_NEW_SPEAKER.sub("\n", html.unescape(_TAG.sub("", piece)))
        words_of_lines = [line.split() for line in text.split("\n")]
        lines += [(voice, " ".join(words)) for words in words_of_lines if words]
    return lines


def _may_repeat(previous: webvtt.Caption, cue: webvtt.Caption) -> bool:
    """Tell whether a cue may show again what the one before it did.

    YouTube's captions roll upwards, and Whisper can repeat a line to underline each word.
    But a cue that is just like the last, such as "No.", was said twice.
    """
    start, end = cue.start_time.in_milliseconds(), cue.end_time.in_milliseconds()
    if start - previous.end_time.in_milliseconds() > _LONGEST_GAP:
        return False
    is_said_again = (
        cue.raw_text == previous.raw_text
        and cue.start != previous.start
        and end - start >= _SHORTEST_CUE
    )
    return not is_said_again


def _with_written_names(lines: list[_Line]) -> list[_Line]:
    """Take each name or mark of a new speaker out of its line's text, as in Zoom's cues."""
    text = ""
    starts, texts = [], []
    for line in lines:
        dash = _DASH.match(line.text)
        texts.append(line.text[dash.end() :] if dash else line.text)
        text += "\n\n" if line.opens_cue else "\n"
        starts.append(len(text))
        text += texts[-1]
    # The first label takes in the whitespace before it.
    labels = {max(label.start, starts[0]): label for label in find_labels(text)}

    named = []
    for line, start, words in zip(lines, starts, texts, strict=True):
        label = labels.get(start)
        if line.speaker is None and label and label.time is None:
            line = line._replace(speaker=label.speaker, text=words[label.end - start :])
        elif line.speaker is None and words != line.text:
            line = line._replace(speaker="", text=words)
        named.append(line)
    return named


def _join(lines: list[_Line]) -> str:
    """Write lines as turns, each with its time and any name."""
    cues = [line for line in lines if line.opens_cue]
    # Where nearly every cue has a name, one that has none may be anybody's.
    is_mostly_named = 2 * sum(bool(line.speaker) for line in cues) > len(cues)
    turns: list[list[str]] = []
    speaker, labelled_at, follows_stop = "", 0, False
    for line in lines:
        new_speaker = line.speaker
        if new_speaker is None and is_mostly_named and line.opens_cue and follows_stop:
            new_speaker = "" if speaker else None
        time = _format_time(line.seconds)
        elapsed = line.seconds - labelled_at
        if new_speaker == "":
            speaker, labelled_at = "", line.seconds
            turns.append([format_label(time, ""), ">>"])
        elif (
            not turns
            or new_speaker not in (None, speaker)
            or (follows_stop and elapsed >= _LONG_TURN)
        ):
            speaker, labelled_at = new_speaker or speaker, line.seconds
            turns.append([format_label(time, speaker)])
        elif elapsed >= _LONGEST_WITHOUT_TIME:
            labelled_at = line.seconds
            turns[-1].append(format_label(time, ""))
        if line.text:
            turns[-1].append(line.text)
        follows_stop = ends_sentence(line.text)
    return "\n\n".join(" ".join(turn) for turn in turns)


def _format_time(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
