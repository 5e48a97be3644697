"""A tree as a picture that needs no script and no style sheet."""

import unicodedata
from dataclasses import dataclass

import regex

from ..trees import Tree
from ..trees.tree import unit_starts
from .layout import lay_out
from .templating import TEMPLATES, direction_of
from .terminal import plain

# Sizes in pixels, chosen by eye. From left to right, the picture has the arcs, their
# labels, the EDUs' numbers and the text.
_FONT_SIZE = 14
_LABEL_FONT_SIZE = 11.5
_LINE_HEIGHT = 19
_MARGIN = 12
_PADDING = 6
_LANE_WIDTH = 14
_DIGIT_WIDTH = 8
_LABEL_SPACING = 30  # All the space around a label and its EDU's number.
_MIN_TEXT_WIDTH = 290
_EDU_GAP = 8
_SENTENCE_GAP = 6
_PARAGRAPH_GAP = 16

# What stays on one line. A line may break between any two of these.
_UNBREAKABLE = regex.compile(
    r"""
      \p{ea=W} \p{P}* [ ]?                    # a wide character and its stop: "好。"
    | (?: (?![ \p{ea=W}]) \X ){1,18} [ ]?     # a word, or 18 letters of a longer one
    | [ ]
    """,
    regex.VERBOSE,
)


@dataclass
class _Row:
    """An EDU's wrapped text, and its place."""

    top: int
    lines: list[str]
    direction: str
    opens_sentence: bool
    opens_paragraph: bool

    @property
    def bottom(self) -> int:
        return self.top + _LINE_HEIGHT * len(self.lines) + _EDU_GAP


def draw(tree: Tree, width: int) -> str:
    """Draw a tree as SVG.

    width: in pixels. The picture is wider if the arcs and labels leave the text no room.
    """
    arcs = lay_out(tree)
    lanes = max((arc.lane for arc in arcs), default=0)
    tips_x = _MARGIN + _PADDING + _LANE_WIDTH * lanes
    label_width = _LABEL_FONT_SIZE * max((_ems(arc.label) for arc in arcs), default=0)
    number_width = _DIGIT_WIDTH * len(str(len(tree)))
    text_x = round(tips_x + label_width + _LABEL_SPACING + number_width)
    width = max(width, text_x + _MIN_TEXT_WIDTH)
    rows = _stack_rows(tree, text_width=width - text_x - _MARGIN - _PADDING)
    return TEMPLATES.get_template("tree.svg").render(
        arcs=arcs,
        rows=rows,
        sentences=_sentence_bands(rows),
        width=width,
        height=(rows[-1].bottom if rows else _MARGIN) + _MARGIN,
        tips_x=tips_x,
        text_x=text_x,
        margin=_MARGIN,
        padding=_PADDING,
        lane_width=_LANE_WIDTH,
        line_height=_LINE_HEIGHT,
        font_size=_FONT_SIZE,
        label_font_size=_LABEL_FONT_SIZE,
    )


def _stack_rows(tree: Tree, text_width: int) -> list[_Row]:
    """Wrap each EDU's text, and place it below the one before."""
    sentence_starts = unit_starts(tree.sentences)
    paragraph_breaks = unit_starts(tree.paragraphs) - {0}
    rows: list[_Row] = []
    for edu, text in enumerate(tree.edu_texts):
        row = _Row(
            top=rows[-1].bottom if rows else _MARGIN,
            lines=_wrap(plain(text), text_width / _FONT_SIZE),
            direction=direction_of(text),
            opens_sentence=edu in sentence_starts,
            opens_paragraph=edu in paragraph_breaks,
        )
        if row.opens_sentence and edu > 0:
            row.top += _SENTENCE_GAP
        if row.opens_paragraph:
            row.top += _PARAGRAPH_GAP
        rows.append(row)
    return rows


def _sentence_bands(rows: list[_Row]) -> list[tuple[int, int]]:
    """Give the top and the bottom of each sentence, if the tree marks sentences."""
    bands: list[tuple[int, int]] = []
    for row in rows:
        if row.opens_sentence:
            bands.append((row.top, row.bottom))
        elif bands:
            top, _ = bands.pop()
            bands.append((top, row.bottom))
    return bands


def _wrap(text: str, max_ems: float) -> list[str]:
    """Break a text into lines, which SVG doesn't do by itself."""
    lines = [""]
    used = 0.0
    for piece in _UNBREAKABLE.findall(text):
        if used and used + _ems(piece.rstrip()) > max_ems:
            lines.append("")
            used = 0.0
        lines[-1] += piece
        used += _ems(piece)
    return lines


def _ems(text: str) -> float:
    """Estimate a text's width in ems, generously, since the reader's font is unknown."""
    return sum(map(_character_ems, text))


def _character_ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in ("W", "F") or character in "MWmw@%—":
        return 1.05
    if character in " fijlrtI.,:;!'()-":
        return 0.38
    if character.islower() or character.isdigit():
        return 0.66
    return 0.8
