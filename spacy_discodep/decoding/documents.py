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
from .eisner_numba import sum_trees_kernel
from .jit import compiling_once_it_pays
from .joint import best_bracketed_trees
from .spanning_tree import chu_liu_edmonds
from .spans import batch_span_marginals

DECODERS = ("hierarchical", "eisner", "mst", "right-branching")
LEVELS = ("sentences", "paragraphs")
EXACT_EDUS = 1000
BLOCK_EDUS = 250
# Bounds the memory of a batch on a GPU, where the decoder keeps charts of each pair.
PAIRS_PER_BATCH = 2**20


def check_decoder(decoder: str) -> None:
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
    positions: Tensor  # EDU, sentence and paragraph numbers, and then any larger units.
    spans: Tensor | None = None  # [first, last]


def plan_batches(sizes: Sequence[int]) -> list[list[int]]:
    """Group documents of similar length, by their numbers, under a cap on padded pairs."""
    batches: list[list[int]] = []
    for i in sorted(range(len(sizes)), key=sizes.__getitem__):
        fits = batches and (
            sizes[i] <= min(EXACT_EDUS, 2 * sizes[batches[-1][0]])
            and sizes[i] ** 2 * (len(batches[-1]) + 1) <= PAIRS_PER_BATCH
        )
        if fits:
            batches[-1].append(i)
        else:
            batches.append([i])
    return batches


def find_tree(decode: Callable[[Tensor], Decoded], positions: Tensor) -> Decoded:
    """One tree for a document of any length.

    Past EXACT_EDUS, blocks are parsed on their own, and then their roots are parsed as
    a document, so that time and memory stay linear.

    decode: gives the tree of some of the EDUs, as if they were the whole document.
    positions: as in Scores.
    """
    own = torch.arange(len(positions), device=positions.device)
    if len(positions) <= EXACT_EDUS:
        return decode(own)
    blocks = own.split(
        block_sizes(positions.tolist(), BLOCK_EDUS, positions.shape[1] - 1)
    )
    parts = [decode(block) for block in blocks]
    heads = torch.cat([b[part.heads] for b, part in zip(blocks, parts, strict=True)])
    probabilities = torch.cat([part.probabilities for part in parts])
    roots = own[heads == own]
    top = find_tree(lambda rows: decode(roots[rows]), positions[roots])
    attachments = None
    if top.attachments is not None:
        attachments = torch.cat([cast(Tensor, part.attachments) for part in parts])
        # A block's root takes other blocks after the dependents in its own.
        taken = heads.bincount()[roots[top.heads]] - 1
        attachments[roots] = (top.attachments + taken) * (top.attachments > 0)
    heads[roots] = roots[top.heads]
    probabilities[roots] *= top.probabilities
    return Decoded(heads, probabilities, attachments)


def block_sizes(
    positions: Sequence[Sequence[int]], limit: int, level: int = 2
) -> list[int]:
    """Pack whole units of a level into blocks. One past the limit is cut up on its own.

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


def decode_trees(
    documents: Sequence[Scores],
    decoder: str,
    levels: Collection[str],
    *,
    by_marginals: bool = False,
    temperature: float = 1.0,
    span_weight: float = 0.0,
) -> list[Decoded]:
    """The tree that a decoder finds in each document. Eisner takes them as one batch.

    by_marginals: have Eisner find the tree with the most arcs that are expected to be right.
    temperature: divides the scores behind the probabilities. The tree stays the same.
    span_weight: what a right constituent is worth against a right arc, given span scores.
    """
    check_decoder(decoder)
    if decoder in ("mst", "right-branching"):
        return [_decode_locally(scores, decoder, temperature) for scores in documents]
    levels = levels if decoder == "hierarchical" else ()
    lengths = [len(scores.arcs) for scores in documents]
    arcs = stack_squares([scores.arcs for scores in documents])
    spans = [scores.spans for scores in documents if scores.spans is not None]
    gaps = pad_sequence([find_gaps(s.positions, levels) for s in documents]).T
    # One pass gives the calibrated marginals, and any others that choose the tree.
    scales = sorted({temperature, 1} if by_marginals or spans else {temperature})
    with compiling_once_it_pays(lengths, sum_trees_kernel):
        marginals = TreeDistribution(
            torch.cat([arcs / scale for scale in scales]),
            lengths=lengths * len(scales),
            gaps=gaps.repeat(len(scales), 1),
        ).marginals.split(len(documents))
        if by_marginals or spans:
            # No gain on other arcs may bring in one that was ruled out.
            arcs = marginals[scales.index(1)]
            arcs = arcs.masked_fill(arcs == 0, -max(lengths) * (1 + span_weight))
        if spans:
            gains = span_weight * batch_span_marginals(stack_squares(spans), lengths)
            heads, *order = best_bracketed_trees(arcs, gains, lengths, gaps)
        else:
            heads, order = TreeDistribution(arcs, lengths=lengths, gaps=gaps).argmax, []
    parts = heads, pick(marginals[scales.index(temperature)], heads).clamp(0, 1), *order
    return [Decoded(*(part[i, :n] for part in parts)) for i, n in enumerate(lengths)]


def _decode_locally(scores: Scores, decoder: str, temperature: float) -> Decoded:
    """For decoders that have no marginals, so that each head's probability is its softmax."""
    if decoder == "mst":
        heads = chu_liu_edmonds(scores.arcs[None])[0]
    else:
        heads = chain(scores.positions)
    return Decoded(heads, pick((scores.arcs / temperature).softmax(1), heads))


def find_gaps(positions: Tensor, levels: Collection[str]) -> Tensor:
    """[..., edus]: how large a unit starts at each EDU.

    Sentences and paragraphs count if they are in `levels`. The units of a text's markup
    always do, and for more than those two together.
    """
    opens = positions.diff(dim=-2, prepend=positions[..., :1, :]) != 0
    columns = [i for i, level in enumerate(LEVELS, 1) if level in levels]
    return opens[..., columns].sum(-1) + 3 * opens[..., 3:].sum(-1)


def chain(positions: Tensor) -> Tensor:
    """The heads of the right-branching tree."""
    return positions.new_tensor(right_branching(*positions.T[1:3].tolist()))


def pick(arcs: Tensor, heads: Tensor) -> Tensor:
    """[..., edus]: of values for each [dependent, head], those of a tree's arcs."""
    return arcs.gather(-1, heads[..., None]).squeeze(-1)
