"""Sentences, and the EDUs that make up a statement in one."""

from collections.abc import Iterable
from itertools import groupby, pairwise

import regex

from ..trees.relations import is_limiting
from ..trees.tree import Tree, unit_starts
from .typography import CLOSERS, COLON, find_blocks

LINE_END = regex.compile(r"[\n\r\x85\u2028\u2029]")
_SAME_UNIT = regex.compile(r"(?i)same[-_]unit")
_SENTENCE_END = regex.compile(rf"(?r)[\p{{Sentence_Terminal}}…]{CLOSERS}")


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.match(text) is not None


def opens_line(tree: Tree, edu: int) -> bool:
    """Whether a line ends between an EDU and the one before."""
    return not edu or bool(
        LINE_END.search(tree.text, tree.edus[edu - 1][1], tree.edus[edu][0])
    )


def sentence_starts(tree: Tree) -> set[int]:
    """The EDUs that open a sentence, by the tree or else by punctuation."""
    if tree.sentences is not None:
        return unit_starts(tree.sentences)
    ends = [True, *map(ends_sentence, tree.edu_texts)][: len(tree)]
    return {edu for edu, end in enumerate(ends) if end} | unit_starts(tree.paragraphs)


def find_sentences(tree: Tree) -> list[range]:
    """The EDUs of each sentence. A break that nothing in the text confirms is ignored."""
    texts, paragraphs = tree.edu_texts, unit_starts(tree.paragraphs)
    starts = [
        edu
        for edu in sorted(sentence_starts(tree))
        if edu == 0
        or edu in paragraphs
        or ends_sentence(texts[edu - 1])
        or (opens_line(tree, edu) and not texts[edu][0].islower())
    ]
    return [range(start, end) for start, end in pairwise([*starts, len(tree)])]


def join_edus(tree: Tree, edus: Iterable[int]) -> str:
    """The text of some EDUs, with a space in place of what is left out between them."""
    runs = groupby(enumerate(sorted(edus)), lambda pair: pair[1] - pair[0])
    ranges = ([tree.edus[edu] for _, edu in run] for _, run in runs)
    return " ".join(tree.text[run[0][0] : run[-1][1]] for run in ranges)


class Statements:
    """The arcs of a tree that lie inside a sentence, or join the parts of one unit."""

    def __init__(self, tree: Tree) -> None:
        self.tree, self.texts = tree, tree.edu_texts
        self.sentences = [own for own in find_sentences(tree) for _ in own]
        self._labels = [label or "" for label in tree.relations]
        self._is_part = list(map(_SAME_UNIT.match, self._labels))
        self._lists = {
            own.start - 1: own
            for block, own in reversed(find_blocks(tree))
            if block.kind in ("list", "quotation")
            and COLON.match(self.texts[own.start - 1])
        }
        self._heads: dict[int, int] = {}
        self._children: list[list[int]] = [[] for _ in tree.edus]
        for edu, head in enumerate(tree.heads):
            is_inside = head in self.sentences[edu] or self._is_part[edu]
            if head is not None and head != edu and is_inside:
                self._heads[edu] = head
                self._children[head].append(edu)

    def around(self, edu: int, without: int) -> list[int]:
        """An EDU, its other same-unit parts, and what depends on them in the sentence.

        If that leads in to a list, the list is part of it.
        without: the other end of an arc, left out with all that lies beyond it.
        """
        while self._is_part[edu] and self._heads.get(edu, without) != without:
            edu = self._heads[edu]
        found = [edu]
        for node in found:
            found.extend(child for child in self._children[node] if child != without)
        lists = [self._lists[node] for node in found if node in self._lists]
        # In "You qualify if:", the parser may take one item for the condition.
        items = self._lists.get(self.sentences[without][-1], range(0))
        lists += [items] * (edu in items and is_limiting(self._labels[edu]))
        return sorted(set(found).union(*(own for own in lists if without not in own)))
