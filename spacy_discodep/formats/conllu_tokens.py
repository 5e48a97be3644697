"""The tokens that CoNLL-U and .tok are written with.

DISRPT's scorer compares two files word by word. So where a file's tokens are not just
the runs of text between spaces, they travel in the tree's fields until it is written.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..trees import Tree
from .conllu_words import Word

# A list of each token's form, or for a multiword token, of its form and its words.
FIELD = "conllu_tokens"

_VISIBLE = re.compile(r"\S")
_FORM = re.compile(r"[^\t\r\n]+")


def keep_tokens(tree: Tree, words: Sequence[Word]) -> Tree:
    tokens = [[w.form, *w.parts] if w.parts else w.form for w in words if w.form]
    return tree if tokens == _runs(tree) else replace(tree, fields={FIELD: tokens})


def words_by_edu(tree: Tree) -> list[list[Word]]:
    """The tokens that were kept, if they still fit, or else the runs between spaces."""
    return _align(tree, tree.fields.get(FIELD)) or _align(tree, _runs(tree))


def _runs(tree: Tree) -> list[str]:
    return [run for text in tree.edu_texts or [tree.text] for run in text.split()]


def _align(tree: Tree, tokens: Any) -> list[list[Word]]:
    """Nothing if the tokens, which may come from a user's JSONL, don't spell the text."""
    text, remaining = tree.text, iter(tokens if isinstance(tokens, list) else ())
    edus: list[list[Word]] = [[] for _ in tree.edus]
    for words, (position, end) in zip(edus, tree.edus, strict=True):
        while run := _VISIBLE.search(text, position, end):
            token: Any = next(remaining, None)
            forms: list[Any] = token if isinstance(token, list) and token else [token]
            are_forms = all(isinstance(f, str) and _FORM.fullmatch(f) for f in forms)
            if not (are_forms and text.startswith(forms[0], run.start(), end)):
                return []
            position = run.start() + len(forms[0])
            following = _VISIBLE.search(text, position)
            gap = text[position : following.start()] if following else " "
            words.append(Word(forms[0], gap, tuple(forms[1:])))
    return edus
