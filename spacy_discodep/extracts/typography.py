"""What a text's marks show, whatever its tree: clause ends, quotations and struck text."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from operator import itemgetter

import regex

from ..markup.outline import Outline
from ..trees.blocks import Block, edu_ranges
from ..trees.links import Range
from ..trees.tree import Tree

# Blocks, each with the EDUs that start in it.
Blocks = list[tuple[Block, range]]

LINE_END = regex.compile(r"[\n\r\x85\u2028\u2029]")

_BULLET = regex.compile("[•◦‣▪■●○·–]")

# What may follow the punctuation that ends a clause: brackets, quotes and emphasis.
_CLOSERS = r"""[\s\p{Pe}\p{Pf}"'*_`]*"""
# With (?r), a pattern is matched backwards from the end of the text.
_FINAL_STOP = regex.compile(rf"(?r)[\p{{Sentence_Terminal}}…]{_CLOSERS}")
_FINAL_COLON = regex.compile(rf"(?r)[:：]{_CLOSERS}")
_FINAL_PAUSE = regex.compile(rf"(?r)(?:[,;—–]|\s-|--){_CLOSERS}")

# A line end that does not end the paragraph.
_WRAP = r"\n(?![ \t\r>]*\n)"
# A straight mark opens a quotation only where a word could start.
_AT_WORD_START = r"(?<![^\s(\[:—–*_-])"
# After (*SKIP), a search that finds no closing mark resumes where it gave up. Without
# it, a text with many unclosed marks would take quadratic time.
QUOTATION = regex.compile(
    rf"""
      # “It leaks.”  "It leaks."  «It leaks.»
      (?: [“«「] | {_AT_WORD_START}" )
      (?: \n\s*[“"](?=\w)            # It goes on in a paragraph that has a new mark.
        | {_WRAP}
        | [^"“”«»「」\n]
      )*+ (*SKIP)
      (?: [”»」] | "(?!\w) )

    | # „Es leckt.“
      „ [^„“”\n]*+ [“”]

    | # `` It leaks . ''  as treebanks and TeX write it
      `` (?: {_WRAP} | (?!``|'')[^\n] )*+ ''

    | # 'It's old.'  Punctuation beside the closing mark tells it from an apostrophe.
      {_AT_WORD_START} ['‘] (?=\w)
      (?: (?<=\w)['’](?![,.;:?!])
        | "[^"\n]*+" | “[^“”\n]*+”     # It may hold a quotation in double marks.
        | {_WRAP}
        | [^'‘’"“\n]
      )*+
      (?: (?<=\p{{P}})['’] | ['’](?=[,.;:?!]) )
    """,
    regex.VERBOSE,
)
STRUCK = regex.compile(
    rf"""
      # ~~two tablets~~
      (?<![~\\]) ~~ (?![\s~]) (?: {_WRAP} | [^~\n] | ~(?!~) )++ ~~

    | # <del>two tablets</del>
      < (?P<tag>del|s|strike) (?:\s[^<>]*)? >
      (?: [^<] | <(?!/(?P=tag)>) )*+ (*SKIP)
      </(?P=tag)>
    """,
    regex.VERBOSE | regex.IGNORECASE,
)


def ends_sentence(text: str) -> bool:
    """Tell whether a text ends in a full stop, a question mark or the like."""
    return _FINAL_STOP.match(text) is not None


def ends_with_colon(text: str) -> bool:
    """Tell whether a text ends in a colon, and so leads in to what follows."""
    return _FINAL_COLON.match(text) is not None


def ends_with_pause(text: str) -> bool:
    """Tell whether a text ends in a comma, a semicolon or a dash."""
    return _FINAL_PAUSE.match(text) is not None


def overlapping(ranges: Sequence[Range], start: int, end: int) -> range:
    """Give the indices of the ranges that reach into the one from `start` to `end`.

    ranges: they are in order, and do not overlap each other.
    """
    first = bisect_right(ranges, start, key=itemgetter(1))
    return range(first, bisect_left(ranges, end, key=itemgetter(0)))


def as_markdown(text: str) -> Outline:
    """Read any text as Markdown. One that nests too deeply for that has no blocks."""
    # Imported on first use, since every spaCy pipeline imports this module.
    from ..markup.markdown import read_markdown

    try:
        return read_markdown(text)
    except ValueError:
        return Outline([], text, [])


def find_blocks(tree: Tree) -> Blocks:
    """Give each of a tree's blocks, with the EDUs that start in it.

    A tree of plain text has no blocks, but people mark headings and lists there much as
    Markdown does, so it is read as that.
    """
    blocks = tree.blocks or as_markdown(_BULLET.sub("-", tree.text)).blocks
    return list(edu_ranges(blocks, tree.edus))
