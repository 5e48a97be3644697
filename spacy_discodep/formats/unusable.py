"""Corpora that look like treebanks, but that nothing can be learnt from or scored on."""

import re

from ..trees import Tree, TreeError
from .conllu_tokens import split_words

# A text is masked if more than this share of its words are underscores. A form with a
# blank after each label ("Name: ____") has half, and a mask may spare a title.
_MASKED_SHARE = 0.75
# Fewer runs of underscores than this are a rule or a blank, and hide no text.
_MIN_MASKED_WORDS = 3
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class UnusableCorpus(TreeError):
    """A well-formed document that is of no use as a tree, so there is nothing to fix."""


def check_not_masked(tree: Tree) -> None:
    """Refuse a document whose words are underscores, as licensed corpora are shipped."""
    if "_" not in tree.text:
        return
    if tree.token_offsets:
        words = [tree.text[start:end] for start, end in tree.token_offsets]
    else:
        words = split_words(tree)
    readable = sum(bool(_LETTER_OR_DIGIT.search(word)) for word in words)
    masked = sum("_" in word and not _LETTER_OR_DIGIT.search(word) for word in words)
    if masked >= _MIN_MASKED_WORDS and masked > _MASKED_SHARE * (masked + readable):
        raise UnusableCorpus(
            "the text is masked: its words are underscores, as in a corpus whose text "
            "is licensed separately. Restore them with the corpus's script, such as "
            "DISRPT's process_underscores.py."
        )


def shallow_corpus_error(evidence: str) -> UnusableCorpus:
    """Make the error for a corpus in the style of the Penn Discourse Treebank."""
    return UnusableCorpus(
        f"{evidence}, so this is a PDTB-style corpus, which has no trees. Use an RST "
        "or dependency corpus, such as DISRPT's with .rst., .erst. or .dep. in its name."
    )
