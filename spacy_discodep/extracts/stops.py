"""What punctuation says of where a text's sentences end."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..markup.citations import hide_citations
from ..markup.outline import HIDDEN
from .typography import ends_sentence

_PAUSE = re.compile(r"[.!?,;](?!\w)")
# A paragraph is unpunctuated if it has more words than this, which a title or an item
# seldom has, and so many more for each mark. The odd mark comes with a name such as "Dr."
_LONGEST_PHRASE = 25
_WORDS_PER_MARK = 75


def ends_with_stop(text: str) -> bool:
    """Tell whether a text ends a sentence, with or without citation marks after the stop."""
    return ends_sentence(text) or ends_sentence(
        hide_citations(text).replace(HIDDEN, "")
    )


def find_unpunctuated(texts: Sequence[str], paragraph_starts: set[int]) -> list[range]:
    """Give the EDUs of each paragraph that lacks punctuation, as recognised speech does.

    texts: the text of each EDU.
    """
    found = []
    for first, stop in pairwise(sorted({0, *paragraph_starts, len(texts)})):
        text = " ".join(texts[first:stop])
        marks = len(_PAUSE.findall(text))
        if len(text.split()) > _LONGEST_PHRASE + _WORDS_PER_MARK * marks:
            found.append(range(first, stop))
    return found
