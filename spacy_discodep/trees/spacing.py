"""Natural spacing for tokenised text."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace

from .links import Link
from .signals import Signal
from .tree import Tree, TreeError, unit_starts

# Penn Treebank spellings.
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
_WORD = re.compile(r"\S+")
_CLINGS_LEFT = re.compile(
    r"[.,;:!?%)\]}”’…،؛؟]+|['’](s|d|m|re|ve|ll)|n['’]t", re.IGNORECASE
)
_CLINGS_RIGHT = re.compile(r"[(\[{“‘¿¡]+")
_NEVER_POSSESSIVE = {"as", "is", "was", "has", "this", "its", "his", "says", "means"}
# Two words with the space between them, where neither alone shows that it goes.
_PAIR = re.compile(r"[A-Z]*[$£€#] \.?\d.*|: //.+|(?i:gon na|wan na|got ta|https? :)")


def respace(tree: Tree, text: str) -> Tree:
    """The tree over a text that differs from its own only in whitespace."""
    if text == tree.text:
        return tree
    if "".join(text.split()) != "".join(tree.text.split()):
        raise TreeError(
            f"The two texts of {tree.id} differ in more than their spacing."
        )
    return _move(tree, text, _visible(text))


def detokenize(tree: Tree) -> Tree:
    """Give tokenised English natural spacing and quotes. The EDUs keep their words.

    Only single spaces are removed, so line and paragraph breaks stay.
    """
    paragraph_starts = {tree.edus[i][0] for i in unit_starts(tree.paragraphs)}
    # GUM splits "well - known". SciDTB does not, so there a lone hyphen is a dash.
    splits_hyphens = tree.text.count(" - ") > len(re.findall(r"\w-\w", tree.text))
    infixes = {"/", "-"} if splits_hyphens else {"/"}
    text, places = "", []
    open_quotes: set[str] = set()
    previous, previous_end, previous_clings = "", 0, False
    for start, end in tree.edus:
        matches = list(_WORD.finditer(tree.text, start, end))
        for i, match in enumerate(matches):
            word, gap = match[0], tree.text[previous_end : match.start()]
            opens_paragraph = match.start() in paragraph_starts
            if opens_paragraph:
                open_quotes.clear()
            # At an EDU's edge a quote faces inwards, so a stray one upsets no others.
            if word in ('"', "'") and i == len(matches) - 1:
                open_quotes.add(word)
            elif i == 0:
                open_quotes.discard(word)
            left, right = _clings(word, previous, open_quotes)
            if word in infixes and 0 < i < len(matches) - 1:
                left = right = (previous[-1] + matches[i + 1][0][0]).isalnum()
            left |= previous_clings or bool(_PAIR.fullmatch(f"{previous} {word}"))
            if gap != " " or opens_paragraph or not left:
                text += gap
            spelling = _ESCAPES.get(word, word)
            places += [len(text) + min(i, len(spelling) - 1) for i in range(len(word))]
            text += spelling
            previous, previous_end, previous_clings = word, match.end(), right
    return _move(tree, text + tree.text[previous_end:], places) if tree.edus else tree


def _visible(text: str) -> list[int]:
    return [i for i, character in enumerate(text) if not character.isspace()]


def _move(tree: Tree, text: str, places: Sequence[int]) -> Tree:
    """places: where in the new text each character of the old is, but for whitespace."""
    old = _visible(tree.text)

    def move(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
        counts = ((bisect_left(old, a), bisect_left(old, b)) for a, b in spans)
        return [(places[a], places[b - 1] + 1) for a, b in counts if a < b]

    def move_link(link: Link) -> Link:
        antecedent, consequent = move([link.antecedent, link.consequent])
        marker = move([link.marker])[0] if link.marker else None
        return link._replace(
            antecedent=antecedent, consequent=consequent, marker=marker
        )

    return replace(
        tree,
        text=text,
        links=None if tree.links is None else tuple(map(move_link, tree.links)),
        edus=move(tree.edus),
        blocks=(),
        signals=[Signal(*new, *s[2:]) for s in tree.signals for new in move([s[:2]])],
        treebank_signals=[
            s._replace(spans=tuple(move(s.spans))) for s in tree.treebank_signals
        ],
    )


def _clings(word: str, previous: str, open_quotes: set[str]) -> tuple[bool, bool]:
    """Whether a word clings to its left and right. Keeps `open_quotes` up to date."""
    mark = _ESCAPES.get(word, word)
    if mark not in ("'", '"'):
        # Half-tokenised text has quotes such as: "so called " and " so called".
        if word.count('"') % 2:
            open_quotes ^= {'"'}
        elif re.fullmatch(r"'[^\W\d]{3,}", word):
            open_quotes.add("'")
        return bool(_CLINGS_LEFT.fullmatch(mark)), bool(_CLINGS_RIGHT.fullmatch(mark))
    possessive = (
        word == "'" and previous.endswith("s") and previous not in _NEVER_POSSESSIVE
    )
    closes = word == "''" or possessive or mark in open_quotes
    if word in _OPENING_QUOTES or not closes:
        open_quotes.add(mark)
        return False, True
    open_quotes.discard(mark)
    return True, False
