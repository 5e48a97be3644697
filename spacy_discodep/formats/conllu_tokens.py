"""The tokens that CoNLL-U and .tok are written with.

DISRPT's scorer compares two files word by word. So where a file's tokens are not just
the runs of text between spaces, they travel in the tree's fields until it is written.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ..trees import Tree
from .conllu_words import Word

# A list of each token's form, or for a multiword token, of its form and its words.
FIELD = "conllu_tokens"

_RUN = re.compile(r"\S+")
_VISIBLE = re.compile(r"\S")


class Token(NamedTuple):
    """parts: the words of a multiword token."""

    start: int
    end: int
    parts: Sequence[str] = ()


def keep_tokens(tree: Tree, words: Sequence[Word]) -> Tree:
    tokens = [[w.form, *w.parts] if w.parts else w.form for w in words if w.form]
    runs = [run for text in tree.edu_texts or [tree.text] for run in text.split()]
    return tree if tokens == runs else replace(tree, fields={FIELD: tokens})


def tokens_by_edu(tree: Tree) -> list[list[Token]]:
    """The tokens that were kept, if they still fit, or else the runs between spaces."""
    kept = tree.fields.get(FIELD)
    return (isinstance(kept, list) and _align(tree, kept)) or [
        [Token(*run.span()) for run in _RUN.finditer(tree.text, *edu)]
        for edu in tree.edus
    ]


def _align(tree: Tree, kept: list[Any]) -> list[list[Token]] | None:
    remaining = iter(kept)
    edus: list[list[Token]] = [[] for _ in tree.edus]
    for tokens, (position, end) in zip(edus, tree.edus, strict=True):
        while run := _VISIBLE.search(tree.text, position, end):
            token: Any = next(remaining, None)
            forms: list[Any] = token if isinstance(token, list) and token else [token]
            if not all(map(_is_form, forms)):
                return None
            if not tree.text.startswith(forms[0], run.start(), end):
                return None
            position = run.start() + len(forms[0])
            tokens.append(Token(run.start(), position, forms[1:]))
    return edus


def _is_form(value: Any) -> bool:
    return isinstance(value, str) and re.fullmatch(r"[^\t\r\n]+", value) is not None
