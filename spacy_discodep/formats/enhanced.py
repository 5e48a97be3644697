"""The signals and secondary edges of enhanced RST, whose files count words from 1."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import starmap

import regex

from ..trees import Tree, TreeError
from ..trees.signals import CUE, MARKER, SOURCE, Signal, TreebankSignal, in_text_order
from .nuclearity import BLANK

Span = tuple[int, int]

ORPHAN = "orphan"
# The type and subtype that each of our kinds is written with.
WRITTEN_AS = {
    MARKER: ("dm", "dm"),
    SOURCE: ("semantic", "attribution_source"),
    CUE: ("lexical", "indicative_word"),
}
# By subtype, or else by type. CoNLL-U has the short names.
_KINDS = {
    **dict.fromkeys(["dm", ORPHAN, "orp"], MARKER),
    **dict.fromkeys(["attribution_source", "atsrc"], SOURCE),
    **dict.fromkeys(["indicative_word", "indicative_phrase", "indwd", "indph"], CUE),
    **dict.fromkeys(["alternate_expression", "altlex"], CUE),
}
_LISTED = re.compile(r"([^-]+)-((?:[^-]|-(?![\d_]))*+)-(_|[\d,-]*\d)(?:-(\w*))?")
_RUN = re.compile(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*")
_UNPUNCTUATED = regex.compile(r"\P{P}(.*\P{P})?", regex.DOTALL)


def find_words(tree: Tree, pattern: str = r"[^ \t\r\n]+") -> list[Span]:
    """By default as other tools count them, to whom a no-break space parts no words."""
    word = re.compile(pattern)
    return [
        found.span() for edu in tree.edus for found in word.finditer(tree.text, *edu)
    ]


def read_run(text: str) -> Span:
    """The first and last word of "9-11" or "4". Anything else gives the word 0."""
    found = _RUN.fullmatch(text)
    return (int(found[1]), int(found[2] or found[1])) if found else (0, 0)


def read_spans(
    numbers: str, words: Sequence[Span], place: str, noun: str = "a signal"
) -> tuple[Span, ...]:
    """The offsets of each run in a list of words such as "4,5,9-11", in any order."""
    parts = numbers.split(",") if numbers.strip() not in ("", BLANK) else ()
    spans: list[Span] = []
    reached = -1
    for part in sorted(parts, key=read_run):
        first, last = read_run(part)
        if not 0 < first <= last <= len(words):
            raise TreeError(
                f"{place} has {noun} at the words {part!r}, but the document's words "
                f"run from 1 to {len(words)}."
            )
        start = spans.pop()[0] if first <= reached + 1 else words[first - 1][0]
        reached = max(reached, last)
        spans.append((start, words[reached - 1][1]))
    return tuple((start, end) for start, end in spans if start < end)


def read_listed(
    texts: Sequence[str], words: Sequence[Span], place: str, **owner: int | None
) -> Iterator[TreebankSignal]:
    """Signals as .rsd and CoNLL-U list them, such as "dm-so that-4-5-gold"."""
    for text in filter(lambda text: text not in ("", BLANK), map(str.strip, texts)):
        if not (found := _LISTED.fullmatch(text)):
            raise TreeError(f"{place} has {text!r} for a signal's type-subtype-words.")
        type, subtype, numbers, status = found.groups()
        # A marker has its words in place of a subtype.
        subtype = type if type in _KINDS and subtype not in _KINDS else subtype
        spans = read_spans(numbers, words, place)
        status = None if status == BLANK else status
        yield TreebankSignal(type, subtype, spans, status, **owner)


def with_signals(tree: Tree, signals: Sequence[TreebankSignal]) -> Tree:
    """Give a tree a file's signals, and as our own those of the kinds that we know."""
    own = own_signals(*signals)
    # Where the text is not tokenised, a word's number stands for its punctuation too.
    clinging = len(re.findall(r"\w[.,](?!\S)", tree.text))
    if clinging > len(re.findall(" [.,]", tree.text)):
        own = tuple(_trim(signal, tree.text) for signal in own)
    return replace(tree, signals=own, treebank_signals=tuple(signals))


def numbered_signals(tree: Tree) -> list[TreebankSignal]:
    """The signals to write, each with an EDU or an edge. Their spans count words.

    Of our own kinds, `tree.signals` decides, since a user may have changed it.
    """
    words = find_words(tree, r"\S+")
    starts, ends = [start for start, _ in words], [end for _, end in words]

    def number(start: int, end: int) -> Span:
        return bisect_right(ends, start) + 1, bisect_left(starts, end) + 1

    def key(signal: Signal) -> tuple[Span, str, int | None]:
        return number(signal.start, signal.end), signal.kind, signal.edu

    wanted = set(map(key, tree.signals))
    signals = [
        given
        for given in tree.treebank_signals
        if (given.edu, given.edge) != (None, None)
        and wanted.issuperset(map(key, own_signals(given)))
    ]
    wanted -= set(map(key, own_signals(*signals)))
    for own in (own for own in tree.signals if key(own) in wanted):
        (type, subtype), edu = WRITTEN_AS[own.kind], own.edu
        if edu is None:
            # It must hang somewhere, and an orphan claims nothing of that EDU's arc.
            type, subtype = ORPHAN, ORPHAN if own.kind == MARKER else subtype
            edu = max(bisect_left(tree.edus, (own.start + 1,)) - 1, 0)
        signals.append(TreebankSignal(type, subtype, (own[:2],), edu=edu))
    return [s._replace(spans=tuple(starmap(number, s.spans))) for s in signals]


def own_signals(*signals: TreebankSignal) -> tuple[Signal, ...]:
    """The markers, sources and cues among a treebank's signals."""
    return in_text_order(
        Signal(*span, kind, None if given.type == ORPHAN else given.edu)
        for given in signals
        if (kind := _KINDS.get(given.subtype) or _KINDS.get(given.type))
        and given.height is None
        for span in given.spans
    )


def _trim(signal: Signal, text: str) -> Signal:
    found = _UNPUNCTUATED.search(text, signal.start, signal.end)
    return signal._replace(start=found.start(), end=found.end()) if found else signal
