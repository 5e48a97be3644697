"""Sentences, and the EDUs that make up a statement in one."""

from collections.abc import Iterable
from itertools import pairwise

from ..trees.relations import is_limiting, is_same_unit
from ..trees.tree import Tree, unit_starts
from .lists import find_lettered_lists
from .stops import ends_with_stop, find_unpunctuated
from .typography import (
    LINE_END,
    Blocks,
    ends_with_colon,
    find_blocks,
    overlapping,
)


def opens_line(tree: Tree, edu: int) -> bool:
    """Tell whether an EDU is the first on its line."""
    if edu == 0:
        return True
    gap_start, gap_end = tree.edus[edu - 1][1], tree.edus[edu][0]
    return LINE_END.search(tree.text, gap_start, gap_end) is not None


def sentence_starts(tree: Tree) -> set[int]:
    """Give the EDUs that open a sentence, by the tree or else by punctuation."""
    if tree.sentences is not None:
        return unit_starts(tree.sentences)
    texts = tree.edu_texts
    starts = {
        edu for edu in range(len(tree)) if edu == 0 or ends_with_stop(texts[edu - 1])
    }
    return starts | unit_starts(tree.paragraphs)


def find_sentences(tree: Tree) -> list[range]:
    """Give the EDUs of each sentence.

    A predicted break counts only if the punctuation or the layout confirms it, since a
    wrong one would let an extract keep half of a sentence. In a paragraph that has no
    punctuation, the prediction is all that there is.
    """
    texts = tree.edu_texts
    paragraph_starts = unit_starts(tree.paragraphs)
    unpunctuated = set().union(*find_unpunctuated(texts, paragraph_starts))
    starts = [
        edu
        for edu in sorted(sentence_starts(tree))
        if edu == 0
        or edu in paragraph_starts
        or edu in unpunctuated
        or ends_with_stop(texts[edu - 1])
        or (opens_line(tree, edu) and not texts[edu][0].islower())
    ]
    return [range(start, end) for start, end in pairwise([*starts, len(tree)])]


def sentence_of_each_edu(sentences: Iterable[range]) -> list[range]:
    """Give a list in which to look up the sentence that an EDU is in."""
    return [sentence for sentence in sentences for _ in sentence]


def text_of(tree: Tree, edus: range) -> str:
    """Give the text of a run of EDUs, such as a sentence, as it was written."""
    return tree.text[tree.edus[edus[0]][0] : tree.edus[edus[-1]][1]]


def join_edus(tree: Tree, edus: Iterable[int]) -> str:
    """Give the text of some EDUs, with a space in place of what is left out."""
    runs: list[range] = []
    for edu in sorted(edus):
        first = runs.pop().start if runs and runs[-1].stop == edu else edu
        runs.append(range(first, edu + 1))
    return " ".join(text_of(tree, run) for run in runs)


def find_lists(tree: Tree, blocks: Blocks, sentence_of: list[range]) -> list[range]:
    """Give the EDUs of each list, whether its items have bullets, numbers or letters.

    blocks, sentence_of: as from `find_blocks` and `sentence_of_each_edu`.
    """
    lists = [edus for block, edus in blocks if block.kind == "list"]
    for start, end in find_lettered_lists(tree.text):
        if edus := overlapping(tree.edus, start, end):
            lists.append(range(edus.start, sentence_of[edus[-1]].stop))
    return lists


class Statements:
    """Grows either end of an arc into a statement that can be read alone.

    An EDU is often a fragment, such as "because the rain" in "because the rain | that
    comes in May | did not arrive". Its statement is all three.

    Attributes:
        tree: the tree.
        texts: the text of each EDU.
        sentences: for each EDU, the EDUs of its sentence.
    """

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.texts = tree.edu_texts
        self.sentences = sentence_of_each_edu(find_sentences(tree))
        self._labels = [label or "" for label in tree.relations]
        self._list_after = lists_by_lead_in(tree)
        # A statement grows along the arcs that stay in a sentence or join a unit's parts.
        self._heads: dict[int, int] = {}
        self._children: list[list[int]] = [[] for _ in tree.edus]
        for edu, head in enumerate(tree.heads):
            if head is None or head == edu:
                continue
            if head in self.sentences[edu] or is_same_unit(self._labels[edu]):
                self._heads[edu] = head
                self._children[head].append(edu)

    def around(self, edu: int, without: int) -> list[int]:
        """Give the EDUs, in order, of the statement that an EDU is the core of.

        They are the EDU, its other same-unit parts, what depends on them in the
        sentence, and any list that they lead in to.

        without: the other end of the arc, which is left out with all that lies beyond it.
        """
        core = self._first_part(edu, without)
        members = [core]
        for member in members:  # It grows as it is read.
            members += [child for child in self._children[member] if child != without]

        lists = [self._list_after[i] for i in members if i in self._list_after]
        # After "You qualify if:", the parser may take a single item for the condition.
        other_ends_list = self._list_after.get(self.sentences[without][-1], range(0))
        if core in other_ends_list and is_limiting(self._labels[core]):
            lists.append(other_ends_list)
        for items in lists:
            if without not in items:
                members += items
        return sorted(set(members))

    def _first_part(self, edu: int, without: int) -> int:
        """Follow same-unit arcs up to the EDU that they continue, but not to `without`."""
        while is_same_unit(self._labels[edu]):
            head = self._heads.get(edu)
            if head is None or head == without:
                break
            edu = head
        return edu


def lists_by_lead_in(tree: Tree) -> dict[int, range]:
    """Map each EDU that ends in a colon to the list or block quotation that follows it."""
    texts = tree.edu_texts
    sentence_of = sentence_of_each_edu(find_sentences(tree))
    blocks = find_blocks(tree)
    quotations = [edus for block, edus in blocks if block.kind == "quotation"]
    lists: dict[int, range] = {}
    # Of two that start together, the outer one is longer, and is the one that stays.
    for edus in sorted(find_lists(tree, blocks, sentence_of) + quotations, key=len):
        lead_in = edus.start - 1
        if lead_in >= 0 and ends_with_colon(texts[lead_in]):
            lists[lead_in] = edus
    return lists
