"""Sentences for a speech recogniser's text, which has no capitals and no punctuation.

A model that was trained on written text finds the EDUs there, but not the sentences. This
rule stands in for it, and is not needed by a model that has been taught such text.
"""

import re
from collections.abc import Sequence

from spacy.tokens import Span

from ..extracts.stops import find_unpunctuated

_CARRIES_ON = re.compile(
    r"(?i)(or|because|cause|since|if|unless|when|while|before|after|until|although|though"
    r"|as|than|that|which|who|where|what|how|why|whether|to|for|with|by|is|was|\w+ing)\b"
)
# These open a sentence only after a long one.
_JOINS = re.compile(r"(?i)(and|but|so)\b")
# Such a clause may belong with the next one, so no sentence ends after it.
_MAY_LEAD_IN = re.compile(r"(?i)(\w+ )?(if|unless|when|although)\b")
# In words. A shorter EDU, such as "i think" or "next week", is no clause by itself.
_SHORTEST_CLAUSE = 4
# In words, about the mean of a written sentence.
_LONG_SENTENCE = 20


def add_unpunctuated_sentences(
    edus: Sequence[Span],
    opens_sentence: Sequence[bool],
    opens_paragraph: Sequence[bool],
) -> list[bool]:
    """Give `opens_sentence` again, with guesses for the paragraphs without punctuation."""
    texts = [edu.text for edu in edus]
    paragraph_starts = {edu for edu, opens in enumerate(opens_paragraph) if opens}
    guesses = list(opens_sentence)
    for paragraph in find_unpunctuated(texts, paragraph_starts):
        sentence_length = 0
        for edu in paragraph[1:]:
            previous, text = texts[edu - 1], texts[edu]
            previous_length = len(previous.split())
            sentence_length += previous_length
            if previous_length < _SHORTEST_CLAUSE or _MAY_LEAD_IN.match(previous):
                continue
            if _CARRIES_ON.match(text):
                continue
            if sentence_length >= _LONG_SENTENCE or not _JOINS.match(text):
                guesses[edu] = True
                sentence_length = 0
    return guesses
