"""Texts that would stall a pipeline, or get a tree that means nothing."""

import re
import sys
from functools import cache
from importlib import import_module

import regex

from ..trees import TreeError
from ..view.terminal import printable
from .recipe import Recipe

# spaCy's tokeniser takes marks off a word one at a time, in quadratic time. It leaves
# hyphens on, so the rule of a wide table passes.
_MAX_MARKS = 1000
_RUN = re.compile(r"(?:['’][sS]|[^\w\s-]|_){20,}+")
_LATIN_SCRIPT = "ca cs da de es eu fi fr hr hu id it nb nl pl pt ro sv tr"


def check_punctuation(text: str, prefix: str = "") -> None:
    if run := next((r for r in _RUN.finditer(text) if len(r[0]) > _MAX_MARKS), None):
        raise TreeError(
            f"{prefix}the text has more than {_MAX_MARKS:,} punctuation marks in a row, "
            f"from character {run.start():,}. Remove them, or put spaces between them."
        )


class LanguageCheck:
    """Says so, once, if an English model is given a text in another language."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        # The pipeline itself warns of another --lang.
        self._is_done = recipe.lang not in (None, "en", "xx")

    def __call__(self, name: str | None, text: str) -> None:
        if not self._is_done and is_foreign(text[:2000]):
            self._is_done = True
            if self._recipe.is_english():
                print(
                    f"Warning: {printable(name or 'the text')} doesn't look like English, "
                    "which is all that this model knows. Pass --pretrained multilingual.",
                    file=sys.stderr,
                )


def is_foreign(text: str) -> bool:
    """Whether a text is mostly in another script, or in another language's stop words."""
    if len(regex.findall(r"(?V1)[\p{L}--\p{Latin}]", text)) > 4 + len(text) / 3:
        return True
    words = set(
        regex.findall(r"(?<![^\s(])\p{L}{2,}(?=[.,;:!?)]*+(?!\S))", text.lower())
    )
    english = len(words & _stop_words("en"))
    enough = max(3, 2 * english + 1, len(words) / 8)
    return english <= len(words) / 5 and any(
        len(words & _stop_words(lang)) >= enough for lang in _LATIN_SCRIPT.split()
    )


@cache
def _stop_words(lang: str) -> set[str]:
    return set(import_module(f"spacy.lang.{lang}.stop_words").STOP_WORDS)
