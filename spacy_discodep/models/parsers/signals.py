"""Finding the words that signal a relation, and the arc that each belongs to."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, gelu

from ...trees.signals import SIGNAL_KINDS
from ..dropout import Dropout
from ..pooling import pool_mean
from .base import UNKNOWN, ParserInput, WordTagger, fetch
from .distances import Distances

OUTSIDE, FIRST, INSIDE = range(3)
# A signal belongs to an EDU that is at most this far from its own.
_REACH = 12
_ANCESTORS = 3


class SignalFinder(nn.Module):
    """Runs are [signals, 3]: the first word, the word after the last, and the kind."""

    def __init__(self, n_inputs: int, n_states: int, width: int, dropout: float):
        super().__init__()
        self.tagger = WordTagger(n_inputs, width, 3 * len(SIGNAL_KINDS), dropout)
        self.runs = nn.Linear(n_inputs + n_states, width)
        self.kinds = nn.Embedding(len(SIGNAL_KINDS), width)
        self.edus = nn.Linear(n_states, width)
        self.distances = Distances(width)
        self.kinship = nn.Linear(_ANCESTORS + 2, width, bias=False)
        self.dropout = Dropout(dropout)
        self.owner = nn.Linear(width, 1)
        self.orphan = nn.Linear(width, 1)

    def tag(self, words: Tensor) -> Tensor:
        """[words, kinds, 3] logits: outside a signal, its first word, or a later one."""
        return self.tagger(words).unflatten(1, (-1, 3))

    def score_owners(
        self, document: ParserInput, states: Tensor, heads: Tensor, runs: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits for the EDUs near each run, and their numbers. The last is -1, for none."""
        home = document.edu_at(runs[:, :1])
        around = home + torch.arange(-_REACH, _REACH + 1, device=home.device)
        near = around.clamp(0, len(states) - 1)
        kinship, ancestor = [heads[near] == home, heads[near] == heads[home]], home
        for _ in range(_ANCESTORS):
            ancestor = heads[ancestor]
            kinship.append(near == ancestor)
        words = self.dropout(pool_mean(document.words, runs[:, :2]))
        own = self.runs(torch.cat([words, states[home[:, 0]]], dim=1))
        own = own + self.kinds(runs[:, 2])
        hidden = own[:, None] + self.edus(states)[near]
        hidden = hidden + self.kinship(torch.stack(kinship, dim=2).to(own.dtype))
        positions = document.positions
        hidden = hidden + self.distances(positions[near] - positions[home])
        logits = self.owner(gelu(hidden))[..., 0]
        # The root has no relation to signal.
        logits = logits.masked_fill((near != around) | (heads[near] == near), -1e4)
        logits = torch.cat([logits, self.orphan(gelu(own))], dim=1)
        return logits, torch.cat([near, torch.full_like(home, -1)], dim=1)

    def find(self, documents: Sequence[ParserInput]) -> list[Tensor]:
        """Each document's runs."""
        tags = fetch([self.tag(document.words).argmax(2) for document in documents])
        return [find_runs(own).to(documents[0].words.device) for own in tags]

    def forward(
        self, document: ParserInput, states: Tensor, heads: Tensor, runs: Tensor
    ) -> Tensor:
        """The signals, as `ParserInput.signals` has them."""
        if not len(runs):
            return runs.new_zeros(0, 4)
        logits, edus = self.score_owners(document, states, heads, runs)
        return torch.cat([runs, edus.gather(1, logits.argmax(1, keepdim=True))], dim=1)

    def loss(self, document: ParserInput, states: Tensor) -> Tensor:
        assert document.signals is not None
        logits = self.tag(document.words).flatten(0, 1)
        tags = spell_tags(document.signals, len(document.words)).flatten()
        loss = cross_entropy(logits, tags, reduction="sum")
        return loss + self.owner_loss(document, states)

    def owner_loss(self, document: ParserInput, states: Tensor) -> Tensor:
        assert document.signals is not None
        runs, owners = document.signals[:, :3], document.signals[:, 3:]
        heads = document.heads.clamp(min=0)
        logits, edus = self.score_owners(document, states, heads, runs)
        is_owner = (edus == owners) & (logits > -1e4)
        truth = is_owner.long().argmax(1).where(is_owner.any(1), UNKNOWN)
        return cross_entropy(logits, truth, reduction="sum")


def spell_tags(runs: Tensor, n_words: int) -> Tensor:
    """[words, kinds]"""
    tags = runs.new_full((n_words, len(SIGNAL_KINDS)), OUTSIDE)
    for first, stop, kind in runs[:, :3].tolist():
        tags[first:stop, kind] = INSIDE
    tags[runs[:, 0], runs[:, 2]] = FIRST
    return tags


def find_runs(tags: Tensor) -> Tensor:
    """The runs that [words, kinds] tags spell."""
    edge = tags.new_full((tags.shape[1], 1), OUTSIDE)
    tags = torch.cat([edge, tags.T, edge], dim=1)
    before, after = tags[:, :-1], tags[:, 1:]
    goes_on = (before != OUTSIDE) & (after == INSIDE)
    kinds, firsts = ((after != OUTSIDE) & ~goes_on).nonzero().T
    _, stops = ((before != OUTSIDE) & ~goes_on).nonzero().T
    return torch.stack([firsts, stops, kinds], dim=1)
