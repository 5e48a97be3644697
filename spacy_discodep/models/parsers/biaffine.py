"""The biaffine parser: boundaries, arcs, constituents and relations from word vectors."""

from collections.abc import Collection, Sequence
from functools import partial
from itertools import repeat

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, gelu, pad
from torch.nn.utils.rnn import pad_sequence

from ...decoding.documents import Decoded, Scores, decode_trees, find_tree
from ...decoding.spans import span_log_partition
from ..dropout import Dropout
from ..lstm import run_lstm
from ..pooling import pool_ends_and_mean
from .base import BoundaryTagger, Parser, ParserInput, ParserOutput, opens_unit
from .distances import Distances
from .links import LinkFinder, LinkInput
from .signals import SignalFinder

# Pairs are scored this many at a time: on a CPU, so that they stay in its cache.
_PAIRS_PER_CHUNK = 2**11
_PAIRS_PER_GPU_CHUNK = 2**18


class EduEncoder(nn.Module):
    """Gives each EDU a state: its pooled words, beside a BiLSTM's view of it in context."""

    def __init__(self, n_inputs: int, width: int, depth: int, dropout: float) -> None:
        super().__init__()
        hidden = width * 3 // 4
        self.n_outputs = width + 2 * hidden
        self.project = nn.Linear(3 * n_inputs, width)
        self.edges = nn.Linear(4, width, bias=False)
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(dropout)
        between = dropout if depth > 1 else 0.0
        self.lstm = nn.LSTM(width, hidden, depth, bidirectional=True, dropout=between)

    def forward(self, documents: Sequence[ParserInput]) -> Sequence[Tensor]:
        pooled = torch.cat([pool_ends_and_mean(d.words, d.edus) for d in documents])
        # Whether each EDU opens, and whether it closes, a sentence and a paragraph.
        opens = torch.cat([opens_unit(d.positions)[:, 1:] for d in documents])
        edges = torch.cat([opens, opens.roll(-1, 0)], dim=1).to(pooled.dtype)
        alone = self.norm(gelu(self.project(self.dropout(pooled))) + self.edges(edges))
        lengths = [len(document) for document in documents]
        together = run_lstm(self.lstm, self.dropout(alone), lengths)
        return self.dropout(torch.cat([alone, together], dim=1)).split(lengths)


class PairScorer(nn.Module):
    """Gives [batch, row, column] scores: a biaffine term, plus a network over each pair."""

    def __init__(self, n_inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.sides = nn.Sequential(
            nn.Linear(n_inputs, 2 * width), nn.GELU(), Dropout(dropout)
        )
        self.biaffine = nn.Linear(width, width)
        nn.init.zeros_(self.biaffine.weight)
        self.pair_sides = nn.Linear(n_inputs, 2 * width)
        self.distances = Distances(width)
        self.pair = nn.Linear(width, 1, bias=False)

    def forward(self, states: Tensor, positions: Tensor, *, shift: int = 0) -> Tensor:
        """Score each pair of a row and a column.

        states: [batch, n + shift, n_inputs]. Column i reads the state i + shift.
        positions: [batch, n, 3]
        """
        size, n, _ = positions.shape
        rows, columns = self.sides(states).chunk(2, dim=2)
        rows, columns = self.biaffine(rows[:, :n]), columns[:, shift:]
        biaffine = rows @ columns.mT * columns.shape[2] ** -0.5
        rows, columns = self.pair_sides(states).chunk(2, dim=2)
        limit = _PAIRS_PER_CHUNK if states.is_cpu else _PAIRS_PER_GPU_CHUNK
        step, pairs = max(1, limit // (size * n)), []
        for start in range(0, n, step):
            # A span doesn't end before it begins.
            skipped = start * shift
            chunk = slice(start, min(n, start + step))
            distances = positions[:, None, skipped:] - positions[:, chunk, None]
            hidden = self.distances(distances).add_(rows[:, chunk, None])
            hidden = gelu(hidden.add_(columns[:, None, skipped + shift :]))
            pairs.append(pad(hidden @ self.pair.weight[0], (skipped, 0)))
        return biaffine + torch.cat(pairs, dim=1)


class SpanScorer(nn.Module):
    """Gives [batch, first, last] scores of constituents, from the gaps at their ends."""

    def __init__(self, n_inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.gaps = nn.Sequential(
            nn.Linear(2 * n_inputs, 2 * width), nn.GELU(), Dropout(dropout)
        )
        self.pairs = PairScorer(2 * width, width, dropout)

    def forward(self, states: Tensor, positions: Tensor) -> Tensor:
        # Zeros stand for what lies beyond either end, as they do in a batch's padding.
        padded = pad(states, (0, 0, 1, 1))
        gaps = self.gaps(torch.cat([padded[:, :-1], padded[:, 1:]], dim=2))
        return self.pairs(gaps, positions, shift=1)


class RelationScorer(nn.Module):
    """Gives [edus, relations] logits for the arc from each EDU to its head."""

    def __init__(self, n_inputs: int, width: int, n_relations: int, dropout: float):
        super().__init__()
        self.sides = nn.Linear(n_inputs, 2 * width)
        self.distances = Distances(width)
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(width, n_relations)

    def forward(self, states: Tensor, positions: Tensor, heads: Tensor) -> Tensor:
        as_dependent, as_head = self.sides(states).chunk(2, dim=1)
        distances = self.distances(positions[heads] - positions)
        return self.output(
            self.dropout(gelu(as_dependent + as_head[heads] + distances))
        )


class BiaffineParser(Parser):
    """The parser of the shipped models, with optional heads for spans, signals and links."""

    per_relation = (*Parser.per_relation, "links.relations.weight")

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
        relation_temperature: float = 1.0,
        span_weight: float = 0.0,
        boundary_lstm: bool = False,
        signals: bool = False,
        links: bool = False,
    ) -> None:
        super().__init__(levels)
        self.by_marginals = by_marginals
        self.temperature = temperature
        self.relation_temperature = relation_temperature
        self.span_weight = span_weight
        self.boundaries = BoundaryTagger(
            n_inputs, width // 2, dropout, lstm=boundary_lstm
        )
        self.edus = EduEncoder(n_inputs, width, depth, dropout)
        n_states = self.edus.n_outputs
        self.arcs = PairScorer(n_states, width // 2, dropout)
        self.relations = RelationScorer(n_states, width, n_relations, dropout)
        self.spans = SpanScorer(n_states, width // 2, dropout) if span_weight else None
        self.signals = (
            SignalFinder(n_inputs, n_states, width // 2, dropout) if signals else None
        )
        self.links = None
        if links:
            self.links = LinkFinder(n_inputs, n_states, n_relations, dropout)

    def tree_losses(self, documents: Sequence[ParserInput]) -> list[Tensor]:
        losses = []
        for document, states in zip(documents, self.edus(documents), strict=True):
            positions, heads = document.positions, document.heads
            [arcs] = self.arcs(states[None], positions[None])
            relations = self.relations(states, positions, heads.clamp(min=0))
            losses.append(cross_entropy(arcs, heads, reduction="sum"))
            losses.append(cross_entropy(relations, document.relations, reduction="sum"))
            if self.spans is not None and document.spans is not None:
                [spans] = self.spans(states[None], positions[None])
                right = spans[*document.spans.T].sum()
                losses.append(span_log_partition(spans) - right)
            if self.signals is not None and document.signals is not None:
                losses.append(self.signals.loss(document, states))
            if self.links is not None and document.links is not None:
                parsed = LinkInput(
                    document,
                    states,
                    heads.clamp(min=0),
                    relations.detach(),
                    document.signals,
                )
                losses.append(self.links.loss(parsed, document.links))
        return losses

    def parse(
        self, documents: Sequence[ParserInput], decoder: str
    ) -> list[ParserOutput]:
        states = self.edus(documents)
        decode = partial(self._decode, documents, states, decoder)
        if len(documents) == 1:  # It may be so long that it is parsed in parts.
            trees = [find_tree(lambda rows: decode([rows])[0], documents[0].hierarchy)]
        else:
            trees = decode(
                [torch.arange(len(edus), device=edus.device) for edus in states]
            )
        runs = self.signals.find(documents) if self.signals else repeat(None)
        outputs = list(map(self._label, documents, states, trees, runs))
        if self.links is None or not self.links.has_learned:
            return outputs
        inputs = [
            LinkInput(document, edus, output.heads, output.relations, output.signals)
            for document, edus, output in zip(documents, states, outputs, strict=True)
        ]
        found = self.links(inputs)
        return [
            output._replace(links=links)
            for output, links in zip(outputs, found, strict=True)
        ]

    def score(
        self, states: Sequence[Tensor], positions: Sequence[Tensor]
    ) -> list[Scores]:
        """Score the arcs and spans of several documents, as one padded batch."""
        batch = [
            pad_sequence(list(part), batch_first=True) for part in (states, positions)
        ]
        arcs = self.arcs(*batch)
        spans = None if self.spans is None else self.spans(*batch)
        scores = []
        for i, edus in enumerate(positions):
            unpadded = i, slice(len(edus)), slice(len(edus))
            scores.append(
                Scores(arcs[unpadded], edus, None if spans is None else spans[unpadded])
            )
        return scores

    def _decode(
        self,
        documents: Sequence[ParserInput],
        states: Sequence[Tensor],
        decoder: str,
        rows: Sequence[Tensor],
    ) -> list[Decoded]:
        """Give the tree of some EDUs of each document, whose indices are in `rows`."""
        scored = self.score(
            [edus[kept] for edus, kept in zip(states, rows, strict=True)],
            [d.positions[kept] for d, kept in zip(documents, rows, strict=True)],
        )
        return decode_trees(
            [
                scores._replace(
                    arcs=scores.arcs + document.vetoes(kept),
                    positions=document.hierarchy[kept],
                )
                for scores, document, kept in zip(scored, documents, rows, strict=True)
            ],
            decoder,
            self.levels,
            by_marginals=self.by_marginals,
            temperature=self.temperature,
            span_weight=self.span_weight,
        )

    def _label(
        self, document: ParserInput, states: Tensor, tree: Decoded, runs: Tensor | None
    ) -> ParserOutput:
        """Add the relations of a tree's arcs, and the owners of its signals' runs."""
        logits = self.relations(states, document.positions, tree.heads)
        signals = (
            self.signals(document, states, tree.heads, runs) if self.signals else None
        )
        return ParserOutput(*tree, logits / self.relation_temperature, signals)
