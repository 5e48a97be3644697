"""The <S> and <P> that end a sentence and a paragraph in SciDTB and RST-DT text."""

import re

from ..trees import Tree, TreeError
from ..trees.tree import unit_starts
from .segments import Segment

_MARK = re.compile(r"<[SP]>")


def read_marks(id: str, text: str) -> Segment:
    """Take the marks out of an EDU's text. One that more text follows ends nothing."""
    pieces = [piece.strip() for piece in _MARK.split(text)]
    last = max((i for i, piece in enumerate(pieces) if piece), default=0)
    closing = _MARK.findall(text)[last:]
    return Segment(
        id,
        " ".join(filter(None, pieces)),
        ends_sentence="<S>" in closing,
        ends_paragraph="<P>" in closing,
    )


def marked_texts(tree: Tree) -> list[str]:
    """The text of each EDU, with a mark for each unit that it ends."""
    texts = tree.edu_texts
    for number, text in enumerate(texts, 1):
        if mark := _MARK.search(text):
            raise TreeError(
                f"EDU {number} holds {mark[0]}, which would be read back as a mark. "
                "Write JSONL instead."
            )
    for mark_text, units in ((" <S>", tree.sentences), (" <P>", tree.paragraphs)):
        for start in unit_starts(units):
            # The first unit's start wraps around, and so marks the end of the last.
            texts[start - 1] += mark_text
    return texts
