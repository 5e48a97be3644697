"""The baseline for links: the rules that a developer would write, on connectives alone."""

import re
from collections.abc import Iterator

from spacy_discodep.trees.links import CAUSE, CONDITION, CONTRAST, PURPOSE, Link, Range

# Each has a kind, whether its own clause is the antecedent, and its connectives.
RULES = [
    (CAUSE, True, r"because|since(?!\s+(?:\d|then\b))"),
    (CAUSE, False, r"so(?=\s+(?:I|you|he|she|it|we|they|the|this|there)\b)"),
    (CAUSE, False, r"therefore|thus|hence|as a result|consequently"),
    (CONDITION, True, r"if|unless|as long as|provided that"),
    (CONTRAST, True, r"although|though|whereas|despite"),
    (CONTRAST, False, r"but|however|yet(?=,)|instead|nevertheless"),
    (PURPOSE, True, r"in order to|so that"),
]
CLAUSE = re.compile(r"\w[^,;:.!?\n]*")
SENTENCE_END = re.compile(r"(?:^|[.!?\n])\W*$")
# The other side is this many words, which lie within so many characters.
WORDS_BEFORE = 10
REACH = 400


def find_links(text: str) -> Iterator[Link]:
    """Link each connective's clause to the words before it or, if it is fronted, after it."""
    for kind, is_antecedent, connectives in RULES:
        for marker in re.finditer(rf"\b(?:{connectives})\b", text, re.IGNORECASE):
            clause = CLAUSE.search(text, marker.end())
            if clause is None:
                continue
            if other := find_other_side(
                text, marker.start(), clause.end(), is_antecedent
            ):
                sides = (
                    (clause.span(), other) if is_antecedent else (other, clause.span())
                )
                yield Link(kind, *sides, marker.span())


def find_other_side(
    text: str, start: int, end: int, subordinates: bool
) -> Range | None:
    """Give the words that go with the clause from `start` to `end`."""
    reach = max(0, start - REACH)
    opens_sentence = SENTENCE_END.search(text, reach, start)
    if subordinates and opens_sentence and text[end : end + 1] == ",":
        after = CLAUSE.search(text, end)
        return after.span() if after else None
    before = list(re.compile(r"\S+").finditer(text, reach, start))[-WORDS_BEFORE:]
    return (before[0].start(), before[-1].end()) if before else None
