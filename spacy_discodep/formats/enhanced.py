"""The signals and secondary edges of enhanced RST, whose files count words from 1."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from ..trees import Tree, TreeError
from ..trees.signals import CUE, MARKER, SOURCE, Signal, TreebankSignal, in_text_order
from .nuclearity import BLANK

Span = tuple[int, int]

# The type of a discourse marker that shows no arc of the tree.
ORPHAN = "orphan"
# The type and subtype that each of our kinds is written with.
WRITTEN_AS = {
    MARKER: ("dm", "dm"),
    SOURCE: ("semantic", "attribution_source"),
    CUE: ("lexical", "indicative_word"),
}
# The kind that a subtype, or else a type, is read as. CoNLL-U has the short names.
_KINDS = {
    "dm": MARKER,
    ORPHAN: MARKER,
    "orp": MARKER,
    "attribution_source": SOURCE,
    "atsrc": SOURCE,
    "indicative_word": CUE,
    "indwd": CUE,
    "indicative_phrase": CUE,
    "indph": CUE,
    "alternate_expression": CUE,
    "altlex": CUE,
}
_LISTED_SIGNAL = re.compile(
    r"""
    (?P<type>[^-]+)                         # dm
    -(?P<subtype>(?:[^-]|-(?![\d_]))*+)     # -so that, which may have hyphens
    -(?P<words>_|[\d,-]*\d)                 # -4-5
    (?:-(?P<status>\w*))?                   # -gold
    """,
    re.VERBOSE,
)
_RUN = re.compile(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*")
# From the first character that is not punctuation to the last.
_UNPUNCTUATED = regex.compile(r"\P{P}(.*\P{P})?", regex.DOTALL)
# To other tools, a no-break space parts no words. Our writers turn it into a space.
_WORD_AS_READ = re.compile(r"[^ \t\r\n]+")
_WORD_AS_WRITTEN = re.compile(r"\S+")


def find_words(tree: Tree, word: re.Pattern[str] = _WORD_AS_READ) -> list[Span]:
    """Give the offsets of the words that a file's signals count."""
    return [
        found.span() for edu in tree.edus for found in word.finditer(tree.text, *edu)
    ]


def read_run(text: str) -> Span:
    """Give the first and last word of "9-11" or "4". Anything else gives the word 0."""
    found = _RUN.fullmatch(text)
    if not found:
        return 0, 0
    return int(found[1]), int(found[2] or found[1])


def read_spans(
    numbers: str, words: Sequence[Span], place: str, noun: str = "a signal"
) -> tuple[Span, ...]:
    """Give the offsets of each unbroken run in a list of words such as "4,5,9-11".

    Args:
        numbers: The list, in any order.
        words: The offsets of the document's words.
        place, noun: Where the list is and what it is of, for errors.
    """
    if numbers.strip() in ("", BLANK):
        return ()
    runs: list[Span] = []
    for part in sorted(numbers.split(","), key=read_run):
        first, last = read_run(part)
        if not 0 < first <= last <= len(words):
            raise TreeError(
                f"{place} has {noun} at the words {part!r}, but the document's words "
                f"run from 1 to {len(words)}."
            )
        if runs and first <= runs[-1][1] + 1:
            first, previous_last = runs.pop()
            last = max(last, previous_last)
        runs.append((first, last))
    spans = [(words[first - 1][0], words[last - 1][1]) for first, last in runs]
    return tuple((start, end) for start, end in spans if start < end)


def read_listed_signals(
    texts: Sequence[str],
    words: Sequence[Span],
    place: str,
    *,
    edu: int | None = None,
    edge: int | None = None,
) -> Iterator[TreebankSignal]:
    """Read the signals of an arc or an edge, each like "dm-so that-4-5-gold"."""
    for text in map(str.strip, texts):
        if text in ("", BLANK):
            continue
        found = _LISTED_SIGNAL.fullmatch(text)
        if not found:
            raise TreeError(f"{place} has {text!r} for a signal's type-subtype-words.")
        type, subtype = found["type"], found["subtype"]
        if type in _KINDS and subtype not in _KINDS:
            # A marker has its words in place of a subtype.
            subtype = type
        spans = read_spans(found["words"], words, place)
        status = None if found["status"] == BLANK else found["status"]
        yield TreebankSignal(type, subtype, spans, status, edu, edge)


def to_signals(treebank_signals: Sequence[TreebankSignal]) -> tuple[Signal, ...]:
    """Give the markers, sources and cues among a treebank's signals."""
    signals = []
    for signal in treebank_signals:
        kind = _KINDS.get(signal.subtype) or _KINDS.get(signal.type)
        if kind and signal.height is None:
            edu = None if signal.type == ORPHAN else signal.edu
            signals += [Signal(start, end, kind, edu) for start, end in signal.spans]
    return in_text_order(signals)


def with_signals(tree: Tree, treebank_signals: Sequence[TreebankSignal]) -> Tree:
    """Give the tree with a file's signals, and the markers, sources and cues among them."""
    signals = to_signals(treebank_signals)
    if _has_natural_spacing(tree.text):
        # There a word's number stands for its punctuation too, as in "However,".
        signals = tuple(_trim_punctuation(signal, tree.text) for signal in signals)
    return replace(tree, signals=signals, treebank_signals=tuple(treebank_signals))


def signals_to_write(tree: Tree) -> list[TreebankSignal]:
    """List a tree's signals for a file, each with an EDU or an edge.

    Their spans count words from 1, rather than characters. Of markers, sources and cues,
    `tree.signals` decides which there are, since a user may have changed it.
    """
    words = find_words(tree, _WORD_AS_WRITTEN)
    starts, ends = [start for start, _ in words], [end for _, end in words]

    def in_words(start: int, end: int) -> Span:
        return bisect_right(ends, start) + 1, bisect_left(starts, end) + 1

    def key(signal: Signal) -> tuple[Span, str, int | None]:
        """Give what two signals share if a file can't tell them apart."""
        return in_words(signal.start, signal.end), signal.kind, signal.edu

    wanted = {key(signal) for signal in tree.signals}
    kept = []
    for given in tree.treebank_signals:
        has_owner = given.edu is not None or given.edge is not None
        if has_owner and all(key(signal) in wanted for signal in to_signals([given])):
            kept.append(given)
    missing = wanted - {key(signal) for signal in to_signals(kept)}
    added = [
        _to_treebank_signal(signal, tree)
        for signal in tree.signals
        if key(signal) in missing
    ]
    return [
        signal._replace(spans=tuple(in_words(*span) for span in signal.spans))
        for signal in kept + added
    ]


def _to_treebank_signal(signal: Signal, tree: Tree) -> TreebankSignal:
    type, subtype = WRITTEN_AS[signal.kind]
    edu = signal.edu
    if edu is None:
        # It must hang somewhere, so it goes to the EDU that it starts in. As an orphan,
        # it claims nothing of that EDU's arc.
        edu = max(bisect_right(tree.edus, signal.start, key=lambda edu: edu[0]) - 1, 0)
        type = ORPHAN
        if signal.kind == MARKER:
            subtype = ORPHAN
    return TreebankSignal(type, subtype, ((signal.start, signal.end),), edu=edu)


def _has_natural_spacing(text: str) -> bool:
    """Tell whether most commas and full stops touch the word before them."""
    return len(re.findall(r"\w[.,](?!\S)", text)) > len(re.findall(" [.,]", text))


def _trim_punctuation(signal: Signal, text: str) -> Signal:
    found = _UNPUNCTUATED.search(text, signal.start, signal.end)
    return signal._replace(start=found.start(), end=found.end()) if found else signal
