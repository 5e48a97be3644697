"""The words that a model reads, and where they lie in the user's text."""

import unicodedata
from dataclasses import dataclass
from itertools import accumulate

import regex
from spacy.tokens import Doc

from .blocks import read_outline

_SPACELESS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# A run of letters and digits, or else any one visible character. The first choice only
# makes the usual case quick.
_WORD = regex.compile(
    r"(?V1)([A-Za-z0-9]++(?=[\0-\x7f])"
    rf"|(?:[[\p{{L}}\p{{N}}]--[{_SPACELESS}]]\p{{M}}*)++|(?![\s\x1c-\x1f\ufeff])\X)"
)
_LINE_END = regex.compile(r"\r\n|[\n\r\x85\u2028]")


@dataclass
class NormalizedText:
    """The Doc to encode, which tokens are words, and where the user's text has those."""

    doc: Doc
    rows: list[int]
    offsets: list[tuple[int, int]]
    original: str  # Kept, since `Doc.text` visits every token each time.


def read_tokens(doc: Doc) -> NormalizedText:
    """Read a Doc as it is, which an encoder shared with other components must."""
    tokens = [token for token in doc if not token.is_space]
    offsets = [(token.idx, token.idx + len(token)) for token in tokens]
    return NormalizedText(doc, [token.i for token in tokens], offsets, doc.text)


def read_normalized(
    doc: Doc, *, line_paragraphs: bool, markup: str = "text"
) -> NormalizedText:
    """Read a copy with plain characters, single spaces and one form of paragraph break.

    The copy has its own tokens, since spaCy's change with a byte-order mark or a
    decomposed accent, and with what earlier components have merged. It has no markup,
    and none of the blocks that are leaves.
    """
    original, outline = doc.text, read_outline(doc, markup)
    # Gaps and words in turn, from a gap to a gap.
    pieces = _WORD.split(original if outline is None else outline.visible)
    if len(pieces) == 1:
        text = read_tokens(doc)
        if outline is None or not text.rows:
            return text
        # Leaves alone are EDUs too, and a cluster tagger needs a vector for each EDU.
        return NormalizedText(Doc(doc.vocab, ["."]), [0], text.offsets[:1], original)
    ends = list(accumulate(map(len, pieces)))
    offsets = list(zip(ends[:-1:2], ends[1::2], strict=True))
    pieces[-1] = ""
    words: list[str] = []
    spaces, rows = [], []
    for word, gap in zip(pieces[1::2], pieces[2::2], strict=True):
        rows.append(len(words))
        words.append(word if word.isascii() else unicodedata.normalize("NFKC", word))
        if gap not in ("", " "):
            gap = gap.replace("\ufeff", "")
            if ends_paragraph(gap, line_paragraphs=line_paragraphs):
                words.append("\n\n")
                spaces.append(False)
                gap = ""
        spaces.append(gap != "")
    return NormalizedText(Doc(doc.vocab, words, spaces), rows, offsets, original)


def ends_paragraph(whitespace: str, *, line_paragraphs: bool) -> bool:
    if whitespace in ("", " "):
        return False
    needed = 1 if line_paragraphs else 2
    return "\u2029" in whitespace or len(_LINE_END.findall(whitespace)) >= needed
