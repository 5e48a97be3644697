"""Where each arc runs, and how it looks, on the page and in the picture."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from ..trees import Tree
from .colours import colour_of
from .terminal import plain

# The opacity of an arc whose probability is 0, so that it can still be followed.
_FAINTEST = 0.25


class QuotedSignal(NamedTuple):
    """Words that signal a relation, and whether they are a marker, a source or a cue."""

    words: str
    kind: str


@dataclass
class DrawnArc:
    """The arrow from a head to an EDU, and the label at its tip.

    lane: where its upright part runs, counted from 1 away from the text. A root, or an
        EDU with no head, has a label but no arrow, and the lane 0.
    """

    edu: int
    head: int | None
    label: str
    colour: str
    probability: float | None
    relation_probability: float | None
    lane: int = 0
    signals: list[QuotedSignal] = field(default_factory=list)

    @property
    def is_root(self) -> bool:
        return self.head == self.edu

    @property
    def top(self) -> int:
        """The earlier of the two EDUs that it joins."""
        return self.edu if self.head is None else min(self.edu, self.head)

    @property
    def bottom(self) -> int:
        """The later of the two EDUs that it joins."""
        return self.edu if self.head is None else max(self.edu, self.head)

    @property
    def length(self) -> int:
        return self.bottom - self.top

    @property
    def opacity(self) -> float:
        if self.probability is None:
            return 1.0
        return round(_FAINTEST + (1 - _FAINTEST) * min(1, max(0, self.probability)), 2)


def lay_out(tree: Tree) -> list[DrawnArc]:
    """Give an arc for each EDU of a tree, with its lane and its signals."""
    unknown = [None] * len(tree)
    probabilities = tree.probabilities or unknown
    relation_probabilities = tree.relation_probabilities or unknown
    arcs = [
        DrawnArc(
            edu=edu,
            head=tree.heads[edu],
            label=plain(relation or "?"),
            colour=colour_of(relation),
            probability=probabilities[edu],
            relation_probability=relation_probabilities[edu],
        )
        for edu, relation in enumerate(tree.relations)
    ]
    for start, end, kind, edu in tree.signals:
        if edu is not None:
            arcs[edu].signals.append(QuotedSignal(plain(tree.text[start:end]), kind))
    _assign_lanes(arcs)
    return arcs


def _assign_lanes(arcs: list[DrawnArc]) -> None:
    """Give each trunk the first lane outside the shorter ones that it overlaps.

    A trunk is all the arcs that leave one head in one direction, in text order.
    """
    trunks: dict[tuple[int, bool], list[DrawnArc]] = defaultdict(list)
    for arc in arcs:
        if arc.head is not None and not arc.is_root:
            points_down = arc.head < arc.edu
            trunks[arc.head, points_down].append(arc)
    outermost = [0] * len(arcs)  # The last lane in use between each EDU and the next.
    for trunk in sorted(trunks.values(), key=lambda run: run[-1].bottom - run[0].top):
        top, bottom = trunk[0].top, trunk[-1].bottom
        lane = max(outermost[top:bottom]) + 1
        outermost[top:bottom] = [lane] * (bottom - top)
        for arc in trunk:
            arc.lane = lane
