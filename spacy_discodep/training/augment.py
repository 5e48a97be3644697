"""Augmenters for `[corpora.train.augmenter]`."""

import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from spacy.language import Language
from spacy.training import Example

from ..annotation.convert import doc_to_tree, tree_to_doc


def make_join_paragraphs_v1(
    level: float,
) -> Callable[[Language, Example], Iterator[Example]]:
    """Add copies of documents without their paragraph breaks, which users' texts may lack.

    level: the share of documents that are copied.
    """
    return partial(_join_paragraphs, level=level)


def _join_paragraphs(
    nlp: Language, example: Example, *, level: float
) -> Iterator[Example]:
    yield example
    if random.random() < level:
        tree = doc_to_tree(example.reference)
        # As many spaces, so that the offsets hold.
        text = "".join(
            " " if character.isspace() else character for character in tree.text
        )
        if text != tree.text:
            joined = replace(tree, text=text, paragraphs=None)
            yield Example(nlp.make_doc(text), tree_to_doc(joined, nlp))
