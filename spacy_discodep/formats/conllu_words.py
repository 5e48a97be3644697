"""The word lines of CoNLL-U, and the whitespace that they record."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from ..trees import TreeError
from .nuclearity import BLANK
from .source import Source

_WORD_ID = re.compile(r"(\d{1,9})(?:([-.])(\d{1,9}))?")
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}
_UNESCAPES = {escape: space for space, escape in _ESCAPES.items()}


@dataclass
class Word:
    """parts: the words of a multiword token that they don't spell, such as "du".

    The first of them then has the token's form, and the others have none.
    """

    form: str
    gap: str
    parts: tuple[str, ...] = ()
    misc: dict[str, str] = field(default_factory=dict)
    line: int = 0
    opens_sentence: bool = False
    opens_paragraph: bool = False

    @property
    def opens_edu(self) -> bool:
        return "Discourse" in self.misc or self.has_disrpt_mark

    @property
    def has_disrpt_mark(self) -> bool:
        return (
            self.misc.get("BeginSeg", "").lower() == "yes"
            or self.misc.get("Seg", "").lower() == "b-seg"
        )


def read_words(source: Source, has_sentences: bool) -> list[Word]:
    """A document's words, whose forms and gaps add up to its text."""
    words: list[Word] = []
    multiword_tokens: list[tuple[Word, int, int]] = []
    opens_paragraph, expected, last_text = False, 1, None
    for number, line in source.lines():
        if line.startswith("#"):
            opens_paragraph |= bool(re.match(r"#\s*newpar\b", line))
            if text := re.match(r"#\s*text\s*=(.*)", line):
                last_text = number, text[1], len(words)
            continue
        columns = line.rstrip().split("\t")
        id = _WORD_ID.fullmatch(columns[0])
        if len(columns) != 10 or not id:
            raise TreeError(
                f"line {number} is cut off, or is not a word's number and nine more "
                "columns separated by tabs."
            )
        index = int(id[1])
        misc = dict(item.partition("=")[::2] for item in columns[9].split("|"))
        word = Word(columns[1].strip(), _read_gap(misc), misc=misc, line=number)
        if id[2] == "-":
            multiword_tokens.append((word, len(words), int(id[3]) - index + 1))
        elif not id[2]:
            if index not in (1, expected):
                raise TreeError(
                    f"line {number} has word {index} where word {expected} should be."
                )
            word.opens_sentence = has_sentences and index == 1
            word.opens_paragraph = opens_paragraph or misc.get("NewPar") == "Yes"
            words.append(word)
            opens_paragraph, expected = False, index + 1
    for token, first, length in multiword_tokens:
        if not 0 < length <= len(words) - first:
            raise TreeError(f"line {token.line} spans words that are not in the file.")
        _respell(words[first : first + length], token)
    # A blank line shows that the last sentence is whole, whatever its comment says.
    if last_text and not source.text().endswith("\n\n"):
        _check_whole(words, *last_text)
    for word, following in pairwise(words):
        if following.opens_paragraph and "SpacesAfter" not in word.misc:
            word.gap = "\n\n"
    return words


def find_offsets(text: str, words: Iterable[Word]) -> list[tuple[int, int]]:
    """The later words of a token such as "du" have no form, and share its offsets."""
    offsets, start, end = [], 0, 0
    for word in words:
        if word.form:
            start = text.index(word.form, end)
            end = start + len(word.form)
        offsets.append((start, end))
    return offsets


def record_gap(word: Word, ends_paragraph: bool) -> None:
    """Add what MISC must hold for a word to be read back with its gap."""
    if not word.gap:
        word.misc["SpaceAfter"] = "No"
    elif word.gap != ("\n\n" if ends_paragraph else " "):
        escaped = (_ESCAPES.get(space, rf"\u{ord(space):04X}") for space in word.gap)
        word.misc["SpacesAfter"] = "".join(escaped)


def write_words(words: Iterable[Word], unmarked: dict[str, str]) -> Iterator[str]:
    """The lines of a sentence. unmarked: the MISC of a word that has none of its own."""

    def line(id: int | str, form: str, misc: dict[str, str]) -> str:
        listed = "|".join(map("=".join, misc.items())) or BLANK
        return "\t".join([str(id), form, *[BLANK] * 7, listed])

    index = 1
    for word in words:
        misc = word.misc
        if word.parts:
            spacing = {key: misc.pop(key) for key in list(misc) if "Space" in key}
            yield line(f"{index}-{index + len(word.parts) - 1}", word.form, spacing)
        for form in word.parts or [word.form]:
            yield line(index, form, misc or unmarked)
            index, misc = index + 1, {}


def _check_whole(words: list[Word], line: int, text: str, first: int) -> None:
    found = "".join(word.form for word in words[first:])
    stated = "".join(text.split())
    if stated != found and stated.startswith(found):
        raise TreeError(f"the sentence at line {line} is cut off before its last word.")


def _read_gap(misc: dict[str, str]) -> str:
    if "SpacesAfter" not in misc:
        return "" if misc.get("SpaceAfter") == "No" else " "
    gap = re.sub(
        r"\\u([0-9A-Fa-f]{4})|\\[strn]",
        lambda match: chr(int(match[1], 16)) if match[1] else _UNESCAPES[match[0]],
        misc["SpacesAfter"],
    )
    return gap if gap.isspace() else " "


def _respell(words: list[Word], token: Word) -> None:
    """Make the words of a multiword token add up to the way it is written."""
    if "".join(word.form for word in words) != token.form:
        if any(word.opens_edu for word in words[1:]):
            # "du" can't be cut where "de le" can, so the words stand for the token.
            words[-1].gap = token.gap
            return
        words[0].parts = tuple(word.form for word in words)
        for word in words:
            word.form = ""
        words[0].form = token.form
    for word in words:
        word.gap = ""
    words[-1].gap = token.gap
