"""Finding links: the kind that each marker states, and the EDU on its other side.

The head decides for each *anchor*. That is a marker, such as "because", or else an EDU,
which stands for a link that no word marks, to an earlier EDU. An anchor's choices are
a nearby EDU, a kind, and the role of the anchor's side, or else no link at all.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, one_hot

from ...trees.links import CONTRAST, LINK_KINDS
from ...trees.signals import MARKER, SIGNAL_KINDS
from ..activation import gelu
from ..dropout import Dropout
from ..linear import Linear
from ..pooling import pool_mean
from .base import GoldLinks, ParserInput, WordTagger
from .distances import Distances
from .signals import FIRST, INSIDE, OUTSIDE, find_runs, keep_apart

# The other side is at most this many EDUs before or after the anchor.
_BEFORE = 8
_AFTER = 6
# How many arcs are followed up from each of two EDUs, to find where they meet.
_CLIMB = 3
# Added to the tagger's logit for "no marker". A needless anchor can still choose no link.
_MARKER_LENIENCY = -1.5
# The share of heads, and of relations, that are made wrong in training.
_MISTAKES = 0.3
_IMPOSSIBLE = -1e4


class LinkInput(NamedTuple):
    """A document, and what the rest of the parser made of it.

    states: [edus, n_states], from the EDU encoder.
    heads: [edus], the tree.
    relations: [edus, n_relations], the logits of each arc's relation.
    signals: as in ParserInput, if the parser finds any.
    """

    document: ParserInput
    states: Tensor
    heads: Tensor
    relations: Tensor
    signals: Tensor | None


class Anchors(NamedTuple):
    """The markers of a document, and then its EDUs.

    words: [anchors, 2], a marker's range. That of an EDU is empty, at its last word.
    homes: [anchors], the EDU that each is in.
    is_marker: [anchors]
    """

    words: Tensor
    homes: Tensor
    is_marker: Tensor


class LinkFinder(nn.Module):
    """The link head. Calling it gives each anchor's likeliest link."""

    def __init__(
        self,
        n_inputs: int,
        n_states: int,
        n_relations: int,
        dropout: float,
        width: int = 128,
    ) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        # It finds the markers that are too rare to be among the signals, such as "due to".
        self.tagger = WordTagger(n_inputs, width // 4, 3, dropout)
        self.markers = Linear(n_inputs, width)
        self.edus = Linear(n_states, 2 * width)
        # Each relation has four vectors: for the anchor's EDU, for the other EDU, and for
        # the arcs by which each of the two reaches the EDU where they meet.
        self.relations = nn.Embedding(n_relations, 4 * width)
        self.paths = nn.Embedding((_CLIMB + 1) ** 2 + 1, width)
        self.distances = Distances(width)
        self.pair_choices = nn.Linear(width, 2 * len(LINK_KINDS))
        self.anchor_choices = nn.Linear(width, 2 * len(LINK_KINDS) + 1)
        # The slope and the intercept that calibrate a link's log odds. No loss reads them.
        self.calibration = nn.Parameter(torch.tensor([1.0, 0.0]))
        nn.init.normal_(self.relations.weight, std=0.3)
        nn.init.normal_(self.paths.weight, std=0.3)
        nn.init.zeros_(self.pair_choices.weight)

    @property
    def has_learned(self) -> bool:
        """Whether it was ever trained on links. Its last layer starts as zeros."""
        return bool(self.pair_choices.weight.any())

    def find_anchors(self, document: ParserInput, signals: Tensor | None) -> Anchors:
        """Give a document's anchors, from its words and the runs of its signals."""
        tags = self.tagger(document.words, document.counts.words)
        return _find_anchors(document, tags.cpu(), signals)

    def loss(self, parsed: LinkInput, gold: GoldLinks) -> Tensor:
        """Give the loss of a document. Every choice that would be a right link counts."""
        tags = self.tagger(parsed.document.words)
        loss = cross_entropy(tags, _spell_markers(gold, len(tags)), reduction="sum")
        anchors = _find_anchors(parsed.document, tags.detach().cpu(), parsed.signals)
        if self.training:
            parsed = _with_mistakes(parsed)
        links, no_link, others = self._score(parsed, anchors)
        rightness = _rate_choices(parsed.document, anchors, others, gold)
        rightness = rightness * (links > _IMPOSSIBLE / 2)
        right = links.masked_fill(rightness == 0, _IMPOSSIBLE).logsumexp((1, 2, 3))
        share = rightness.amax((1, 2, 3))
        return loss - (share * right + (1 - share) * no_link).sum()

    def forward(self, parsed: LinkInput, anchors: Anchors) -> Tensor:
        """Give each anchor's likeliest link: [anchors, 7], as `ParserOutput.links` is."""
        links, _, others = self._score(parsed, anchors)
        links, rows = links.exp(), torch.arange(len(others), device=others.device)
        best = links.sum(1).flatten(1).argmax(1)
        kinds, roles = best // 2, best % 2
        by_other = links[rows, :, kinds, roles]
        # A contrast is right in either direction.
        is_contrast = kinds[:, None] == LINK_KINDS.index(CONTRAST)
        by_other = by_other + is_contrast * links[rows, :, kinds, 1 - roles]
        other = others[rows, by_other.argmax(1)]
        # EDUs of one sentence, on one side of the anchor, make much the same link.
        sentences, homes = parsed.document.positions[:, 1], anchors.homes[:, None]
        agrees = sentences[others] == sentences[other, None]
        agrees &= (others > homes) == (other[:, None] > homes)
        slope, intercept = self.calibration
        odds = (by_other * agrees).sum(1).logit(eps=1e-6)
        choices = torch.stack([anchors.homes, other, kinds, roles], dim=1)
        probabilities = (slope * odds + intercept).sigmoid()
        return torch.cat([anchors.words, choices, probabilities[:, None]], dim=1)

    def _score(
        self, parsed: LinkInput, anchors: Anchors
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Give the log probability of each choice, and the EDUs that can be chosen.

        The links are [anchors, others, kinds, roles], no link is [anchors], and the EDUs
        are [anchors, others]. With role 0, the anchor's side is the antecedent.
        """
        positions, homes = parsed.document.positions, anchors.homes
        steps = torch.arange(-_BEFORE, _AFTER + 1, device=homes.device)
        reached = positions[:, :1] + steps
        near = reached.clamp(*parsed.document.limits)
        as_home, as_other = self.edus(self.dropout(parsed.states)).chunk(2, dim=1)
        relations = parsed.relations.softmax(1) @ self.relations.weight
        home_relation, other_relation, home_arc, other_arc = relations.chunk(4, dim=1)
        pairs = (as_other + other_relation)[near]
        pairs = pairs + self.distances(positions[near] - positions[:, None])
        pairs = pairs + self._embed_paths(parsed.heads, near, home_arc, other_arc)
        words = self.dropout(pool_mean(parsed.document.words, anchors.words))
        alone = self.markers(words) + (as_home + home_relation)[homes]

        by_anchor = self.anchor_choices(self.dropout(gelu(alone)))
        links = self.pair_choices(gelu(alone[:, None] + pairs[homes]))
        is_possible = (reached == near)[homes] & (
            anchors.is_marker[:, None] | (steps < 0)
        )
        links = links + by_anchor[:, None, 1:]
        links = links.masked_fill(~is_possible[..., None], _IMPOSSIBLE)
        choices = torch.cat([by_anchor[:, :1], links.flatten(1)], dim=1).log_softmax(1)
        links = choices[:, 1:].unflatten(1, (len(steps), len(LINK_KINDS), 2))
        return links, choices[:, 0], near[homes]

    def _embed_paths(
        self, heads: Tensor, near: Tensor, home_arcs: Tensor, other_arcs: Tensor
    ) -> Tensor:
        """Give [edus, others, width] for the path through the tree between two EDUs."""
        chain = [torch.arange(len(heads), device=heads.device)]
        for _ in range(_CLIMB):
            chain.append(heads[chain[-1]])
        ancestors = torch.stack(chain, dim=1)
        meets = ancestors[:, None, :, None] == ancestors[near][:, :, None, :]
        # The first match is the lowest ancestor that the two share.
        is_met, path = meets.flatten(2).max(2)
        home_steps, other_steps = path // (_CLIMB + 1), path % (_CLIMB + 1)
        below_home = ancestors.gather(1, (home_steps - 1).clamp(min=0))
        below_other = ancestors[near, (other_steps - 1).clamp(min=0)]
        return (
            self.paths((path + 1) * is_met)
            + home_arcs[below_home] * (home_steps > 0)[..., None]
            + other_arcs[below_other] * (other_steps > 0)[..., None]
        )


def _find_anchors(
    document: ParserInput, logits: Tensor, signals: Tensor | None
) -> Anchors:
    """Give the markers among the signals, the tagger's other markers, and the EDUs.

    logits: [words, 3], the tagger's, on the host.
    """
    leniency = logits.new_tensor([_MARKER_LENIENCY, 0, 0])
    tags = keep_apart((logits + leniency).argmax(1), document)
    # A marker's later word, such as the "to" of "due to", vouches for the one before it.
    tags[:-1][(tags[:-1] == OUTSIDE) & (tags[1:] == INSIDE)] = FIRST
    tagged = find_runs(tags[:, None])[:, :2].tolist()
    rows = [] if signals is None else signals.tolist()
    ranges = [
        [first, stop] for first, stop, kind, *_ in rows if SIGNAL_KINDS[kind] == MARKER
    ]
    taken = {word for first, stop in ranges for word in range(first, stop)}
    ranges += [run for run in tagged if taken.isdisjoint(range(*run))]
    markers = document.edus.new_tensor(ranges).reshape(-1, 2)
    last_words = document.edus[:, 1:] - 1
    words = torch.cat([markers, last_words.expand(-1, 2)])
    homes = torch.cat([document.edu_at(markers[:, 0]), document.positions[:, 0]])
    return Anchors(words, homes, words[:, 0] < words[:, 1])


def _with_mistakes(parsed: LinkInput) -> LinkInput:
    """Give some EDUs a random head nearby, and some the relation of another EDU.

    A parser knows its training trees by heart, so the head would learn to trust them fully.
    """
    heads, relations, size = parsed.heads, parsed.relations, len(parsed.heads)
    edus = parsed.document.positions[:, 0]
    # Most heads come before their dependents.
    nearby = (edus + torch.randint_like(edus, -4, 3)).clamp(0, size - 1)
    shuffled = relations[torch.randperm(size, device=edus.device)]
    moves, renames = torch.rand(2, size, device=edus.device) < _MISTAKES
    return parsed._replace(
        heads=nearby.where(moves, heads),
        relations=shuffled.where(renames[:, None], relations),
    )


def _spell_markers(gold: GoldLinks, n_words: int) -> Tensor:
    """Give each word's tag: outside a marker, its first word, or a later one."""
    tags = [OUTSIDE] * n_words
    for first, stop in gold.markers.tolist():
        for word in range(first, stop):
            tags[word] = FIRST if word == first else INSIDE
    return gold.markers.new_tensor(tags)


def _rate_choices(
    document: ParserInput, anchors: Anchors, others: Tensor, gold: GoldLinks
) -> Tensor:
    """Give [anchors, others, kinds, roles]: the weight of the link that a choice finds."""
    claims = _count_shared(anchors.words[:, None], gold.markers) > 0
    # A link whose marker is no anchor is left to the EDU that opens its later side.
    openers = document.edu_at(gold.sides[:, :, 0].amax(1))
    is_opener = ~anchors.is_marker[:, None] & (anchors.homes[:, None] == openers)
    claims |= is_opener & ~claims.any(0)

    touches = _touch_sides(document.edus, gold)
    # Where one EDU holds both sides, the anchor's is the one that comes after it.
    next_words = anchors.words[:, 1:] + anchors.words.new_tensor([0, 1])
    on_side = touches[anchors.homes] & ~_touch_sides(next_words, gold).flip(2)
    finds = (claims[..., None] & on_side)[:, None] & touches.flip(2)[others]
    weights = one_hot(gold.kinds, len(LINK_KINDS)) * gold.weights[:, None]
    return torch.einsum("aolr,lk->aokr", finds.to(weights), weights).clamp(max=1)


def _touch_sides(ranges: Tensor, gold: GoldLinks) -> Tensor:
    """Give [ranges, links, roles]: whether a range of words has any of a link's side."""
    shared = _count_shared(ranges[:, None, None], gold.sides)
    starts, stops = gold.sides.unbind(2)
    is_outer = (starts < starts.flip(1)) & (stops > stops.flip(1))
    # A side doesn't have the words of one that is set inside it, or that one's marker.
    inner = shared.flip(2) + _count_shared(ranges[:, None], gold.markers)[..., None]
    return shared - is_outer * inner > 0


def _count_shared(ranges: Tensor, others: Tensor) -> Tensor:
    """Count the words that ranges [..., 2] share with others, with broadcasting."""
    starts = ranges[..., 0].maximum(others[..., 0])
    return (ranges[..., 1].minimum(others[..., 1]) - starts).clamp(min=0)
