"""Reported speech: the words that report, what was said, and who said it.

An attribution arc joins two EDUs, but what was said may be several sentences on both
sides of "she said". Quotation marks show that more surely than the tree, so they
overrule it.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex

from ..trees.relations import coarse_relation, relation_family
from ..trees.signals import CUE, SOURCE, Signal
from .saying import SAYING_VERBS, find_verb_edus, has_saying_verb
from .sources import find_source
from .statements import Statements
from .stops import ends_with_stop
from .typography import (
    QUOTATION,
    Range,
    ends_with_colon,
    ends_with_pause,
    overlapping,
)

# "engineers say," in "The repairs, engineers say, are late", where a segmenter often
# misses the first cut.
_INSERTED_CLAUSE = regex.compile(r"(?<=[\w*)],\s+)[^,]*,(?=\s+(?!that\b)\p{Ll})")
# How a clause of the writer's starts, as in "He stole, police said, but he was cleared".
_NEW_CLAUSE = regex.compile(r"(?i)\W*(?:and|but|so|yet|(?:al)?though|while|\w+ing)\b")
_LETTER = regex.compile(r"\w")
_LAST_WORD = regex.compile(r"(?r)\b(?P<word>\w+)[,:]?\s*")
# A word that would have a capital in a title.
_LOWER_CASE_WORD = regex.compile(
    r"(?<![\w'’-])(?!(?:an?|the|and|or|of|in|on|at|to|for|from|with|by)\b)\p{Ll}"
)
# The most characters between a report and a quotation that touches it.
_ADJACENT = 2
# How many characters before a quotation show what introduces it.
_LEAD_IN = 30


class Speech(NamedTuple):
    """The parts of '"It leaks," said Ann', as character ranges.

    report: the words that report, "said Ann".
    said: what was said, '"It leaks,"'.
    source: who said it, "Ann", or None.
    """

    report: list[Range]
    said: list[Range]
    source: Range | None


class ReportedSpeech:
    """Takes the attribution arcs of one tree apart."""

    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self._tree = statements.tree
        self._quotations = [
            quoted.span() for quoted in QUOTATION.finditer(self._tree.text)
        ]
        self._verb_edus = find_verb_edus(
            statements.texts, self._tree.heads, self._tree.relations
        )
        self._nested: dict[Range, list[Range]] = {}

    def split(self, edu: int, head: int, signals: Sequence[Signal]) -> Speech:
        """Give the parts of the attribution from `edu` to `head`, which has these signals."""
        edus = self._tree.edus
        report = [edus[i] for i in self._statements.around(edu, without=head)]
        said = [edus[i] for i in self._reported_edus(edu, head)]
        unit = edus[self._verb_edus[edu]]
        if edu < head and (inserted := self._inserted_report(edu)):
            said.append((edus[edu][0], inserted))
            unit = inserted, edus[edu][1]

        quotations = self._quotations
        if outer := self._quotation_around(edus[edu]):
            # A report inside a quotation reports only words of that quotation.
            said = _within(said, outer) or said
            quotations = self._quotations_in(outer)
        titles = self._titles(quotations, said, edu, head)
        said = [part for part in said if not _overlaps(part, titles)] or said
        said = self._with_quotations(quotations, said, edu, head, report[-1][1])
        report = _without(sorted(report + titles), said)
        report = [(a, b) for a, b in report if _LETTER.search(self._tree.text, a, b)]
        report = report or [edus[edu]]

        source = self._source(unit, report, said, signals)
        return Speech(report, said, source)

    def _source(
        self,
        unit: Range,
        report: list[Range],
        said: list[Range],
        signals: Sequence[Signal],
    ) -> Range | None:
        """Give who spoke. A source that the model marked among the words said is wrong."""
        edus = self._tree.edus
        cues = [(signal.start, signal.end) for signal in signals if signal.kind == CUE]
        marked = [
            (signal.start, signal.end)
            for signal in signals
            if signal.kind == SOURCE
            and not any(start <= signal.start < end for start, end in said)
        ]
        # The source may be in another EDU, as in "Ann rang | and said".
        parts = report + _without(_touched(edus, marked), said) + marked
        extent = min(start for start, _ in parts), max(end for _, end in parts)
        return find_source(self._tree.text, extent, unit, marked, cues)

    def _reported_edus(self, edu: int, head: int) -> list[int]:
        """Give the head's statement, less any of the writer's words beyond the report."""
        texts = self._statements.texts
        statement = self._statements.around(head, without=edu)
        beyond = [i for i in statement if (i < edu) != (head < edu)]
        labels = [self._tree.relations[i] or "" for i in beyond]
        if "condition" in map(relation_family, labels):
            return statement
        starts_anew = head < edu and beyond and _NEW_CLAUSE.match(texts[beyond[0]])
        has_other_speaker = "attribution" in map(coarse_relation, labels)
        if ends_with_pause(texts[edu]) and not starts_anew and not has_other_speaker:
            return statement
        return [i for i in statement if i not in beyond]

    def _inserted_report(self, edu: int) -> int | None:
        """Give where the report starts, if its EDU starts with words that were said."""
        start, end = self._tree.edus[edu]
        # The pattern looks ahead, at a space and the word "that".
        for clause in _INSERTED_CLAUSE.finditer(
            self._tree.text, start, end + len(" that ")
        ):
            if clause.end() == end and has_saying_verb(clause[0]):
                return clause.start()
        return None

    def _quotation_around(self, part: Range) -> Range | None:
        """Give the inside of the quotation that holds a range, if one does."""
        for start, end in _touched(self._quotations, [part]):
            if start <= part[0] and part[1] <= end:
                mark_width = 2 if self._tree.text[start] == "`" else 1
                return start + mark_width, end - mark_width
        return None

    def _quotations_in(self, outer: Range) -> list[Range]:
        """Give the quotations inside another, which are looked for only once."""
        if outer not in self._nested:
            found = QUOTATION.finditer(self._tree.text, *outer)
            self._nested[outer] = [quoted.span() for quoted in found]
        return self._nested[outer]

    def _titles(
        self, quotations: list[Range], said: list[Range], edu: int, head: int
    ) -> list[Range]:
        """Give the quotations that the tree counts as said, but that describe the speaker.

        There is one in '"We erred," said the author of "High Water: A Town".'
        """
        text = self._tree.text
        report_start, report_end = self._tree.edus[edu]
        titles = []
        for start, end in _touched(quotations, said):
            is_beyond_report = start > report_start if head < edu else end <= report_end
            is_title = report_start < start < report_end or _is_title_case(
                text[start:end]
            )
            if is_beyond_report and is_title and not _is_speech(text, start, end):
                titles.append((start, end))
        return titles

    def _with_quotations(
        self,
        quotations: list[Range],
        said: list[Range],
        edu: int,
        head: int,
        report_end: int,
    ) -> list[Range]:
        """Widen what was said to whole quotations, and end it where direct speech ends."""
        text, sentences = self._tree.text, self._statements.sentences
        report_start = self._tree.edus[edu][0]
        before = _touched(quotations, [(report_start - _ADJACENT, report_start)])
        after = _touched(quotations, [(report_end, report_end + _ADJACENT)])
        before = before if edu - 1 in sentences[edu] else []
        after = after if edu + 1 in sentences[edu] else []
        if head not in sentences[edu]:
            # The quotation beside the report is likelier than a head that is far away.
            said = before + after or said

        quoted = _touched(quotations, said)
        is_comma = before and ends_with_pause(text[before[0][0] : report_start])
        if is_comma and _is_speech(text, *before[0]):
            quoted = sorted(
                {*before, *quoted}
            )  # '"It leaks," said Ann', whatever its head
        if (
            after
            and text[report_end - 1] in ",:"
            and _is_whole_utterance(text, *after[0])
        ):
            # In 'She told me, "Go," and I went', she did not say the last three words.
            said = [part for part in said if part[0] < report_start] + after
        if quoted and quoted[0][0] < report_start:
            quoted += self._continuation(quotations, report_end)
        return said + quoted

    def _continuation(self, quotations: list[Range], report_end: int) -> list[Range]:
        """Give the second quotation in '"It leaks," she said. "It will fall."'

        It must end its sentence, or it has a speaker of its own: '"No," said Bob.'
        """
        text, edus = self._tree.text, self._tree.edus
        if text[report_end : report_end + 1] != " ":
            return []
        found = []
        for start, end in _touched(
            quotations, [(report_end, report_end + _ADJACENT + 1)]
        ):
            closing_edu = overlapping(edus, end - 1, end)[0]
            last_edu = self._statements.sentences[closing_edu][-1]
            ends_its_sentence = edus[last_edu][1] <= end + 1
            if ends_its_sentence and _is_speech(text, start, end):
                found.append((start, end))
        return found


def _is_speech(text: str, start: int, end: int) -> bool:
    """Tell a quotation that is speech from a title or a name, by what leads in to it."""
    lead_in = text[max(start - _LEAD_IN, 0) : start]
    if (
        not lead_in.strip()
        or lead_in.rstrip(" ").endswith("\n")
        or ends_with_stop(lead_in)
    ):
        return True
    last = _LAST_WORD.match(lead_in)
    follows_verb = last is not None and (
        last["word"] in SAYING_VERBS or last["word"] in ("saying", "adding")
    )
    follows_pause = ends_with_pause(lead_in) or ends_with_colon(lead_in)
    if _is_title_case(text[start:end]):
        return follows_verb and follows_pause  # 'She said: "No."'
    return follows_verb or follows_pause


def _is_whole_utterance(text: str, start: int, end: int) -> bool:
    """Tell '"Go home,"' from a few quoted words, by the punctuation at its closing mark."""
    has_stop = any(mark in text[end - 2 : end + 1] for mark in ",.;?!")
    return has_stop and _is_speech(text, start, end)


def _is_title_case(words: str) -> bool:
    return _LOWER_CASE_WORD.search(words) is None


def _touched(ranges: Sequence[Range], parts: Iterable[Range]) -> list[Range]:
    """Give those of some ranges, which are in order, that reach into any of the parts."""
    indices = {i for start, end in parts for i in overlapping(ranges, start, end)}
    return [ranges[i] for i in sorted(indices)]


def _overlaps(part: Range, others: Iterable[Range]) -> bool:
    return any(start < part[1] and part[0] < end for start, end in others)


def _within(parts: Iterable[Range], bounds: Range) -> list[Range]:
    """Give as much of each part as lies within some bounds."""
    clipped = [(max(start, bounds[0]), min(end, bounds[1])) for start, end in parts]
    return [(start, end) for start, end in clipped if start < end]


def _without(parts: list[Range], others: Iterable[Range]) -> list[Range]:
    """Shorten each part so that it stops short of the other ranges, or starts after them."""
    for other_start, other_end in others:
        shortened = []
        for start, end in parts:
            if other_start <= start < other_end:
                start = other_end
            elif start < other_start < end:
                end = other_start
            if start < end:
                shortened.append((start, end))
        parts = shortened
    return parts
