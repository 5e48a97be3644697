"""How far a parser's probabilities are from its targets."""

import torch
from targets import Targets
from torch import Tensor, nn
from torch.nn.functional import (
    binary_cross_entropy_with_logits,
    cross_entropy,
    mse_loss,
)

from spacy_discodep.decoding.spans import span_log_partition
from spacy_discodep.models.parsers.base import UNKNOWN, ParserInput
from spacy_discodep.models.parsers.biaffine import BiaffineParser
from spacy_discodep.models.parsers.joining import join_inputs


def imitation_loss(
    parser: BiaffineParser,
    word_vectors: list[Tensor],
    batch: list[Targets],
    hint_weight: float = 0.0,
) -> Tensor:
    """Give a batch's loss per EDU, summed over everything that the parser predicts.

    word_vectors: [words, width] for each text.
    hint_weight: the weight of the mean squared distance from the teacher's EDU vectors.
    """
    documents = list(map(_make_input, word_vectors, batch))
    joined = join_inputs(documents)
    all_states = parser.edus(joined)
    losses = [
        _boundary_loss(parser, batch, joined),
        _tag_loss(parser, batch, joined),
        _relation_loss(parser, batch, joined, all_states),
    ]
    for targets, document, states in zip(
        batch, documents, all_states.split(joined.counts.edus), strict=True
    ):
        losses.append(_tree_loss(parser, targets, states))
        if len(targets.signals):
            losses.append(parser.signals.owner_loss(document, states))
        if hint_weight and targets.states is not None:
            losses.append(hint_weight * len(states) * mse_loss(states, targets.states))
    return sum(losses) / len(joined)


def word_loss(
    projection: nn.Linear, word_vectors: list[Tensor], batch: list[Targets]
) -> Tensor:
    """Give a batch's loss per EDU for its words' distance from the teacher's vectors.

    projection: makes the student's guess at the teacher's vector for a word.
    """
    total = torch.zeros(())
    for ours, targets in zip(word_vectors, batch, strict=True):
        if (theirs := targets.vectors) is not None:
            errors = mse_loss(projection(ours), theirs, reduction="none").mean(1)
            total = total + errors[theirs.any(1)].sum()
    return total / sum(len(targets.edus) for targets in batch)


def _make_input(words: Tensor, targets: Targets) -> ParserInput:
    unknown = torch.full_like(targets.heads, UNKNOWN)
    return ParserInput(
        words=words,
        edus=targets.edus,
        positions=targets.positions,
        clusters=unknown,
        heads=targets.heads,
        relations=unknown,
        signals=targets.signals,
    )


def _boundary_loss(
    parser: BiaffineParser, batch: list[Targets], joined: ParserInput
) -> Tensor:
    """Give the loss on EDUs' starts for every word, and on sentences' for every EDU."""
    logits = parser.boundaries(joined.words, joined.counts.words)
    wanted = torch.cat([targets.boundaries for targets in batch])
    starts = joined.edus[:, 0]
    return binary_cross_entropy_with_logits(
        torch.cat([logits[:, 0], logits[starts, 1]]),
        torch.cat([wanted[:, 0], wanted[starts, 1]]),
        reduction="sum",
    )


def _tag_loss(
    parser: BiaffineParser, batch: list[Targets], joined: ParserInput
) -> Tensor:
    logits = parser.signals.tag(joined).flatten(0, 1)
    wanted = torch.cat([targets.tags for targets in batch]).flatten(0, 1)
    return cross_entropy(logits, wanted, reduction="sum")


def _relation_loss(
    parser: BiaffineParser, batch: list[Targets], joined: ParserInput, states: Tensor
) -> Tensor:
    logits = parser.relations(states, joined.positions, joined.heads)
    wanted = torch.cat([targets.relations for targets in batch])
    return cross_entropy(logits / parser.relation_temperature, wanted, reduction="sum")


def _tree_loss(parser: BiaffineParser, targets: Targets, states: Tensor) -> Tensor:
    """Give the loss of one text's arcs and constituents."""
    arcs, spans = (
        scorer(states[None], targets.positions[None])[0] / parser.temperature
        for scorer in (parser.arcs, parser.spans)
    )
    # A tree has one span fewer than EDUs. Storing the probabilities in 16 bits upsets that
    # sum, and then the loss of spans would have no floor.
    n_spans = len(states) - 1
    wanted_spans = targets.spans * n_spans / targets.spans.sum().clamp(min=1e-6)
    return (
        cross_entropy(arcs, targets.arcs, reduction="sum")
        + span_log_partition(spans)
        - (spans * wanted_spans).sum()
    )
