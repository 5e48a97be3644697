"""A tree as a picture that needs no script and no style sheet."""

import unicodedata
from dataclasses import dataclass

import regex

from ..trees import Tree
from ..trees.tree import unit_starts
from .layout import TEMPLATES, direction_of, lay_out, plain

_FONT, _LABEL_FONT, _LINE = 14, 11.5, 19
_LANE, _MARGIN, _NARROWEST_TEXT = 14, 12, 290
_GAP, _SENTENCE_GAP, _PARAGRAPH_GAP = 8, 6, 16
# A line may break after a space, around a wide character, and inside a very long word.
_UNBROKEN = regex.compile(r"\p{ea=W}\p{P}* ?|(?:(?![ \p{ea=W}])\X){1,18} ?| ")


@dataclass
class Row:
    top: float
    lines: list[str]
    opens_paragraph: bool
    direction: str


def draw(tree: Tree, width: int) -> str:
    """The picture is wider than asked where the arcs and labels leave the text no room."""
    arcs = lay_out(tree)
    arrows = _MARGIN + 6 + _LANE * max((arc.lane for arc in arcs), default=0)
    labels = max((_measure(arc.label) for arc in arcs), default=0) * _LABEL_FONT
    text = round(arrows + labels + 30 + 8 * len(str(len(tree))))
    width = max(width, text + _NARROWEST_TEXT)
    sentences, paragraphs = unit_starts(tree.sentences), unit_starts(tree.paragraphs)
    rows: list[Row] = []
    bands: list[list[float]] = []  # The top and bottom of each sentence.
    y = _MARGIN
    for edu, own in enumerate(tree.edu_texts):
        if edu:
            y += _SENTENCE_GAP if edu in sentences else 0
            y += _PARAGRAPH_GAP if edu in paragraphs else 0
        wrapped = _wrap(plain(own), (width - text - _MARGIN - 6) / _FONT)
        rows.append(Row(y, wrapped, edu > 0 and edu in paragraphs, direction_of(own)))
        if edu in sentences:
            bands.append([y, y])
        y += _GAP + _LINE * len(wrapped)
        if bands:
            bands[-1][1] = y
    return TEMPLATES.get_template("tree.svg").render(
        arcs=arcs, rows=rows, bands=bands,
        width=width, height=y + _MARGIN, arrows=arrows, text=text,
        lane=_LANE, line=_LINE, margin=_MARGIN, font=_FONT, label_font=_LABEL_FONT,
    )  # fmt: skip


def _wrap(text: str, room: float) -> list[str]:
    wrapped, used = [""], 0.0
    for piece in _UNBROKEN.findall(text):
        if used and used + _measure(piece.rstrip()) > room:
            wrapped.append("")
            used = 0
        wrapped[-1] += piece
        used += _measure(piece)
    return wrapped


def _measure(text: str) -> float:
    """A generous width in ems, since the reader's font is not known."""
    return sum(
        1.05 if unicodedata.east_asian_width(c) in "WF" or c in "MWmw@%—"
        else 0.38 if c in " fijlrtI.,:;!'()-"
        else 0.66 if c.islower() or c.isdigit()
        else 0.8
        for c in text
    )  # fmt: skip
