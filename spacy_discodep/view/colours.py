"""The colours of relations and of speakers."""

import zlib

from ..trees import ROOT, coarse_relation

# The palette of Okabe and Ito, which colour-blind readers can tell apart, less its
# yellow, which is too faint for a line. Related classes of relation share a colour.
_CLASSES_BY_COLOUR = {
    "#0072b2": "elaboration restatement summary",
    "#d55e00": "causal cause cause-effect explain explanation",
    "#cc79a7": "adversative comparison contrast",
    "#56b4e9": "background context temporal topic",
    "#009e73": "condition contingency enablement manner-means mode purpose",
    "#e69f00": "attribution evaluation",
    "#777777": "joint organization progression same-unit textual",
}
_COLOUR_BY_CLASS = {
    name: colour
    for colour, names in _CLASSES_BY_COLOUR.items()
    for name in names.split()
}
PALETTE = list(_CLASSES_BY_COLOUR)


def colour_of(relation: str | None) -> str:
    """Give a relation's CSS colour. A root, or no relation, has that of the text."""
    if relation is None or relation == ROOT:
        return "currentColor"
    name = coarse_relation(relation)
    if name in _COLOUR_BY_CLASS:
        return _COLOUR_BY_CLASS[name]
    # Unlike `hash`, a checksum gives an unknown class the same colour in every run.
    return PALETTE[zlib.crc32(name.encode()) % len(PALETTE)]
