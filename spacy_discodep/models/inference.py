"""From arc scores to one tree, for a document of any length."""

from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from typing import Any

import torch
from torch import Tensor

from ..decoding import TreeDistribution, chu_liu_edmonds, right_branching

DECODERS = ("hierarchical", "eisner", "mst", "right-branching")
LEVELS = ("sentences", "paragraphs")
EXACT_EDUS = 1000
BLOCK_EDUS = 250


def check_decoder(decoder: str) -> None:
    if decoder not in DECODERS:
        raise ValueError(
            f"There is no decoder {decoder!r}. Choose from: {', '.join(DECODERS)}."
        )


def find_tree(
    decode: Callable[[Tensor], tuple[Tensor, Tensor]], positions: Tensor
) -> tuple[Tensor, Tensor]:
    """The head of each EDU, and the probability of that head.

    Past EXACT_EDUS, blocks are parsed on their own, and then their roots are parsed as
    a document, so that time and memory stay linear.

    decode: gives the same for some of the EDUs, as if they were the whole document.
    positions: [edus, 3] EDU, sentence and paragraph numbers.
    """
    own = torch.arange(len(positions), device=positions.device)
    if len(positions) <= EXACT_EDUS:
        return decode(own)
    heads = torch.empty_like(own)
    probabilities = torch.empty(len(positions), device=positions.device)
    for block in own.split(block_sizes(positions.tolist(), BLOCK_EDUS)):
        local, probabilities[block] = decode(block)
        heads[block] = block[local]
    roots = own[heads == own]
    local, joined = find_tree(lambda rows: decode(roots[rows]), positions[roots])
    heads[roots] = roots[local]
    probabilities[roots] *= joined
    return heads, probabilities


def block_sizes(
    positions: Sequence[Sequence[int]], limit: int, level: int = 2
) -> list[int]:
    """Pack whole paragraphs into blocks. One past the limit is cut up on its own.

    No block holds part of a unit beside something else, so joining the blocks by
    their roots keeps the hierarchical constraint.
    """
    sizes: list[int] = []
    room = 0
    for _, group in groupby(positions, key=lambda place: place[level]):
        unit = list(group)
        if len(unit) > limit:
            sizes += block_sizes(unit, limit, level - 1)
            room = 0
        elif len(unit) <= room:
            sizes[-1] += len(unit)
            room -= len(unit)
        else:
            sizes.append(len(unit))
            room = limit - len(unit)
    return sizes


def decode_arcs(
    scores: Tensor,
    positions: Tensor,
    decoder: str,
    levels: Collection[str],
    *,
    by_marginals: bool = False,
    temperature: float = 1.0,
) -> tuple[Tensor, Tensor]:
    """The heads that a decoder finds in [dependent, head] scores, and their probabilities.

    by_marginals: have Eisner find the tree with the most arcs that are expected to be right.
    temperature: divides the scores behind the probabilities. The tree stays the same.
    """
    check_decoder(decoder)
    tempered = scores / temperature
    if decoder == "right-branching":
        heads, probabilities = chain(positions), tempered.softmax(1)
    elif decoder == "mst":
        heads, probabilities = chu_liu_edmonds(scores[None])[0], tempered.softmax(1)
    else:
        units = constraints(positions, levels if decoder == "hierarchical" else ())
        probabilities = TreeDistribution(tempered[None], **units).marginals[0]
        trees = TreeDistribution(scores[None], **units)
        if by_marginals:
            # No gain on other arcs may bring in one that was ruled out.
            gains = trees.marginals.masked_fill(trees.marginals == 0, -len(scores))
            trees = TreeDistribution(gains, **units)
        heads = trees.argmax[0]
    return heads, pick(probabilities, heads).clamp(0, 1)


def constraints(positions: Tensor, levels: Collection[str]) -> dict[str, Any]:
    """The arguments that make a decoder keep these levels whole, for a batch of one."""
    units = zip(LEVELS, positions.T[1:], strict=True)
    return {level: numbers[None] for level, numbers in units if level in levels}


def chain(positions: Tensor) -> Tensor:
    """The heads of the right-branching tree."""
    return positions.new_tensor(right_branching(*positions.T[1:].tolist()))


def pick(arcs: Tensor, heads: Tensor) -> Tensor:
    """[edus]: of values for each [dependent, head], those of a tree's arcs."""
    return arcs.gather(1, heads[:, None]).squeeze(1)
