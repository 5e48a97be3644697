"""Parts of a text as a quotation of it."""

from collections.abc import Iterable

import regex

from ..markup.outline import HIDDEN
from ..trees.blocks import LEAVES
from ..trees.tree import Tree
from .typography import STRUCK, Range, as_markdown, overlapping

_MAIL_QUOTE = regex.compile(r"(?m)^(?: *>)+ ?")


class Quoter:
    """Gives ranges of a text without markup, and with " … " for what lies between them."""

    def __init__(self, tree: Tree) -> None:
        self._struck = [match.span() for match in STRUCK.finditer(tree.text)]
        shown = list(tree.text)
        if tree.blocks:
            # A tree doesn't name its markup, but its blocks tell.
            outline = as_markdown(tree.text)
            if [b.kind for b in outline.blocks] == [b.kind for b in tree.blocks]:
                shown = list(outline.visible.replace("\u2029", "\n"))
            else:
                shown = list(_MAIL_QUOTE.sub(lambda m: HIDDEN * len(m[0]), tree.text))
        for block in tree.blocks:
            if block.kind in LEAVES:
                shown[block.start : block.end] = tree.text[block.start : block.end]
        for start, end in self._struck:
            if tree.text[start] == "~" or shown[start] == HIDDEN:
                shown[start : start + 2] = shown[end - 2 : end] = "~~"
        self._shown = "".join(shown)

    def __call__(self, ranges: Iterable[Range]) -> str:
        runs: list[Range] = []
        for start, end in sorted(ranges):
            if runs and not self._show(runs[-1][1], start):
                start, last = runs.pop()
                end = max(end, last)
            runs.append((start, end))
        return " … ".join(
            self._mark(a) + self._show(a, b) + self._mark(b) for a, b in runs
        )

    def _mark(self, cut: int) -> str:
        """Struck text gets back a mark that was cut off, or it would read as current."""
        return "~~" if overlapping(self._struck, cut, cut) else ""

    def _show(self, start: int, end: int) -> str:
        return self._shown[start:end].replace(HIDDEN, "").strip()
