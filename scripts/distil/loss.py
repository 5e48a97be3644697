"""How far a parser's probabilities are from its targets."""

import torch
from targets import Targets
from torch import Tensor
from torch.nn.functional import (
    binary_cross_entropy_with_logits,
    cross_entropy,
    mse_loss,
)

from spacy_discodep.decoding.spans import span_log_partition
from spacy_discodep.models.parsers.base import UNKNOWN, ParserInput
from spacy_discodep.models.parsers.biaffine import BiaffineParser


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
    losses = []
    for targets, document, states in zip(
        batch, documents, parser.edus(documents), strict=True
    ):
        losses.append(_boundary_loss(parser, targets, document))
        losses.append(_tree_loss(parser, targets, states))
        losses.append(_signal_loss(parser, targets, document, states))
        if hint_weight and targets.states is not None:
            losses.append(hint_weight * len(states) * mse_loss(states, targets.states))
    return sum(losses) / sum(map(len, documents))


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
    parser: BiaffineParser, targets: Targets, document: ParserInput
) -> Tensor:
    """Give the loss on EDUs' starts for every word, and on sentences' for every EDU."""
    logits, starts = parser.boundaries(document.words), targets.edus[:, 0]
    return binary_cross_entropy_with_logits(
        torch.cat([logits[:, 0], logits[starts, 1]]),
        torch.cat([targets.boundaries[:, 0], targets.boundaries[starts, 1]]),
        reduction="sum",
    )


def _tree_loss(parser: BiaffineParser, targets: Targets, states: Tensor) -> Tensor:
    [scores] = parser.score([states], [targets.positions])
    arcs, spans = scores.arcs / parser.temperature, scores.spans / parser.temperature
    relations = parser.relations(states, targets.positions, targets.heads)
    relations = relations / parser.relation_temperature
    # A tree has one span fewer than EDUs. Storing the probabilities in 16 bits upsets that
    # sum, and then the loss of spans would have no floor.
    n_spans = len(states) - 1
    wanted_spans = targets.spans * n_spans / targets.spans.sum().clamp(min=1e-6)
    return (
        cross_entropy(arcs, targets.arcs, reduction="sum")
        + cross_entropy(relations, targets.relations, reduction="sum")
        + span_log_partition(spans)
        - (spans * wanted_spans).sum()
    )


def _signal_loss(
    parser: BiaffineParser, targets: Targets, document: ParserInput, states: Tensor
) -> Tensor:
    tags = parser.signals.tag(document.words).flatten(0, 1)
    tag_loss = cross_entropy(tags, targets.tags.flatten(0, 1), reduction="sum")
    return tag_loss + parser.signals.owner_loss(document, states)
