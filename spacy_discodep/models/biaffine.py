"""The biaffine parser: boundaries, arcs and relations from one document's word vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, gelu

from .pooling import pool_ends, pool_mean

UNKNOWN = -100

# The upper ends of the buckets of distance, in EDUs, sentences or paragraphs.
_BUCKETS = (0, 1, 2, 3, 4, 6, 9, 14, 22, 36, 60)
# Pairs are scored this many at a time, to bound the memory of the pair network.
_PAIRS_PER_CHUNK = 2**15


@dataclass
class Gold:
    """One training document. Heads and relations may be UNKNOWN."""

    edus: Tensor  # [edus, 2]: ranges of words.
    places: Tensor  # [edus, 3]: EDU, sentence and paragraph numbers.
    heads: Tensor  # [edus]
    relations: Tensor  # [edus]


class BoundaryTagger(nn.Module):
    """[words, 2] logits: that a word opens an EDU, and if so that it opens a sentence."""

    def __init__(self, n_inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv1d(n_inputs, width, 3, padding=1),
            nn.GELU(),
            nn.Dropout(dropout),
            nn.Conv1d(width, width, 3, padding=1),
            nn.GELU(),
            nn.Conv1d(width, 2, 1),
        )

    def forward(self, words: Tensor) -> Tensor:
        return self.layers(words.T).T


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

    def forward(self, words: Tensor, edus: Tensor, places: Tensor) -> Tensor:
        pooled = torch.cat([pool_ends(words, edus), pool_mean(words, edus)], dim=1)
        opens = _opens(places)[:, 1:]
        edges = torch.cat([opens, opens.roll(-1, 0)], dim=1).to(words.dtype)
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

    def forward(self, states: Tensor, places: Tensor) -> Tensor:
        dependents, heads = self.sides(states).chunk(2, dim=1)
        biaffine = self.biaffine(dependents) @ heads.T * heads.shape[1] ** -0.5
        dependents, heads = self.pair_sides(states).chunk(2, dim=1)
        step = max(1, _PAIRS_PER_CHUNK // len(states))
        pairs = [
            self.pair(
                gelu(self.distances(places - at[:, None]) + rows[:, None] + heads)
            )
            for rows, at in zip(dependents.split(step), places.split(step), strict=True)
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

    def forward(self, states: Tensor, places: Tensor, heads: Tensor) -> Tensor:
        as_dependent, as_head = self.sides(states).chunk(2, dim=1)
        hidden = as_dependent + as_head[heads] + self.distances(places[heads] - places)
        return self.output(self.dropout(gelu(hidden)))


class BiaffineParser(nn.Module):
    """Holds the four parts. Calling it gives the loss of a batch, per EDU."""

    def __init__(
        self, n_inputs: int, n_relations: int, *, width: int, depth: int, dropout: float
    ) -> None:
        super().__init__()
        self.boundaries = BoundaryTagger(n_inputs, width // 2, dropout)
        self.edus = EduEncoder(n_inputs, width, depth, dropout)
        self.arcs = ArcScorer(self.edus.n_outputs, width // 2, dropout)
        self.relations = RelationScorer(
            self.edus.n_outputs, width, n_relations, dropout
        )

    def forward(self, words: Sequence[Tensor], golds: Sequence[Gold]) -> Tensor:
        losses = [self._loss(*pair) for pair in zip(words, golds, strict=True)]
        return torch.stack(losses).sum() / sum(len(gold.edus) for gold in golds)

    def _loss(self, words: Tensor, gold: Gold) -> Tensor:
        opens_edu, opens_sentence = self.boundaries(words).unbind(1)
        starts = gold.edus[:, 0]
        logits = torch.cat([opens_edu, opens_sentence[starts]])
        is_start = torch.zeros_like(opens_edu).index_fill(0, starts, 1)
        truth = torch.cat([is_start, _opens(gold.places)[:, 1]])
        states = self.edus(words, gold.edus, gold.places)
        arcs = self.arcs(states, gold.places)
        relations = self.relations(states, gold.places, gold.heads.clamp(min=0))
        return (
            binary_cross_entropy_with_logits(logits, truth, reduction="sum")
            + cross_entropy(arcs, gold.heads, reduction="sum")
            + cross_entropy(relations, gold.relations, reduction="sum")
        )


def _opens(places: Tensor) -> Tensor:
    """Whether each EDU opens a unit, at each level."""
    return places.diff(dim=0, prepend=places[:1] - 1) != 0
