"""The word lines of CoNLL-U, and the whitespace that they record."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from ..trees import TreeError
from .nuclearity import BLANK
from .source import Source, read_features, split_ten_columns

_WORD_ID = re.compile(
    r"""
    (?P<index>\d{1,9})                  # 4 is a word,
    (?: -(?P<last_index>\d{1,9})        # 4-5 a token of several words,
      | (?P<empty_node>\.\d{1,9})       # and 4.1 a word that the text leaves out.
    )?
    """,
    re.VERBOSE,
)
_NEW_PARAGRAPH = re.compile(r"#\s*newpar\b")
_SENTENCE_TEXT = re.compile(r"#\s*text\s*=(.*)")
# How SpacesAfter= spells whitespace. Any other kind is like \u00A0.
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}
_UNESCAPES = {escape: space for space, escape in _ESCAPES.items()}


@dataclass
class Word:
    """A word of CoNLL-U, with what we use of its line.

    Attributes:
        form: The word as the text spells it.
        gap: The whitespace after it.
        parts: The words of a token that they don't spell, such as "de" and "le" of "du".
            The first such Word has the token's form, and the others have an empty one.
        misc: The features of the last column.
        line: The number of its line in the file.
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
        """Whether DISRPT's mark, in its older or its newer spelling, opens an EDU here."""
        return (
            self.misc.get("BeginSeg", "").lower() == "yes"
            or self.misc.get("Seg", "").lower() == "b-seg"
        )

    @property
    def has_pdtb_mark(self) -> bool:
        """Whether the word is annotated for connectives, as DISRPT or GUM does that."""
        return (
            "Conn" in self.misc
            or "PDTB" in self.misc
            or self.misc.get("Seg", "").lower() in ("b-conn", "i-conn")
        )


def read_words(source: Source, has_sentences: bool) -> list[Word]:
    """Read a document's words, whose forms and gaps add up to its text."""
    words: list[Word] = []
    # Each token of several words, the index of its first word, and how many it has.
    multiword_tokens: list[tuple[Word, int, int]] = []
    # The line and the text of the latest "# text =", and the index of its first word.
    last_sentence = None
    opens_paragraph, expected_index = False, 1
    for number, line in source.lines():
        if line.startswith("#"):
            if _NEW_PARAGRAPH.match(line):
                opens_paragraph = True
            elif text := _SENTENCE_TEXT.match(line):
                last_sentence = number, text[1], len(words)
            continue
        id, word = _read_line(line, number)
        index = int(id["index"])
        if id["last_index"]:
            length = int(id["last_index"]) - index + 1
            multiword_tokens.append((word, len(words), length))
        elif not id["empty_node"]:
            if index not in (1, expected_index):
                raise TreeError(
                    f"line {number} has word {index} where word {expected_index} "
                    "should be."
                )
            word.opens_sentence = has_sentences and index == 1
            word.opens_paragraph = opens_paragraph or word.misc.get("NewPar") == "Yes"
            words.append(word)
            opens_paragraph, expected_index = False, index + 1

    for token, first, length in multiword_tokens:
        if not 0 < length <= len(words) - first:
            raise TreeError(f"line {token.line} spans words that are not in the file.")
        _respell(words[first : first + length], token)
    # A blank line shows that the last sentence is whole, whatever its comment says.
    if last_sentence and not source.text().endswith("\n\n"):
        number, stated_text, first = last_sentence
        _check_not_cut_off(words[first:], stated_text, number)
    for word, following in pairwise(words):
        if following.opens_paragraph and "SpacesAfter" not in word.misc:
            word.gap = "\n\n"
    return words


def find_offsets(text: str, words: Iterable[Word]) -> list[tuple[int, int]]:
    """Give the offsets of each word. Those of a token such as "du" all get the token's."""
    offsets, start, end = [], 0, 0
    for word in words:
        if word.form:
            start = text.index(word.form, end)
            end = start + len(word.form)
        offsets.append((start, end))
    return offsets


def record_gap(word: Word, ends_paragraph: bool) -> None:
    """Add to a word's `misc` whatever it needs to be read back with its gap."""
    if not word.gap:
        word.misc["SpaceAfter"] = "No"
    elif word.gap != ("\n\n" if ends_paragraph else " "):
        escaped = (_ESCAPES.get(space, rf"\u{ord(space):04X}") for space in word.gap)
        word.misc["SpacesAfter"] = "".join(escaped)


def write_words(words: Iterable[Word], default_misc: dict[str, str]) -> Iterator[str]:
    """Yield the lines of a sentence. A word whose `misc` is empty gets the default."""
    index = 1
    for word in words:
        misc = dict(word.misc)
        if word.parts:
            # The spacing goes on the token's line, and the rest on its first word's.
            spacing = {key: misc.pop(key) for key in word.misc if "Space" in key}
            last_index = index + len(word.parts) - 1
            yield _write_line(f"{index}-{last_index}", word.form, spacing)
        for form in word.parts or [word.form]:
            yield _write_line(str(index), form, misc or default_misc)
            index, misc = index + 1, {}


def _write_line(id: str, form: str, misc: dict[str, str]) -> str:
    features = "|".join(f"{name}={value}" for name, value in misc.items())
    syntax = [BLANK] * 7
    return "\t".join([id, form, *syntax, features or BLANK])


def _read_line(line: str, number: int) -> tuple[re.Match[str], Word]:
    """Give the parts of a word line's id, and its word."""
    columns = split_ten_columns(line)
    if columns is None or not (id := _WORD_ID.fullmatch(columns[0])):
        raise TreeError(
            f"line {number} is cut off, or is not a word's number and nine more "
            "columns separated by tabs."
        )
    misc = read_features(columns[9])
    return id, Word(columns[1], _read_gap(misc), misc=misc, line=number)


def _check_not_cut_off(words: list[Word], stated_text: str, line: int) -> None:
    """Refuse a sentence whose words spell only the start of its "# text =" comment."""
    found = "".join(word.form for word in words)
    stated = "".join(stated_text.split())
    if stated != found and stated.startswith(found):
        raise TreeError(f"the sentence at line {line} is cut off before its last word.")


def _read_gap(misc: dict[str, str]) -> str:
    """Give the whitespace that follows a word."""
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
