"""Readers for `[corpora]`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from spacy.language import Language
from spacy.training import Corpus, Example

from ..annotation import storage


def make_gold_edu_corpus_v1(path: Path | None) -> Callable[[Language], list[Example]]:
    """Make a reader of DocBins that gives the pipeline gold EDUs, sentences and paragraphs."""

    # Initialising a pipeline asks for the examples many times.
    @cache
    def read(nlp: Language) -> list[Example]:
        if path is None:
            raise ValueError(
                "This corpus has no path. Pass --paths.train and --paths.dev."
            )
        return list(map(give_edus, Corpus(path)(nlp)))

    return read


def give_edus(example: Example) -> Example:
    """Give an example whose predicted Doc is the reference, without arcs or clusters."""
    n_edus = len(example.reference.spans.get(storage.EDUS, ()))
    if not n_edus:
        return example
    doc = example.reference.copy()
    storage.write_arcs(doc, [None] * n_edus, [None] * n_edus)
    storage.drop(doc, storage.CLUSTERS)
    return Example(doc, example.reference)
