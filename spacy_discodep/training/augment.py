"""Augmenters for `[corpora.train.augmenter]`."""

import random
import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from spacy.language import Language
from spacy.training import Example

from ..annotation.convert import doc_to_tree, tree_to_doc


def make_join_paragraphs_v1(
    level: float,
) -> Callable[[Language, Example], Iterator[Example]]:
    """Add copies of documents without their paragraph breaks, which users' texts may lack.

    level: the share of documents that are copied.
    """

    def join_paragraphs(nlp: Language, example: Example) -> Iterator[Example]:
        yield example
        if random.random() < level:
            tree = doc_to_tree(example.reference)
            # Each character of whitespace becomes one space, so that the offsets hold.
            text = re.sub(r"\s", " ", tree.text)
            if text != tree.text:
                joined = replace(tree, text=text, paragraphs=None)
                yield Example(nlp.make_doc(text), tree_to_doc(joined, nlp))

    return join_paragraphs
