"""The words that a model reads, and where they lie in the user's text."""

import unicodedata
from dataclasses import dataclass

import regex
from spacy.tokens import Doc

_SPACELESS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# A run of letters and digits, or else any one visible character.
_WORD = regex.compile(
    rf"(?V1)(?:[[\p{{L}}\p{{N}}]--[{_SPACELESS}]]\p{{M}}*)++|(?![\s\x1c-\x1f\ufeff])\X"
)
_LINE_END = regex.compile(r"\r\n|[\n\r\x85\u2028]")


@dataclass
class NormalizedText:
    """The Doc to encode, which tokens are words, and where the user's text has those."""

    doc: Doc
    rows: list[int]
    offsets: list[tuple[int, int]]


def read_tokens(doc: Doc) -> NormalizedText:
    """Read a Doc as it is, which an encoder shared with other components must."""
    tokens = [token for token in doc if not token.is_space]
    offsets = [(token.idx, token.idx + len(token)) for token in tokens]
    return NormalizedText(doc, [token.i for token in tokens], offsets)


def read_normalized(doc: Doc, *, line_paragraphs: bool) -> NormalizedText:
    """Read a copy with plain characters, single spaces and one form of paragraph break.

    The copy has its own tokens, since spaCy's change with a byte-order mark or a
    decomposed accent, and with what earlier components have merged.
    """
    text = doc.text
    offsets = [match.span() for match in _WORD.finditer(text)]
    if not offsets:
        return read_tokens(doc)
    words: list[str] = []
    spaces: list[bool] = []
    rows = []
    for i, (start, end) in enumerate(offsets):
        gap = text[offsets[i - 1][1] : start].replace("\ufeff", "") if i else ""
        if ends_paragraph(gap, line_paragraphs=line_paragraphs):
            words.append("\n\n")
            spaces.append(False)
        elif gap:
            spaces[-1] = True
        rows.append(len(words))
        words.append(unicodedata.normalize("NFKC", text[start:end]))
        spaces.append(False)
    return NormalizedText(Doc(doc.vocab, words=words, spaces=spaces), rows, offsets)


def ends_paragraph(whitespace: str, *, line_paragraphs: bool) -> bool:
    if whitespace in ("", " "):
        return False
    needed = 1 if line_paragraphs else 2
    return "\u2029" in whitespace or len(_LINE_END.findall(whitespace)) >= needed
