"""The biaffine parser: boundaries, arcs and relations from one document's word vectors."""

from collections.abc import Collection, Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, gelu

from .base import BoundaryTagger, Parser, ParserInput, opens_unit
from .inference import decode_arcs, find_tree
from .pooling import pool_ends_and_mean

# The upper ends of the buckets of distance, in EDUs, sentences or paragraphs.
_BUCKETS = (0, 1, 2, 3, 4, 6, 9, 14, 22, 36, 60)
# Pairs are scored this many at a time, to bound the memory of the pair network.
_PAIRS_PER_CHUNK = 2**15


class EduEncoder(nn.Module):
    """[edus, n_outputs] states: each EDU on its own, and in the light of the others."""

    def __init__(self, n_inputs: int, width: int, depth: int, dropout: float) -> None:
        super().__init__()
        hidden = width * 3 // 4
        self.n_outputs = width + 2 * hidden
        self.project = nn.Linear(3 * n_inputs, width)
        self.edges = nn.Linear(4, width, bias=False)
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)
        between = dropout if depth > 1 else 0.0
        self.lstm = nn.LSTM(width, hidden, depth, bidirectional=True, dropout=between)

    def forward(self, document: ParserInput) -> Tensor:
        pooled = pool_ends_and_mean(document.words, document.edus)
        opens = opens_unit(document.positions)[:, 1:]
        edges = torch.cat([opens, opens.roll(-1, 0)], dim=1).to(pooled.dtype)
        alone = self.norm(gelu(self.project(self.dropout(pooled))) + self.edges(edges))
        together, _ = self.lstm(self.dropout(alone))
        return self.dropout(torch.cat([alone, together], dim=1))


class Distances(nn.Module):
    """Embeds signed distances [..., 3] in EDUs, sentences and paragraphs."""

    buckets: Tensor
    offsets: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        size = 2 * len(_BUCKETS) + 1
        self.register_buffer("buckets", torch.tensor(_BUCKETS), persistent=False)
        offsets = torch.arange(3) * size + len(_BUCKETS)
        self.register_buffer("offsets", offsets, persistent=False)
        self.embed = nn.EmbeddingBag(3 * size, width, mode="sum")
        nn.init.normal_(self.embed.weight, std=0.3)

    def forward(self, distances: Tensor) -> Tensor:
        buckets = torch.bucketize(distances.abs(), self.buckets) * distances.sign()
        rows = (buckets + self.offsets).reshape(-1, 3)
        return self.embed(rows).reshape(*distances.shape[:-1], -1)


class ArcScorer(nn.Module):
    """[dependent, head] scores: a biaffine term, plus a network over each pair."""

    def __init__(self, n_inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.sides = nn.Sequential(
            nn.Linear(n_inputs, 2 * width), nn.GELU(), nn.Dropout(dropout)
        )
        self.biaffine = nn.Linear(width, width)
        nn.init.zeros_(self.biaffine.weight)
        self.pair_sides = nn.Linear(n_inputs, 2 * width)
        self.distances = Distances(width)
        self.pair = nn.Linear(width, 1, bias=False)

    def forward(self, states: Tensor, positions: Tensor) -> Tensor:
        dependents, heads = self.sides(states).chunk(2, dim=1)
        biaffine = self.biaffine(dependents) @ heads.T * heads.shape[1] ** -0.5
        dependents, heads = self.pair_sides(states).chunk(2, dim=1)
        step = max(1, _PAIRS_PER_CHUNK // len(states))
        pairs = [
            self.pair(
                gelu(self.distances(positions - at[:, None]) + rows[:, None] + heads)
            )
            for rows, at in zip(
                dependents.split(step), positions.split(step), strict=True
            )
        ]
        return biaffine + torch.cat(pairs).squeeze(2)


class RelationScorer(nn.Module):
    """[edus, relations] logits for the arc from each EDU to its head."""

    def __init__(self, n_inputs: int, width: int, n_relations: int, dropout: float):
        super().__init__()
        self.sides = nn.Linear(n_inputs, 2 * width)
        self.distances = Distances(width)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(width, n_relations)

    def forward(self, states: Tensor, positions: Tensor, heads: Tensor) -> Tensor:
        as_dependent, as_head = self.sides(states).chunk(2, dim=1)
        hidden = (
            as_dependent + as_head[heads] + self.distances(positions[heads] - positions)
        )
        return self.output(self.dropout(gelu(hidden)))


class BiaffineParser(Parser):
    def __init__(
        self,
        n_inputs: int,
        n_relations: int,
        *,
        width: int,
        depth: int,
        dropout: float,
        levels: Collection[str],
        by_marginals: bool,
        temperature: float = 1.0,
    ) -> None:
        super().__init__(levels)
        self.by_marginals = by_marginals
        self.temperature = temperature
        self.boundaries = BoundaryTagger(n_inputs, width // 2, dropout)
        self.edus = EduEncoder(n_inputs, width, depth, dropout)
        self.arcs = ArcScorer(self.edus.n_outputs, width // 2, dropout)
        self.relations = RelationScorer(
            self.edus.n_outputs, width, n_relations, dropout
        )

    def tree_losses(self, documents: Sequence[ParserInput]) -> list[Tensor]:
        losses = []
        for document in documents:
            states, positions, heads = (
                self.edus(document),
                document.positions,
                document.heads,
            )
            arcs = self.arcs(states, positions)
            relations = self.relations(states, positions, heads.clamp(min=0))
            losses.append(
                cross_entropy(arcs, heads, reduction="sum")
                + cross_entropy(relations, document.relations, reduction="sum")
            )
        return losses

    def parse(
        self, document: ParserInput, decoder: str
    ) -> tuple[Tensor, Tensor, Tensor]:
        states, positions = self.edus(document), document.positions

        def decode(rows: Tensor) -> tuple[Tensor, Tensor]:
            scores = self.arcs(states[rows], positions[rows])
            return decode_arcs(
                scores + document.vetoes(rows),
                positions[rows],
                decoder,
                self.levels,
                by_marginals=self.by_marginals,
                temperature=self.temperature,
            )

        heads, probabilities = find_tree(decode, positions)
        return heads, probabilities, self.relations(states, positions, heads)
