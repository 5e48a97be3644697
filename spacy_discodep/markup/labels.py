"""The labels of a transcript, such as "[00:12:04] Ana Roe:", which say who speaks and when."""

from collections import Counter
from typing import NamedTuple

import regex

from .outline import find_lines

# 0:03, 00:12:04.500 or 9:15 AM
_CLOCK = r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,3})?(?:[ ]?[AP]M\b)?"
# A time, or a range such as Whisper prints: [00:04.000 --> 00:07.000]
_WHEN = rf"[\[(]?(?P<time>{_CLOCK})(?:[ ]*(?:-->|-|–)[ ]*{_CLOCK})?[\])]?"
# What may come before a name. Captions mark a new speaker with ">>".
_OPENING = regex.compile(
    rf"(?:{_WHEN}:?(?:[ \t]+(?:[-–][ ]+)?|$))?(?P<new_speaker>>>+[ ]*)?"
)
_SPEAKER = regex.compile(
    rf"""
    \**                                             # It may be in bold.
    (?: \[ (?P<bracketed> [^\[\]^][^\[\]]{{0,99}} ) \]      # [SPEAKER_00]
      | (?P<name> \p{{L}} [^:：\[\]*]{{0,59}}? ) )          # Ana Roe
    \**
    (?: (?: [ \t]+ {_WHEN} )? \** [ ]? (?: :\**(?!\S) | ： )    # Ana: or Ana (0:03):
      | [ \t]+ {_WHEN} [ \t]* $                     # Ana 0:03, on a line above her words
    )
    """,
    regex.VERBOSE,
)
_TIME_CODE = regex.compile(rf"\[(?P<time>{_CLOCK})\]\s*")
# What follows a heading such as "Ingredients:" is a blank line or a list.
_LEADS_IN = regex.compile(r":\**[ \t\r]*\n[ \t\r]*(?:[\n*•-]|\d+[.)])")
_WHITESPACE = regex.compile(r"\s*")
_FINAL_STOP = regex.compile(r"""(?r)\p{Sentence_Terminal}[\s"'”’)]*""")

_CAPITALISED = r"[\p{Lu}\p{Lo}\d#][\w'’.-]*"
# Dr. Ana van Roe (she/her), "Roe, Ana" or Speaker 2
_NAME = regex.compile(
    rf"""
    (?=\p{{L}}) {_CAPITALISED}
    (?: ,? [ ] (?: {_CAPITALISED} | v[ao]n | de[lr]? | d[ai] | la | bin | al ) ){{0,4}}
    (?: [ ] \( [^():]* \) )?
    """,
    regex.VERBOSE,
)
# Words that often open a line before a colon, and name nobody.
_NOT_NAMES = """
    note notes nb n.b. ps p.s. warning caution important tip hint example update edit
    source summary action todo reminder remember first second third finally
    title subject topic date time duration location agenda attendees participants
    present from to cc re
"""
# The most words in a name that has no capitals, such as "ana's work phone".
_LONGEST_HANDLE = 3
# A line is full if the next word would take it past this share of the longest line.
_FULL_LINE = 0.9


class Label(NamedTuple):
    """A name, a time or both, before some words of a transcript.

    Attributes:
        start, end: its offsets. It ends where the words start.
        speaker: who says those words, or "" if that is not known.
        time: as it was written, without brackets.
        opens_turn: False for a time code in the middle of what someone says.
    """

    start: int
    end: int
    speaker: str
    time: str | None
    opens_turn: bool


class _Line(NamedTuple):
    """A line that is not blank, and what seems to be its label.

    Attributes:
        start: the offset of its text, after any indentation.
        previous: the text of the line before it, which is "" for a blank one.
        opening, speaker: the matches of `_OPENING`, and of `_SPEAKER` after that.
    """

    start: int
    text: str
    previous: str
    opening: regex.Match
    speaker: regex.Match | None

    @property
    def name(self) -> str:
        if self.speaker is None:
            return ""
        return (self.speaker["bracketed"] or self.speaker["name"]).strip()

    @property
    def is_bracketed(self) -> bool:
        return bool(self.speaker and self.speaker["bracketed"])

    @property
    def is_only_label(self) -> bool:
        return self.speaker is not None and self.speaker.end() == len(self.text)

    @property
    def time(self) -> str | None:
        return self.opening["time"] or (self.speaker["time"] if self.speaker else None)


def find_labels(text: str) -> list[Label]:
    """Give the labels of a transcript, in order."""
    lines = _read_lines(text)
    named = _find_named_lines(lines)
    labels: list[Label] = []
    speaker = ""
    for line in lines:
        changes_speaker = line.start in named or bool(line.opening["new_speaker"])
        if line.speaker and line.start in named:
            speaker, time, length = line.name, line.time, line.speaker.end()
        elif changes_speaker:
            speaker, time, length = "", line.opening["time"], line.opening.end()
        elif _opens_with_time_code(line):
            time, length = line.opening["time"], line.opening.end()
        else:
            time, length = None, 0

        if length:
            follows_sentence = not line.previous or _ends_sentence(line.previous)
            opens_turn = changes_speaker or follows_sentence or not labels
            end = _skip_whitespace(text, line.start + length)
            _append(labels, Label(line.start, end, speaker, time, opens_turn))
        for code in _TIME_CODE.finditer(line.text, length):
            start, end = line.start + code.start(), line.start + code.end()
            _append(labels, Label(start, end, speaker, code["time"], opens_turn=False))
    if labels and not text[: labels[0].start].replace("\ufeff", "").strip():
        labels[0] = labels[0]._replace(start=0)
    return labels


def find_evident_turns(text: str) -> list[Label]:
    """Give the labels of the turns in a text that is not said to be a transcript.

    It has turns only if several people speak, and one of them more than once.
    """
    if ":" not in text and "：" not in text:
        return []
    turns = [
        label
        for label in find_labels(text)
        if label.opens_turn
        and label.speaker
        and not _LEADS_IN.search(text, label.start, label.end + len("10."))
    ]
    speakers = {turn.speaker for turn in turns}
    return turns if 1 < len(speakers) < len(turns) else []


def format_label(time: str, speaker: str) -> str:
    """Write a label that `find_labels` reads as this time and name, whatever the name."""
    if not speaker:
        return f"[{time}]"
    if _NAME.fullmatch(speaker) and _may_be_name(speaker):
        return f"[{time}] {speaker}:"
    return f"[{time}] [{speaker.replace('[', '(').replace(']', ')')}]:"


def _read_lines(text: str) -> list[_Line]:
    lines = []
    previous = ""
    for start, end in find_lines(text):
        content = text[start:end].strip()
        if content:
            opening = _OPENING.match(content)
            assert opening is not None  # All of it is optional.
            speaker = _SPEAKER.match(content, opening.end())
            start = _skip_whitespace(text, start)
            lines.append(_Line(start, content, previous, opening, speaker))
        previous = content
    return lines


def _find_named_lines(lines: list[_Line]) -> set[int]:
    """Give the offsets of the lines that open with a speaker's name.

    Other words may stand before a colon too. So the less they look like a name, the
    more the rest of the text has to confirm it.
    """
    candidates = [
        line for line in lines if line.is_bracketed or _may_be_name(line.name)
    ]
    counts = Counter(line.name for line in candidates)
    recurring = [line for line in candidates if counts[line.name] > 1]
    wrapped = _find_wrapped_lines(lines)
    is_mostly_labelled = 2 * len(candidates) >= len(lines)
    # A handle is a name that doesn't look like one, such as "jdoe".
    handles = {name for name in counts if not _NAME.fullmatch(name)}
    has_mostly_handles = 2 * sum(counts[name] for name in handles) > len(candidates)
    is_spaced_out = bool(recurring) and not any(line.previous for line in recurring)
    is_timed = bool(recurring) and all(line.time for line in recurring)

    def is_named(line: _Line) -> bool:
        if line.is_bracketed:
            return True
        recurs = counts[line.name] > 1
        if line.name in handles:
            length = len(line.name.split())
            if recurs:
                return is_mostly_labelled and length <= _LONGEST_HANDLE
            if length > 1 or not (is_mostly_labelled and has_mostly_handles):
                return False
        if recurs or line.opening["time"] or not line.previous:
            return True
        is_unlike_others = is_spaced_out or (is_timed and not line.time)
        return not is_unlike_others and line.start not in wrapped

    return {line.start for line in candidates if is_named(line)}


def _find_wrapped_lines(lines: list[_Line]) -> set[int]:
    """Give the offsets of the lines that carry on a sentence for which there was no room."""
    width = max((len(line.text) for line in lines), default=0)
    wrapped = [
        line
        for line in lines
        if line.previous
        and not line.is_only_label
        and len(line.previous) + 1 + len(line.text.split()[0]) > _FULL_LINE * width
        and not _ends_sentence(line.previous)
    ]
    # If each of them has a label, they only follow long turns that have no punctuation.
    if all(line.speaker for line in wrapped):
        return set()
    return {line.start for line in wrapped}


def _may_be_name(words: str) -> bool:
    return bool(words) and words.lower() not in _NOT_NAMES.split()


def _opens_with_time_code(line: _Line) -> bool:
    """Tell "[10:30] So" from a wrapped line such as "10:30 suits me"."""
    time = line.opening["time"]
    if time is None:
        return False
    is_alone = line.opening.end() == len(line.text)
    return is_alone or line.text[0] in "[(" or time.count(":") == 2


def _append(labels: list[Label], label: Label) -> None:
    """Add a label. A time and a name with no words between them become one."""
    if labels and labels[-1].end == label.start:
        last = labels[-1]
        if (last.time is None) != (label.time is None):
            labels.pop()
            label = label._replace(
                start=last.start,
                time=last.time or label.time,
                opens_turn=last.opens_turn or label.opens_turn,
            )
    labels.append(label)


def _ends_sentence(line: str) -> bool:
    return _FINAL_STOP.match(line) is not None


def _skip_whitespace(text: str, offset: int) -> int:
    whitespace = _WHITESPACE.match(text, offset)
    return whitespace.end() if whitespace else offset
