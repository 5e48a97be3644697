"""Finding the words that signal a relation, and the arc that each belongs to."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ...trees.signals import SIGNAL_KINDS
from ..activation import gelu
from ..batching import find_starts
from ..dropout import Dropout
from ..linear import Linear
from ..pooling import pool_mean
from .base import UNKNOWN, ParserInput, WordTagger
from .distances import Distances

# A word's tag, for each kind of signal.
OUTSIDE, FIRST, INSIDE = range(3)
# A signal belongs to an EDU that is at most this far from its own.
_REACH = 12
# How far up the tree a signal's EDU is followed, to see if it reaches a possible owner.
_ANCESTORS = 3
_IMPOSSIBLE = -1e4


class SignalFinder(nn.Module):
    """Tags the runs of words that are signals, and then picks the EDU that owns each.

    Runs are [signals, 3]: the first word, the word after the last, and the kind.
    """

    def __init__(self, n_inputs: int, n_states: int, width: int, dropout: float):
        super().__init__()
        self.tagger = WordTagger(n_inputs, width, 3 * len(SIGNAL_KINDS), dropout)
        self.runs = Linear(n_inputs + n_states, width)
        self.kinds = nn.Embedding(len(SIGNAL_KINDS), width)
        self.edus = Linear(n_states, width)
        self.distances = Distances(width)
        self.kinship = nn.Linear(_ANCESTORS + 2, width, bias=False)
        self.dropout = Dropout(dropout)
        self.owner = nn.Linear(width, 1)
        self.orphan = nn.Linear(width, 1)

    def tag(self, document: ParserInput) -> Tensor:
        """Give [words, kinds, 3] logits: outside a signal, its first word, or a later one."""
        return self.tagger(document.words, document.counts.words).unflatten(1, (-1, 3))

    def score_owners(
        self, document: ParserInput, states: Tensor, heads: Tensor, runs: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Give logits for the EDUs near each run, and those EDUs. The last is -1, for none."""
        home = document.edu_at(runs[:, :1])
        around = home + torch.arange(-_REACH, _REACH + 1, device=home.device)
        firsts, lasts = document.limits
        near = around.clamp(firsts[home[:, 0]], lasts[home[:, 0]])
        # Whether each EDU nearby is a child, a sibling or an ancestor of the run's own.
        kinship = [heads[near] == home, heads[near] == heads[home]]
        ancestor = home
        for _ in range(_ANCESTORS):
            ancestor = heads[ancestor]
            kinship.append(near == ancestor)
        words = self.dropout(pool_mean(document.words, runs[:, :2]))
        signals = self.runs(torch.cat([words, states[home[:, 0]]], dim=1))
        signals = signals + self.kinds(runs[:, 2])
        hidden = signals[:, None] + self.edus(states)[near]
        hidden = hidden + self.kinship(torch.stack(kinship, dim=2).to(signals.dtype))
        positions = document.positions
        hidden = hidden + self.distances(positions[near] - positions[home])
        logits = self.owner(gelu(hidden))[..., 0]
        # The root has no relation to signal.
        logits = logits.masked_fill(
            (near != around) | (heads[near] == near), _IMPOSSIBLE
        )
        logits = torch.cat([logits, self.orphan(gelu(signals))], dim=1)
        return logits, torch.cat([near, torch.full_like(home, -1)], dim=1)

    def find(self, document: ParserInput) -> Tensor:
        """Give the runs of a document's signals, on the host."""
        return find_runs(keep_apart(self.tag(document).argmax(2).cpu(), document))

    def forward(
        self, document: ParserInput, states: Tensor, heads: Tensor, runs: Tensor
    ) -> Tensor:
        """Give the runs with their owners, as `ParserInput.signals` has them."""
        if not len(runs):
            return runs.new_zeros(0, 4)
        runs = runs.to(states.device)
        logits, edus = self.score_owners(document, states, heads, runs)
        return torch.cat([runs, edus.gather(1, logits.argmax(1, keepdim=True))], dim=1)

    def loss(self, document: ParserInput, states: Tensor) -> Tensor:
        """Give the loss of a document's tags and of its signals' owners."""
        assert document.signals is not None
        logits = self.tag(document).flatten(0, 1)
        tags = spell_tags(document.signals, len(document.words)).flatten()
        loss = cross_entropy(logits, tags, reduction="sum")
        return loss + self.owner_loss(document, states)

    def owner_loss(self, document: ParserInput, states: Tensor) -> Tensor:
        """Give the loss of the owners alone. One that is out of reach is left out."""
        assert document.signals is not None
        runs, owners = document.signals[:, :3], document.signals[:, 3:]
        heads = document.heads.clamp(min=0)
        logits, edus = self.score_owners(document, states, heads, runs)
        is_owner = (edus == owners) & (logits > _IMPOSSIBLE)
        truth = is_owner.long().argmax(1).where(is_owner.any(1), UNKNOWN)
        return cross_entropy(logits, truth, reduction="sum")


def spell_tags(runs: Tensor, n_words: int) -> Tensor:
    """Give the [words, kinds] tags that spell some runs."""
    tags = runs.new_full((n_words, len(SIGNAL_KINDS)), OUTSIDE)
    for first, stop, kind in runs[:, :3].tolist():
        tags[first:stop, kind] = INSIDE
    tags[runs[:, 0], runs[:, 2]] = FIRST
    return tags


def keep_apart(tags: Tensor, document: ParserInput) -> Tensor:
    """Change tags [words, ...] so that no run goes on from one joined text into the next."""
    if document.joins is not None:
        starts = find_starts(document.joins.words)
        tags[starts] = tags[starts].clamp(max=FIRST)
    return tags


def find_runs(tags: Tensor) -> Tensor:
    """Give the runs that [words, kinds] tags spell."""
    edge = tags.new_full((tags.shape[1], 1), OUTSIDE)
    tags = torch.cat([edge, tags.T, edge], dim=1)
    before, after = tags[:, :-1], tags[:, 1:]
    goes_on = (before != OUTSIDE) & (after == INSIDE)
    kinds, firsts = ((after != OUTSIDE) & ~goes_on).nonzero().T
    _, stops = ((before != OUTSIDE) & ~goes_on).nonzero().T
    return torch.stack([firsts, stops, kinds], dim=1)
