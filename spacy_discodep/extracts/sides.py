"""Growing a link between two EDUs into one between two whole statements."""

from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import regex

from ..trees.links import CONDITION, Link, Range
from ..trees.relations import is_multinuclear, is_same_unit, relation_family
from ..trees.tree import Tree
from .statements import lists_by_lead_in, sentence_of_each_edu, sentence_starts
from .typography import ends_with_colon

_WORD = regex.compile(r"\w")
_CONJUNCTION = regex.compile(r"(?i)(?:and|or|nor)\b")
# What may come before a marker that still opens its side, as in "And if it rains".
_FILLER = regex.compile(r"(?i)\W*(?:(?:and|or|but|so|yet|then)\b\W*)?")
# What a side is trimmed of at its start: punctuation, a bullet, and the "then" of "if".
_LEADING = regex.compile(r"(?i)(?:[\s,;:—–•>#]|[-*+](?=\s)|then\b)*")
# The same at its end. A full stop goes too, unless it follows an initial, as in "U.S."
_TRAILING = regex.compile(r"(?ri)(?:[\s,;:—–-]|(?<=\w\w)\.|(?<=\s)then(?=:))*")
# These turn a condition round, so a marker must not leave them out.
_EXCEPTION = regex.compile(
    r"(?i)\W*(?:(?:and|or|but)\W+)?\K(?:unless|except(?: (?:that|as|if|when|where))?)\b"
)


class Candidate(NamedTuple):
    """A link as a model or an arc gives it, between two EDUs.

    edu: the EDU that has the marker, if there is one.
    other: an EDU of the other side. It is `edu` if that holds both sides.
    is_antecedent: whether `edu` is in the antecedent.
    """

    kind: str
    edu: int
    other: int
    is_antecedent: bool
    marker: Range | None
    probability: float | None


class Sides:
    """Finds the sides of a tree's links.

    Between sentences, a side is a whole sentence. Inside one, it is the branch of the tree
    that holds its EDU and not the other side's. Either takes in a list that it leads in to.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        starts = sorted(sentence_starts(tree))
        self.sentences = sentence_of_each_edu(
            range(start, stop) for start, stop in pairwise([*starts, len(tree)])
        )
        self._parents = [
            head if head != edu and head in self.sentences[edu] else None
            for edu, head in enumerate(tree.heads)
        ]
        # What depends on any part of an interrupted unit belongs to the whole of it.
        self._parents = [
            None if parent is None else self._first_part(parent)
            for parent in self._parents
        ]
        # From the first to the last EDU under each one, inside its sentence.
        self._subtrees = [range(edu, edu + 1) for edu in range(len(tree))]
        for edu, above in enumerate(self._parents):
            while above is not None and edu not in (subtree := self._subtrees[above]):
                self._subtrees[above] = _cover(subtree, edu)
                above = self._parents[above]

    def make_link(self, candidate: Candidate) -> Link | None:
        """Give a candidate its sides, or give None if one of them would have no word."""
        kind, edu, other, is_antecedent, marker, probability = candidate
        if marker and (edu == other or self._announces_list(edu, marker)):
            marked, unmarked = self._split_at_marker(edu, marker)
        else:
            marked, unmarked = map(self._characters, self._find_edus(candidate))
        if kind == CONDITION and is_antecedent:
            marker = self._with_exception(marker, marked)
        marked = self._trim(self._after_marker(marked, marker))
        unmarked = self._trim(unmarked)
        if not all(_WORD.search(self.tree.text, *side) for side in (marked, unmarked)):
            return None
        sides = (marked, unmarked) if is_antecedent else (unmarked, marked)
        return Link(kind, *sides, marker, probability)

    def _find_edus(self, candidate: Candidate) -> tuple[range, range]:
        """Give the EDUs of the marker's side, and those of the other side."""
        edu, other = candidate.edu, candidate.other
        marked, unmarked = self.sentences[edu], self.sentences[other]
        if marked == unmarked:
            marked, unmarked = self._split_sentence(edu, other)
            if candidate.kind == CONDITION and candidate.is_antecedent:
                marked, unmarked = self._gather_conditions(edu, other, marked, unmarked)
        if candidate.marker and self._opens(self.tree.edus[edu], candidate.marker):
            marked = range(edu, marked.stop)
        marked, unmarked = self._add_list(marked, unmarked)
        unmarked, marked = self._add_list(unmarked, marked)
        return marked, unmarked

    def _split_sentence(self, edu: int, other: int) -> tuple[range, range]:
        """Give the branches of two EDUs of one sentence."""
        branch, other_branch = self._branch(edu, other), self._branch(other, edu)
        if other in branch and edu in other_branch:  # They are parts of one unit.
            cut = max(edu, other)
            before, after = range(branch.start, cut), range(cut, branch.stop)
            return (before, after) if edu < other else (after, before)
        if other in branch:
            return self._cut_out(branch, other_branch, edu), other_branch
        if edu in other_branch:
            return branch, self._cut_out(other_branch, branch, other)
        return branch, other_branch

    def _branch(self, edu: int, without: int) -> range:
        """Give the largest subtree around an EDU that stops short of another."""
        edu = self._first_part(edu)
        while (parent := self._parents[edu]) is not None:
            if without in self._subtrees[parent]:
                break
            edu = parent
        return self._subtrees[edu]

    def _first_part(self, edu: int) -> int:
        """Give the EDU that this one continues, by same-unit arcs, or else this one."""
        while self._continues_unit(edu) and (parent := self._parents[edu]) is not None:
            edu = parent
        return edu

    def _cut_out(self, outer: range, inner: range, edu: int) -> range:
        """Give the part of `outer` that has `edu`, or all of it if `inner` interrupts it."""
        before, after = range(outer.start, inner.start), range(inner.stop, outer.stop)
        if any(self._continues_unit(i) and self._parents[i] in before for i in after):
            is_filler = _FILLER.fullmatch(self.tree.text, *self._characters(before))
            return after if is_filler else outer
        return before if edu in before else after

    def _gather_conditions(
        self, edu: int, other: int, condition: range, consequent: range
    ) -> tuple[range, range]:
        """Move the conditions that go with this one out of the consequent.

        In "if A, B, and C", a parser often hangs B and C from the consequent.
        """
        if condition.stop <= other and consequent.start >= condition.stop:
            # "If A, and B, C": the condition runs on to the last such clause before C.
            further = [
                self._subtrees[i].stop
                for i in range(condition.stop, other)
                if self._is_condition(i) or self._opens_with_conjunction(i)
                if other not in self._subtrees[i]
            ]
            stop = max([condition.stop, *further])
            return range(edu, stop), range(max(stop, consequent.start), consequent.stop)
        if consequent.stop <= condition.start:
            # "C if A, and if B": the consequent ends before the first condition.
            earlier = [
                i
                for i in range(other + 1, consequent.stop)
                if self._is_condition(i) and self._parents[i] == other
            ]
            consequent = range(consequent.start, min([consequent.stop, *earlier]))
            condition = _cover(condition, self._end_of_series(edu))
        return condition, consequent

    def _end_of_series(self, edu: int) -> int:
        """Give the last EDU of the "A, B, and C" that an EDU opens, or else the EDU."""
        has_middle = False
        for i in range(edu + 1, self.sentences[edu].stop):
            if self._opens_with_conjunction(i):
                return self._subtrees[i][-1] if has_middle else edu
            follows_comma = self.tree.text[self.tree.edus[i - 1][1] - 1] in ",;"
            has_middle |= follows_comma and is_multinuclear(self._relation(i))
        return edu

    def _add_list(self, side: range, other_side: range) -> tuple[range, range]:
        """Give a side the list that it leads in to, unless that is the other side."""
        items = self._list_after(side[-1])
        if not items:
            return side, other_side
        if other_side.start in items:
            return side, items
        return _cover(side, items[-1]), other_side

    def _announces_list(self, edu: int, marker: Range) -> bool:
        """Whether the marker ends a lead-in, as in "You qualify if:"."""
        start, end = self.tree.edus[edu]
        is_last = not _WORD.search(self.tree.text, marker[1], end)
        is_first = self._opens((start, end), marker)
        return is_last and not is_first and bool(self._list_after(edu))

    def _split_at_marker(self, edu: int, marker: Range) -> tuple[Range, Range]:
        """Give the marker's side and the other, of a link that lies inside one EDU."""
        text, (edu_start, edu_end) = self.tree.text, self.tree.edus[edu]
        # What follows a comma is a clause of its own.
        last = edu if text[edu_end - 1] in ",;" else self._subtrees[edu][-1]
        if items := self._list_after(last):
            last = items[-1]
        first = self._subtrees[self._first_part(edu)].start
        start, end = self._characters(range(first, last + 1))
        if not self._opens((edu_start, edu_end), marker):
            return (marker[0], end), (start, marker[0])
        # As in "Due to fog, we stayed". With no comma, the other side is what follows.
        comma = text.find(",", marker[1], edu_end)
        cut = edu_end if comma < 0 else comma
        return (marker[0], cut), (cut, end)

    def _with_exception(self, marker: Range | None, condition: Range) -> Range | None:
        """Give a marker that shows the "unless" or "except" that opens a condition."""
        word = _EXCEPTION.match(self.tree.text, *condition)
        if word is None:
            return marker
        if marker and not _WORD.search(self.tree.text, word.end(), marker[0]):
            return word.start(), max(word.end(), marker[1])
        return word.span()

    def _after_marker(self, side: Range, marker: Range | None) -> Range:
        """Leave out a marker that opens a side. After "only" or "not", it has to stay."""
        return (marker[1], side[1]) if marker and self._opens(side, marker) else side

    def _opens(self, characters: Range, marker: Range) -> bool:
        """Whether a marker starts a range, or has only a word such as "and" before it."""
        start, end = characters
        is_inside = start <= marker[0] and marker[1] <= end
        return is_inside and bool(_FILLER.fullmatch(self.tree.text, start, marker[0]))

    def _trim(self, side: Range) -> Range:
        start, end = side
        if leading := _LEADING.match(self.tree.text, start, end):
            start = leading.end()
        if trailing := _TRAILING.match(self.tree.text, start, end):
            end = trailing.start()
        return start, end

    def _characters(self, edus: range) -> Range:
        return self.tree.edus[edus[0]][0], self.tree.edus[edus[-1]][1]

    def _list_after(self, edu: int) -> range | None:
        """Give the EDUs of the list that this one leads in to, if there is one."""
        start, end = self.tree.edus[edu]
        return (
            self._lists.get(edu) if ends_with_colon(self.tree.text[start:end]) else None
        )

    @cached_property
    def _lists(self) -> dict[int, range]:
        # Only when a side ends in a colon, since it reads the whole text again.
        return lists_by_lead_in(self.tree)

    def _relation(self, edu: int) -> str:
        return self.tree.relations[edu] or ""

    def _continues_unit(self, edu: int) -> bool:
        return is_same_unit(self._relation(edu))

    def _is_condition(self, edu: int) -> bool:
        return relation_family(self._relation(edu)) == CONDITION

    def _opens_with_conjunction(self, edu: int) -> bool:
        return _CONJUNCTION.match(self.tree.text, *self.tree.edus[edu]) is not None


def _cover(edus: range, edu: int) -> range:
    """Stretch a range of EDUs so that it holds one more."""
    return range(min(edus.start, edu), max(edus.stop, edu + 1))
