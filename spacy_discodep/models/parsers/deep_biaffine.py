"""Dozat and Manning's parser over EDUs, and the CRF autoencoder that it is the encoder of."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from ...decoding import TreeDistribution
from ...decoding.documents import (
    Decoded,
    Scores,
    decode_trees,
    find_gaps,
    find_tree,
    pick,
)
from ..lstm import run_lstm
from ..pooling import pool_ends, pool_ends_and_mean, pool_side_by_side
from .base import UNKNOWN, BoundaryTagger, Parser, ParserInput, ParserOutput

Pooling = Literal["ends_and_mean", "ends", "words"]
# The longest EDU that Fu found in SciDTB.
_WORDS = 46
# Each way to make an EDU's vector, and how many word vectors wide that is.
_POOLINGS: dict[Pooling, tuple[Callable[[Tensor, Tensor], Tensor], int]] = {
    "ends_and_mean": (pool_ends_and_mean, 3),
    "ends": (pool_ends, 2),
    "words": (partial(pool_side_by_side, size=_WORDS), _WORDS),
}


class DeepBiaffineParser(Parser):
    """A BiLSTM, four MLPs and two biaffine classifiers: the parser of Fu (2022)."""

    per_relation = ("relations.weight", "relations.bias")

    def __init__(
        self,
        n_inputs: int,
        n_relations: int,
        *,
        edu_width: int,
        width: int,
        depth: int,
        arc_width: int,
        relation_width: int,
        dropout: float,
        levels: Collection[str],
        pooling: Pooling = "ends_and_mean",
        segments: bool = True,
    ) -> None:
        super().__init__(levels)
        if segments:
            self.boundaries = BoundaryTagger(n_inputs, 128, dropout)
        self.pool, n_vectors = _POOLINGS[pooling]
        self.project = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(n_vectors * n_inputs, edu_width),
            nn.LayerNorm(edu_width),
            nn.Dropout(dropout),
        )
        between = dropout if depth > 1 else 0.0
        self.lstm = nn.LSTM(
            edu_width, width, depth, bidirectional=True, dropout=between
        )
        self.widths = [arc_width, arc_width, relation_width, relation_width]
        self.mlps = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(2 * width, sum(self.widths)),
            nn.LeakyReLU(0.1),
            nn.Dropout(dropout),
        )
        self.arcs = nn.Linear(arc_width, arc_width)
        self.root = nn.Linear(arc_width, 1)
        nn.init.zeros_(self.arcs.weight)
        self.relations = nn.Linear(relation_width, n_relations * (relation_width + 1))
        nn.init.zeros_(self.relations.weight)

    def tree_losses(self, documents: Sequence[ParserInput]) -> list[Tensor]:
        lengths = [len(document) for document in documents]
        dependents, heads, roots, *sides = self._encode(documents)
        parts = (part.split(lengths) for part in (dependents, heads, roots))
        losses = [
            self.arc_loss(_score_arcs(*own), document)
            for document, *own in zip(documents, *parts, strict=True)
        ]
        relations = torch.cat([document.relations for document in documents])
        offsets = torch.tensor(lengths, device=relations.device)
        offsets = (offsets.cumsum(0) - offsets).repeat_interleave(offsets)
        known = relations != UNKNOWN
        rows = (torch.cat([document.heads for document in documents]) + offsets)[known]
        logits = self._score_relations(sides[0][known], sides[1][rows])
        return [*losses, cross_entropy(logits, relations[known], reduction="sum")]

    def parse_one(self, document: ParserInput, decoder: str) -> ParserOutput:
        *arcs, as_dependent, as_head = self._encode([document])

        def decode(rows: Tensor) -> Decoded:
            scores = _score_arcs(*(part[rows] for part in arcs))
            scores = self.rescore(scores, document.clusters[rows])
            own = Scores(scores + document.vetoes(rows), document.hierarchy[rows])
            return decode_trees([own], decoder, self.levels)[0]

        tree = find_tree(decode, document.hierarchy)
        relations = self._score_relations(as_dependent, as_head[tree.heads])
        return ParserOutput(*tree, relations)

    def arc_loss(self, scores: Tensor, document: ParserInput) -> Tensor:
        return cross_entropy(scores, document.heads, reduction="sum")

    def rescore(self, scores: Tensor, clusters: Tensor) -> Tensor:
        """The [dependent, head] scores to decode, given the encoder's."""
        return scores

    def _encode(self, documents: Sequence[ParserInput]) -> list[Tensor]:
        """For all EDUs, end to end: three inputs of `_score_arcs`, and two for relations."""
        pooled = [self.pool(d.words, d.edus) for d in documents]
        edus = self.project(torch.cat(pooled))
        states = run_lstm(self.lstm, edus, [len(document) for document in documents])
        dependents, heads, *sides = self.mlps(states).split(self.widths, dim=1)
        return [self.arcs(dependents), heads, self.root(dependents)[:, 0], *sides]

    def _score_relations(self, dependents: Tensor, heads: Tensor) -> Tensor:
        weights = self.relations(dependents).unflatten(1, (-1, heads.shape[1] + 1))
        return (weights * pad(heads, (0, 1), value=1.0)[:, None]).sum(2)


class CRFAutoencoder(DeepBiaffineParser):
    """NCRFAE (Zhang et al. 2021): each EDU's cluster is rebuilt from that of its head."""

    def __init__(
        self,
        n_inputs: int,
        n_relations: int,
        *,
        n_clusters: int,
        alpha: float,
        start_epochs: float,
        **encoder: Any,
    ) -> None:
        super().__init__(n_inputs, n_relations, segments=False, **encoder)
        self.alpha = alpha
        self.start_epochs = start_epochs
        # [head, dependent]. The last row is for the root.
        self.decoder = nn.Parameter(torch.zeros(n_clusters + 1, n_clusters))

    def arc_loss(self, scores: Tensor, document: ParserInput) -> Tensor:
        joint = self.rescore(scores, document.clusters)
        known = document.heads != UNKNOWN
        if self.training and self.epochs < self.start_epochs:
            heads = document.right_branching()
        else:
            trees = TreeDistribution(
                (joint + document.penalties())[None],
                gaps=find_gaps(document.positions[None], self.levels),
            )
            heads = document.heads.where(known, trees.argmax[0])
        return -pick(joint, heads) @ torch.where(known, self.alpha, 1 - self.alpha)

    def rescore(self, scores: Tensor, clusters: Tensor) -> Tensor:
        rebuilt = self.decoder.log_softmax(1).T[clusters]
        arcs = rebuilt[:, clusters].diagonal_scatter(rebuilt[:, -1])
        return scores.log_softmax(1) + arcs


def _score_arcs(dependents: Tensor, heads: Tensor, roots: Tensor) -> Tensor:
    return (dependents @ heads.T).diagonal_scatter(roots)
