"""V-DNDMV (Zhang et al. 2021): a neural grammar of clusters, under a document vector."""

from collections.abc import Collection, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...decoding.documents import (
    Decoded,
    Scores,
    decode_trees,
    find_gaps,
    find_tree,
    pick,
)
from ...decoding.valence import LEFT, RIGHT, Rules, count_rules, count_tree
from ..lstm import summarize_lstm
from ..pooling import pool_ends
from .base import UNKNOWN, Parser, ParserInput, ParserOutput
from .biaffine import RelationScorer

_STOP, _GO = 0, 1


class VariationalDMV(Parser):
    """Its loss is the negative ELBO, whose gradient is one step of online EM."""

    def __init__(
        self,
        n_inputs: int,
        n_relations: int,
        *,
        n_clusters: int,
        width: int,
        embed_width: int,
        latent_width: int,
        dropout: float,
        alpha: float,
        start_epochs: float,
        viterbi: bool,
        levels: Collection[str],
    ) -> None:
        super().__init__(levels)
        self.n_clusters = n_clusters
        self.alpha = alpha
        self.start_epochs = start_epochs
        self.viterbi = viterbi
        self.project = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(2 * n_inputs, width), nn.ReLU()
        )
        self.lstm = nn.LSTM(width, latent_width, bidirectional=True)
        self.gaussian = nn.Linear(2 * latent_width, 2 * latent_width)
        self.clusters = nn.Embedding(n_clusters, embed_width)
        self.edus = nn.Linear(width, embed_width)
        self.valences = nn.Parameter(torch.randn(2, 2, embed_width))  # [side, valence]
        self.rules = nn.Sequential(
            nn.Linear(3 * embed_width + latent_width, width),
            nn.ReLU(),
            nn.Dropout(dropout),
            nn.Linear(width, n_clusters + 2),
        )
        self.root = nn.Sequential(
            nn.Linear(latent_width, width), nn.ReLU(), nn.Linear(width, n_clusters)
        )
        # The paper's model names no relations. This learns them where they are known.
        self.relations = RelationScorer(width, width // 2, n_relations, dropout)

    def tree_losses(self, documents: Sequence[ParserInput]) -> list[Tensor]:
        edus, divergences, grammars = self._encode(documents)
        losses = []
        for i, document in enumerate(documents):
            scores = _score_rules(*grammars[i], document.clusters)
            known = document.heads != UNKNOWN
            weight = torch.where(known, self.alpha, 1 - self.alpha).mean()
            losses.append(
                weight * (divergences[i] - self._likelihood(scores, document))
            )
            if known.any():
                heads, relations = document.heads.clamp(min=0), document.relations
                logits = self.relations(edus[i], document.positions, heads)
                losses.append(cross_entropy(logits, relations, reduction="sum"))
        return losses

    def parse_one(self, document: ParserInput, decoder: str) -> ParserOutput:
        [edus], _, [(root, child, decision)] = self._encode([document])

        levels = self.levels if decoder == "hierarchical" else ()

        def decode(rows: Tensor) -> Decoded:
            positions = document.hierarchy[rows]
            scores = _score_rules(
                root, child[rows], decision[rows], document.clusters[rows]
            )
            scores.attach.add_(document.vetoes(rows)[..., None])
            gaps = find_gaps(positions[None], levels)
            marginals = count_rules(scores, gaps=gaps)[1].attach.sum(2)
            if decoder not in ("hierarchical", "eisner"):
                # These have no valence, so they read the grammar's marginals.
                logs = marginals.clamp(min=1e-30).log() + document.vetoes(rows)
                return decode_trees([Scores(logs, positions)], decoder, ())[0]
            _, best = count_rules(scores, gaps=gaps, viterbi=True)
            heads = best.attach.sum(2).argmax(1)
            return Decoded(heads, pick(marginals, heads).clamp(0, 1))

        tree = find_tree(decode, document.hierarchy)
        return ParserOutput(*tree, self.relations(edus, document.positions, tree.heads))

    def _encode(
        self, documents: Sequence[ParserInput]
    ) -> tuple[Sequence[Tensor], Tensor, list[tuple[Tensor, Tensor, Tensor]]]:
        """For each document: its EDUs' vectors, its KL term, and its rules' log-probabilities.

        ROOT is [cluster], CHILD [head, side, valence, cluster], and DECISION
        [head, side, valence, stop or go].
        """
        lengths = [len(document) for document in documents]
        edus = self.project(torch.cat([pool_ends(d.words, d.edus) for d in documents]))
        summary = summarize_lstm(self.lstm, edus, lengths)
        mean, log_variance = self.gaussian(summary).chunk(2, dim=1)
        divergences = (mean**2 + log_variance.exp() - log_variance - 1).sum(1) / 2
        latent = mean
        if self.training:
            latent = mean + torch.randn_like(mean) * (log_variance / 2).exp()
        clusters = self.clusters(torch.cat([d.clusters for d in documents]))
        sizes = torch.tensor(lengths, device=edus.device)
        heads = [clusters, self.edus(edus), latent.repeat_interleave(sizes, dim=0)]
        inputs = [
            torch.cat(heads, dim=1)[:, None, None].expand(-1, 2, 2, -1),
            self.valences.expand(len(edus), -1, -1, -1),
        ]
        logits = self.rules(torch.cat(inputs, dim=3)).split([self.n_clusters, 2], dim=3)
        child, decision = (part.log_softmax(3).split(lengths) for part in logits)
        roots = self.root(latent).log_softmax(1)
        grammars = list(zip(roots, child, decision, strict=True))
        return edus.split(lengths), divergences, grammars

    def _likelihood(self, scores: Rules, document: ParserInput) -> Tensor:
        """log P(clusters, known heads), with the gradient of the M-step."""
        total = None
        starting = self.training and self.epochs < self.start_epochs
        if starting or (document.heads != UNKNOWN).all():
            counts = count_tree(document.right_branching())
        else:
            total, counts = count_rules(
                Rules(scores.attach + document.penalties()[..., None], scores.stop),
                gaps=find_gaps(document.positions[None], self.levels),
                viterbi=self.viterbi,
            )
        expected = (counts.attach * scores.attach).sum()
        expected = expected + (counts.stop * scores.stop).sum()
        return expected if total is None else expected - expected.detach() + total


def _score_rules(
    root: Tensor, child: Tensor, decision: Tensor, clusters: Tensor
) -> Rules:
    attach = (child[..., clusters] + decision[..., _GO, None]).permute(1, 3, 0, 2)
    own = torch.arange(len(clusters), device=clusters.device)
    arcs = torch.where((own[:, None] < own)[..., None], attach[LEFT], attach[RIGHT])
    return Rules(
        arcs.diagonal_scatter(root[clusters].expand(2, -1)), decision[..., _STOP]
    )
