"""Natural spacing for tokenised text."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace

from .links import Link
from .tree import Tree, TreeError, unit_starts

# The Penn Treebank's spellings of quotation marks and brackets.
_OPENING_QUOTES = {"``": '"', "`": "'"}
_ESCAPES = _OPENING_QUOTES | {
    "''": '"',
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}
_QUOTES = ('"', "'")
_WORD = re.compile(r"\S+")
_JOINS_PREVIOUS = re.compile(
    r"""
      [.,;:!?%)\]}”’…،؛؟]+      # closing punctuation
    | ['’](s|d|m|re|ve|ll)      # Bo 's
    | n['’]t                    # is n't
    """,
    re.IGNORECASE | re.VERBOSE,
)
_JOINS_NEXT = re.compile(r"[(\[{“‘¿¡]+")
# Two words with the space between them, where neither alone shows that it goes.
_JOINED_PAIR = re.compile(
    r"""
      [A-Z]*[$£€\#][ ]\.?\d.*                # US$ 3.50
    | (?i:gon[ ]na|wan[ ]na|got[ ]ta)
    | (?i:https?[ ]:)                       # https :
    | :[ ]//.+                              # : //example.org
    """,
    re.VERBOSE,
)
# After any other word that ends in "s", a lone ' is an apostrophe: "the owls ' nest".
_NEVER_POSSESSIVE = {"as", "is", "was", "has", "this", "its", "his", "says", "means"}


def respace(tree: Tree, text: str) -> Tree:
    """Move a tree onto a text that differs from the tree's only in whitespace."""
    if text == tree.text:
        return tree
    if "".join(text.split()) != "".join(tree.text.split()):
        raise TreeError(
            f"The two texts of {tree.id} differ in more than their spacing."
        )
    return _with_text(tree, text, _visible_offsets(text))


def detokenize(tree: Tree) -> Tree:
    """Give a tree of tokenised English with natural spacing and quotation marks.

    For example, "`` It is n't , '' he said ." becomes '"It isn't," he said.'. The EDUs
    keep their words. Only single spaces are removed, so line and paragraph breaks stay.
    """
    if not tree.edus:
        return tree
    paragraph_starts = {tree.edus[edu][0] for edu in unit_starts(tree.paragraphs)}
    # GUM splits "well - known". SciDTB does not, so there a lone hyphen is a dash.
    splits_hyphens = tree.text.count(" - ") > len(re.findall(r"\w-\w", tree.text))
    infixes = {"/", "-"} if splits_hyphens else {"/"}

    text, new_offsets = "", []
    open_quotes: set[str] = set()
    previous, previous_end, previous_joins_next = "", 0, False
    for start, end in tree.edus:
        matches = list(_WORD.finditer(tree.text, start, end))
        for i, match in enumerate(matches):
            word, gap = match[0], tree.text[previous_end : match.start()]
            is_first, is_last = i == 0, i == len(matches) - 1
            opens_paragraph = match.start() in paragraph_starts
            if opens_paragraph:
                open_quotes.clear()
            # A quotation mark closes at an EDU's end and opens at its start, whatever
            # came before, so that a stray one upsets no others.
            if word in _QUOTES and is_last:
                open_quotes.add(word)
            elif is_first:
                open_quotes.discard(word)

            joins_previous, joins_next = _find_joins(word, previous, open_quotes)
            if word in infixes and not is_first and not is_last:
                following = matches[i + 1][0]
                joins_previous = joins_next = (previous[-1] + following[0]).isalnum()
            is_joined = (
                joins_previous
                or previous_joins_next
                or _JOINED_PAIR.fullmatch(f"{previous} {word}")
            )
            if gap != " " or opens_paragraph or not is_joined:
                text += gap

            # All five characters of "-LRB-" go to the one of "(".
            spelling = _ESCAPES.get(word, word)
            for character in range(len(word)):
                new_offsets.append(len(text) + min(character, len(spelling) - 1))
            text += spelling
            previous, previous_end, previous_joins_next = word, match.end(), joins_next
    return _with_text(tree, text + tree.text[previous_end:], new_offsets)


def _find_joins(word: str, previous: str, open_quotes: set[str]) -> tuple[bool, bool]:
    """Tell whether a word joins the previous word, and whether it joins the next.

    This also updates `open_quotes`, the quotation marks that have yet to be closed.
    """
    mark = _ESCAPES.get(word, word)
    if mark not in _QUOTES:
        # Half-tokenised text has quotations such as: "so called " and " so called".
        if word.count('"') % 2:
            open_quotes ^= {'"'}
        elif re.fullmatch(r"'[^\W\d]{3,}", word):
            open_quotes.add("'")
        return bool(_JOINS_PREVIOUS.fullmatch(mark)), bool(_JOINS_NEXT.fullmatch(mark))
    is_possessive = (
        word == "'" and previous.endswith("s") and previous not in _NEVER_POSSESSIVE
    )
    closes = word == "''" or is_possessive or mark in open_quotes
    if word in _OPENING_QUOTES or not closes:
        open_quotes.add(mark)
        return False, True
    open_quotes.discard(mark)
    return True, False


def _visible_offsets(text: str) -> list[int]:
    return [i for i, character in enumerate(text) if not character.isspace()]


def _with_text(tree: Tree, text: str, new_offsets: Sequence[int]) -> Tree:
    """Give the tree a new text, and move its offsets there. Its blocks are dropped.

    Args:
        new_offsets: For each character of the old text that is not whitespace, where it
            is in the new text.
    """
    old_offsets = _visible_offsets(tree.text)

    def move(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        """Move spans to the new text, leaving out any that holds only whitespace."""
        moved = []
        for start, end in spans:
            first, stop = bisect_left(old_offsets, start), bisect_left(old_offsets, end)
            if first < stop:
                moved.append((new_offsets[first], new_offsets[stop - 1] + 1))
        return moved

    def move_link(link: Link) -> Link:
        antecedent, consequent = move([link.antecedent, link.consequent])
        marker = move([link.marker])[0] if link.marker else None
        return link._replace(
            antecedent=antecedent, consequent=consequent, marker=marker
        )

    return replace(
        tree,
        text=text,
        edus=move(tree.edus),
        blocks=(),
        signals=[
            signal._replace(start=start, end=end)
            for signal in tree.signals
            for start, end in move([(signal.start, signal.end)])
        ],
        treebank_signals=[
            signal._replace(spans=tuple(move(signal.spans)))
            for signal in tree.treebank_signals
        ],
        links=None if tree.links is None else tuple(map(move_link, tree.links)),
    )
