"""Links: what caused what, under which condition, to what end, and against what."""

from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

LINK_KINDS = ("cause", "condition", "contrast", "purpose")
CAUSE, CONDITION, CONTRAST, PURPOSE = LINK_KINDS

# The start and the end of some characters of a text.
Range = tuple[int, int]


class Link(NamedTuple):
    """A fact that joins two statements, by their character offsets.

    Where one side is set inside the other, the outer side's range covers it.

    kind: one of LINK_KINDS.
    antecedent: the cause, the condition, the goal, or what is conceded or said first.
    consequent: the effect, what holds, what is done, or what stands against it.
    marker: words such as "because", if the text has any.
    probability: how likely the link is to be right, if a model found it.
    """

    kind: str
    antecedent: Range
    consequent: Range
    marker: Range | None = None
    probability: float | None = None

    @property
    def extent(self) -> Range:
        """The range from the link's first character to its last."""
        parts = [self.antecedent, self.consequent, self.marker or self.antecedent]
        return min(start for start, _ in parts), max(end for _, end in parts)

    @property
    def antecedent_parts(self) -> list[Range]:
        """The antecedent, in two parts if the consequent is set inside it."""
        return self._without(self.antecedent, self.consequent)

    @property
    def consequent_parts(self) -> list[Range]:
        """The consequent, in two parts if the antecedent is set inside it."""
        return self._without(self.consequent, self.antecedent)

    def _without(self, outer: Range, inner: Range) -> list[Range]:
        start, end = inner
        if not outer[0] < start < end < outer[1]:
            return [outer]
        if self.marker and outer[0] < self.marker[0] < start:
            # The marker goes with the side that it opens, as "if" does.
            start = self.marker[0]
        return [(outer[0], start), (end, outer[1])]


def in_text_order(links: Iterable[Link]) -> tuple[Link, ...]:
    """Sort links by where they start, and then by where they end."""
    return tuple(sorted(links, key=lambda link: (link.extent, link.kind)))


def states_same_fact(first: Link, second: Link) -> bool:
    """Whether two links are of one kind, and their sides of each role overlap.

    A contrast may run in either direction.
    """
    if first.kind != second.kind:
        return False
    antecedent, consequent = second.antecedent_parts, second.consequent_parts
    directions = [(antecedent, consequent)]
    if first.kind == CONTRAST:
        directions.append((consequent, antecedent))
    return any(
        _overlap(first.antecedent_parts, as_antecedent)
        and _overlap(first.consequent_parts, as_consequent)
        for as_antecedent, as_consequent in directions
    )


def _overlap(first: list[Range], second: list[Range]) -> bool:
    return any(
        start < other_end and other_start < end
        for (start, end), (other_start, other_end) in product(first, second)
    )
