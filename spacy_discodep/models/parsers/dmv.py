"""V-DNDMV (Zhang et al. 2021): a neural grammar of clusters, under a document vector."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...decoding.documents import (
    CHART_DECODERS,
    Decoded,
    Scores,
    decode_trees,
    find_gaps,
    find_tree,
    pick,
)
from ...decoding.valence import LEFT, RIGHT, Rules, count_rules, count_tree
from ...decoding.warmup import count_pairs, without_stalling
from ..lstm import summarize_lstm
from ..pooling import pool_ends
from .base import UNKNOWN, Parser, ParserInput, ParserOutput
from .biaffine import RelationScorer

# What a head may decide on each side: to stop, or to take another dependent.
_STOP = 0
_GO = 1


class Grammar(NamedTuple):
    """The log-probabilities of one document's ROOT, CHILD and DECISION rules."""

    root: Tensor  # [cluster]
    child: Tensor  # [head, side, valence, cluster]
    decision: Tensor  # [head, side, valence, _STOP or _GO]


class VariationalDMV(Parser):
    """A dependency model with valence, which generates the clusters of a document's EDUs.

    It is V-DNDMV, from Zhang et al. (2021), "Adapting Unsupervised Syntactic Parsing
    Methodology for Discourse Dependency Parsing". Its loss is the negative ELBO, whose
    gradient is one step of online EM.

    Args:
        n_inputs: The width of a word's vector.
        alpha: The weight of an EDU whose head is known. The others have 1 - alpha.
        start_epochs: For how many epochs right-branching heads stand in for unknown ones.
        viterbi: Learn from the best tree, and not from the expectation over all trees.
    """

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
            scores = _score_rules(grammars[i], document.clusters)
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
        [edus], _, [grammar] = self._encode([document])
        levels = self.levels if decoder == "hierarchical" else ()

        def decode(rows: Tensor) -> Decoded:
            positions, vetoes = document.hierarchy[rows], document.vetoes(rows)
            part = Grammar(grammar.root, grammar.child[rows], grammar.decision[rows])
            scores = _score_rules(part, document.clusters[rows])
            scores.attach.add_(vetoes[..., None])
            gaps = find_gaps(positions[None], levels)
            # Without its kernel, this chart takes a pair's time for each triple of EDUs.
            with without_stalling(count_pairs([len(rows)]) + len(rows) ** 3):
                _, expected = count_rules(scores, gaps=gaps)
                marginals = expected.attach.sum(2)
                if decoder in CHART_DECODERS:
                    _, best = count_rules(scores, gaps=gaps, viterbi=True)
                    heads = best.attach.sum(2).argmax(1)
                    return Decoded(heads, pick(marginals, heads).clamp(0, 1))
            # The other decoders have no valence, so they read the grammar's marginals.
            arcs = marginals.clamp(min=1e-30).log() + vetoes
            trees = decode_trees(Scores(arcs[None], positions[None]), decoder, ())
            return trees.select(0)

        tree = find_tree(decode, document.hierarchy)
        return ParserOutput(*tree, self.relations(edus, document.positions, tree.heads))

    def _encode(
        self, documents: Sequence[ParserInput]
    ) -> tuple[Sequence[Tensor], Tensor, list[Grammar]]:
        """Give each document's EDU vectors [edus, width], its KL term, and its grammar."""
        lengths = [len(document) for document in documents]
        pooled = [pool_ends(document.words, document.edus) for document in documents]
        edus = self.project(torch.cat(pooled))

        # The document's vector, which is sampled in training.
        summary = summarize_lstm(self.lstm, edus, lengths)
        mean, log_variance = self.gaussian(summary).chunk(2, dim=1)
        divergences = (mean**2 + log_variance.exp() - log_variance - 1).sum(1) / 2
        latent = mean
        if self.training:
            latent = mean + torch.randn_like(mean) * (log_variance / 2).exp()

        # The rules of each EDU as a head, for each side and valence.
        clusters = self.clusters(
            torch.cat([document.clusters for document in documents])
        )
        sizes = torch.tensor(lengths, device=edus.device)
        heads = [clusters, self.edus(edus), latent.repeat_interleave(sizes, dim=0)]
        inputs = [
            torch.cat(heads, dim=1)[:, None, None].expand(-1, 2, 2, -1),
            self.valences.expand(len(edus), -1, -1, -1),
        ]
        logits = self.rules(torch.cat(inputs, dim=3))
        children, decisions = logits.split([self.n_clusters, 2], dim=3)
        grammars = map(
            Grammar,
            self.root(latent).log_softmax(1),
            children.log_softmax(3).split(lengths),
            decisions.log_softmax(3).split(lengths),
        )
        return edus.split(lengths), divergences, list(grammars)

    def _likelihood(self, scores: Rules, document: ParserInput) -> Tensor:
        """Give log P(clusters, known heads), with the gradient of the M-step."""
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
        if total is None:
            return expected
        # The value of the total, with the gradient of the expected score.
        return expected - expected.detach() + total


def _score_rules(grammar: Grammar, clusters: Tensor) -> Rules:
    """Score each arc and each stop among EDUs that have these clusters [edus]."""
    root, child, decision = grammar
    # [side, dependent, head, valence]
    attach = (child[..., clusters] + decision[..., _GO, None]).permute(1, 3, 0, 2)
    edus = torch.arange(len(clusters), device=clusters.device)
    is_left_of_head = edus[:, None] < edus
    arcs = torch.where(is_left_of_head[..., None], attach[LEFT], attach[RIGHT])
    return Rules(
        arcs.diagonal_scatter(root[clusters].expand(2, -1)), decision[..., _STOP]
    )
