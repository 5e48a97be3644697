"""Changing a labelled text, while each label stays on the words that it belongs to."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import torch
from targets import Targets, labels_fit, normalize
from torch import Tensor
from torch.nn.functional import one_hot

from spacy_discodep.models.parsers.signals import spell_tags
from spacy_discodep.trees.signals import SIGNAL_KINDS

# The probabilities of a word's three tags, if it is in no signal.
OUTSIDE = torch.tensor([1.0, 0, 0])
# Turns a word's tags into those of a word that carries on from it: "first" becomes "later".
CARRY_ON = torch.tensor([[1.0, 0, 0], [0, 0, 1], [0, 0, 1]])
# A signal in a phrase, as in "<source>the baker</source> <cue>replied</cue>."
MARKED_SIGNAL = re.compile(r"<(\w+)>(.*?)</\1>")


class WordsMoved(Exception):
    """An edit moved the ends of other words, so the labels no longer fit the text."""


@dataclass
class Word:
    """A word of a labelled text, to be edited and then passed to `reword`."""

    text: str  # Several words, or none, may take its place. They inherit its signals.
    gap: str  # The whitespace after it.
    prefix: str = ""  # Words to put before it, in its EDU but in no signal.


class Subtree(NamedTuple):
    """A range of EDUs that is sure to be a constituent, and the one that heads them."""

    first: int
    stop: int
    root: int


def check_words(targets: Targets) -> None:
    """Raise WordsMoved unless the labels still fit the text."""
    if not labels_fit(targets):
        raise WordsMoved


def read_words(targets: Targets) -> list[Word]:
    check_words(targets)
    text, offsets = targets.text, normalize(targets.text).offsets
    next_starts = [start for start, _ in offsets[1:]] + [offsets[-1][1]]
    return [
        Word(text[start:end], text[end:next_start])
        for (start, end), next_start in zip(offsets, next_starts, strict=True)
    ]


@lru_cache(maxsize=2**16)
def count_words(text: str) -> int:
    return len(normalize(text).rows)


def reword(targets: Targets, words: list[Word]) -> Targets:
    """Give the labelled text that some edited words spell.

    Each EDU must keep a word, and each signal its first word.
    """
    prefixed = torch.tensor([count_words(word.prefix) for word in words])
    counts = prefixed + torch.tensor([count_words(word.text) for word in words])
    # For each old word, and for the end of the text: its place among the new words.
    places = torch.cat([counts.new_zeros(1), counts.cumsum(0)])
    # For each new word: the old one that it comes from, and its place among that one's.
    origins = torch.arange(len(words)).repeat_interleave(counts)
    ranks = torch.arange(len(origins)) - places[origins]

    edus = places[targets.edus]
    boundaries = targets.boundaries[origins]
    boundaries[ranks > 0] = 0
    # An EDU may have lost its first word.
    boundaries[edus[:, 0]] = targets.boundaries[targets.edus[:, 0]]

    tags = targets.tags[origins]
    tags[ranks < prefixed[origins]] = OUTSIDE
    carries_on = ranks > prefixed[origins]
    tags[carries_on] = tags[carries_on] @ CARRY_ON
    signals = targets.signals.clone()
    signals[:, :2] = places[targets.signals[:, :2]]
    signals[:, 0] += prefixed[targets.signals[:, 0]]

    vectors = targets.vectors
    if vectors is not None:
        vectors = vectors[origins] * (counts[origins] == 1)[:, None]

    text = "".join(word.prefix + word.text + word.gap for word in words)
    return replace(
        targets,
        text=re.sub(" +", " ", text).strip(),
        edus=edus,
        signals=signals,
        boundaries=boundaries,
        tags=tags,
        vectors=vectors,
    )


def set_relation(targets: Targets, edu: int, relation: str) -> Targets:
    """Give the labelled text with one EDU's relation made certain."""
    relations = targets.relations.clone()
    relations[edu] = 0
    relations[edu, targets.labels.index(relation)] = 1
    return replace(targets, relations=relations)


def set_marker(targets: Targets, edu: int) -> Targets:
    """Give the labelled text with an EDU's first word as the marker of its relation."""
    word, kind = int(targets.edus[edu, 0]), SIGNAL_KINDS.index("marker")
    signals, tags = targets.signals, targets.tags.clone()
    is_that_marker = (signals[:, 0] == word) & (signals[:, 2] == kind)
    stop = max(signals[is_that_marker, 1].tolist(), default=word + 1)
    marker = torch.tensor([[word, stop, kind, edu]])
    tags[word, kind] = torch.tensor([0.0, 1, 0])
    signals = torch.cat([signals[~is_that_marker], marker])
    return replace(targets, signals=signals, tags=tags)


def attach(
    targets: Targets, subtree: Subtree, phrase: str, relation: str, *, before: bool
) -> Targets:
    """Add a phrase beside a subtree, as an EDU of its sentence that depends on its root.

    phrase: the new text, with any space that is to part it from the subtree. Its signals
        are marked by their kind: "<marker>Due to</marker> a fault, ".
    before: whether it goes before the subtree, and not after it.
    """
    edu = subtree.first if before else subtree.stop
    head = subtree.root + 1 if before else subtree.root
    neighbour = subtree.first if before else subtree.stop - 1

    n_edus = len(targets.edus) + 1
    heads = targets.heads + (targets.heads >= edu)
    positions = _insert(targets.positions, edu, targets.positions[[neighbour]])
    positions[:, 0] = torch.arange(n_edus)
    arcs = _insert(targets.arcs.T, edu, torch.zeros(1, n_edus - 1)).T
    relations = _insert(targets.relations, edu, torch.zeros(1, len(targets.labels)))
    attached = replace(
        _insert_words(targets, neighbour, phrase, before=before),
        positions=positions,
        heads=_insert(heads, edu, torch.tensor([head])),
        arcs=_insert(arcs, edu, one_hot(torch.tensor([head]), n_edus).float()),
        relations=relations,
        spans=_widen_spans(targets.spans, subtree, before=before),
        states=None,
    )
    return set_relation(attached, edu, relation)


def _insert_words(
    targets: Targets, neighbour: int, phrase: str, *, before: bool
) -> Targets:
    """Add a phrase beside an EDU, to the text and to each label that counts words."""
    first, stop = targets.edus[neighbour].tolist()
    offsets = normalize(targets.text).offsets
    if before:
        edu, word, character = neighbour, first, offsets[first][0]
    else:
        edu, word, character = neighbour + 1, stop, offsets[stop - 1][1]
    text, runs = _read_phrase(phrase)
    n_words = count_words(text)

    edus = targets.edus.clone()
    edus[edu:] += n_words
    boundaries = _insert(targets.boundaries, word, torch.zeros(n_words, 2))
    if before:
        # The phrase opens whatever its neighbour opened, and that now opens just an EDU.
        boundaries[word] = targets.boundaries[word]
        boundaries[word + n_words] = torch.tensor([1.0, 0])
    boundaries[word, 0] = 1

    signals = targets.signals.clone()
    signals[signals[:, 0] >= word, :2] += n_words
    signals[signals[:, 3] >= edu, 3] += 1
    added = [
        (start + word, end + word, kind, edu) for start, end, kind in runs.tolist()
    ]
    vectors = targets.vectors
    if vectors is not None:
        vectors = _insert(vectors, word, vectors.new_zeros(n_words, vectors.shape[1]))
    return replace(
        targets,
        vectors=vectors,
        text=targets.text[:character] + text + targets.text[character:],
        edus=_insert(edus, edu, torch.tensor([[word, word + n_words]])),
        signals=torch.cat([signals, signals.new_tensor(added).reshape(-1, 4)]),
        boundaries=boundaries,
        tags=_insert(targets.tags, word, one_hot(spell_tags(runs, n_words), 3).float()),
    )


def _read_phrase(phrase: str) -> tuple[str, Tensor]:
    """Give a marked phrase's plain text, and each signal's range of words and kind."""
    runs = []
    for signal in MARKED_SIGNAL.finditer(phrase):
        kind, words = signal.groups()
        first = count_words(MARKED_SIGNAL.sub(r"\2", phrase[: signal.start()]))
        runs.append((first, first + count_words(words), SIGNAL_KINDS.index(kind)))
    plain = MARKED_SIGNAL.sub(r"\2", phrase)
    return plain, torch.tensor(runs, dtype=torch.long).reshape(-1, 3)


def _widen_spans(spans: Tensor, subtree: Subtree, *, before: bool) -> Tensor:
    """Give the spans' probabilities once a new EDU and the subtree form a constituent."""
    old_firsts, old_lasts = spans.nonzero().T
    edu = subtree.first if before else subtree.stop
    firsts, lasts = old_firsts + (old_firsts >= edu), old_lasts + (old_lasts >= edu)
    # A larger span that shared that edge with the subtree now takes in the new EDU.
    if before:
        firsts[(old_firsts == subtree.first) & (old_lasts >= subtree.stop)] = edu
    else:
        lasts[(old_lasts == subtree.stop - 1) & (old_firsts < subtree.first)] = edu
    widened = spans.new_zeros(len(spans) + 1, len(spans) + 1)
    widened[firsts, lasts] = spans[old_firsts, old_lasts]
    widened[subtree.first, subtree.stop] = 1
    return widened


def _insert(rows: Tensor, place: int, new_rows: Tensor) -> Tensor:
    return torch.cat([rows[:place], new_rows, rows[place:]])
