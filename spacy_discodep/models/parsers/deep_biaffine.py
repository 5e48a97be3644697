"""Dozat and Manning's parser over EDUs, and the CRF autoencoder that it is the encoder of."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, Literal, NamedTuple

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
# The width of the tagger that finds EDUs, which the paper's parser doesn't have.
_BOUNDARY_WIDTH = 128
# Each way to make an EDU's vector, and how many word vectors wide that is.
_POOLINGS: dict[Pooling, tuple[Callable[[Tensor, Tensor], Tensor], int]] = {
    "ends_and_mean": (pool_ends_and_mean, 3),
    "ends": (pool_ends, 2),
    "words": (partial(pool_side_by_side, size=_WORDS), _WORDS),
}


class _EduRoles(NamedTuple):
    """What each EDU brings to each of its roles. A batch's EDUs lie end to end."""

    arc_dependents: Tensor  # [edus, arc_width], with the biaffine weight applied.
    arc_heads: Tensor  # [edus, arc_width]
    root_scores: Tensor  # [edus]
    relation_dependents: Tensor  # [edus, relation_width]
    relation_heads: Tensor  # [edus, relation_width]

    def score_arcs(self, rows: Tensor | slice) -> Tensor:
        """Give the scores [dependent, head] among some of the EDUs."""
        scores = self.arc_dependents[rows] @ self.arc_heads[rows].T
        return scores.diagonal_scatter(self.root_scores[rows])


class DeepBiaffineParser(Parser):
    """A BiLSTM over EDUs, four MLPs, and biaffine classifiers of arcs and relations.

    It is the parser of Dozat and Manning (2017), "Deep Biaffine Attention for Neural
    Dependency Parsing", as Fu (2022) applies it to discourse.

    Args:
        n_inputs: The width of a word's vector.
        edu_width: The width of an EDU's vector, which the BiLSTM reads.
        width: The width of each direction of the BiLSTM.
        depth: The number of its layers.
        pooling: How the vectors of an EDU's words make one.
        segments: Whether it also learns to find the EDUs.
    """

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
            self.boundaries = BoundaryTagger(n_inputs, _BOUNDARY_WIDTH, dropout)
        self.pool, n_vectors = _POOLINGS[pooling]
        self.project = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(n_vectors * n_inputs, edu_width),
            nn.LayerNorm(edu_width),
            nn.Dropout(dropout),
        )
        between_layers = dropout if depth > 1 else 0.0
        self.lstm = nn.LSTM(
            edu_width, width, depth, bidirectional=True, dropout=between_layers
        )
        # The four MLPs are one layer, whose output is split.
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
        edus = self._encode(documents)
        stops = accumulate(lengths)
        losses, head_rows = [], []
        for document, stop in zip(documents, stops, strict=True):
            start = stop - len(document)
            losses.append(self.arc_loss(edus.score_arcs(slice(start, stop)), document))
            head_rows.append(start + document.heads)
        relations = torch.cat([document.relations for document in documents])
        known = relations != UNKNOWN
        logits = self._score_relations(
            edus.relation_dependents[known],
            edus.relation_heads[torch.cat(head_rows)[known]],
        )
        return [*losses, cross_entropy(logits, relations[known], reduction="sum")]

    def parse_one(self, document: ParserInput, decoder: str) -> ParserOutput:
        edus = self._encode([document])

        def decode(rows: Tensor) -> Decoded:
            arcs = self.rescore(edus.score_arcs(rows), document.clusters[rows])
            arcs = arcs + document.vetoes(rows)
            scores = Scores(arcs[None], document.hierarchy[None, rows])
            return decode_trees(scores, decoder, self.levels).select(0)

        tree = find_tree(decode, document.hierarchy)
        relations = self._score_relations(
            edus.relation_dependents, edus.relation_heads[tree.heads]
        )
        return ParserOutput(*tree, relations)

    def arc_loss(self, scores: Tensor, document: ParserInput) -> Tensor:
        """Give one document's loss, for the encoder's scores [dependent, head]."""
        return cross_entropy(scores, document.heads, reduction="sum")

    def rescore(self, scores: Tensor, clusters: Tensor) -> Tensor:
        """Give the scores [dependent, head] to decode. Here they are the encoder's."""
        return scores

    def _encode(self, documents: Sequence[ParserInput]) -> _EduRoles:
        pooled = [self.pool(document.words, document.edus) for document in documents]
        edus = self.project(torch.cat(pooled))
        states = run_lstm(self.lstm, edus, [len(document) for document in documents])
        roles = self.mlps(states).split(self.widths, dim=1)
        arc_dependents, arc_heads, relation_dependents, relation_heads = roles
        return _EduRoles(
            self.arcs(arc_dependents),
            arc_heads,
            self.root(arc_dependents)[:, 0],
            relation_dependents,
            relation_heads,
        )

    def _score_relations(self, dependents: Tensor, heads: Tensor) -> Tensor:
        """Give the logits [arcs, relations], for the vectors of each arc's two ends."""
        weights = self.relations(dependents).unflatten(1, (-1, heads.shape[1] + 1))
        heads_and_bias = pad(heads, (0, 1), value=1.0)
        return (weights * heads_and_bias[:, None]).sum(2)


class CRFAutoencoder(DeepBiaffineParser):
    """A parser that learns by rebuilding each EDU's cluster from that of its head.

    It is NCRFAE, from Zhang et al. (2021), "Adapting Unsupervised Syntactic Parsing
    Methodology for Discourse Dependency Parsing".

    Args:
        alpha: The weight of an EDU whose head is known. The others have 1 - alpha.
        start_epochs: For how many epochs right-branching heads stand in for unknown ones.
        encoder: The settings of DeepBiaffineParser.
    """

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
        """Give the loss of the best tree that has the known heads, as in Viterbi EM."""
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
        """Give each arc's log-probability, plus that of its dependent's cluster."""
        rebuilt = self.decoder.log_softmax(1).T[clusters]  # [dependent, head's cluster]
        arcs = rebuilt[:, clusters].diagonal_scatter(rebuilt[:, -1])
        return scores.log_softmax(1) + arcs
