"""Where EDUs, sentences and paragraphs start, by what the text and the Doc say."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise

import regex
from spacy.tokens import Doc, Span

from ..extracts.saying import reports_after_quotations
from ..extracts.typography import overlapping
from ..markup.labels import find_evident_turns
from ..markup.outline import HIDDEN, Outline
from ..trees.blocks import Block
from ..trees.tree import number_units
from . import storage
from .normalized import ends_paragraph

_LETTER = regex.compile(r"\w")
# From a line end up to the next character that can be seen.
_LINE_BREAK = regex.compile(r"[\n\r\x85\u2028\u2029][\s\x1c-\x1f\ufeff]*")
_SENTENCE_END = regex.compile(r"""\p{Sentence_Terminal}[\s\p{Pe}\p{Pf}"']*$""")
# The number of a step, as in "1. Open it. 2. Wait."
_STEP = regex.compile(
    r"""
    (?<= ^\W? | [.!?:;]\s | \n )            # Where a sentence may start
    (?P<number> \d{1,2} ) [.)] [ ]+ (?=[^\s\d])
    """,
    regex.VERBOSE,
)
# A word in lower case that carries a sentence on past a "!" or a "?".
_RUNS_ON = regex.compile(
    r"""
    (?<= \p{Lu}\w* [!?]+ [*_]* [ ]          # Oklahoma! at the theatre
       | [!?] ["'”’)] [ ]                   # "Why?" she asked
    )
    \p{Ll}+ \b
    """,
    regex.VERBOSE,
)
# A token in which one sentence ends and the next starts, such as "it?The" or "2004.It".
_MISSING_SPACE = regex.compile(
    r"""\w\w[.!?]+(?:["”’)\]]|\[\d+)*["“]?(?:\p{Lu}\p{Ll}|[AI]\b)"""
)


def cut(doc: Doc, starts: Iterable[int]) -> list[Span]:
    """Cut a Doc into EDUs that start at these tokens, and have no whitespace at an end."""
    visible = _visible_tokens(doc)
    cuts = {0, len(visible), *(bisect_left(visible, start) for start in starts)}
    return [
        doc[visible[first] : visible[stop - 1] + 1]
        for first, stop in pairwise(sorted(cuts))
    ]


def snap(doc: Doc, characters: Iterable[int], text: str) -> list[int]:
    """Give the tokens that open EDUs, from the characters at which a model says they do.

    A step's number opens an EDU, and stays with its step. The words that report a
    quotation open one too.

    text: the Doc's text, or what to read in its place at the same offsets.
    """
    characters = {*characters, *reports_after_quotations(text)}
    for number, content in _find_steps(text):
        characters.difference_update(range(number, content + 1))
        characters.add(number)
    token_starts = doc.to_array("IDX").tolist()
    return [_token_at(text, offset, token_starts) for offset in sorted(characters)]


def fit_to_outline(doc: Doc, outline: Outline, characters: Iterable[int]) -> list[int]:
    """Do as `snap` does, for a text that has markup.

    Each block opens an EDU. A boundary is dropped if it would cut a link, inline code or
    a leaf, or leave an EDU with nothing but marks.
    """
    # Markup clings to its word as punctuation does.
    predicted = snap(doc, characters, outline.visible.replace(HIDDEN, "*"))
    opens_block = set(block_starts(doc, outline.blocks))
    offsets = [*doc.to_array("IDX").tolist(), len(outline.visible)]

    def has_word(first: int, stop: int) -> bool:
        return bool(_LETTER.search(outline.visible, offsets[first], offsets[stop]))

    kept = [0]
    for token, following in pairwise(sorted({*predicted, *opens_block, len(doc)})):
        is_breakable = not overlapping(
            outline.unbreakable, offsets[token], offsets[token]
        )
        if token in opens_block or (
            is_breakable and has_word(token, following) and has_word(kept[-1], token)
        ):
            kept.append(token)
    return kept


def block_starts(doc: Doc, blocks: Sequence[Block]) -> list[int]:
    """Give the first token of each block."""
    token_starts = doc.to_array("IDX").tolist() if blocks else []
    return [bisect_left(token_starts, block.start) for block in blocks]


def paragraph_starts(doc: Doc, text: str, *, line_paragraphs: bool) -> list[int]:
    """Give the tokens that follow a paragraph break, or open a speaker's turn.

    text: the Doc's, which takes long to get.
    """
    first_visible = len(text) - len(text.replace(HIDDEN, " ").lstrip())
    gaps = [
        gap
        for gap in _LINE_BREAK.finditer(text, first_visible)
        if gap.end() < len(text)
        and ends_paragraph(gap[0], line_paragraphs=line_paragraphs)
    ]
    turns = [turn.start for turn in find_evident_turns(text) if turn.start > 0]
    if not gaps and not turns:
        return []
    token_starts = doc.to_array("IDX").tolist()
    starts = {bisect_left(token_starts, turn) for turn in turns}
    for gap in gaps:
        token = bisect_right(token_starts, gap.end()) - 1
        is_inside_token = token_starts[token] <= gap.start()
        if not is_inside_token:
            starts.add(token)
    return sorted(starts)


def sentence_starts(doc: Doc) -> list[int]:
    """Give the tokens that open `doc.sents`, if the Doc has sentences."""
    if not doc.has_annotation("SENT_START"):
        return []
    return (doc.to_array("SENT_START") == 1).nonzero()[0].tolist()


def known_sentences(edus: Sequence[Span]) -> list[bool] | None:
    """Tell whether each EDU opens a sentence, by the stored tree or else by the tokens.

    The result is None if neither has sentences.
    """
    doc = edus[0].doc
    starts = _stored_starts(doc, storage.SENTENCES) or sentence_starts(doc)
    return _opens_unit(edus, starts) if starts else None


def guess_sentences(edus: Sequence[Span]) -> list[bool]:
    """Tell by punctuation whether each EDU opens a sentence, where nothing else says."""
    return [True, *(ends_sentence(edu.text) for edu in edus[:-1])]


def ends_sentence(text: str) -> bool:
    """Tell whether a text ends in a full stop, a question mark or the like."""
    return _SENTENCE_END.search(text) is not None


def number_positions(
    text: str,
    edus: Sequence[Span],
    opens_sentence: Sequence[bool],
    line_paragraphs: bool,
    blocks: Sequence[Block] = (),
) -> list[tuple[int, int, int]]:
    """Give the number of each EDU, of its sentence and of its paragraph.

    opens_sentence: whether each EDU does. Unless the Doc has sentences, these are
        guesses, and what the text shows overrules them.
    """
    doc = edus[0].doc
    starts = [
        *paragraph_starts(doc, text, line_paragraphs=line_paragraphs),
        *block_starts(doc, blocks),
        *_stored_starts(doc, storage.PARAGRAPHS),
    ]
    opens_paragraph = _opens_unit(edus, starts)
    if not (doc.spans.get(storage.SENTENCES) or doc.has_annotation("SENT_START")):
        opens_sentence = _mend_sentences(text, edus, opens_sentence)
    sentences = number_units(
        sentence or paragraph
        for sentence, paragraph in zip(opens_sentence, opens_paragraph, strict=True)
    )
    paragraphs = number_units(opens_paragraph)
    return list(zip(range(len(edus)), sentences, paragraphs, strict=True))


def _token_at(text: str, boundary: int, token_starts: Sequence[int]) -> int:
    """Give the token that opens an EDU, for a boundary before a character.

    A model can't always tell an opening quotation mark from a closing one, but the
    spacing can: punctuation stays with the word that it touches. A token that holds two
    words, such as "it?The", stays with the first, so that no clause loses its last word.
    """
    before = boundary
    while before > 0 and _is_punctuation(text[before - 1]):
        before -= 1
    if before == 0 or text[before - 1].isspace() or text[before - 1] == HIDDEN:
        boundary = before
    elif (word_end := _end_of_closing_marks(text, boundary)) is not None:
        return bisect_left(token_starts, word_end)

    token = bisect_right(token_starts, boundary) - 1
    if not _LETTER.search(text, token_starts[token], boundary):
        return token
    following = token + 1
    if following == len(token_starts):
        return following
    word_end = _end_of_closing_marks(text, token_starts[following])
    return following if word_end is None else bisect_left(token_starts, word_end)


def _end_of_closing_marks(text: str, offset: int) -> int | None:
    """Give the end of any punctuation at an offset, or None if a word comes right after."""
    while offset < len(text) and _is_punctuation(text[offset]):
        offset += 1
    return offset if offset == len(text) or text[offset].isspace() else None


def _mend_sentences(
    text: str, edus: Sequence[Span], guesses: Sequence[bool]
) -> list[bool]:
    """Correct the guesses of which EDUs open a sentence, where the text leaves no doubt."""
    steps = {number for number, _ in _find_steps(text)}
    after_missing_space = {
        following.start_char
        for edu, following in pairwise(edus)
        if _MISSING_SPACE.search(edu[-1].text)
    }
    certain = steps | after_missing_space
    return [
        edu.start_char in certain
        or (guess and not _RUNS_ON.match(text, edu.start_char))
        for edu, guess in zip(edus, guesses, strict=True)
    ]


def _find_steps(text: str) -> list[tuple[int, int]]:
    """Give where each step's number starts, and where its words do.

    A number counts only if it is one of a series.
    """
    steps = []
    for step, following in pairwise(_STEP.finditer(text)):
        if int(following["number"]) == int(step["number"]) + 1:
            steps += [step.span(), following.span()]
    return steps


def _visible_tokens(doc: Doc) -> list[int]:
    """Give the indices of the tokens that are not whitespace."""
    return (doc.to_array("IS_SPACE") == 0).nonzero()[0].tolist()


def _stored_starts(doc: Doc, key: str) -> list[int]:
    return [span.start for span in doc.spans.get(key, ())]


def _opens_unit(edus: Sequence[Span], starts: Iterable[int]) -> list[bool]:
    """Tell whether each EDU opens one of the units that start at these tokens.

    Whitespace at the start of a unit doesn't count. A unit that starts inside an EDU is
    ignored.
    """
    visible = _visible_tokens(edus[0].doc)
    opening = {bisect_left(visible, start) for start in starts}
    return [bisect_left(visible, edu.start) in opening for edu in edus]


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character).startswith("P")
