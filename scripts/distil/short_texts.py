"""Cutting a sentence or two out of a labelled text, since users' texts are often that short."""

import random

import torch
from targets import Targets, labels_fit, normalize
from torch.nn.functional import one_hot

from spacy_discodep.decoding.spans import span_marginals
from spacy_discodep.trees import ROOT
from spacy_discodep.trees.tree import unit_starts

# The number of sentences is drawn from these.
LENGTHS = (1, 1, 2, 2, 3)
# A longer text is no longer short.
MOST_WORDS = 60
# A text with one EDU or no signal teaches little, so only this share of them is kept.
PLAIN_SHARE = 0.2


def shorten(targets: Targets, rng: random.Random) -> Targets | None:
    """Draw a few sentences, and give them with their labels, or None if they don't suit."""
    starts = sorted(unit_starts(targets.positions[:, 1].tolist()))
    sentence = rng.randrange(len(starts))
    after = sentence + rng.choice(LENGTHS)
    first = starts[sentence]
    stop = starts[after] if after < len(starts) else len(targets.edus)
    if targets.edus[stop - 1, 1] - targets.edus[first, 0] > MOST_WORDS:
        return None
    if len(find_roots(targets, first, stop)) > 1:
        return None
    is_plain = stop - first == 1 or not len(_signals_between(targets, first, stop))
    if is_plain and rng.random() >= PLAIN_SHARE:
        return None
    short = excerpt(targets, first, stop)
    # What is taken for a citation mark or a speaker's name may depend on the rest.
    return short if labels_fit(short) else None


def find_roots(targets: Targets, first: int, stop: int) -> list[int]:
    """Give those of a range of EDUs that have no head in it but themselves."""
    heads = enumerate(targets.heads[first:stop].tolist(), first)
    return [edu for edu, head in heads if head == edu or not first <= head < stop]


def excerpt(targets: Targets, first: int, stop: int) -> Targets:
    """Give a range of EDUs that is one subtree, as a text of its own."""
    first_word, stop_word = int(targets.edus[first, 0]), int(targets.edus[stop - 1, 1])
    [root] = [edu - first for edu in find_roots(targets, first, stop)]
    heads = targets.heads[first:stop] - first
    heads[root] = root
    relations = targets.relations[first:stop].clone()
    root_label = torch.tensor(targets.labels.index(ROOT))
    relations[root] = one_hot(root_label, len(targets.labels))
    # An EDU's chance of a head outside the excerpt becomes its chance of being the root.
    arcs = targets.arcs[first:stop, first:stop]
    arcs = arcs + (1 - arcs.sum(1)).clamp(min=0).diag()
    # The spans that reach outside are gone, so the others are made a distribution again.
    spans = span_marginals((targets.spans[first:stop, first:stop] + 1e-4).log())

    signals = _signals_between(targets, first, stop)
    signals = signals - torch.tensor([first_word, first_word, 0, first])
    owners = signals[:, 3]
    has_no_arc = (owners < 0) | (owners >= len(heads)) | (owners == root)
    signals[has_no_arc, 3] = -1

    offsets = normalize(targets.text).offsets
    return Targets(
        text=targets.text[offsets[first_word][0] : offsets[stop_word - 1][1]],
        labels=targets.labels,
        edus=targets.edus[first:stop] - first_word,
        positions=targets.positions[first:stop] - targets.positions[first],
        heads=heads,
        signals=signals,
        boundaries=targets.boundaries[first_word:stop_word],
        tags=targets.tags[first_word:stop_word],
        arcs=arcs,
        relations=relations,
        spans=spans,
    )


def _signals_between(targets: Targets, first: int, stop: int) -> torch.Tensor:
    """Give the signals whose words lie in a range of EDUs."""
    starts_inside = targets.signals[:, 0] >= targets.edus[first, 0]
    ends_inside = targets.signals[:, 1] <= targets.edus[stop - 1, 1]
    return targets.signals[starts_inside & ends_inside]
