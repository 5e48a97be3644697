"""Quoting parts of a text: without its markup, and with a mark for each gap."""

from collections.abc import Iterable

import regex

from ..markup.outline import HIDDEN
from ..markup.transcript import hide_labels
from ..trees.blocks import LEAVES
from ..trees.tree import Tree
from .turns import Turns
from .typography import STRUCK, Range, as_markdown, overlapping

# The marks before a quoted line of mail, as in "> > See you then".
_MAIL_QUOTE_MARKS = regex.compile(r"(?m)^(?: *>)+ ?")


class Quoter:
    """Quotes character ranges of a tree's text, as a reader sees them.

    For "**Go** home if it rains", `Quoter(tree)([(0, 6), (12, 23)])` gives
    "Go … if it rains". Struck text stays between "~~" marks, since it would otherwise
    read as current. Making a Quoter reads the whole text, so make one for each tree.
    """

    def __init__(self, tree: Tree) -> None:
        self._struck = [match.span() for match in STRUCK.finditer(tree.text)]
        self._turns = Turns(tree)
        labels = self._turns.labels
        characters = list(
            hide_labels(tree.text, labels) if labels else _hide_markup(tree)
        )
        for block in tree.blocks:
            if block.kind in LEAVES:  # Code and tables are quoted as they were written.
                characters[block.start : block.end] = tree.text[block.start : block.end]
        for start, end in self._struck:
            if tree.text[start] == "~" or characters[start] == HIDDEN:
                characters[start : start + 2] = "~~"
                characters[end - 2 : end] = "~~"
        self._visible = "".join(characters)

    def __call__(self, ranges: Iterable[Range]) -> str:
        """Quote some ranges in text order, with " … " wherever words lie between them."""
        runs = self.runs(ranges)
        pieces = []
        for start, end in runs:
            # A record says who speaks first, so only the later turns get a name.
            is_later_turn = len(self._turns.split(runs[0][0], start + 1)) > 1
            pieces.append(self.quote_run(start, end, name_speaker=is_later_turn))
        return " … ".join(pieces)

    def runs(self, ranges: Iterable[Range]) -> list[Range]:
        """Sort ranges, and join those that only whitespace or markup keeps apart."""
        runs: list[Range] = []
        for start, end in sorted(ranges):
            if runs and not self.visible_text(runs[-1][1], start):
                start, last_end = runs.pop()
                end = max(end, last_end)
            runs.append((start, end))
        return runs

    def quote_run(self, start: int, end: int, *, name_speaker: bool = True) -> str:
        """Quote one range. Where it cuts through struck text, the "~~" is put back.

        In a transcript, the words of each turn come after the speaker's name.

        name_speaker: whether those of the first turn do.
        """
        pieces = []
        for first, stop in self._turns.split(start, end):
            if name_speaker or first > start:
                pieces.append(self._turns.introduce(first))
            pieces.append(self.visible_text(first, stop))
        opening = "~~" if overlapping(self._struck, start, start) else ""
        closing = "~~" if overlapping(self._struck, end, end) else ""
        return opening + " ".join(filter(None, pieces)) + closing

    def visible_text(self, start: int, end: int) -> str:
        """Give what a reader sees of a range, without whitespace at its ends."""
        return self._visible[start:end].replace(HIDDEN, "").strip()


def _hide_markup(tree: Tree) -> str:
    """Give a tree's text at the same offsets, with HIDDEN in place of its markup."""
    if not tree.blocks:
        return tree.text
    # A tree doesn't name its markup. It was Markdown if that gives the same blocks.
    outline = as_markdown(tree.text)
    kinds = [block.kind for block in tree.blocks]
    if [block.kind for block in outline.blocks] == kinds:
        return outline.visible.replace("\u2029", "\n")
    return _MAIL_QUOTE_MARKS.sub(lambda marks: HIDDEN * len(marks[0]), tree.text)
