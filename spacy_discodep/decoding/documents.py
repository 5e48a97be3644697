"""From arc scores to one tree, for a document of any length."""

from collections.abc import Callable, Collection, Sequence
from itertools import accumulate, groupby
from typing import NamedTuple, cast

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from .baselines import right_branching
from .batch import pad_rows
from .distribution import TreeDistribution
from .joint import best_bracketed_trees
from .spanning_tree import chu_liu_edmonds
from .spans import batch_span_marginals
from .warmup import count_pairs, without_stalling

# These decode in a chart, and so can give constituents and marginals too.
CHART_DECODERS = ("hierarchical", "eisner")
DECODERS = (*CHART_DECODERS, "mst", "right-branching")
LEVELS = ("sentences", "paragraphs")
# The most EDUs that are decoded as a whole, whose marginals take about 90 MB.
EXACT_EDUS = 1000
# The most EDUs in each of the blocks that a longer document is cut into.
BLOCK_EDUS = 250
# Bounds the memory of a batch on a GPU, where the decoder keeps charts of each pair.
PAIRS_PER_BATCH = 2**20
# A GPU pads any document to this many EDUs, if that saves it another batch.
_FEW_EDUS = 16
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

    def select(self, index: int | tuple[Tensor, ...]) -> "Decoded":
        """Index each tensor of a batch [batch, edus], such as for one of its trees."""
        attachments = None if self.attachments is None else self.attachments[index]
        return Decoded(self.heads[index], self.probabilities[index], attachments)


class Scores(NamedTuple):
    """What a decoder reads of a batch of documents. The padding may hold any number."""

    arcs: Tensor  # [batch, dependent, head]
    # [batch, edus, 3 or more]: EDU, sentence and paragraph numbers, then larger units.
    positions: Tensor
    spans: Tensor | None = None  # [batch, first, last]
    lengths: list[int] | None = None  # None if there is no padding.


def plan_batches(sizes: Sequence[int], *, pads: bool) -> list[list[int]]:
    """Group documents into batches, as lists of their indices.

    Args:
        sizes: The number of EDUs in each document.
        pads: Whether a batch's documents are of similar length, or else of the same.
    """

    def fits(size: int, batch: list[int]) -> bool:
        shortest = sizes[batch[0]]
        longest = max(2 * shortest, _FEW_EDUS) if pads else shortest
        padded_pairs = size**2 * (len(batch) + 1)
        return size <= min(longest, EXACT_EDUS) and padded_pairs <= PAIRS_PER_BATCH

    batches: list[list[int]] = []
    for i in sorted(range(len(sizes)), key=lambda i: sizes[i]):
        if batches and fits(sizes[i], batches[-1]):
            batches[-1].append(i)
        else:
            batches.append([i])
    return batches


def find_trees(
    decode: Callable[[Tensor, list[int]], Decoded],
    positions: Tensor,
    sizes: Sequence[int],
) -> Decoded:
    """Find the trees of documents that lie end to end, with their EDUs numbered through.

    Args:
        decode: Takes the numbers [batch, n] of some EDUs, and how many of each row are not
            padding. It gives each row's tree, as if those EDUs were a whole document.
        positions: [edus, 3 or more], as in Scores.
        sizes: The number of EDUs in each document.
    """

    def decode_alone(start: int, size: int) -> Decoded:
        return find_tree(
            lambda rows: decode(start + rows[None], [len(rows)]).select(0),
            positions[start : start + size],
        )

    if len(sizes) == 1:
        return decode_alone(0, sizes[0])
    starts, device = list(accumulate(sizes, initial=0)), positions.device
    trees, places = [], []
    # On a CPU, padding would cost more than another batch does.
    for batch in plan_batches(sizes, pads=not positions.is_cpu):
        firsts, lengths = [starts[i] for i in batch], [sizes[i] for i in batch]
        rows, is_real = pad_rows(firsts, lengths)
        places.append(rows[is_real])
        if len(batch) == 1:
            tree = decode_alone(firsts[0], lengths[0])
            trees.append(tree._replace(heads=tree.heads + firsts[0]))
            continue
        rows = rows.to(device)
        tree = decode(rows, lengths)
        tree = tree._replace(heads=tree.heads + rows[:, :1])
        trees.append(tree.select(is_real.nonzero().to(device).unbind(1)))
    order = torch.cat(places).argsort().to(device)
    return Decoded._make(
        None if parts[0] is None else torch.cat(parts)[order]
        for parts in zip(*trees, strict=True)
    )


def find_tree(decode: Callable[[Tensor], Decoded], positions: Tensor) -> Decoded:
    """Find one tree for a document of any length.

    Past EXACT_EDUS, blocks are parsed apart, and then their roots are parsed as a
    document, so that time and memory stay linear.

    Args:
        decode: Takes the numbers of some EDUs, and gives their tree as if they were the
            whole document.
        positions: [edus, 3 or more], as in Scores.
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
    scores: Scores,
    decoder: str,
    levels: Collection[str],
    *,
    by_marginals: bool = False,
    temperature: float = 1.0,
    span_weight: float = 0.0,
) -> Decoded:
    """Give the tree that a decoder finds in each document, as tensors [batch, edus].

    Args:
        decoder: One of DECODERS.
        levels: Those of LEVELS whose units the hierarchical decoder keeps connected.
        by_marginals: Have Eisner find the tree with the most arcs that are expected to
            be right, and not the likeliest tree. Documents with span scores always do.
        temperature: Divides the scores behind the probabilities. The tree stays the same.
        span_weight: What a right constituent is worth against a right arc.
    """
    check_decoder(decoder)
    size, n, _ = scores.arcs.shape
    lengths = scores.lengths or [n] * size
    with without_stalling(count_pairs(lengths)):
        if decoder not in CHART_DECODERS:
            return _decode_locally(scores, lengths, decoder, temperature)
        if set(lengths) == {2}:
            return _decode_pairs(scores, temperature)
        if decoder == "eisner":
            levels = ()
        return _decode_with_eisner(
            scores, lengths, levels, by_marginals, temperature, span_weight
        )


def _decode_pairs(scores: Scores, temperature: float) -> Decoded:
    """Decode documents of two EDUs, which have just two trees, and so need no chart."""
    # In either tree, both EDUs have the root for their head.
    first, second = scores.arcs.double().sum(1, keepdim=True).unbind(2)
    heads = (second > first).long().expand(-1, 2)
    probabilities = ((first - second).abs() / temperature).sigmoid().expand(-1, 2)
    attachments = None
    if scores.spans is not None:
        attachments = (heads != torch.arange(2, device=heads.device)).long()
    return Decoded(heads, probabilities.to(scores.arcs.dtype), attachments)


def _decode_with_eisner(
    scores: Scores,
    lengths: list[int],
    levels: Collection[str],
    by_marginals: bool,
    temperature: float,
    span_weight: float,
) -> Decoded:
    """Decode in a chart, with marginals as the probabilities."""
    arcs, spans = scores.arcs, scores.spans
    gaps = find_gaps(scores.positions, levels)
    if by_marginals or spans is not None:
        marginals = _marginals_at({temperature, 1.0}, arcs, lengths, gaps)
        # No gain on other arcs or spans may bring in an arc that was ruled out.
        most_gain = max(lengths) * (1 + span_weight)
        gains = marginals[1.0].masked_fill(marginals[1.0] == 0, -most_gain)
    else:
        marginals = _marginals_at({temperature}, arcs, lengths, gaps)
        gains = arcs

    if spans is not None:
        span_gains = span_weight * batch_span_marginals(spans, lengths)
        heads, attachments = best_bracketed_trees(gains, span_gains, lengths, gaps)
    else:
        heads = TreeDistribution(gains, lengths=lengths, gaps=gaps).argmax
        attachments = None
    return Decoded(heads, pick(marginals[temperature], heads).clamp(0, 1), attachments)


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


def _decode_locally(
    scores: Scores, lengths: list[int], decoder: str, temperature: float
) -> Decoded:
    """Decode without marginals, so that a head's probability is its share of a softmax."""
    arcs = scores.arcs
    if decoder == "mst":
        heads = chu_liu_edmonds(arcs, lengths=lengths)
    else:
        documents = zip(scores.positions.cpu(), lengths, strict=True)
        chains = [chain(positions[:length]) for positions, length in documents]
        heads = pad_sequence(chains, batch_first=True).to(arcs.device)
    is_padding = torch.arange(max(lengths)) >= torch.tensor(lengths)[:, None, None]
    arcs = arcs.masked_fill(is_padding.to(arcs.device), -torch.inf)
    return Decoded(heads, pick((arcs / temperature).softmax(2), heads))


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
