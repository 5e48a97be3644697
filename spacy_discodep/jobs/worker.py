"""Parsing a batch of records, in whichever process is asked to."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, cast

from ..corpus.predictions import using_markup
from ..corpus.recipe import Recipe
from ..corpus.records import Record, Reject, named_after
from ..corpus.treebanks import encode_tree
from ..formats.registry import DOCBIN, JSONL, format_named

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

Batch = list[Record | Reject]

_SIMPLE_TEXT = "It rained all day. We stayed in, because we had no coats."
# torch, oneDNN, CUDA and Python's threads report a shortage as a plain RuntimeError.
_SHORTAGE = re.compile(
    r"(?i)(out of|not enough) memory|alloc|\bcu(da|blas|dnn)|could not create|new thread"
)


@dataclass(frozen=True)
class Result:
    """What became of a batch."""

    size: int
    data: bytes  # Lines of JSONL, or a DocBin. It may be empty.
    rejects: list[Reject]


@dataclass
class Worker:
    """Loads its pipeline when it first has something to parse.

    output: the name of the format that the documents have to fit.
    """

    recipe: Recipe
    output: str
    max_length: int

    @cached_property
    def nlp(self) -> "Language":
        try:
            nlp = self.recipe.load()
        except (MemoryError, RuntimeError) as error:
            raise OSError(f"The pipeline can't be loaded: {error!r}") from error
        nlp.max_length = max(self.max_length, len(_SIMPLE_TEXT))
        return nlp

    def pinned(self, precision: str) -> "Worker":
        """With a precision that no machine chooses anew, as it would for "auto"."""
        settings = {**self.recipe.settings, "precision": precision}
        return replace(self, recipe=replace(self.recipe, settings=settings))

    def parse(self, batch: Batch) -> Result:
        done: list[bytes | Reject] = []
        for _, group in groupby(batch, lambda r: isinstance(r, Reject) or r.markup):
            first, *others = group
            if isinstance(first, Reject):
                done += cast(list[Reject], [first, *others])
                continue
            # Outside the zone, the vocabulary would keep every word of the corpus.
            with self.nlp.memory_zone(), using_markup(self.nlp, first.markup):
                done += self._parse_or_reject(cast(list[Record], [first, *others]))
        parts = [item for item in done if isinstance(item, bytes)]
        data = b"".join(join(parts, self.output == DOCBIN.name)) if parts else b""
        return Result(len(batch), data, [r for r in done if isinstance(r, Reject)])

    def _parse_or_reject(self, records: list[Record]) -> list[bytes | Reject]:
        """A document is blamed only if it fails alone, and on a second try."""
        with suppress(Exception):
            docs = self.nlp.pipe(map(self._make_doc, records))
            return list(map(self._encode, docs, records))
        return list(map(self._parse_alone, records))

    def _parse_alone(self, record: Record) -> bytes | Reject:
        try:
            return self._encode(self.nlp(self._make_doc(record)), record)
        except Exception as error:
            with suppress(Exception):  # A pipeline that fails on any text is broken.
                if not _is_of_the_machine(error) and (
                    isinstance(error, ValueError) or self.nlp(_SIMPLE_TEXT)
                ):
                    return Reject(record.place, str(error) or repr(error), record.text)
            reason = "out of memory" if isinstance(error, MemoryError) else repr(error)
            raise OSError(
                f"Stopped at {record.place}: {reason}. That is no fault of the document. "
                "Fix it, and run the same command again. If the document is too long "
                "for this machine, a lower --max-length rejects it."
            ) from error

    def _make_doc(self, record: Record) -> "Doc":
        from spacy.tokens import DocBin

        from ..annotation.convert import tree_to_doc

        if isinstance(record.content, bytes):
            return next(DocBin().from_bytes(record.content).get_docs(self.nlp.vocab))
        doc = tree_to_doc(record.content, self.nlp)
        doc.user_data.update(record.content.fields)
        return doc

    def _encode(self, doc: "Doc", record: Record) -> bytes:
        from spacy.tokens import DocBin

        from ..annotation.convert import doc_to_tree

        if self.output == DOCBIN.name:
            return DocBin(store_user_data=True, docs=[doc]).to_bytes()
        fields = {key: v for key, v in doc.user_data.items() if _is_field(key, v)}
        tree = named_after(replace(doc_to_tree(doc), fields=fields), record.path)
        if self.output != JSONL.name:
            # This raises now what would stop the whole file from being written.
            encode_tree(tree, format_named(self.output))
        return encode_tree(tree, JSONL)


# Hands a batch to a worker somewhere, and gives the function that waits for the result.
Submit = Callable[[Worker, Batch], Callable[[], Result]]


def join(parts: Iterable[bytes], docbin: bool) -> Iterator[bytes]:
    """The content of one file that holds the documents of all the parts."""
    if not docbin:
        yield from parts
        return

    from spacy.tokens import DocBin

    joined = DocBin(store_user_data=True)
    for part in filter(None, parts):
        joined.merge(DocBin(store_user_data=True).from_bytes(part))
    yield joined.to_bytes()


def _is_field(key: Any, value: Any) -> bool:
    with suppress(TypeError):
        json.dumps(value)
        return isinstance(key, str) and key not in ("text", "edus")
    return False


def _is_of_the_machine(error: BaseException) -> bool:
    """Whether the error, or one that caused it, is of memory, a disk or the network."""
    return (
        isinstance(error, MemoryError | OSError)
        or (isinstance(error, RuntimeError) and bool(_SHORTAGE.search(str(error))))
        or (error.__cause__ is not None and _is_of_the_machine(error.__cause__))
    )
