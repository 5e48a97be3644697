"""The biaffine parser: boundaries, arcs, constituents and relations from word vectors."""

import math
from collections.abc import Collection, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from ...decoding.documents import (
    CHART_DECODERS,
    Decoded,
    Scores,
    decode_trees,
    find_trees,
)
from ...decoding.spans import span_log_partition
from ..activation import GELU, gelu
from ..dropout import Dropout
from ..linear import Linear
from ..lstm import run_lstm
from ..pooling import pool_ends_and_mean
from .base import BoundaryTagger, Parser, ParserInput, ParserOutput, opens_unit
from .distances import Distances
from .joining import join_inputs, split_output
from .links import Anchors, LinkFinder, LinkInput
from .signals import SignalFinder

# Pairs are scored this many at a time: on a CPU, so that they stay in its cache.
_PAIRS_PER_CHUNK = 2**12
_PAIRS_PER_GPU_CHUNK = 2**18


class EduEncoder(nn.Module):
    """Gives each EDU a state: its pooled words, beside a BiLSTM's view of it in context."""

    def __init__(self, n_inputs: int, width: int, depth: int, dropout: float) -> None:
        super().__init__()
        hidden = width * 3 // 4
        self.n_outputs = width + 2 * hidden
        self.project = Linear(3 * n_inputs, width)
        self.edges = nn.Linear(4, width, bias=False)
        self.norm = nn.LayerNorm(width)
        self.dropout = Dropout(dropout)
        between = dropout if depth > 1 else 0.0
        self.lstm = nn.LSTM(width, hidden, depth, bidirectional=True, dropout=between)

    def forward(self, document: ParserInput) -> Tensor:
        pooled = pool_ends_and_mean(document.words, document.edus)
        # Whether each EDU opens, and whether it closes, a sentence and a paragraph.
        opens = opens_unit(document.positions)[:, 1:]
        edges = torch.cat([opens, opens.roll(-1, 0)], dim=1).to(pooled.dtype)
        alone = self.norm(gelu(self.project(self.dropout(pooled))) + self.edges(edges))
        together = run_lstm(self.lstm, self.dropout(alone), document.counts.edus)
        return self.dropout(torch.cat([alone, together], dim=1))


class PairScorer(nn.Module):
    """Gives [batch, row, column] scores: a biaffine term, plus a network over each pair."""

    def __init__(self, n_inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.sides = nn.Sequential(
            Linear(n_inputs, 2 * width), GELU(), Dropout(dropout)
        )
        self.biaffine = nn.Linear(width, width)
        nn.init.zeros_(self.biaffine.weight)
        self.pair_sides = Linear(n_inputs, 2 * width)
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
            Linear(2 * n_inputs, 2 * width), GELU(), Dropout(dropout)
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
        self.sides = Linear(n_inputs, 2 * width)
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
        odds_power: float = 1.0,
        odds_scale: float = 1.0,
        span_weight: float = 0.0,
        boundary_lstm: bool = False,
        signals: bool = False,
        links: bool = False,
    ) -> None:
        super().__init__(levels)
        self.by_marginals = by_marginals
        self.temperature = temperature
        self.relation_temperature = relation_temperature
        self.odds_power = odds_power
        self.odds_scale = odds_scale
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
        joined = join_inputs(documents)
        all_states = self.edus(joined).split(joined.counts.edus)
        for document, states in zip(documents, all_states, strict=True):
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
        joined = join_inputs(documents)
        runs = None if self.signals is None else self.signals.find(joined)
        anchors = None
        if self.links is not None and self.links.has_learned:
            anchors = self.links.find_anchors(joined, runs)
        has_markers = anchors is not None and len(anchors.homes) > len(joined)
        if len(joined) == len(documents) and not has_markers:
            output = self._parse_lone_edus(joined, runs, anchors, decoder)
        else:
            output = self._parse_edus(joined, runs, anchors, decoder)
        return split_output(output, joined.counts)

    def _parse_edus(
        self,
        document: ParserInput,
        runs: Tensor | None,
        anchors: Anchors | None,
        decoder: str,
    ) -> ParserOutput:
        """Give the trees, and with them the owners of the runs and the anchors' links."""
        states = self.edus(document)
        decode = partial(self._decode, document, states, decoder)
        tree = find_trees(decode, document.hierarchy, document.counts.edus)
        calibrated = rescale_odds(tree.probabilities, self.odds_power, self.odds_scale)
        tree = tree._replace(probabilities=calibrated)
        relations = self.relations(states, document.positions, tree.heads)
        relations = relations / self.relation_temperature
        signals = links = None
        if self.signals is not None:
            signals = self.signals(document, states, tree.heads, runs)
        if self.links is not None and anchors is not None:
            parsed = LinkInput(document, states, tree.heads, relations, signals)
            links = self.links(parsed, anchors)
        return ParserOutput(*tree, relations, signals, links)

    def _parse_lone_edus(
        self,
        document: ParserInput,
        runs: Tensor | None,
        anchors: Anchors | None,
        decoder: str,
    ) -> ParserOutput:
        """Do the same for texts of one EDU and no marker, which leave nothing to decide."""
        size, like = len(document), document.words
        return ParserOutput(
            heads=torch.arange(size),
            probabilities=like.new_ones(size),
            attachments=torch.zeros(size).long() if self._brackets(decoder) else None,
            relations=like.new_zeros(size, self.relations.output.out_features),
            signals=None if runs is None else pad(runs, (0, 1), value=-1),
            links=None if anchors is None else like.new_zeros(0, 7),
        )

    def _decode(
        self,
        document: ParserInput,
        states: Tensor,
        decoder: str,
        rows: Tensor,
        lengths: list[int],
    ) -> Decoded:
        """Give the trees of a batch of texts, as `find_trees` asks."""
        n = rows.shape[1]
        if n == 1:  # There is nothing to choose.
            roots = torch.zeros_like(rows)
            attachments = roots if self._brackets(decoder) else None
            return Decoded(roots, states.new_ones(rows.shape), attachments)
        states, positions = states[rows], document.positions[rows]
        if min(lengths) < n:
            steps = torch.arange(n, device=rows.device)
            states = states * (steps < rows.new_tensor(lengths)[:, None])[..., None]
        arcs = self.arcs(states, positions) + document.vetoes(rows)
        spans = None
        if self.spans is not None and self._brackets(decoder):
            # Two EDUs have just one bracketing.
            spans = self.spans(states, positions) if n > 2 else torch.zeros_like(arcs)
        return decode_trees(
            Scores(arcs, document.hierarchy[rows], spans, lengths),
            decoder,
            self.levels,
            by_marginals=self.by_marginals,
            temperature=self.temperature,
            span_weight=self.span_weight,
        )

    def _brackets(self, decoder: str) -> bool:
        """Say whether trees get constituents with this decoder."""
        return self.spans is not None and decoder in CHART_DECODERS


def rescale_odds(probabilities: Tensor, power: float, scale: float) -> Tensor:
    """Raise the odds to a power, and then scale them. A certain arc stays certain."""
    return (probabilities.logit() * power + math.log(scale)).sigmoid()
