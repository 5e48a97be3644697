"""Cutting a tree down to its core."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from .blocks import LEAVES, edu_kinds, edu_ranges
from .limits import find_units
from .relations import is_binding, is_multinuclear
from .salience import count_words, find_terms, weigh_terms
from .tree import Tree, top_down

# A term that is less likely than this to be in a summary only pads one.
_PADDING = 0.08
_BEAM, _CANDIDATES = 64, 1000


def levels(tree: Tree) -> list[int]:
    """How far each EDU is from the core. An equal or a part of its head is no farther."""
    found = [0] * len(tree)
    for edu in top_down(tree.heads):
        head, relation = tree.heads[edu], tree.relations[edu] or ""
        if head is not None and head != edu:
            stays = is_binding(relation) or is_multinuclear(relation)
            found[edu] = found[head] + (not stays)
    return found


def summarize(
    tree: Tree,
    max_words: int,
    stop_words: Container[str] = (),
    *,
    sentences: bool = False,
) -> list[int]:
    """The EDUs, in order, that cover the weightiest terms in at most so many words.

    sentences: keep or drop each sentence whole.
    """
    if max_words < 0:
        raise ValueError(f"max_words must be 0 or more, not {max_words}.")
    units, needs = find_units(tree, sentences=sentences)
    texts, allowed = tree.edu_texts, _own_prose(tree)
    terms = [
        find_terms(text, stop_words) if edu in allowed else []
        for edu, text in enumerate(texts)
    ]
    costs = [0] * len(tree)
    unit_terms: list[list[str]] = [[] for _ in units]
    for edu in sorted(allowed):
        costs[units[edu]] += count_words(texts[edu])
        unit_terms[units[edu]] += terms[edu]
    candidates = list(map(Unit, costs, unit_terms, needs))
    kept = select(candidates, weigh_terms(tree, terms), max_words)
    return [edu for edu in sorted(allowed) if units[edu] in kept]


def _own_prose(tree: Tree) -> set[int]:
    """The EDUs that are not leaves, nor in a quoted mail unless no others are left."""
    kinds = edu_kinds(tree.blocks, tree.edus)
    prose = {edu for edu, kind in enumerate(kinds) if kind not in LEAVES}
    ranges = edu_ranges(tree.blocks, tree.edus)
    quoted = {edu for block, own in ranges if block.kind == "message" for edu in own}
    return prose - quoted or prose


class Unit(NamedTuple):
    """EDUs that are kept or dropped whole. `needs` is another unit that it must go with."""

    cost: int
    terms: list[str]
    needs: int | None


class _Choice(NamedTuple):
    """Some units. They and their terms are sets of bits, which are quick to copy."""

    value: float = 0.0
    cost: int = 0
    units: int = 0
    terms: int = 0


def select(
    units: Sequence[Unit], weights: Mapping[str, float], budget: int
) -> set[int]:
    """Units that are within the budget, have what they need, and cover weighty terms.

    A term counts once, so the best set is NP-hard to find. This is a beam search: it
    tries the densest units first, and keeps the best choice so far of each length.
    """
    if sum(unit.cost for unit in units) <= budget:
        return set(range(len(units)))
    bits = {term: bit for bit, term in enumerate(weights)}
    terms = [{bits[term]: weights[term] for term in unit.terms} for unit in units]

    def extend(choice: _Choice, index: int | None) -> _Choice | None:
        value, cost, chosen, covered = choice
        while index is not None and not chosen >> index & 1:
            if (cost := cost + units[index].cost) > budget:
                return None
            gain = 0.0
            for bit, weight in terms[index].items():
                if not covered >> bit & 1:
                    gain += weight
                    covered |= 1 << bit
            # Room that is left goes to a weak statement, but not to a stray word.
            least = gain / 100 if units[index].cost > 3 else 0
            value += max(gain - _PADDING * len(units[index].terms), least)
            chosen |= 1 << index
            index = units[index].needs
        return _Choice(value, cost, chosen, covered)

    order = [i for i, unit in enumerate(units) if 0 < unit.cost <= budget]
    order.sort(key=lambda i: -sum(terms[i].values()) / units[i].cost)
    beam = {0: _Choice()}
    for index in order[: max(_CANDIDATES, budget)]:
        for choice in list(beam.values()):
            if longer := extend(choice, index):
                length = -(-longer.cost * _BEAM // budget)
                if length not in beam or longer.value > beam[length].value:
                    beam[length] = longer
    best = max(beam.values(), key=lambda choice: (choice.value, -choice.cost))
    return {index for index in range(len(units)) if best.units >> index & 1}
