"""What an extract must keep together, so that it claims no more than the text does.

The tree's conditions, contrasts and concessions bind. A parser misses many of them
between sentences, so English words of grammar bind too, and so does mere doubt.
"""

from collections.abc import Iterator
from itertools import chain, pairwise

import regex

from ..trees.relations import is_binding, is_kind_of, is_limiting, relation_family
from ..trees.signals import MARKER
from ..trees.tree import Tree, unit_starts
from .salience import count_words
from .saying import has_saying_verb
from .statements import find_sentences, join_edus, opens_line
from .typography import (
    QUOTATION,
    STRUCK,
    ends_sentence,
    ends_with_colon,
    ends_with_pause,
    find_blocks,
    overlapping,
)

Need = tuple[int, int]

# In words. The longer a sentence is, the likelier it is to make a point of its own.
_SHORT, _BRIEF, _LONG = 12, 20, 35


def _words(choices: str) -> regex.Pattern[str]:
    """A pattern for whole words, which "^" holds to the start of the text."""
    choices = choices.replace(" ", r"[\s>]+").replace("^", r"(?<=^[\W\d_]{0,20})")
    return regex.compile(rf"(?i)(?<![^\W_])(?:{choices})(?![^\W_])")


_PROVISOS = (
    r"unless|except\w*|exclud\w+|provid(?:ed|ing) (?:that|you|it|they)|assuming|barring"
    "|(?:as|so) long as|on (?:the )?condition|in case|in the event|subject to|apart from"
)
_RESTRICTION = _words(f"{_PROVISOS}|if|only|until|must")
_NEGATION = _words(r"not|no|never|nor|neither|none|nothing|cannot|\w+n['’]t")
_CONDITION = _words(f"{_PROVISOS}|if|only|must|when(?:ever)?|once|where|provided|who")
_TURN = _words(
    "however|nevertheless|nonetheless|otherwise|instead|though(?=[.,])"
    "|^(?:but|yet|still|or|even so|that said|in (?:fact|reality)|on the other hand"
    f"|despite th(?:is|at)|only|not|if not|provided|{_PROVISOS})"
)
_POINTS_BACK = _words(r"^th(?:is|at|ese|ose)|^(?:\w+ ){1,4}(?:this|that|so)(?=[.,])")
_POINTS_ON = _words("the following|the next (?:step|line|sentence)|below|follows")
_ADDITION = _words("^(?:and|so|including|such as|for (?:example|instance))")
_ASSURANCE = _words("you (?:can|may)|safe|harmless|free of|is free")
_PAST = _words("was|were|had|did")
_REASON = _words("^because")
_BINDER = _words("but|yet|(?:al)?though|wh(?:ile|ereas|ose|ich)|that|according")


def find_needs(tree: Tree, *, sentences: bool = False) -> list[list[int]]:
    """For each EDU, those that it must not be kept without. They have needs in turn.

    sentences: never leave out the end of one.
    """
    texts, found = tree.edu_texts, find_sentences(tree)
    needs: list[list[int]] = [[] for _ in texts]
    for own in found:
        stops = set() if sentences else set(_stops(tree, texts, own))
        for edu in own[1:]:
            needs[edu].append(edu - 1)
            needs[edu - 1] += [] if edu in stops else [edu]
    sentence_of = [own for own in found for _ in own]
    pairs = chain(_ties(tree), _neighbours(tree, found), _frames(tree, found))
    for edu, other in pairs:
        if other in sentence_of[edu]:
            needs[edu].append(other)
        else:
            needs[sentence_of[edu][0]].append(sentence_of[other][-1])
    return needs


def find_doubts(tree: Tree) -> dict[int, int]:
    """Each EDU that the next sentence may limit though nothing shows it, with the end of that.

    "You can double the dose. Ask your doctor first." If these were needs, a text of short
    sentences could not be cut at all.
    """
    paragraphs = unit_starts(tree.paragraphs)
    return {
        edu: own[-1]
        for last, own in pairwise(find_sentences(tree))
        if own.start not in paragraphs and count_words(join_edus(tree, own)) <= _SHORT
        for edu in last
    }


def _ties(tree: Tree) -> Iterator[Need]:
    """What arcs bind, and what lies between a pair of marks."""
    for edu, (head, label) in enumerate(zip(tree.heads, tree.relations, strict=True)):
        if head is not None and label and (is_binding(label) or is_limiting(label)):
            yield head, edu
            # A contrast that comes later is true without its head.
            if edu < head or relation_family(label) != "contrast":
                yield edu, head
    for match in chain(QUOTATION.finditer(tree.text), STRUCK.finditer(tree.text)):
        for edu in overlapping(tree.edus, *match.span())[1:]:
            yield from ((edu, edu - 1), (edu - 1, edu))


def _neighbours(tree: Tree, sentences: list[range]) -> Iterator[Need]:
    """A sentence needs the next if that limits it, and the last if it leans on that."""
    paragraphs = unit_starts(tree.paragraphs)
    markers = {own.start: own.edu for own in tree.signals if own.kind == MARKER}
    for last, own in pairwise(sentences):
        before, text = join_edus(tree, last), join_edus(tree, own)
        outward = [edu for edu in own if tree.heads[edu] not in own]
        labels = [tree.relations[edu] or "" for edu in outward]
        is_brief = (size := count_words(text)) <= _BRIEF
        # A contrast's head is wrong more often than its label.
        turns = _TURN.search(text) or (is_brief and any(map(is_limiting, labels)))
        limits = leans = bool(turns or ends_with_colon(before))
        if own.start not in paragraphs:
            marked = markers.get(tree.edus[own.start][0], -1) in (None, *outward, *last)
            refers = marked or _POINTS_BACK.search(text)
            leans |= bool(refers or _POINTS_ON.search(before) or QUOTATION.match(text))
            judges = any(label.lower().startswith("evaluation") for label in labels)
            restricts = _RESTRICTION.search(text) or _NEGATION.search(text)
            limits |= bool(is_brief and (refers or judges or restricts))
            # A story goes on after "was not", where a rule stops at "is not".
            limits |= bool(restricts and size <= _LONG and not _PAST.search(text))
            limits |= bool(_ASSURANCE.search(before))
        if leans:
            yield own.start, last.start
        if limits:
            yield last.start, own.start


def _frames(tree: Tree, sentences: list[range]) -> Iterator[Need]:
    """Each EDU with its headings, the items that it is in, and what leads in to its list."""
    texts = [text for own in sentences for text in [join_edus(tree, own)] * len(own)]
    kinds: dict[int, str] = {}
    for block, own in find_blocks(tree):
        kinds.update(dict.fromkeys(own, block.kind))
        lead = max(own.start - 1, 0)
        leads_in = block.kind in ("list", "quotation") and ends_with_colon(texts[lead])
        if block.kind in ("section", "entry"):
            yield from ((edu, own.start) for edu in own)
        if leads_in or block.kind == "list":
            yield from ((edu, lead) for edu in own)
        if leads_in and _CONDITION.search(texts[lead]):
            yield from ((lead, edu) for edu in own)
    # A short line with no full stop may be a heading without marks, or an item under one.
    line, in_front = None, True
    for own in sentences:
        kind, text = kinds.get(own.start), texts[own.start]
        is_line = kind == "paragraph" and opens_line(tree, own.start)
        is_line &= not ends_sentence(text) and count_words(text) <= _SHORT
        is_line &= kinds.get(own.stop) == kind or not ends_with_colon(text)
        # Those that open a text, such as its title and date, can't be mistaken for others.
        if kind == "heading" or (in_front and not is_line):
            line, in_front = None, False
        if line is not None and (not is_line or line == own.start - 1):
            yield own.start, line
        line = own[-1] if is_line else line


def _stops(tree: Tree, texts: list[str], sentence: range) -> Iterator[int]:
    """The EDUs that only add to what is before them, so that the sentence may stop there."""
    text = join_edus(tree, sentence)
    if any(p.search(text) for p in (_RESTRICTION, _NEGATION, _CONDITION, _BINDER)):
        return
    if has_saying_verb(text.lower()):
        return
    last_head = -1
    for edu in sentence:
        head = tree.heads[edu]
        if head is not None and head in sentence:
            adds = _ADDITION.search(texts[edu]) and ends_with_pause(texts[edu - 1])
            # What comes next in time may undo it: "He was charged, and then cleared."
            adds = adds and not is_kind_of(tree.relations[edu] or "", "sequence")
            if max(head, last_head) < edu and (adds or _REASON.search(texts[edu])):
                yield edu
            last_head = max(last_head, head)
