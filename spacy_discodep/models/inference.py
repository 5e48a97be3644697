"""From arc scores to one tree, for a document of any length."""

from collections.abc import Callable, Collection, Sequence
from itertools import groupby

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
    score: Callable[[Tensor, Tensor], Tensor],
    states: Tensor,
    places: Tensor,
    *,
    decoder: str,
    levels: Collection[str],
) -> tuple[Tensor, Tensor]:
    """The head of each EDU, and the probability of that head.

    Past EXACT_EDUS, blocks are parsed on their own, and then their roots are parsed as
    a document, so that time and memory stay linear.

    score: gives [dependent, head] scores for some rows of `states` and `places`.
    places: [edus, 3] EDU, sentence and paragraph numbers.
    """
    check_decoder(decoder)
    if len(states) <= EXACT_EDUS:
        return _decode(score(states, places), places, decoder, levels)
    heads = places.new_empty(len(states))
    probabilities = states.new_empty(len(states))
    own = torch.arange(len(states), device=states.device)
    for block in own.split(block_sizes(places.tolist(), BLOCK_EDUS)):
        scores = score(states[block], places[block])
        local, probabilities[block] = _decode(scores, places[block], decoder, levels)
        heads[block] = block[local]
    roots = own[heads == own]
    local, joined = find_tree(
        score, states[roots], places[roots], decoder=decoder, levels=levels
    )
    heads[roots] = roots[local]
    probabilities[roots] *= joined
    return heads, probabilities


def block_sizes(
    places: Sequence[Sequence[int]], limit: int, level: int = 2
) -> list[int]:
    """Pack whole paragraphs into blocks. One past the limit is cut up on its own.

    No block holds part of a unit beside something else, so joining the blocks by
    their roots keeps the hierarchical constraint.
    """
    sizes: list[int] = []
    room = 0
    for _, group in groupby(places, key=lambda place: place[level]):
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


def _decode(
    scores: Tensor, places: Tensor, decoder: str, levels: Collection[str]
) -> tuple[Tensor, Tensor]:
    units = dict(zip(LEVELS, places.T[1:], strict=True))
    if decoder == "right-branching":
        chain = right_branching(*(numbers.tolist() for numbers in units.values()))
        heads, probabilities = places.new_tensor(chain), scores.softmax(1)
    elif decoder == "mst":
        heads, probabilities = chu_liu_edmonds(scores[None])[0], scores.softmax(1)
    else:
        kept = levels if decoder == "hierarchical" else ()
        trees = TreeDistribution(
            scores[None],
            sentences=units["sentences"][None] if "sentences" in kept else None,
            paragraphs=units["paragraphs"][None] if "paragraphs" in kept else None,
        )
        heads, probabilities = trees.argmax[0], trees.marginals[0]
    return heads, probabilities.gather(1, heads[:, None]).squeeze(1).clamp(0, 1)
