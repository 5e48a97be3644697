"""Word vectors on their way from one component to the next."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from ..layers.options import ReadingOptions
from ..layers.words import WordVectors

# A later component never takes its vectors if it is disabled, so their number is capped.
_MOST_TOKENS = 200_000


class WaitingVectors:
    """The vectors that one component has computed and a later one will ask for.

    They are kept here, and not on the Doc, so that nothing of them is stored with a Doc.
    """

    def __init__(self) -> None:
        self._entries: WeakKeyDictionary[Doc, tuple[ReadingOptions, WordVectors]]
        self._entries = WeakKeyDictionary()

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process has other Docs, so it starts with none.
        return WaitingVectors, ()

    def put(self, vectors: dict[Doc, WordVectors], options: ReadingOptions) -> None:
        """Keep the vectors of some Docs, which were computed under these options."""
        # Unlike a loop over the dictionary, `keyrefs` is safe beside other threads.
        docs = [reference() for reference in self._entries.keyrefs()]
        if sum(len(doc) for doc in docs if doc is not None) > _MOST_TOKENS:
            self.clear()
        for doc, words in vectors.items():
            self._entries[doc] = replace(options), words

    def take(self, doc: Doc, options: ReadingOptions) -> WordVectors | None:
        """Remove a Doc's vectors, and give them if their options were the same."""
        their_options, words = self._entries.pop(doc, (None, None))
        return words if their_options == options else None

    def discard(self, doc: Doc) -> None:
        self._entries.pop(doc, None)

    def clear(self) -> None:
        self._entries.clear()
