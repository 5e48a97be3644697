"""Cutting a tree down to its core: the tree knapsack of Hirao et al. (2013)."""

from collections import Counter
from collections.abc import Container, Sequence

import numpy
import regex

from .relations import is_binding, is_multinuclear
from .tree import Tree, top_down

_SPACELESS = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(rf"[{_SPACELESS}]\p{{P}}*|[^\s{_SPACELESS}]+")
_TERM = regex.compile(rf"(?V1)[{_SPACELESS}]|[\w--[{_SPACELESS}]]+")


def count_words(text: str) -> int:
    """As a word processor counts: by spaces, and by characters in Chinese and Japanese."""
    return len(_WORD.findall(text))


def levels(tree: Tree) -> list[int]:
    """How far each EDU is from the core. An equal or a part of its head is no farther."""
    found = [0] * len(tree)
    for edu in top_down(tree.heads):
        head, relation = tree.heads[edu], tree.relations[edu] or ""
        if head is not None and head != edu:
            stays = is_binding(relation) or is_multinuclear(relation)
            found[edu] = found[head] + (not stays)
    return found


def summarize(tree: Tree, max_words: int, stop_words: Container[str] = ()) -> list[int]:
    """The EDUs, in order, of the heaviest rooted subtree that has at most so many words."""
    if max_words < 0:
        raise ValueError(f"max_words must be 0 or more, not {max_words}.")
    # EDUs that stand or fall together become one node, numbered as the topmost of them.
    nodes = list(range(len(tree)))
    parents: list[int | None] = [None] * len(tree)
    costs, weights = [0] * len(tree), [0.0] * len(tree)
    own = _weigh(tree, stop_words)
    texts = tree.edu_texts
    for edu in top_down(tree.heads):
        head = tree.heads[edu]
        if head is not None and head != edu:
            parents[edu] = nodes[head]
            if is_binding(tree.relations[edu] or ""):
                nodes[edu] = nodes[head]
        costs[nodes[edu]] += count_words(texts[edu])
        weights[nodes[edu]] += own[edu]
    kept = knapsack(parents, costs, weights, max_words)
    return [edu for edu, node in enumerate(nodes) if node in kept]


def knapsack(
    parents: Sequence[int | None],
    costs: Sequence[int],
    weights: Sequence[float],
    budget: int,
) -> set[int]:
    """The heaviest set of nodes that is within the budget, and holds each one's parent.

    Nodes are taken children first, so that a subtree is a run that ends with its top.
    Each is either added to the best of the nodes before it, or skipped with its run.
    """
    budget = min(budget, sum(costs))
    order, sizes = _postorder(parents)
    best = numpy.zeros(budget + 1)
    before: list[tuple[int, numpy.ndarray]] = []  # `best` where each open run starts.
    taken = []
    for place, node in enumerate(order):
        if sizes[node] == 1:
            before.append((place, best))
        while before[-1][0] > place + 1 - sizes[node]:
            before.pop()
        with_node = numpy.full_like(best, -numpy.inf)
        with_node[costs[node] :] = (
            best[: max(0, len(best) - costs[node])] + weights[node]
        )
        taken.append(numpy.packbits(with_node >= before[-1][1]))
        best = numpy.maximum(with_node, before[-1][1])
    kept, place = set(), len(order) - 1
    while place >= 0:
        node = order[place]
        if taken[place][budget // 8] >> (7 - budget % 8) & 1:
            kept.add(node)
            budget -= costs[node]
            place -= 1
        else:
            place -= sizes[node]
    return kept


def _postorder(parents: Sequence[int | None]) -> tuple[list[int], list[int]]:
    """The nodes with each after its subtree, and the size of each one's subtree."""
    children: list[list[int]] = [[] for _ in parents]
    stack: list[int] = []
    for node, parent in enumerate(parents):
        (stack if parent is None else children[parent]).append(node)
    order = []
    while stack:
        order.append(stack.pop())
        stack += children[order[-1]]
    sizes = [1] * len(parents)
    for node in reversed(order):
        sizes[node] += sum(sizes[child] for child in children[node])
    return order[::-1], sizes


def _weigh(tree: Tree, stop_words: Container[str]) -> list[float]:
    """How often an EDU's terms occur in the document, divided by its level."""
    terms = [
        [term for term in _TERM.findall(text.lower()) if term not in stop_words]
        for text in tree.edu_texts
    ]
    counts = Counter(term for own in terms for term in own)
    return [
        (1 + sum(counts[term] for term in set(own))) / (1 + level)
        for own, level in zip(terms, levels(tree), strict=True)
    ]
