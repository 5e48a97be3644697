"""What the drawings share: where each arc runs, its colour, and the templates."""

import unicodedata
import zlib
from collections import Counter
from dataclasses import dataclass, field

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..trees import ROOT, Tree, coarse_relation
from .terminal import printable

# The palette of Okabe and Ito, which colour-blind readers can tell apart, less its
# yellow, which is too faint for a line. Related classes share a colour.
_CLASSES = {
    "#0072b2": "elaboration restatement summary",
    "#d55e00": "causal cause cause-effect explain explanation",
    "#cc79a7": "adversative comparison contrast",
    "#56b4e9": "background context temporal topic",
    "#009e73": "condition contingency enablement manner-means mode purpose",
    "#e69f00": "attribution evaluation",
    "#777777": "joint organization progression same-unit textual",
}
_COLOURS = {
    name: colour for colour, names in _CLASSES.items() for name in names.split()
}
_FAINTEST = 0.25

TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)


@dataclass
class DrawnArc:
    """From a head to an EDU. A root, or an EDU with no head, has no line."""

    edu: int
    head: int | None
    label: str
    colour: str
    probability: float | None
    lane: int = 0  # From 1, counted away from the text.
    signals: list[str] = field(default_factory=list)

    @property
    def is_root(self) -> bool:
        return self.head == self.edu

    @property
    def ends(self) -> tuple[int, int]:
        head = self.edu if self.head is None else self.head
        return min(self.edu, head), max(self.edu, head)

    @property
    def length(self) -> int:
        return self.ends[1] - self.ends[0]

    @property
    def opacity(self) -> float:
        sure = 1.0 if self.probability is None else self.probability
        return round(_FAINTEST + (1 - _FAINTEST) * min(1, max(0, sure)), 2)


def lay_out(tree: Tree) -> list[DrawnArc]:
    """An arc for each EDU. Those on one side of a head share a lane, as one trunk."""
    probabilities = tree.probabilities or [None] * len(tree)
    arcs = [
        DrawnArc(edu, head, plain(relation or "?"), colour_of(relation), probability)
        for edu, (head, relation, probability) in enumerate(
            zip(tree.heads, tree.relations, probabilities, strict=True)
        )
    ]
    for start, end, _, edu in tree.signals:
        if edu is not None:
            arcs[edu].signals.append(plain(tree.text[start:end]))
    trunks: dict[tuple[int, bool], list[DrawnArc]] = {}
    for arc in arcs:
        if arc.head is not None and not arc.is_root:
            trunks.setdefault((arc.head, arc.head < arc.edu), []).append(arc)
    spans = [(own[0].ends[0], own[-1].ends[1], own) for own in trunks.values()]
    outermost = [0] * len(tree)  # The last lane in use below each EDU.
    for top, bottom, own in sorted(spans, key=lambda span: span[1] - span[0]):
        lane = max(outermost[top:bottom]) + 1
        outermost[top:bottom] = [lane] * (bottom - top)
        for arc in own:
            arc.lane = lane
    return arcs


def colour_of(relation: str | None) -> str:
    if relation is None or relation == ROOT:
        return "currentColor"
    name = coarse_relation(relation)
    return (
        _COLOURS.get(name) or list(_CLASSES)[zlib.crc32(name.encode()) % len(_CLASSES)]
    )


def plain(text: str) -> str:
    """On one line, with the characters that XML forbids spelled out."""
    return printable(" ".join(text.split()))


def direction_of(text: str) -> str:
    """That of most of its words, since a name in another script may come first."""
    letters = (filter(str.isalpha, word) for word in text.split())
    kinds = Counter(unicodedata.bidirectional(next(own, " ")) for own in letters)
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"
