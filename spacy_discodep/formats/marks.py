"""The <S> and <P> that end a sentence and a paragraph in SciDTB and RST-DT text."""

import re

from ..trees import Tree, TreeError
from ..trees.tree import unit_ends
from .segments import Segment

_MARK = re.compile(r"<[SP]>")


def read_marks(id: str, text: str) -> Segment:
    """Make a segment of a marked text. Only the marks at its end close a unit."""
    pieces = [piece.strip() for piece in _MARK.split(text)]
    last_with_words = max((i for i, piece in enumerate(pieces) if piece), default=0)
    closing_marks = _MARK.findall(text)[last_with_words:]
    return Segment(
        id,
        " ".join(piece for piece in pieces if piece),
        ends_sentence="<S>" in closing_marks,
        ends_paragraph="<P>" in closing_marks,
    )


def marked_texts(tree: Tree) -> list[str]:
    """Give the text of each EDU, with a mark for each unit that it ends."""
    texts = tree.edu_texts
    for number, text in enumerate(texts, 1):
        if mark := _MARK.search(text):
            raise TreeError(
                f"EDU {number} holds {mark[0]}, which would be read back as a mark. "
                "Write JSONL instead."
            )
    for edu in unit_ends(tree.sentences):
        texts[edu] += " <S>"
    for edu in unit_ends(tree.paragraphs):
        texts[edu] += " <P>"
    return texts
