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
from spacy_discodep.models.parsers.base import ParserInput
from spacy_discodep.models.parsers.biaffine import BiaffineParser


def imitation_loss(
    parser: BiaffineParser, encoded: list[Tensor], batch: list[Targets], hint: float = 0
) -> Tensor:
    """The loss per EDU.

    hint: the weight of the mean squared distance from the teacher's EDU vectors.
    """
    documents = [
        ParserInput(
            words, t.edus, t.positions, t.heads, t.heads, t.heads, signals=t.signals
        )
        for words, t in zip(encoded, batch, strict=True)
    ]
    losses, states = [], parser.edus(documents)
    for targets, document, own in zip(batch, documents, states, strict=True):
        losses += _losses(parser, targets, document, own)
        if hint and targets.states is not None:
            losses.append(hint * len(own) * mse_loss(own, targets.states))
    return sum(losses) / sum(map(len, documents))


def _losses(
    parser: BiaffineParser, targets: Targets, document: ParserInput, states: Tensor
) -> list[Tensor]:
    starts = document.edus[:, 0]
    [scores] = parser.score([states], [document.positions])
    arcs, spans = scores.arcs / parser.temperature, scores.spans / parser.temperature
    boundaries = parser.boundaries(document.words)
    relations = parser.relations(states, document.positions, document.heads)
    relations = relations / parser.relation_temperature
    tags = parser.signals.tag(document.words).flatten(0, 1)
    # Made exact again after 16 bits, or the loss of spans would have no floor.
    wanted = targets.spans * (len(document) - 1) / targets.spans.sum().clamp(min=1e-6)
    return [
        binary_cross_entropy_with_logits(
            torch.cat([boundaries[:, 0], boundaries[starts, 1]]),
            torch.cat([targets.boundaries[:, 0], targets.boundaries[starts, 1]]),
            reduction="sum",
        ),
        cross_entropy(arcs, targets.arcs, reduction="sum"),
        cross_entropy(relations, targets.relations, reduction="sum"),
        span_log_partition(spans) - (spans * wanted).sum(),
        cross_entropy(tags, targets.tags.flatten(0, 1), reduction="sum"),
        parser.signals.owner_loss(document, states),
    ]
