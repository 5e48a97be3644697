"""The words that a model reads, and where they lie in the user's text."""

import unicodedata
from dataclasses import dataclass
from itertools import accumulate

import regex
from spacy.tokens import Doc

from ..markup.citations import hide_citations
from ..markup.labels import Label, find_evident_turns
from ..markup.outline import HIDDEN
from ..markup.transcript import hide_labels
from .blocks import read_outline

# Scripts that have no spaces between words, so that each character is read as one.
_SPACELESS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(
    r"""(
      [A-Za-z0-9]++ (?=[\0-\x7f])       # As the next branch, but quick for the usual case
    | (?: [[\p{L}\p{N}]--["""
    + _SPACELESS
    + r"""]] \p{M}* )++                 # Letters and digits, with their accents
    | (?![\s\x1c-\x1f\ufeff]) \X        # Any other character that can be seen
    )""",
    regex.VERBOSE | regex.VERSION1,
)
_LINE_END = regex.compile(r"\r\n|[\n\r\x85\u2028]")


@dataclass
class NormalizedText:
    """What an encoder reads in place of a user's Doc.

    Attributes:
        tokens, spaces: the text to encode, as a Doc is made from it.
        rows: the indices of the tokens that are words, and not whitespace.
        offsets: where each of those words starts and ends in the user's text.
        original: the user's text. It is kept, since `Doc.text` visits every token.
    """

    tokens: list[str]
    spaces: list[bool]
    rows: list[int]
    offsets: list[tuple[int, int]]
    original: str

    @property
    def text(self) -> str:
        """The text to encode."""
        return "".join(
            token + " " if space else token
            for token, space in zip(self.tokens, self.spaces, strict=True)
        )


def read_tokens(doc: Doc) -> NormalizedText:
    """Read a Doc as it is, as an encoder must if other components share it."""
    words = [token for token in doc if not token.is_space]
    return NormalizedText(
        tokens=[token.text for token in doc],
        spaces=[bool(token.whitespace_) for token in doc],
        rows=[word.i for word in words],
        offsets=[(word.idx, word.idx + len(word)) for word in words],
        original=doc.text,
    )


def read_normalized(
    doc: Doc, *, line_paragraphs: bool, markup: str = "text"
) -> NormalizedText:
    """Read a copy with plain characters, single spaces and one form of paragraph break.

    The copy is tokenised here, since spaCy's tokens change with a byte-order mark or a
    decomposed accent, and with what earlier components have merged. It has no markup,
    no speaker's name, no citation mark that touches a word, and none of the blocks that
    are leaves.
    """
    original = doc.text
    outline = read_outline(doc, markup)
    visible = original if outline is None else outline.visible
    if markup != "transcript":
        visible = _set_off_turns(visible, find_evident_turns(original))
    # These are a gap, a word, a gap and so on, and the last is a gap.
    pieces = _WORD.split(hide_citations(visible))
    if len(pieces) == 1:
        return _read_wordless(doc, has_markup=outline is not None)
    piece_ends = list(accumulate(map(len, pieces)))
    offsets = list(zip(piece_ends[:-1:2], piece_ends[1::2], strict=True))
    gaps_after = [*pieces[2:-1:2], ""]

    tokens: list[str] = []
    spaces, rows = [], []
    for word, gap in zip(pieces[1::2], gaps_after, strict=True):
        rows.append(len(tokens))
        tokens.append(word if word.isascii() else unicodedata.normalize("NFKC", word))
        if gap in ("", " "):
            spaces.append(gap == " ")
        elif ends_paragraph(gap.replace(HIDDEN, ""), line_paragraphs=line_paragraphs):
            tokens.append("\n\n")
            spaces += [False, False]
        else:
            spaces.append(gap.strip(HIDDEN) != "")
    return NormalizedText(tokens, spaces, rows, offsets, original)


def ends_paragraph(whitespace: str, *, line_paragraphs: bool) -> bool:
    """Tell whether the whitespace between two words puts them in different paragraphs.

    line_paragraphs: whether one line end does, and not only a blank line.
    """
    needed = 1 if line_paragraphs else 2
    return "\u2029" in whitespace or len(_LINE_END.findall(whitespace)) >= needed


def _set_off_turns(text: str, turns: list[Label]) -> str:
    """Give a text at the same offsets, with a paragraph break in place of each label."""
    if not turns:
        return text
    characters = list(hide_labels(text, turns))
    for turn in turns:
        characters[turn.start] = "\u2029"
    return "".join(characters)


def _read_wordless(doc: Doc, *, has_markup: bool) -> NormalizedText:
    """Read a Doc that is blank, or has only leaves such as code."""
    text = read_tokens(doc)
    if not (has_markup and text.rows):
        return text
    # Leaves are EDUs too, and a cluster tagger needs a vector for each EDU.
    return NormalizedText(["."], [False], [0], text.offsets[:1], text.original)
