"""Labelled texts as users type them: short, careless, and with rarer connectives.

Treebanks and published texts are long and tidy, and say "if" fifty times for each
"provided that". The labels of a variant are those of its original.
"""

import random
from dataclasses import replace
from itertools import pairwise

import torch
from targets import Targets, normalize

from spacy_discodep.decoding.spans import span_marginals
from spacy_discodep.trees import ROOT
from spacy_discodep.trees.tree import unit_starts

# The word that opens an EDU and that EDU's relation, and what may stand for the word.
SYNONYMS = {
    ("if", "contingency-condition"): (
        "provided that, provided, providing, providing that, only if, as long as, "
        "so long as, in case, assuming, assuming that, supposing, on condition that, "
        "in the event that, unless, except if, if and only if"
    ),
    ("because", "causal-cause"): "since, as, given that, only because, seeing that",
    ("although", "adversative-concession"): (
        "even though, though, even if, despite the fact that"
    ),
    ("to", "purpose-goal"): "in order to, so as to, in order not to, so as not to",
    ("when", "context-circumstance"): "once, as soon as, after, before, while",
}
DENIALS = {
    "said": "denied, doubted, disputed, did not say, never said",
    "says": "denies, doubts, disputes, does not say",
    "say": "deny, doubt, dispute, do not say",
}
MOST_WORDS = 60


def shorten(targets: Targets, labels: list[str], rng: random.Random) -> Targets | None:
    """A few sentences that are one subtree, or None if those that were drawn are not."""
    starts = sorted(unit_starts(targets.positions[:, 1].tolist()))
    bounds, at = [*starts, len(targets.edus)], rng.randrange(len(starts))
    first, stop = bounds[at], bounds[min(at + rng.choice([1, 1, 2, 2, 3]), len(starts))]
    edus, heads = targets.edus[first:stop], targets.heads[first:stop] - first
    low, high, own = int(edus[0, 0]), int(edus[-1, 1]), torch.arange(len(edus))
    heads = heads.where((heads >= 0) & (heads < len(edus)), own)
    signals = targets.signals
    signals = signals[(signals[:, 0] >= low) & (signals[:, 1] <= high)]
    is_plain = len(edus) == 1 or not len(signals)
    if (
        (heads == own).sum() > 1
        or high - low > MOST_WORDS
        or rng.random() < 0.8 * is_plain
    ):
        return None
    signals = signals - torch.tensor([low, low, 0, first])
    owners = signals[:, 3].clamp(0, len(edus) - 1)
    signals[:, 3] = owners.where(
        (owners == signals[:, 3]) & (heads[owners] != owners), -1
    )
    arcs = targets.arcs[first:stop, first:stop]
    relations = targets.relations[first:stop].clone()
    relations[heads == own] = torch.eye(len(labels))[labels.index(ROOT)]
    offsets = normalize(targets.text).offsets
    return Targets(
        targets.text[offsets[low][0] : offsets[high - 1][1]],
        edus - low,
        targets.positions[first:stop] - targets.positions[first],
        heads,
        signals,
        targets.boundaries[low:high],
        targets.tags[low:high],
        arcs + (1 - arcs.sum(1)).clamp(min=0).diag(),
        relations,
        span_marginals((targets.spans[first:stop, first:stop] + 1e-4).log()),
    )


def vary(
    targets: Targets, labels: list[str], rng: random.Random, rate: float
) -> Targets:
    """rate: how likely each kind of change is."""
    text, offsets = targets.text, normalize(targets.text).offsets
    words = [text[a:b] for a, b in offsets]
    gaps = [text[b:a] for (_, b), (a, _) in pairwise(offsets)] + [""]
    targets = replace(targets, relations=targets.relations.clone())
    for edu, (first, stop) in enumerate(targets.edus.tolist()):
        relation = labels[targets.relations[edu].argmax()]
        choices = SYNONYMS.get((words[first].lower(), relation))
        if choices and rng.random() < 2 * rate:
            new = rng.choice(choices.split(", "))
            words[first] = new.capitalize() if words[first].istitle() else new
        reports = relation == "attribution-positive" and words[stop : stop + 1] == [
            "that"
        ]
        if reports and words[stop - 1] in DENIALS and rng.random() < 2 * rate:
            words[stop - 1] = rng.choice(DENIALS[words[stop - 1]].split(", "))
            both = [labels.index(relation), labels.index("attribution-negative")]
            targets.relations[edu, both] = targets.relations[edu, both[::-1]]
    if rng.random() < rate:
        needed = {*targets.edus[:, 0].tolist(), *targets.signals[:, 0].tolist()}
        for i in set(range(len(words))) - needed:
            if (words[i], gaps[i]) in ((",", " "), (".", "")) and (
                words[i] == "," or i == len(words) - 1
            ):
                words[i] = ""
    if rng.random() < rate:
        words = [word.lower() for word in words]
    if rng.random() < rate:
        gaps = [gap and " " for gap in gaps]
        positions = targets.positions * torch.tensor([1, 1, 0])
        targets = replace(targets, positions=positions)
    return _reword(targets, words, gaps)


def _reword(targets: Targets, words: list[str], gaps: list[str]) -> Targets:
    """words: what stands for each of the text's words, which may be several, or none."""
    counts = torch.tensor([len(word.split()) for word in words])
    source = torch.arange(len(words)).repeat_interleave(counts)
    places = torch.cat([counts.new_zeros(1), counts.cumsum(0)])
    added = source.diff(prepend=source[:1] - 1) == 0
    boundaries, tags, signals = (
        targets.boundaries[source],
        targets.tags[source],
        targets.signals,
    )
    boundaries[added] = 0
    # What is added to a signal's first word is inside that signal.
    tags[added] = tags[added] @ torch.tensor([[1.0, 0, 0], [0, 0, 1], [0, 0, 1]])
    return replace(
        targets,
        text="".join(map(str.__add__, words, gaps)),
        edus=places[targets.edus],
        signals=torch.cat([places[signals[:, :2]], signals[:, 2:]], dim=1),
        boundaries=boundaries,
        tags=tags,
    )
