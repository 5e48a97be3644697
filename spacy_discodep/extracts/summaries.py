"""Summaries, and the levels to which the page prunes a tree."""

from collections.abc import Container
from heapq import heappop, heappush

from ..trees.blocks import LEAVES, edu_kinds, edu_ranges
from ..trees.relations import is_binding, is_multinuclear
from ..trees.tree import Tree, top_down
from .caveats import find_doubts, find_needs
from .salience import count_words, find_terms, weigh_answers, weigh_terms
from .statements import find_sentences
from .typography import STRUCK, find_blocks, overlapping

# A term that is less likely than this to be in a summary only pads one.
_PADDING = 0.08
# In words. Without a limit, a long chain of needs would take quadratic time.
_LONGEST_OPTION = 1000

Option = tuple[int, ...]


def levels(tree: Tree) -> list[int]:
    """How far each EDU is from the core. An equal of its head, or a limit, is no farther."""
    depths = [0] * len(tree)
    for edu in top_down(tree.heads):
        head, relation = tree.heads[edu], tree.relations[edu] or ""
        if head is not None and head != edu:
            stays = is_binding(relation) or is_multinuclear(relation)
            depths[edu] = depths[head] + (not stays)
    needs, found = find_needs(tree), {}
    for first in sorted(range(len(tree)), key=depths.__getitem__):
        stack: list[int | None] = [first]
        while stack:
            if (node := stack.pop()) is not None and node not in found:
                found[node] = depths[first]
                stack += [*needs[node], tree.heads[node]]
    return [found[edu] for edu in range(len(tree))]


def summarize(
    tree: Tree,
    max_words: int,
    stop_words: Container[str] = (),
    *,
    sentences: bool = False,
    query: str | None = None,
) -> list[int]:
    """The EDUs, in order, that cover the weightiest terms in at most so many words.

    sentences: keep or drop each sentence whole.
    """
    if max_words < 0:
        raise ValueError(f"max_words must be 0 or more, not {max_words}.")
    allowed = _own_prose(tree)
    texts = [text if i in allowed else "" for i, text in enumerate(tree.edu_texts)]
    costs = list(map(count_words, texts))
    if sum(costs) <= max_words:
        return sorted(allowed)
    terms = [find_terms(text, stop_words) for text in texts]
    weights = weigh_terms(tree, terms)
    answers = weigh_answers(tree, terms, find_terms(query or "", stop_words))
    for edu, worth in answers.items():  # Each is a term that outweighs the real ones.
        terms[edu].append(f"#{edu}")
        weights[f"#{edu}"] = 1000 * worth
    needs, doubts = find_needs(tree, sentences=sentences), find_doubts(tree)

    def option(edu: int) -> Option:
        found: set[int] = set()
        stack, cost = [edu, doubts.get(edu, edu)], 0
        while stack:
            if (edu := stack.pop()) not in found:
                cost += costs[edu]
                if cost > max_words or max(cost, len(found)) > _LONGEST_OPTION:
                    return ()
                found.add(edu)
                stack += needs[edu]
        return tuple(sorted(found))

    # But for the title, a heading comes only with its text.
    headings = (own for block, own in find_blocks(tree) if block.kind == "heading")
    options = set(map(option, allowed.difference(*(own for own in headings if own[0]))))
    return sorted(_select(options, costs, terms, weights, max_words) & allowed)


def _own_prose(tree: Tree) -> set[int]:
    """The EDUs that are not leaves or struck, nor in a quoted mail unless all are."""
    kinds = edu_kinds(tree.blocks, tree.edus)
    prose = {edu for edu, kind in enumerate(kinds) if kind not in LEAVES}
    bounds = [
        (tree.edus[own[0]][0], tree.edus[own[-1]][1]) for own in find_sentences(tree)
    ]
    starts, ends = {start for start, _ in bounds}, {end for _, end in bounds}
    for match in STRUCK.finditer(tree.text):
        if match.start() in starts and match.end() in ends:
            prose.difference_update(overlapping(tree.edus, *match.span()))
    ranges = edu_ranges(tree.blocks, tree.edus)
    quoted = {edu for block, own in ranges if block.kind == "message" for edu in own}
    return prose - quoted or prose


def _select(
    options: set[Option],
    costs: list[int],
    terms: list[list[str]],
    weights: dict[str, float],
    budget: int,
) -> set[int]:
    """Take the option that adds most for its length, until none fits. A term counts once."""
    chosen: set[int] = set()

    def rank(option: Option) -> tuple[float, int, Option]:
        new = [edu for edu in option if edu not in chosen]
        cost, own = sum(costs[i] for i in new), [t for i in new for t in terms[i]]
        gain = sum(weights[term] for term in dict.fromkeys(own))
        # Room that is left goes to a weak statement, but not to a stray word.
        worth = max(gain - _PADDING * len(own), gain / 100 if cost > 3 else 0)
        return -worth / (cost or 1) ** 0.5, cost, option

    queue = sorted(map(rank, options))
    while queue:
        worth, cost, option = ranked = rank(heappop(queue)[-1])
        if queue and ranked > queue[0]:
            heappush(queue, ranked)
        elif worth and cost <= budget:
            budget -= cost
            chosen.update(option)
            weights.update((term, 0) for edu in option for term in terms[edu])
    return chosen
