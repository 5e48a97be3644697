"""Who said what. Quotation marks are surer than the tree, so they overrule it."""

from functools import cached_property

import regex

from ..trees.relations import coarse_relation, relation_family
from .statements import Statements
from .typography import QUOTATION, Range, ends_with_pause, overlapping

SAYING = (
    r"\b(?:says?|said|tells?|told|thinks?|thought|wrote|found|den(?:y|ies|ied)"
    r"|(?:add|claim|insist|report|suggest|warn)(?:s|ed)?|(?:alleg|argu|believ)e[sd]?)\b"
)
_PRONOUN = r"(?i:I|you|he|she|we|they)\b"
_HELPER = r"(?:ha[sd]|have|do|does|did|will|would|not|\w+n['’]t|never|also|first|later)"
_WORD = (
    rf"(?!{_PRONOUN}|(?i:{_HELPER}|which|that|it|is|are|was|were|been|to|if|when)\b"
    r"|[Ww]ho\b)\w(?:[\w'’&-]|\.(?=\w)|(?<=\b(?:\p{Lu}|[DMS][rst]s?|Prof))\.)*+"
)
_NAME = rf"(?!(?i:and|but|in|on|at|by|with|said)\s)({_WORD}(?:\s+{_WORD}){{0,12}}?)"
_GAP = rf"(?:\s+{_HELPER})*\s+(?<!\b(?i:the|an?)\s)"
_VERB = rf"{_GAP}(?:{SAYING}|\p{{Ll}}{{3,}}(?:s|ed)\W*$)"
# "said Ann", "Today, Ann said", "Ann, a vet, said" and "so we know".
_SPEAKER = regex.compile(
    rf"(?:^\W*{SAYING}|[Aa]ccording\s+to)\s+{_NAME}(?:\s*[,.:;(]|$|\s+(?:in|on)\s)"
    rf"|(?:^|[,:;]\s)\W*(?i:(?:and|but|so|as|although|because)\s+)?+{_NAME}{_VERB}"
    rf"|^{_NAME}(?<=\s\p{{Lu}}\w+),[^:;]{{1,200}},{_VERB}"
    rf"|\b({_PRONOUN}){_GAP}(?:{SAYING}|\w+\W*$)"
)
# A segmenter often misses the first cut in "The repairs, engineers say, are late".
_INSERTED = regex.compile(
    rf"(?<=[\w*)],\s+)[^,]*{SAYING}[^,]*,(?=\s+(?!that\b)\p{{Ll}})"
)
_NEW_CLAUSE = regex.compile(r"(?i)\W*(?:and|but|so|yet|(?:al)?though|while|\w+ing)\b")


class ReportedSpeech(Statements):
    """Statements that know the ends of attribution arcs too."""

    @cached_property
    def _quoted(self) -> list[Range]:
        return [match.span() for match in QUOTATION.finditer(self.tree.text)]

    def split(self, edu: int, head: int, sources: list[Range]) -> list[list[Range]]:
        """The words that report, what was said, and who said it."""
        text, edus = self.tree.text, self.tree.edus
        report = [edus[i] for i in self.around(edu, without=head)]
        said = [edus[i] for i in self._scope(edu, head)]
        start, end = edus[edu]
        inserted = edu < head and _INSERTED.search(text, start, end + 6)
        if inserted and inserted.end() == end:
            said.append((start, inserted.start()))
        outer = self._quotations([(start, end)])
        if outer and outer[0][0] <= start and end <= outer[0][1]:
            said = [own for own in said if overlapping(outer[:1], *own)] or said
        else:
            said = self._with_quotations(said, edu, head, report[-1][1])
        for first, last in said:
            report = [
                (last, b) if first <= a < last else (a, first if a < first < b else b)
                for a, b in report
            ]
        report = [(a, b) for a, b in report if a < b] or [(start, end)]
        sources = [(a, b) for a, b in sources if not any(c <= a < d for c, d in said)]
        offset = report[0][0]
        if not sources and (match := _SPEAKER.search(text[offset : report[-1][1]])):
            a, b = match.span(match.lastindex)
            sources = [(offset + a, offset + b)]
        return [report, said, sources]

    def _scope(self, edu: int, head: int) -> list[int]:
        """The head's statement, less what lies beyond the attribution and isn't reported."""
        found = self.around(head, without=edu)
        far = [i for i in found if (i < edu) != (head < edu)]
        labels = [self.tree.relations[i] or "" for i in far]
        goes_on = (
            ends_with_pause(self.texts[edu])
            and not (far and head < edu and _NEW_CLAUSE.match(self.texts[far[0]]))
            and "attribution" not in map(coarse_relation, labels)
        )
        if goes_on or "condition" in map(relation_family, labels):
            return found
        return sorted(set(found) - set(far))

    def _with_quotations(
        self, said: list[Range], edu: int, head: int, end: int
    ) -> list[Range]:
        """end: that of the words that report."""
        edus, sentence = self.tree.edus, self.sentences[edu]
        if head not in sentence:
            edges = [(edus[edu][0] - 2, edus[edu][0])] * (edu - 1 in sentence)
            edges += [(end, end + 2)] * (edu + 1 in sentence)
            said = self._quotations(edges) or said
        quoted = self._quotations(said)
        # "It leaks," she said. "It will fall." But not: "It doesn't," said he.
        if (
            quoted
            and quoted[0][0] < edus[edu][0]
            and self.tree.text[end : end + 1] == " "
        ):
            for first, last in self._quotations([(end, end + 3)]):
                closing = self.sentences[overlapping(edus, last - 1, last)[0]]
                quoted += [(first, last)] * (edus[closing[-1]][1] <= last + 1)
        return said + quoted

    def _quotations(self, ranges: list[Range]) -> list[Range]:
        found = {i for own in ranges for i in overlapping(self._quoted, *own)}
        return [self._quoted[i] for i in sorted(found)]
