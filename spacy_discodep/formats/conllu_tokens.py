"""The tokens that CoNLL-U and .tok are written with.

DISRPT's scorer compares two files word by word. So where a file's tokens are not just
the runs of text between spaces, they travel in the tree's fields until it is written.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from ..trees import Tree
from .conllu_words import Word

# Its value lists the tokens. Each is its form, or if it has several words that don't
# spell it, a list of its form and theirs, such as ["du", "de", "le"].
FIELD = "conllu_tokens"

_VISIBLE = re.compile(r"\S")
_FORM = re.compile(r"[^\t\r\n]+")


def keep_tokens(tree: Tree, words: Sequence[Word]) -> Tree:
    """Give the tree with a file's tokens in its fields, unless its spaces show them."""
    tokens = [
        [word.form, *word.parts] if word.parts else word.form
        for word in words
        if word.form
    ]
    if tokens == split_words(tree):
        return tree
    return replace(tree, fields={FIELD: tokens})


def words_by_edu(tree: Tree) -> list[list[Word]]:
    """Give each EDU's words to write: the kept tokens if they fit, or else its runs."""
    return _align(tree, tree.fields.get(FIELD)) or _align(tree, split_words(tree))


def split_words(tree: Tree) -> list[str]:
    """Split a tree's text at its whitespace, and at the edges of its EDUs."""
    return [word for text in tree.edu_texts or [tree.text] for word in text.split()]


def _align(tree: Tree, tokens: object) -> list[list[Word]]:
    """Share tokens out among the EDUs, or give nothing if they don't spell the text.

    The tokens may come from a user's JSONL, so they could be anything.
    """
    if not isinstance(tokens, list):
        return []
    text, remaining = tree.text, iter(tokens)
    edus = []
    for position, end in tree.edus:
        words = []
        while visible := _VISIBLE.search(text, position, end):
            forms = _read_token(next(remaining, None))
            if not forms or not text.startswith(forms[0], visible.start(), end):
                return []
            form, *parts = forms
            position = visible.start() + len(form)
            following = _VISIBLE.search(text, position)
            gap = text[position : following.start()] if following else " "
            words.append(Word(form, gap, tuple(parts)))
        edus.append(words)
    return edus


def _read_token(token: object) -> list[str]:
    """Give a kept token's form and then its words' forms, or nothing if it is invalid."""
    forms = token if isinstance(token, list) else [token]
    is_valid = all(isinstance(form, str) and _FORM.fullmatch(form) for form in forms)
    return [str(form) for form in forms] if is_valid else []
