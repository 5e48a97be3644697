"""Word vectors on their way from one component to the next."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from threading import local
from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from ..layers.options import ReadingOptions
from ..layers.words import WordVectors

# A later component never takes its vectors if it is disabled, so their number is capped.
_MOST_WORDS = 200_000


class KeptVectors(local):
    """Each thread has its own. Vectors go when they are taken, or when their Doc does."""

    def __init__(self) -> None:
        self.entries: WeakKeyDictionary[Doc, tuple[ReadingOptions, WordVectors]]
        self.entries = WeakKeyDictionary()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    def take(
        self, docs: Iterable[Doc], options: ReadingOptions
    ) -> dict[Doc, WordVectors]:
        taken = [(doc, *self.entries.pop(doc)) for doc in docs if doc in self.entries]
        return {doc: words for doc, used, words in taken if used == options}

    def put(self, found: Mapping[Doc, WordVectors], options: ReadingOptions) -> None:
        if sum(len(words) for _, words in self.entries.values()) > _MOST_WORDS:
            self.entries.clear()
        used = replace(options)
        self.entries.update({doc: (used, words) for doc, words in found.items()})
