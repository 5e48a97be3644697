"""Readers for `[corpora]`."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

from spacy.language import Language
from spacy.training import Corpus, Example

from ..annotation import storage


def make_gold_edu_corpus_v1(path: Path | None) -> Callable[[Language], list[Example]]:
    """DocBin files whose Docs keep their EDUs, sentences and paragraphs, but no arcs."""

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
    if not (size := len(example.reference.spans.get(storage.EDUS, ()))):
        return example
    doc = example.reference.copy()
    storage.write_arcs(doc, [None] * size, [None] * size)
    storage.drop(doc, storage.CLUSTERS)
    return Example(doc, example.reference)
