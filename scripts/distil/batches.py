"""Making the batches of one stage of training."""

import random
from collections.abc import Iterable
from itertools import islice
from typing import Any

from short_texts import shorten
from spacy.util import minibatch
from targets import Targets
from variants import vary

# Most attempts to cut a short text fail, so this many are allowed for each passage.
ATTEMPTS_PER_PASSAGE = 20


def make_batches(
    passages: list[Targets],
    trees: list[Targets],
    settings: dict[str, Any],
    rng: random.Random,
) -> list[list[Targets]]:
    """Give shuffled batches of the passages and trees, and of short texts cut from them.

    settings: the config's [distil].
    """
    whole = passages + trees
    sizes = [len(targets.edus) for targets in whole]
    drawn = rng.choices(whole, sizes, k=ATTEMPTS_PER_PASSAGE * len(passages))
    found = filter(None, (shorten(targets, rng) for targets in drawn))
    short = list(islice(found, round(settings["short_texts"] * len(passages))))
    rng.shuffle(whole)
    whole = [vary(targets, settings["passage_variants"], rng) for targets in whole]
    short = [vary(targets, settings["short_variants"], rng) for targets in short]
    batches = batch_by_words(whole, settings["words_per_step"])
    batches += minibatch(short, settings["short_texts_per_step"])
    rng.shuffle(batches)
    return batches


def batch_by_words(texts: Iterable[Targets], n_words: int) -> list[list[Targets]]:
    """Group texts in order, so that each batch but the last has at least that many words."""
    batches: list[list[Targets]] = [[]]
    for targets in texts:
        if sum(len(earlier.tags) for earlier in batches[-1]) >= n_words:
            batches.append([])
        batches[-1].append(targets)
    return batches
