"""What the parser's architectures share."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self, cast

import numpy
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, pad

from ...decoding.documents import chain
from ..activation import GELU
from ..batching import find_starts
from ..dropout import Dropout
from ..linear import linear
from ..lstm import run_lstm

# A head or relation that is not annotated. It is the index that torch's losses ignore.
UNKNOWN = -100
# Any arc that goes against a known head loses this much. Forbidding it would leave no
# tree where the annotation isn't projective or breaks the hierarchical constraint.
_PENALTY = 50.0
# An arc against a head that a user fixed loses this much, which no score outweighs.
_VETO = 1e4
# An arc that leaves its scope loses this much, so only a fixed head can make it do so.
_OUT_OF_SCOPE = 1e3
# Up to about this many words are quicker to rearrange than a convolution's weights are.
_FEW_WORDS = 64


class GoldLinks(NamedTuple):
    """The links of a document that a parser learns from, as ranges of words.

    kinds: [links], indices into LINK_KINDS.
    sides: [links, 2, 2], the antecedent and then the consequent.
    markers: [links, 2], empty where there is none.
    weights: [links], the probability of a model-labelled link, and else 1.
    """

    kinds: Tensor
    sides: Tensor
    markers: Tensor
    weights: Tensor


class Counts(NamedTuple):
    """How many words and EDUs each of some documents has."""

    words: list[int]
    edus: list[int]


@dataclass
class ParserInput:
    """A document cut into EDUs, or several end to end. Heads and relations may be UNKNOWN.

    Only the word vectors need be on a GPU, until `to` or `join_inputs` moves the rest.
    """

    words: Tensor  # [words, width]
    edus: Tensor  # [edus, 2]: ranges of words.
    positions: Tensor  # [edus, 3]: EDU, sentence and paragraph numbers.
    clusters: Tensor  # [edus]
    heads: Tensor  # [edus]
    relations: Tensor  # [edus]
    spans: Tensor | None = None  # [edus - 1, 2]: each constituent's first and last EDU.
    # [signals, 4]: the range of words, the kind, and the EDU whose arc it shows, or -1.
    signals: Tensor | None = None
    links: GoldLinks | None = None
    # For a text with markup, as in `trees.nesting`.
    units: Tensor | None = None  # [edus, depth]
    scopes: Tensor | None = None  # [edus, 2]
    joins: Counts | None = None  # The documents that it was joined from, if several.

    @property
    def counts(self) -> Counts:
        """Give the sizes of the documents in it."""
        return self.joins or Counts([len(self.words)], [len(self)])

    @cached_property
    def limits(self) -> tuple[Tensor, Tensor]:
        """Give [edus, 1] twice: the first and the last EDU of each EDU's document."""
        sizes = self.counts.edus
        starts = numpy.cumsum([0, *sizes])
        limits = numpy.repeat([starts[:-1], starts[1:] - 1], sizes, axis=1)
        firsts, lasts = torch.from_numpy(limits[..., None]).to(self.edus)
        return firsts, lasts

    @property
    def hierarchy(self) -> Tensor:
        """Give the units that a decoder keeps whole: `positions`, and then `units`."""
        if self.units is None:
            return self.positions
        return torch.cat([self.positions, self.units], dim=1)

    def __len__(self) -> int:
        return len(self.edus)

    def to(self, device: torch.device) -> Self:
        """Give the document with its tensors on a device."""
        if self.edus.device == device:
            return self
        fields = {name: getattr(self, name) for name in self.__dataclass_fields__}
        moved: dict[str, Any] = {
            name: value.to(device)
            for name, value in fields.items()
            if isinstance(value, Tensor)
        }
        return replace(self, **moved)

    def edu_at(self, words: Tensor) -> Tensor:
        """Give the EDU that each of these words is in."""
        starts = self.edus[:, 0].contiguous()
        return (torch.searchsorted(starts, words + 1) - 1).clamp(min=0)

    def penalties(self) -> Tensor:
        """Give [dependent, head] scores to add in training, so that trees keep known heads."""
        return -_PENALTY * self._contradicts(self.positions[:, 0])

    def vetoes(self, rows: Tensor) -> Tensor:
        """Give scores to add in parsing, so that trees keep known heads, and their scopes.

        rows: [..., n], the EDUs that are being parsed. They may be a part of a long
            document, or a batch of short ones.
        """
        vetoes = -_VETO * self._contradicts(rows)
        if self.scopes is None:
            return vetoes
        starts, ends = self.scopes[rows][..., None, :, :].unbind(-1)
        outside = (rows[..., None] < starts) | (rows[..., None] >= ends)
        # Everything depends on the root, which the diagonal scores.
        return vetoes - _OUT_OF_SCOPE * (outside | outside.any(-2).diag_embed())

    def right_branching(self) -> Tensor:
        """Give the known heads, and right-branching ones for the other EDUs."""
        return self.heads.where(self.heads != UNKNOWN, chain(self.positions))

    def _contradicts(self, rows: Tensor) -> Tensor:
        """Give [..., dependent, head]: whether an arc goes against a known head."""
        heads = self.heads[rows][..., None]
        return (heads != UNKNOWN) & (heads != rows[..., None, :])


class ParserOutput(NamedTuple):
    """A document's tree. The first three fields are as in Decoded.

    relations: [edus, relations], the logits for the arcs of that tree.
    signals: as in ParserInput.
    links: [candidates, 7]. Each has its marker's range of words, which may be empty, the
        marker's EDU, the other side's EDU, the kind, 0 if the marker's side is the
        antecedent and else 1, and the probability.
    """

    heads: Tensor
    probabilities: Tensor
    attachments: Tensor | None
    relations: Tensor
    signals: Tensor | None = None
    links: Tensor | None = None

    def cpu(self) -> "ParserOutput":
        """Give the output with its tensors on the host."""
        return ParserOutput._make(None if part is None else part.cpu() for part in self)


class Parser(nn.Module):
    """An architecture of `discourse_parser`. Calling it gives a batch's loss per EDU."""

    boundaries: "BoundaryTagger | None"
    # The weights that have an equal share of their rows for each relation.
    per_relation: tuple[str, ...] = ("relations.output.weight", "relations.output.bias")
    # Passes over the documents so far, which the component counts from `initialize`.
    # A model that was loaded is past its start.
    epochs = math.inf

    def __init__(self, levels: Collection[str]) -> None:
        super().__init__()
        self.levels = levels
        self.boundaries = None

    def forward(self, documents: Sequence[ParserInput]) -> Tensor:
        losses = self.tree_losses(documents)
        if self.boundaries is not None:
            losses += [self.boundaries.loss(document) for document in documents]
        return torch.stack(losses).sum() / sum(map(len, documents))

    def tree_losses(self, documents: Sequence[ParserInput]) -> list[Tensor]:
        """Give losses that add up to that of the documents' arcs, relations and so on."""
        raise NotImplementedError

    def parse(
        self, documents: Sequence[ParserInput], decoder: str
    ) -> list[ParserOutput]:
        """Give each document's tree, on the host.

        Heads that a document knows are kept if the decoder can.
        """
        return [
            self.parse_one(document.to(document.words.device), decoder).cpu()
            for document in documents
        ]

    def parse_one(self, document: ParserInput, decoder: str) -> ParserOutput:
        """Give one document's tree, for an architecture that doesn't parse in batches."""
        raise NotImplementedError


class WordTagger(nn.Module):
    """Gives [words, n_outputs] logits, from two convolutions over the word vectors.

    lstm: whether a BiLSTM lies between the convolutions, and the input has dropout.
    """

    def __init__(
        self,
        n_inputs: int,
        width: int,
        n_outputs: int,
        dropout: float,
        *,
        lstm: bool = False,
    ) -> None:
        super().__init__()
        self.dropout = Dropout(dropout / 2 if lstm else 0.0)
        self.lstm = nn.LSTM(width, width // 2, bidirectional=True) if lstm else None
        self.layers = nn.Sequential(
            nn.Conv1d(n_inputs, width, 3, padding=1),
            GELU(),
            Dropout(dropout),
            nn.Conv1d(width, width, 3, padding=1),
            GELU(),
            nn.Conv1d(width, n_outputs, 1),
        )

    def forward(self, words: Tensor, lengths: list[int] | None = None) -> Tensor:
        """Tag the words of a text or, given their `lengths`, of several end to end."""
        first, activate, drop, second, _, last = cast(Any, self.layers)
        lengths = lengths or [len(words)]
        seams = None
        if len(lengths) > 1:
            seams = torch.tensor(find_starts(lengths)[1:], device=words.device)
        hidden = drop(activate(_convolve(first, self.dropout(words), seams)))
        if self.lstm is not None:
            hidden = hidden + run_lstm(self.lstm, hidden, lengths)
        hidden = activate(_convolve(second, hidden, seams))
        return nn.functional.linear(hidden, last.weight[..., 0], last.bias)


class BoundaryTagger(WordTagger):
    """Gives [words, 2] logits: that a word opens an EDU, and if so, a sentence too."""

    def __init__(
        self, n_inputs: int, width: int, dropout: float, *, lstm: bool = False
    ) -> None:
        super().__init__(n_inputs, width, 2, dropout, lstm=lstm)

    def loss(self, document: ParserInput) -> Tensor:
        opens_edu, opens_sentence = self(document.words).unbind(1)
        starts = document.edus[:, 0]
        logits = torch.cat([opens_edu, opens_sentence[starts]])
        is_start = torch.zeros_like(opens_edu).index_fill(0, starts, 1)
        truth = torch.cat([is_start, opens_unit(document.positions)[:, 1]])
        return binary_cross_entropy_with_logits(logits, truth, reduction="sum")


def _convolve(layer: Any, words: Tensor, seams: Tensor | None) -> Tensor:
    """Apply a convolution over three words as one matrix product.

    seams: the words that open a new text, and so are no neighbours of those before them.
    """
    if seams is None and len(words) <= _FEW_WORDS:
        trigrams = pad(words, (0, 0, 1, 1)).unfold(0, 3, 1).flatten(1)
        return linear(trigrams, layer.weight.flatten(1), layer.bias)
    weight = layer.weight.permute(2, 0, 1).flatten(0, 1)
    before, middle, after = linear(words, weight).chunk(3, dim=1)
    if seams is not None:
        before = before.index_fill(0, seams - 1, 0)
        after = after.index_fill(0, seams, 0)
    outputs = middle + layer.bias
    outputs[1:] += before[:-1]
    outputs[:-1] += after[1:]
    return outputs


def opens_unit(positions: Tensor) -> Tensor:
    """Give [edus, 3]: whether each EDU opens a unit, at each level of `positions`."""
    return positions.diff(dim=0, prepend=positions[:1] - 1) != 0
