"""Warnings that stand apart from their advice: in the next paragraph, a box or a footnote.

The functions here pair runs of EDUs, and caveats.py keeps each pair together.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import regex

from ..trees.blocks import LEAVES, edu_kinds
from ..trees.tree import Tree, unit_starts
from . import wording
from .salience import count_words
from .statements import text_of
from .typography import QUOTATION, overlapping

# "**Warning:**", "> [!CAUTION]", '!!! danger "Title"', ":::note" and a heading "Warnings".
_LABEL = regex.compile(
    r"""
    [\W_]*+
    (?: (?P<grave> warning | caution | precaution | danger | attention | important )
      | note | notice | n\.?b | exception
    ) s?
    (?: [*_]* (?: \s*[:!\]"—–] | \. | \s+-\s | [ \t\r]*(?:\n|\Z) ) | \*\* | __ )
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_FOOTNOTE_MARK = r"\[\^[^\]\s]+\]|\[\d{1,3}\]|[†‡¹²³⁴⁵⁶⁷⁸⁹]+|\\?\*"
# A reference follows a word or its punctuation, and a note opens a line.
_REFERENCE = regex.compile(rf"(?<=[^\s*] ?)(?<!\*)(?:{_FOOTNOTE_MARK})(?![\w*])")
_NOTE = regex.compile(
    rf"^[ \t]*(?P<mark>{_FOOTNOTE_MARK})(?!\*)"
    rf".*(?:\n(?![ \t]*(?:{_FOOTNOTE_MARK}))[ \t]*\S.*)*",
    regex.MULTILINE,
)
# In words. A longer sentence needs more than a "not" to count as a warning.
_LONGEST_LIMIT = 35
# A warning that comes later in its paragraph is taken to be about that paragraph.
_OPENING_SENTENCES = 4


class Caution(NamedTuple):
    """The EDUs of some advice, and those of a warning that goes with it."""

    advice: range
    warning: range


def find_warnings(tree: Tree, sentence_of: list[range]) -> Iterator[Caution]:
    """Pair each paragraph with the warnings in the next, or in a box beside it.

    Code and tables between them are passed over.

    sentence_of: for each EDU, the EDUs of its sentence.
    """
    starts = sorted({0} | unit_starts(tree.paragraphs))
    paragraphs = [range(start, stop) for start, stop in pairwise([*starts, len(tree)])]
    kinds = edu_kinds(tree.blocks, tree.edus)
    advice = None  # The latest paragraph of prose.
    box_before = None  # A grave warning that the next paragraph needs too.
    box = range(0)
    for number, paragraph in enumerate(paragraphs):
        if not paragraph or paragraph.start in box:
            continue
        text = text_of(tree, paragraph)
        kind = "code" if text.startswith("```") else kinds[paragraph.start]
        label = _LABEL.match(text)
        if label and kind not in ("code", "table"):
            box = _extent_of_box(tree, paragraphs, number, label.end())
            if advice:
                yield Caution(advice, box)
            box_before = box if label["grave"] else None
        elif kind == "heading":
            advice = box_before = None
        elif kind not in LEAVES:
            if box_before:
                yield Caution(paragraph, box_before)
            if advice:
                for warning in _warning_sentences(tree, paragraph, sentence_of):
                    yield Caution(advice, warning)
            advice, box_before = paragraph, None


def _extent_of_box(
    tree: Tree, paragraphs: list[range], first: int, label_length: int
) -> range:
    """Give the EDUs of a labelled paragraph, and of those that its marks or indent go on in."""
    box = paragraphs[first]
    is_label_alone = not regex.search(r"\w", text_of(tree, box)[label_length:])
    for number in range(first + 1, len(paragraphs)):
        paragraph = paragraphs[number]
        start = tree.edus[paragraph.start][0]
        gap = tree.text[tree.edus[box[-1]][1] : start]
        is_indented = "\n" in gap and not gap.endswith("\n")
        is_same_quotation = tree.text[start] == ">" and gap.count("\n") == 1
        if not (is_label_alone or is_indented or is_same_quotation):
            break
        box = range(box.start, paragraph.stop)
        is_label_alone = False
    return box


def _warning_sentences(
    tree: Tree, paragraph: range, sentence_of: list[range]
) -> Iterator[range]:
    """Give the sentences of a paragraph that read as warnings about the one before."""
    starts = [edu for edu in paragraph if edu == sentence_of[edu].start]
    for edu in starts[:_OPENING_SENTENCES]:
        sentence = sentence_of[edu]
        text = text_of(tree, sentence)
        # Stories and quoted speech warn of nothing that the writer advised.
        if wording.PAST_TENSE.search(text) and not wording.PROHIBITION.match(text):
            continue
        if QUOTATION.match(text):
            continue
        if wording.PROHIBITION.search(text) or (
            edu == paragraph.start and _is_limit(text)
        ):
            yield sentence


def _is_limit(text: str) -> bool:
    """Tell whether a sentence says when advice doesn't hold, or what harm it may do."""
    if count_words(text) > _LONGEST_LIMIT:
        return False
    restricts = wording.RESTRICTION.search(text) or wording.NEGATION.search(text)
    return bool(
        wording.HARM.search(text) or (restricts and wording.ADVICE.search(text))
    )


def find_footnotes(tree: Tree) -> Iterator[Caution]:
    """Pair the EDU that has a footnote's mark with the next note that has that mark.

    Markdown's footnotes always count. A line that opens with "[1]" or "*" may be a
    citation or an item, so it counts only if it limits something.
    """
    notes = {note.start("mark"): note for note in _NOTE.finditer(tree.text)}
    references = {mark.start(): mark for mark in _REFERENCE.finditer(tree.text)}
    waiting: dict[
        str, list[range]
    ] = {}  # The EDUs that have each mark, and no note yet.
    for start in sorted(notes.keys() | references.keys()):
        if note := notes.get(start):
            mark = note["mark"].lstrip("\\")
            cues = (
                wording.RESTRICTION,
                wording.NEGATION,
                wording.PROHIBITION,
                wording.HARM,
            )
            if mark.startswith("[^") or any(cue.search(note[0]) for cue in cues):
                for advice in waiting.pop(mark, []):
                    yield Caution(advice, overlapping(tree.edus, *note.span()))
        else:
            # The mark may have been cut from its sentence, so take what it follows.
            marked = overlapping(tree.edus, start - 2, start)[-1:]
            waiting.setdefault(references[start][0].lstrip("\\"), []).append(marked)
