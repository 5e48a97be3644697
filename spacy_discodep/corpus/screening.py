"""Texts that would stall a pipeline, or get a tree that means nothing."""

import re
import sys

import regex

from ..trees import TreeError
from ..view.terminal import printable
from .recipe import Recipe
from .stop_words import read_stop_words

# spaCy's tokeniser takes marks off a word one at a time, in quadratic time. It leaves
# hyphens on, so the rule of a wide table passes.
_MAX_MARKS = 1000
_RUN_OF_MARKS = re.compile(r"(?:['’][sS]|[^\w\s-]|_){20,}+")

# A text's language shows in its first few paragraphs.
_SAMPLE_CHARACTERS = 2000
_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--\p{Latin}]")
# Two letters or more, between spaces or punctuation, and so no part of a URL or of code.
_WORD = regex.compile(r"(?<![^\s(])\p{L}{2,}(?=[.,;:!?)]*+(?!\S))")
# The languages in Latin script whose stop words are looked for.
_LATIN_SCRIPT = "ca cs da de es eu fi fr hr hu id it nb nl pl pt ro sv tr"


def check_punctuation(text: str, prefix: str = "") -> None:
    """Refuse a text that would stall the tokeniser. The message starts with `prefix`."""
    for run in _RUN_OF_MARKS.finditer(text):
        if len(run[0]) > _MAX_MARKS:
            raise TreeError(
                f"{prefix}the text has more than {_MAX_MARKS:,} punctuation marks in a "
                f"row, from character {run.start():,}. Remove them, or put spaces "
                "between them."
            )


class LanguageCheck:
    """Warns, once, if an English model is given a text in another language."""

    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        # The pipeline itself warns of another --lang.
        self._is_done = recipe.lang not in (None, "en", "xx")

    def __call__(self, name: str | None, text: str) -> None:
        if not self._is_done and is_foreign(text[:_SAMPLE_CHARACTERS]):
            self._is_done = True
            if self._recipe.is_english():
                print(
                    f"Warning: {printable(name or 'the text')} doesn't look like English, "
                    "which is all that this model knows. Pass --pretrained multilingual.",
                    file=sys.stderr,
                )


def is_foreign(text: str) -> bool:
    """Tell whether a text is plainly not English, by its script or its stop words."""
    # A third of the characters, and more than one quoted word.
    if len(_OTHER_SCRIPT.findall(text)) > 4 + len(text) / 3:
        return True
    words = set(_WORD.findall(text.lower()))
    english = len(words & read_stop_words("en"))
    if english > len(words) / 5:
        return False
    # Names such as "La Paz" have stop words too, so a few of those prove nothing.
    enough = max(3, 2 * english + 1, len(words) / 8)
    languages = _LATIN_SCRIPT.split()
    return any(len(words & read_stop_words(lang)) >= enough for lang in languages)
