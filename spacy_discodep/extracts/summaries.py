"""Summaries, and the levels to which the page prunes a tree.

A summary is chosen from *options*. An option is an EDU with all that it needs in order
not to mislead (caveats.py), and is worth the weight of its terms (salience.py).
"""

from collections.abc import Container
from heapq import heappop, heappush

from ..trees.blocks import LEAVES, edu_kinds, edu_ranges
from ..trees.relations import is_binding, is_multinuclear
from ..trees.tree import Tree, top_down
from .caveats import find_doubts, find_needs
from .quoting import Quoter
from .salience import count_words, find_terms, weigh_answers, weigh_terms
from .statements import find_sentences
from .typography import STRUCK, find_blocks, overlapping

# What stands in a summary's text for whatever is left out.
GAP = "[…]"
# A term that is less likely than this to be in a summary only pads one.
_PADDING = 0.08
# The most words in an option. Without a limit, a chain of needs would take quadratic time.
_LONGEST_OPTION = 1000
# A term weighs at most 1, so with this weight an answer to a query outweighs them all.
_ANSWER_WEIGHT = 1000

Option = tuple[int, ...]


def levels(tree: Tree) -> list[int]:
    """Give how far each EDU is from the core of the text, which has the level 0.

    An EDU is one level below its head, unless it is the head's equal. Whatever an EDU
    needs, such as a condition, is raised to that EDU's level.
    """
    depths = [0] * len(tree)
    for edu in top_down(tree.heads):
        head, relation = tree.heads[edu], tree.relations[edu] or ""
        if head is not None and head != edu:
            is_equal = is_binding(relation) or is_multinuclear(relation)
            depths[edu] = depths[head] if is_equal else depths[head] + 1

    needs = find_needs(tree)
    level_of: dict[int, int] = {}
    for shallowest in sorted(range(len(tree)), key=lambda edu: depths[edu]):
        stack: list[int | None] = [shallowest]
        while stack:
            needed = stack.pop()
            if needed is not None and needed not in level_of:
                level_of[needed] = depths[shallowest]
                stack += [*needs[needed], tree.heads[needed]]
    return [level_of[edu] for edu in range(len(tree))]


def summarize(
    tree: Tree,
    max_words: int,
    stop_words: Container[str] = (),
    *,
    sentences: bool = False,
    query: str | None = None,
) -> list[int]:
    """Choose the EDUs, in order, that cover the weightiest terms in at most so many words.

    stop_words: words, in lower case, that weigh nothing.
    sentences: keep or drop each sentence whole.
    query: keep what bears on this question first.
    """
    if max_words < 0:
        raise ValueError(f"max_words must be 0 or more, not {max_words}.")
    texts = _prose_texts(tree)
    prose = {edu for edu, text in enumerate(texts) if text}
    lengths = [count_words(text) for text in texts]
    if sum(lengths) <= max_words:
        return sorted(prose)

    terms = [find_terms(text, stop_words) for text in texts]
    weights = weigh_terms(tree, terms)
    answers = weigh_answers(tree, terms, find_terms(query or "", stop_words))
    for edu, worth in answers.items():
        # An answer counts as one more term, which only its EDU has.
        terms[edu].append(f"#{edu}")
        weights[f"#{edu}"] = _ANSWER_WEIGHT * worth
    options = _find_options(tree, lengths, max_words, sentences=sentences)
    return sorted(_select(options, lengths, terms, weights, max_words) & prose)


def summary_text(tree: Tree, kept: list[int]) -> str:
    """Quote a summary's EDUs on one line, without markup, and with GAP for all the rest.

    A summary of no EDUs has the empty text.
    """
    if not kept:
        return ""
    quoter = Quoter(tree)
    pieces = []
    quoted_up_to = 0
    for start, end in quoter.runs(tree.edus[edu] for edu in kept):
        if quoter.visible_text(quoted_up_to, start):
            pieces.append(GAP)
        pieces += quoter.quote_run(start, end).split()
        quoted_up_to = end
    if quoter.visible_text(quoted_up_to, len(tree.text)):
        pieces.append(GAP)
    return " ".join(pieces)


def why_empty(tree: Tree, max_words: int, *, sentences: bool = False) -> str:
    """Tell a user why `summarize` kept nothing of a text, and what would help.

    The reason goes on from "The summary is empty: ".
    """
    lengths = [count_words(text) for text in _prose_texts(tree)]
    total = sum(lengths)
    if total == 0:
        return "there is no prose, only code, tables, struck text or the like."
    options = _find_options(tree, lengths, total, sentences=sentences)
    sizes = (sum(lengths[edu] for edu in option) for option in options)
    shortest = min(sizes, default=total)
    if shortest <= max_words:
        return (
            f"the statements that fit in {max_words} words say too little to stand for "
            "the text. Allow more words."
        )
    return (
        f"no whole statement fits. The shortest has {shortest} words with all that "
        "limits it, so allow at least that many."
    )


def _prose_texts(tree: Tree) -> list[str]:
    """Give the text of each EDU, or "" for one that no summary keeps.

    Those are code and the other leaves, wholly struck sentences, and quoted mail, unless
    the mail has nothing else.
    """
    kinds = edu_kinds(tree.blocks, tree.edus)
    prose = {edu for edu, kind in enumerate(kinds) if kind not in LEAVES}

    sentences = find_sentences(tree)
    starts = {tree.edus[sentence[0]][0] for sentence in sentences}
    ends = {tree.edus[sentence[-1]][1] for sentence in sentences}
    for struck in STRUCK.finditer(tree.text):
        if struck.start() in starts and struck.end() in ends:
            prose.difference_update(overlapping(tree.edus, *struck.span()))

    unquoted = set(prose)
    for block, edus in edu_ranges(tree.blocks, tree.edus):
        if block.kind == "message":
            unquoted.difference_update(edus)
    allowed = unquoted or prose
    return [text if edu in allowed else "" for edu, text in enumerate(tree.edu_texts)]


def _find_options(
    tree: Tree, lengths: list[int], max_words: int, *, sentences: bool
) -> set[Option]:
    """Give each set of EDUs that can be kept without any others, and has room to be.

    lengths: the words of each EDU, or 0 for one that no summary keeps.
    """
    needs = find_needs(tree, sentences=sentences)
    doubts = find_doubts(tree)
    max_words = min(max_words, _LONGEST_OPTION)

    def with_needs(first: int) -> Option | None:
        members: set[int] = set()
        words = 0
        stack = [first, doubts.get(first, first)]
        while stack:
            edu = stack.pop()
            if edu not in members:
                words += lengths[edu]
                if words > max_words or len(members) > _LONGEST_OPTION:
                    return None
                members.add(edu)
                stack += needs[edu]
        return tuple(sorted(members))

    seeds = {edu for edu, length in enumerate(lengths) if length}
    for block, edus in find_blocks(tree):
        # The title may stand alone, but any other heading comes only with its text.
        if block.kind == "heading" and edus.start > 0:
            seeds.difference_update(edus)
    return {option for seed in seeds if (option := with_needs(seed))}


def _select(
    options: set[Option],
    lengths: list[int],
    terms: list[list[str]],
    weights: dict[str, float],
    budget: int,
) -> set[int]:
    """Keep taking the option that adds most weight for its length, until none fits.

    A term counts only the first time, so its entry in `weights` is then set to 0.
    """
    chosen: set[int] = set()

    def rank(option: Option) -> tuple[float, int, Option]:
        """Give a key that sorts the best option first, and the words that it adds."""
        new_edus = [edu for edu in option if edu not in chosen]
        new_terms = [term for edu in new_edus for term in terms[edu]]
        words = sum(lengths[edu] for edu in new_edus)
        gain = sum(weights[term] for term in dict.fromkeys(new_terms))
        # Room that is left goes to a weak statement, but not to a stray word or three.
        least_worth = gain / 100 if words > 3 else 0
        worth = max(gain - _PADDING * len(new_terms), least_worth)
        return -worth / max(words, 1) ** 0.5, words, option

    # Each choice changes the others' ranks, so an option is ranked again when its turn comes.
    queue = sorted(rank(option) for option in options)
    while queue:
        _, _, option = heappop(queue)
        current = rank(option)
        score, words, _ = current
        if queue and current > queue[0]:
            heappush(queue, current)
        elif score != 0 and words <= budget:
            budget -= words
            chosen.update(option)
            weights.update((term, 0) for edu in option for term in terms[edu])
    return chosen
