"""From arc scores to one tree, for a document of any length."""

from collections.abc import Callable, Collection, Sequence
from itertools import groupby
from typing import NamedTuple, cast

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from .baselines import right_branching
from .batch import stack_squares
from .distribution import TreeDistribution
from .joint import best_bracketed_trees
from .spanning_tree import chu_liu_edmonds
from .spans import batch_span_marginals
from .warmup import count_pairs, without_stalling

DECODERS = ("hierarchical", "eisner", "mst", "right-branching")
LEVELS = ("sentences", "paragraphs")
# The most EDUs that are decoded as a whole, whose marginals take about 90 MB.
EXACT_EDUS = 1000
# The most EDUs in each of the blocks that a longer document is cut into.
BLOCK_EDUS = 250
# Bounds the memory of a batch on a GPU, where the decoder keeps charts of each pair.
PAIRS_PER_BATCH = 2**20
# What a unit of markup adds to a gap: more than a sentence and a paragraph together.
_MARKUP_LEVEL = 3


def check_decoder(decoder: str) -> None:
    """Raise a ValueError unless there is a decoder of this name."""
    if decoder not in DECODERS:
        raise ValueError(
            f"There is no decoder {decoder!r}. Choose from: {', '.join(DECODERS)}."
        )


class Decoded(NamedTuple):
    """A tree, as tensors with a value for each EDU."""

    heads: Tensor
    probabilities: Tensor
    # When each EDU's head takes it, from 1 for the innermost. It needs span scores.
    attachments: Tensor | None = None


class Scores(NamedTuple):
    """What a decoder reads of one document."""

    arcs: Tensor  # [dependent, head]
    # [edus, 3 or more]: EDU, sentence and paragraph numbers, and then any larger units.
    positions: Tensor
    spans: Tensor | None = None  # [first, last]


def plan_batches(sizes: Sequence[int]) -> list[list[int]]:
    """Group documents of similar length into batches, as lists of their indices.

    Args:
        sizes: The number of EDUs in each document.
    """

    def fits(size: int, batch: list[int]) -> bool:
        is_similar = size <= 2 * sizes[batch[0]]
        padded_pairs = size**2 * (len(batch) + 1)
        return is_similar and size <= EXACT_EDUS and padded_pairs <= PAIRS_PER_BATCH

    batches: list[list[int]] = []
    for i in sorted(range(len(sizes)), key=lambda i: sizes[i]):
        if batches and fits(sizes[i], batches[-1]):
            batches[-1].append(i)
        else:
            batches.append([i])
    return batches


def find_tree(decode: Callable[[Tensor], Decoded], positions: Tensor) -> Decoded:
    """Find one tree for a document of any length.

    Past EXACT_EDUS, blocks are parsed apart, and then their roots are parsed as a
    document, so that time and memory stay linear.

    Args:
        decode: Takes the numbers of some EDUs, and gives their tree as if they were the
            whole document.
        positions: As in Scores.
    """
    edus = torch.arange(len(positions), device=positions.device)
    if len(edus) <= EXACT_EDUS:
        return decode(edus)
    top_level = positions.shape[1] - 1
    blocks = edus.split(block_sizes(positions.tolist(), BLOCK_EDUS, top_level))
    trees = [decode(block) for block in blocks]
    heads = torch.cat(
        [block[tree.heads] for block, tree in zip(blocks, trees, strict=True)]
    )
    probabilities = torch.cat([tree.probabilities for tree in trees])

    roots = edus[heads == edus]
    top = find_tree(lambda rows: decode(roots[rows]), positions[roots])
    attachments = None
    if top.attachments is not None:
        attachments = torch.cat([cast(Tensor, tree.attachments) for tree in trees])
        # A block's root takes other blocks after its dependents inside the block.
        taken_before = heads.bincount()[roots[top.heads]] - 1
        attachments[roots] = (top.attachments + taken_before).where(
            top.attachments > 0, 0
        )
    heads[roots] = roots[top.heads]
    probabilities[roots] *= top.probabilities
    return Decoded(heads, probabilities, attachments)


def block_sizes(
    positions: Sequence[Sequence[int]], limit: int, level: int = 2
) -> list[int]:
    """Pack whole units into blocks of at most `limit` EDUs, and give the blocks' sizes.

    A unit past the limit is cut into blocks of its own. So no block holds part of a unit
    beside something else, and joining the blocks by their roots keeps the hierarchical
    constraint.

    Args:
        positions: As in Scores.
        level: The column of `positions` that numbers the units.
    """
    sizes: list[int] = []
    room = 0
    for _, group in groupby(positions, key=lambda position: position[level]):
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


def decode_trees(
    documents: Sequence[Scores],
    decoder: str,
    levels: Collection[str],
    *,
    by_marginals: bool = False,
    temperature: float = 1.0,
    span_weight: float = 0.0,
) -> list[Decoded]:
    """Give the tree that a decoder finds in each document.

    Args:
        decoder: One of DECODERS.
        levels: Those of LEVELS whose units the hierarchical decoder keeps connected.
        by_marginals: Have Eisner find the tree with the most arcs that are expected to
            be right, and not the likeliest tree. Documents with span scores always do.
        temperature: Divides the scores behind the probabilities. The tree stays the same.
        span_weight: What a right constituent is worth against a right arc.
    """
    check_decoder(decoder)
    with without_stalling(count_pairs([len(scores.arcs) for scores in documents])):
        if decoder in ("mst", "right-branching"):
            return [
                _decode_locally(scores, decoder, temperature) for scores in documents
            ]
        if decoder == "eisner":
            levels = ()
        return _decode_with_eisner(
            documents, levels, by_marginals, temperature, span_weight
        )


def _decode_with_eisner(
    documents: Sequence[Scores],
    levels: Collection[str],
    by_marginals: bool,
    temperature: float,
    span_weight: float,
) -> list[Decoded]:
    """Decode the documents as one padded batch, with marginals as the probabilities."""
    lengths = [len(scores.arcs) for scores in documents]
    arcs = stack_squares([scores.arcs for scores in documents])
    spans = [scores.spans for scores in documents if scores.spans is not None]
    gaps = pad_sequence([find_gaps(scores.positions, levels) for scores in documents]).T

    if by_marginals or spans:
        marginals = _marginals_at({temperature, 1.0}, arcs, lengths, gaps)
        # No gain on other arcs or spans may bring in an arc that was ruled out.
        most_gain = max(lengths) * (1 + span_weight)
        gains = marginals[1.0].masked_fill(marginals[1.0] == 0, -most_gain)
    else:
        marginals = _marginals_at({temperature}, arcs, lengths, gaps)
        gains = arcs

    if spans:
        span_gains = span_weight * batch_span_marginals(stack_squares(spans), lengths)
        heads, attachments = best_bracketed_trees(gains, span_gains, lengths, gaps)
    else:
        heads = TreeDistribution(gains, lengths=lengths, gaps=gaps).argmax
        attachments = None
    probabilities = pick(marginals[temperature], heads).clamp(0, 1)
    return [
        Decoded(
            heads[doc, :n],
            probabilities[doc, :n],
            None if attachments is None else attachments[doc, :n],
        )
        for doc, n in enumerate(lengths)
    ]


def _marginals_at(
    temperatures: Collection[float], arcs: Tensor, lengths: list[int], gaps: Tensor
) -> dict[float, Tensor]:
    """Give the marginals [batch, dependent, head] at each temperature, from one pass."""
    copies = len(temperatures)
    trees = TreeDistribution(
        torch.cat([arcs / temperature for temperature in temperatures]),
        lengths=lengths * copies,
        gaps=gaps.repeat(copies, 1),
    )
    return dict(zip(temperatures, trees.marginals.chunk(copies), strict=True))


def _decode_locally(scores: Scores, decoder: str, temperature: float) -> Decoded:
    """Decode without marginals, so that a head's probability is its share of a softmax."""
    if decoder == "mst":
        heads = chu_liu_edmonds(scores.arcs[None])[0]
    else:
        heads = chain(scores.positions)
    return Decoded(heads, pick((scores.arcs / temperature).softmax(1), heads))


def find_gaps(positions: Tensor, levels: Collection[str]) -> Tensor:
    """Give the `gaps` [..., edus] of TreeDistribution: how large a unit starts at each EDU.

    Args:
        positions: [..., edus, 3 or more], as in Scores.
        levels: Those of LEVELS that count. The units of a text's markup always do.
    """
    opens = positions.diff(dim=-2, prepend=positions[..., :1, :]) != 0
    columns = [column for column, level in enumerate(LEVELS, 1) if level in levels]
    return opens[..., columns].sum(-1) + _MARKUP_LEVEL * opens[..., 3:].sum(-1)


def chain(positions: Tensor) -> Tensor:
    """Give the heads [edus] of the right-branching tree, for positions as in Scores."""
    sentences, paragraphs = positions.T[1:3].tolist()
    return positions.new_tensor(right_branching(sentences, paragraphs))


def pick(arcs: Tensor, heads: Tensor) -> Tensor:
    """Give the values [..., edus] of a tree's arcs, out of those [..., dependent, head]."""
    return arcs.gather(-1, heads[..., None]).squeeze(-1)
