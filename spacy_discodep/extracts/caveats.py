"""What an extract must keep together, so that it claims no more than the text does.

An EDU *needs* another if it would mislead without it: "Take this medicine" needs "unless
you are pregnant". Needs come from the tree's arcs, from the wording of neighbouring
sentences, and from the layout.
"""

from collections.abc import Iterator
from itertools import chain, pairwise

from ..trees.relations import is_binding, is_kind_of, is_limiting, relation_family
from ..trees.signals import MARKER
from ..trees.tree import Tree, unit_starts
from . import wording
from .cautions import find_footnotes, find_warnings
from .salience import count_words
from .saying import has_saying_verb
from .statements import (
    find_lists,
    find_sentences,
    opens_line,
    sentence_of_each_edu,
    text_of,
)
from .stops import ends_with_stop
from .typography import (
    QUOTATION,
    STRUCK,
    Blocks,
    ends_with_colon,
    ends_with_pause,
    find_blocks,
    overlapping,
)

# An EDU, and another that it needs.
Need = tuple[int, int]

# The longer a sentence is, the likelier it is to make a point of its own, and the more it
# must show in order to count as a limit on the one before. These lengths are in words,
# and were chosen on the tuning texts of benchmarks/caveats.py.
_SHORT = 12  # It may be a limit with nothing to show it.
_BRIEF = 20  # It is one if it has a limiting label, or points back.
_LONG = 35  # It is one if it restricts or negates, in the present tense.


def find_needs(tree: Tree, *, sentences: bool = False) -> list[list[int]]:
    """Give, for each EDU, those that it must not be kept without. They have needs in turn.

    sentences: never leave out the end of a sentence, even if it only adds something.
    """
    all_sentences = find_sentences(tree)
    needs: list[list[int]] = [[] for _ in tree.edus]
    for sentence in all_sentences:
        optional = set() if sentences else _optional_endings(tree, sentence)
        for previous, edu in pairwise(sentence):
            needs[edu].append(previous)
            if edu not in optional:
                needs[previous].append(edu)

    sentence_of = sentence_of_each_edu(all_sentences)
    blocks = find_blocks(tree)
    for edu, needed in chain(
        _needs_of_arcs(tree),
        _needs_between_marks(tree),
        _needs_of_neighbours(tree, all_sentences),
        _needs_of_blocks(tree, blocks, sentence_of),
        _needs_of_lists(tree, blocks, sentence_of),
        _needs_of_cautions(tree, sentence_of),
        _needs_of_bare_headings(tree, blocks, all_sentences),
    ):
        if needed in sentence_of[edu]:
            needs[edu].append(needed)
        else:
            # Every EDU needs those before it in its sentence. So this makes any part of
            # the one sentence need the whole of the other.
            needs[sentence_of[edu][0]].append(sentence_of[needed][-1])
    return needs


def find_doubts(tree: Tree) -> dict[int, int]:
    """Map each EDU that a short next sentence may limit to the last EDU of that sentence.

    "You can double the dose. Ask your doctor first." Nothing shows that the second
    sentence is a limit. Unlike needs, doubts are followed for only one step, or a text
    of short sentences could not be cut at all.
    """
    paragraph_starts = unit_starts(tree.paragraphs)
    doubts = {}
    for previous, sentence in pairwise(find_sentences(tree)):
        is_short = count_words(text_of(tree, sentence)) <= _SHORT
        if is_short and sentence.start not in paragraph_starts:
            doubts.update(dict.fromkeys(previous, sentence[-1]))
    return doubts


def _optional_endings(tree: Tree, sentence: range) -> set[int]:
    """Give the EDUs from which on a sentence only adds something, and so may be left out."""
    text = text_of(tree, sentence)
    binders = (
        wording.RESTRICTION,
        wording.NEGATION,
        wording.CONDITION,
        wording.SUBORDINATION,
    )
    if any(binder.search(text) for binder in binders) or has_saying_verb(text.lower()):
        return set()
    endings = set()
    furthest_head = -1
    for edu in sentence:
        head = tree.heads[edu]
        if head is None or head not in sentence:
            continue
        furthest_head = max(furthest_head, head)
        # Nothing so far may depend on this EDU, or on a later one.
        if furthest_head < edu and _only_adds(tree, edu):
            endings.add(edu)
    return endings


def _only_adds(tree: Tree, edu: int) -> bool:
    """Tell whether an EDU starts with "because", or with ", and" or the like."""
    text = text_of(tree, range(edu, edu + 1))
    if wording.REASON.search(text):
        return True
    # What comes next in time may undo the rest: "He was charged, and then cleared."
    if is_kind_of(tree.relations[edu] or "", "sequence"):
        return False
    is_set_off = ends_with_pause(text_of(tree, range(edu - 1, edu)))
    return is_set_off and wording.ADDITION.search(text) is not None


def _needs_of_arcs(tree: Tree) -> Iterator[Need]:
    """Bind the two ends of each condition, contrast, concession, attribution or unit."""
    for edu, (head, label) in enumerate(zip(tree.heads, tree.relations, strict=True)):
        if head is not None and label and (is_binding(label) or is_limiting(label)):
            yield head, edu
            # A contrast that comes later is true without its head.
            if edu < head or relation_family(label) != "contrast":
                yield edu, head


def _needs_between_marks(tree: Tree) -> Iterator[Need]:
    """Keep each quotation whole, and each run of struck text."""
    for marked in chain(QUOTATION.finditer(tree.text), STRUCK.finditer(tree.text)):
        yield from _all_or_none(overlapping(tree.edus, *marked.span()))


def _all_or_none(edus: range) -> Iterator[Need]:
    for previous, edu in pairwise(edus):
        yield previous, edu
        yield edu, previous


def _needs_of_neighbours(tree: Tree, sentences: list[range]) -> Iterator[Need]:
    """Make a sentence need the next if that limits it, and the last if it leans on that."""
    paragraph_starts = unit_starts(tree.paragraphs)
    markers = {
        signal.start: signal.edu for signal in tree.signals if signal.kind == MARKER
    }
    for previous, sentence in pairwise(sentences):
        previous_text, text = text_of(tree, previous), text_of(tree, sentence)
        length = count_words(text)
        outward = [edu for edu in sentence if tree.heads[edu] not in sentence]
        labels = [tree.relations[edu] or "" for edu in outward]

        # A contrast's head is wrong more often than its label, so any head will do.
        has_limiting_label = length <= _BRIEF and any(map(is_limiting, labels))
        turns = has_limiting_label or wording.TURN.search(text) is not None
        limits = leans = turns or ends_with_colon(previous_text)
        if sentence.start not in paragraph_starts:
            start = tree.edus[sentence.start][0]
            # A marker such as "Conversely" that opens the sentence, and leads out of it.
            is_marked = start in markers and markers[start] in (
                None,
                *outward,
                *previous,
            )
            points_back = is_marked or wording.POINTS_BACK.search(text) is not None
            judges = any(label.lower().startswith("evaluation") for label in labels)
            if (
                points_back
                or wording.POINTS_AHEAD.search(previous_text)
                or QUOTATION.match(text)
            ):
                leans = True
            if length <= _BRIEF and (points_back or judges):
                limits = True
            if _restricts(text, length) or wording.ASSURANCE.search(previous_text):
                limits = True
        if leans:
            yield sentence.start, previous.start
        if limits:
            yield previous.start, sentence.start


def _restricts(text: str, length: int) -> bool:
    """Tell whether a sentence of so many words restricts or negates the one before."""
    if not (wording.RESTRICTION.search(text) or wording.NEGATION.search(text)):
        return False
    # A story goes on after "was not", where a rule stops at "is not".
    return length <= _BRIEF or (length <= _LONG and not wording.PAST_TENSE.search(text))


def _needs_of_blocks(
    tree: Tree, blocks: Blocks, sentence_of: list[range]
) -> Iterator[Need]:
    """Make each EDU need its headings, and what leads in to its block quotation."""
    for block, edus in blocks:
        if block.kind == "section":
            yield from ((edu, edus.start) for edu in edus)
        elif block.kind == "quotation" and edus.start > 0:
            lead_in = edus.start - 1
            lead_text = text_of(tree, sentence_of[lead_in])
            if ends_with_colon(lead_text):
                yield from ((edu, lead_in) for edu in edus)
                # "You pay if:" is not true with only some of what follows.
                if wording.CONDITION.search(lead_text):
                    yield from ((lead_in, edu) for edu in edus)


def _needs_of_lists(
    tree: Tree, blocks: Blocks, sentence_of: list[range]
) -> Iterator[Need]:
    """Keep a list whole, and with what leads in to it. Some items would read as all."""
    for items in find_lists(tree, blocks, sentence_of):
        yield from _all_or_none(items)
        yield items.start, max(items.start - 1, 0)


def _needs_of_cautions(tree: Tree, sentence_of: list[range]) -> Iterator[Need]:
    """Keep advice with its warnings and footnotes, and each of those with some of it."""
    for advice, warning in chain(
        find_warnings(tree, sentence_of), find_footnotes(tree)
    ):
        if advice and warning:
            yield from ((edu, warning.start) for edu in advice)
            yield from _all_or_none(warning)
            yield warning.start, advice[-1]


def _needs_of_bare_headings(
    tree: Tree, blocks: Blocks, sentences: list[range]
) -> Iterator[Need]:
    """Make each sentence need the short line above it, which may be a heading without marks.

    A short line straight after another may be an item under it, and so needs it too.
    """
    kinds: dict[int, str] = {}
    for block, edus in blocks:
        kinds.update(dict.fromkeys(edus, block.kind))
    heading = None  # The last EDU of the latest short line.
    in_front_matter = True
    for sentence in sentences:
        is_short_line = _is_short_line(tree, sentence, kinds)
        # The lines that open a text, such as its title and date, head no one part of it.
        if kinds.get(sentence.start) == "heading" or (
            in_front_matter and not is_short_line
        ):
            heading = None
            in_front_matter = False
        if heading is not None and (not is_short_line or heading == sentence.start - 1):
            yield sentence.start, heading
        if is_short_line:
            heading = sentence[-1]


def _is_short_line(tree: Tree, sentence: range, kinds: dict[int, str]) -> bool:
    """Tell whether a sentence looks like a heading, given the kind of each EDU's block."""
    text = text_of(tree, sentence)
    leads_in_to_block = (
        ends_with_colon(text) and kinds.get(sentence.stop) != "paragraph"
    )
    return (
        kinds.get(sentence.start) == "paragraph"
        and opens_line(tree, sentence.start)
        and not ends_with_stop(text)
        and count_words(text) <= _SHORT
        and not leads_in_to_block
    )
