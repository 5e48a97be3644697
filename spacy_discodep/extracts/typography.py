"""What a text's own marks show, whatever its tree: quotations, struck text and lists."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

import regex

from ..markup.outline import Outline
from ..trees.blocks import Block, edu_ranges
from ..trees.tree import Tree

Range = tuple[int, int]

# What may follow the punctuation that ends a clause: brackets, quotes and emphasis.
CLOSERS = r"""[\s\p{Pe}\p{Pf}"'*_`]*"""
# These two match at the end of a text.
COLON = regex.compile(rf"(?r)[:：]{CLOSERS}")
SET_OFF = regex.compile(rf"(?r)(?:[,;—–]|\s-|--){CLOSERS}")
_WRAP = r"\n(?![ \t\r>]*\n)"
_APART = r"(?<![^\s(\[:—–*_-])"
# A quotation passes a paragraph's end only if the next opens with a mark of its own.
QUOTATION = regex.compile(
    rf"""(?:[“«「]|{_APART}")(?:\n\s*[“"](?=\w)|{_WRAP}|[^"“”«»「」\n])*+(*SKIP)"""
    r"""(?:[”»」]|"(?!\w))|„[^„“”\n]*+[“”]"""
    rf"""|{_APART}['‘](?=\w)(?:(?<=\w)['’]|{_WRAP}|[^'‘’"“\n])*+(*SKIP)(?<=\p{{P}})['’]"""
)
STRUCK = regex.compile(
    rf"(?<![~\\])~~(?![\s~])(?:{_WRAP}|[^~\n]|~(?!~))++~~"
    r"|<(del|s|strike)(?:\s[^<>]*)?>(?:[^<]|<(?!/\1>))*+(*SKIP)</\1>",
    regex.IGNORECASE,
)


def overlapping(ranges: Sequence[Range], start: int, end: int) -> range:
    """The indices of the ranges, which are in order and apart, that reach into another."""
    first = bisect_right(ranges, start, key=lambda own: own[1])
    return range(first, bisect_left(ranges, end, key=lambda own: own[0]))


def as_markdown(text: str) -> Outline:
    # On first use: every spaCy pipeline imports this module.
    from ..markup.markdown import read_markdown

    try:
        return read_markdown(text)
    except ValueError:  # It nests too deeply, so it was not parsed as Markdown either.
        return Outline([], text, [])


def find_blocks(tree: Tree) -> list[tuple[Block, range]]:
    """Blocks with their EDUs. People mark headings and lists in plain text too."""
    blocks = tree.blocks or as_markdown(tree.text.replace("•", "-")).blocks
    return list(edu_ranges(blocks, tree.edus))
