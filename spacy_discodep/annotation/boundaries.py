"""Where EDUs, sentences and paragraphs start, by what the text and the Doc say."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import or_

import numpy
import regex
from spacy.tokens import Doc, Span

from ..extracts.saying import reports_after_quotations
from ..markup.outline import HIDDEN, Outline
from ..trees.blocks import Block
from ..trees.tree import number_units
from . import storage
from .normalized import ends_paragraph

_LETTER = regex.compile(r"\w")
_SENTENCE_END = regex.compile(r"""\p{Sentence_Terminal}[\s\p{Pe}\p{Pf}"']*$""")
# A number where a sentence may start, as in "1. Open it. 2. Wait."
_STEP = regex.compile(r"(?<=^\W?|[.!?:;]\s|\n)(\d{1,2})[.)] +(?=[^\s\d])")
# What follows the mark of a name or a quotation, as in "Oklahoma! at the theatre".
_RUNS_ON = regex.compile(r"""(?<=(?:\p{Lu}\w*[!?]+[*_]*|[!?]["'”’)]) )\p{Ll}+\b""")


def cut(doc: Doc, starts: Iterable[int]) -> list[Span]:
    """EDUs that start at these tokens, cover the Doc, and have no whitespace at an end."""
    visible = _visible(doc)
    cuts = {0, len(visible), *(bisect_left(visible, start) for start in starts)}
    return [doc[visible[a] : visible[b - 1] + 1] for a, b in pairwise(sorted(cuts))]


def snap(doc: Doc, characters: Iterable[int], text: str) -> list[int]:
    """The token at which each predicted boundary falls.

    A model can't always tell an opening quotation mark from a closing one, but the
    spacing can: punctuation stays with the word that it touches. A step's number opens
    an EDU, and stays with its step. So do the words that report a quotation.
    text: the Doc's, or what to read in its place at the same offsets.
    """
    token_starts = doc.to_array("IDX").tolist()
    tokens, characters = [], {*characters, *reports_after_quotations(text)}
    for number, content in _find_steps(text):
        characters.difference_update(range(number, content + 1))
        characters.add(number)
    for character in sorted(characters):
        before = after = character
        while before > 0 and _is_punctuation(text[before - 1]):
            before -= 1
        while after < len(text) and _is_punctuation(text[after]):
            after += 1
        if before == 0 or text[before - 1].isspace() or text[before - 1] == "\ufeff":
            character = before
        elif after == len(text) or text[after].isspace():
            tokens.append(bisect_left(token_starts, after))
            continue
        tokens.append(bisect_right(token_starts, character) - 1)
    return tokens


def fit_to_outline(doc: Doc, outline: Outline, characters: Iterable[int]) -> list[int]:
    """The tokens that open EDUs: each block's first, and those of these boundaries that
    part no link, inline code or leaf, and have a word of their block on both sides.
    """
    # Markup clings to its word as punctuation does.
    tokens = snap(doc, characters, outline.visible.replace(HIDDEN, "*"))
    offsets = [*doc.to_array("IDX").tolist(), len(outline.visible)]
    forced = set(block_starts(doc, outline.blocks))
    kept = [0]
    for token, following in pairwise(sorted({*tokens, *forced, len(doc)})):
        last, here, end = offsets[kept[-1]], offsets[token], offsets[following]
        before = bisect_left(outline.unbreakable, (here, 0))
        if token in forced or (
            not (before and here < outline.unbreakable[before - 1][1])
            and _LETTER.search(outline.visible, here, end)
            and _LETTER.search(outline.visible, last, here)
        ):
            kept.append(token)
    return kept


def block_starts(doc: Doc, blocks: Sequence[Block]) -> list[int]:
    offsets = doc.to_array("IDX").tolist() if blocks else []
    return [bisect_left(offsets, block.start) for block in blocks]


def paragraph_starts(doc: Doc, *, line_paragraphs: bool) -> list[int]:
    """The tokens that follow a paragraph break."""
    words, numbers = numpy.unique(doc.to_array("ORTH"), return_inverse=True)
    texts = (doc.vocab.strings[word] for word in words.tolist())
    is_visible = numpy.array([bool(text.replace(HIDDEN, "").strip()) for text in texts])
    visible = is_visible[numbers].nonzero()[0]
    gaps = (numpy.diff(visible) > 1).nonzero()[0]
    return [
        token
        for last, token in visible[gaps[:, None] + [0, 1]].tolist()
        if ends_paragraph(doc[last + 1 : token].text, line_paragraphs=line_paragraphs)
    ]


def sentence_starts(doc: Doc) -> list[int]:
    """The tokens that open the Doc's own sentences, if it has any."""
    if not doc.has_annotation("SENT_START"):
        return []
    return [token.i for token in doc if token.is_sent_start]


def known_sentences(edus: Sequence[Span]) -> list[bool] | None:
    """Whether each EDU opens a sentence, by the stored tree or else by the tokens."""
    doc = edus[0].doc
    starts = _stored_starts(doc, storage.SENTENCES) or sentence_starts(doc)
    return _opened_by(edus, starts) if starts else None


def guess_sentences(edus: Sequence[Span]) -> list[bool]:
    """Whether each EDU opens a sentence, for a treebank that doesn't mark them."""
    return [True, *(ends_sentence(edu.text) for edu in edus[:-1])]


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text) is not None


def number_positions(
    text: str,
    edus: Sequence[Span],
    opens_sentence: Sequence[bool],
    line_paragraphs: bool,
    blocks: Sequence[Block] = (),
) -> list[tuple[int, int, int]]:
    """The number of each EDU, of its sentence and of its paragraph.

    opens_sentence: where these are only guesses, what the text shows overrules them.
    """
    doc = edus[0].doc
    if not (doc.spans.get(storage.SENTENCES) or doc.has_annotation("SENT_START")):
        steps = {number for number, _ in _find_steps(text)}
        opens_sentence = [
            edu.start_char in steps
            or (opens and not _RUNS_ON.match(text, edu.start_char))
            for edu, opens in zip(edus, opens_sentence, strict=True)
        ]
    starts = paragraph_starts(doc, line_paragraphs=line_paragraphs)
    starts += block_starts(doc, blocks)
    opens_paragraph = _opened_by(edus, starts + _stored_starts(doc, storage.PARAGRAPHS))
    sentences = number_units(map(or_, opens_sentence, opens_paragraph))
    paragraphs = number_units(opens_paragraph)
    return list(zip(range(len(edus)), sentences, paragraphs, strict=True))


def _find_steps(text: str) -> list[tuple[int, int]]:
    """The ranges of steps' numbers. A number that is in no series is not one."""
    pairs = pairwise(_STEP.finditer(text))
    return [
        step.span() for a, b in pairs if int(a[1]) + 1 == int(b[1]) for step in (a, b)
    ]


def _visible(doc: Doc) -> list[int]:
    """The tokens that are not whitespace."""
    return (doc.to_array("IS_SPACE") == 0).nonzero()[0].tolist()


def _stored_starts(doc: Doc, key: str) -> list[int]:
    return [span.start for span in doc.spans.get(key, ())]


def _opened_by(edus: Sequence[Span], starts: Iterable[int]) -> list[bool]:
    """Whether each EDU opens a unit. A unit that starts inside an EDU is ignored."""
    visible = _visible(edus[0].doc)
    opening = {bisect_left(visible, start) for start in starts}
    return [bisect_left(visible, edu.start) in opening for edu in edus]


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character).startswith("P")
