"""The links among the PDTB-style relations that GUM's CoNLL-U files have as `PDTB=`.

These relations are GDTB's (Liu et al. 2024). A word may have several, separated by ";".
Each is like "Explicit:Contingency.Cause.Reason:as:3:1-2:4-5": a type, a sense, a
connective, and the words of the connective and of the two arguments, counted from 1.
"""

from collections.abc import Sequence

from ..trees import TreeError
from ..trees.links import (
    CAUSE,
    CONDITION,
    CONTRAST,
    PURPOSE,
    Link,
    Range,
    in_text_order,
)
from .conllu_words import Word
from .enhanced import read_spans

# By the second level of a sense, such as the "Cause" of Contingency.Cause.Reason.
_KINDS = {
    "cause": CAUSE,
    "condition": CONDITION,
    "negative-condition": CONDITION,
    "exception": CONDITION,
    "purpose": PURPOSE,
    "contrast": CONTRAST,
    "concession": CONTRAST,
    "substitution": CONTRAST,
}
# The third levels with which the antecedent is Arg2. With any other it is Arg1.
_ARG2_IS_ANTECEDENT = {
    "reason",
    "arg2-as-cond",
    "arg2-as-negcond",
    "arg2-as-except",
    "arg2-as-excpt",
    "arg2-as-goal",
    "arg1-as-denier",
}


def read_links(
    words: Sequence[Word], offsets: Sequence[Range]
) -> tuple[Link, ...] | None:
    """Give a document's links, or None if it has no such annotation.

    Args:
        offsets: Where each word lies in the text.
    """
    annotated = [word for word in words if "PDTB" in word.misc]
    if not annotated:
        return None
    links = (
        _read_relation(relation, offsets, f"line {word.line}")
        for word in annotated
        for relation in word.misc["PDTB"].split(";")
        if relation.strip()
    )
    return in_text_order(link for link in links if link is not None)


def _read_relation(relation: str, offsets: Sequence[Range], place: str) -> Link | None:
    """Give the link that a relation states, if its sense is one of ours."""
    fields = [field.strip() for field in relation.split(":")]
    if len(fields) < 6:
        raise TreeError(
            f"{place} has PDTB={relation}, where type:sense:connective:its words:Arg1:Arg2 "
            "should be."
        )
    relation_type, sense, *_, connective, arg1, arg2 = fields
    # A mark such as the "+belief" of Cause+belief leaves the kind as it is.
    levels = [level.partition("+")[0] for level in sense.lower().split(".")]
    if len(levels) < 2 or levels[1] not in _KINDS:
        return None
    sides = [read_spans(side, offsets, place, "an argument") for side in (arg1, arg2)]
    if not all(sides):
        return None
    # An argument in several runs becomes one range, from its first word to its last.
    antecedent, consequent = ((runs[0][0], runs[-1][1]) for runs in sides)
    if levels[1] == "contrast":
        antecedent, consequent = sorted([antecedent, consequent])
    elif levels[-1] in _ARG2_IS_ANTECEDENT:
        antecedent, consequent = consequent, antecedent
    # Other types have no connective in the text, or one that is part of an argument.
    is_explicit = relation_type.lower() == "explicit"
    runs = read_spans(connective, offsets, place, "a connective") if is_explicit else ()
    # Of "if … then", the first part is the marker.
    return Link(_KINDS[levels[1]], antecedent, consequent, runs[0] if runs else None)
