"""A tree's links as the page lists them."""

from bisect import bisect_right
from typing import NamedTuple

from ..extracts.links import link_records, links_of
from ..trees import Tree
from ..trees.links import CAUSE, CONDITION, CONTRAST, PURPOSE, Range
from .terminal import plain

# What a reader is told that each kind's antecedent and consequent are. "If" and "then"
# would turn a condition round wherever its marker is "unless".
_ROLES = {
    CAUSE: ("cause", "effect"),
    CONDITION: ("condition", "statement"),
    CONTRAST: ("point", "counterpoint"),
    PURPOSE: ("goal", "action"),
}


class ListedSide(NamedTuple):
    """One side of a link.

    role: what it is to the other side, such as "cause" or "effect".
    ranges: where it lies in the text, in two parts if the other side interrupts it.
    edu: the EDU in which it starts.
    """

    role: str
    text: str
    ranges: list[Range]
    edu: int


class ListedLink(NamedTuple):
    """An entry of the list. A link without a marker has "" for it, and no ranges."""

    kind: str
    antecedent: ListedSide
    consequent: ListedSide
    marker: str
    marker_ranges: list[Range]
    probability: float | None

    @property
    def first_edu(self) -> int:
        return min(self.antecedent.edu, self.consequent.edu)


def list_links(tree: Tree) -> list[ListedLink]:
    """Give an entry for each of a tree's links, worded as `discodep links` words it."""
    edu_ends = [end for _, end in tree.edus]

    def list_side(role: str, text: str, ranges: list[Range]) -> ListedSide:
        start, _ = ranges[0]
        return ListedSide(role, plain(text), ranges, bisect_right(edu_ends, start))

    entries = []
    for link, record in zip(links_of(tree), link_records(tree), strict=True):
        antecedent_role, consequent_role = _ROLES[link.kind]
        entry = ListedLink(
            kind=link.kind,
            antecedent=list_side(
                antecedent_role, record["antecedent"], link.antecedent_parts
            ),
            consequent=list_side(
                consequent_role, record["consequent"], link.consequent_parts
            ),
            marker=plain(record["marker"] or ""),
            marker_ranges=[link.marker] if link.marker else [],
            probability=link.probability,
        )
        entries.append(entry)
    return entries
