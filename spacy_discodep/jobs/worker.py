"""Parsing a batch of records, in whichever process is asked to."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from ..corpus.documents import tree_of_doc, unpack_doc
from ..corpus.predictions import using_markup
from ..corpus.recipe import Recipe
from ..corpus.records import Record, Reject, StoredDoc, pack_doc
from ..corpus.treebanks import encode_tree
from ..formats.registry import DOCBIN, JSONL, format_named

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

Batch = list[Record | Reject]

# A pipeline that fails on this is broken, whatever the document.
_SIMPLE_TEXT = "It rained all day. We stayed in, because we had no coats."
# torch, oneDNN, CUDA and Python's threads report a shortage as a plain RuntimeError.
_SHORTAGE = re.compile(
    r"(?i)(out of|not enough) memory|alloc|\bcu(da|blas|dnn)|could not create|new thread"
)


@dataclass(frozen=True)
class Result:
    """What became of a batch.

    size: the number of its records, rejects included.
    data: the parsed documents, as lines of JSONL or as a DocBin. It may be empty.
    """

    size: int
    data: bytes
    rejects: list[Reject]


@dataclass
class Worker:
    """Parses batches. It loads its pipeline when it first has something to parse.

    output: the name of the format that the documents have to fit.
    max_length: the most characters in a text.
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
        """Give a worker with a fixed precision, where "auto" would depend on the machine."""
        settings = {**self.recipe.settings, "precision": precision}
        return replace(self, recipe=replace(self.recipe, settings=settings))

    def parse(self, batch: Batch) -> Result:
        """Parse the records of a batch, and pass on the rejects that it came with."""
        outcomes = self.parse_each(batch)
        parts = [item for item in outcomes if isinstance(item, bytes)]
        rejects = [item for item in outcomes if isinstance(item, Reject)]
        is_docbin = self.output == DOCBIN.name
        data = b"".join(join_parts(parts, docbin=is_docbin)) if parts else b""
        return Result(len(batch), data, rejects)

    def parse_each(self, batch: Iterable[Record | Reject]) -> list[bytes | Reject]:
        """Give what becomes of each record of a batch: its encoded document, or a reject."""
        outcomes: list[bytes | Reject] = []
        for kind, items in groupby(batch, type):
            if kind is Reject:
                outcomes += [item for item in items if isinstance(item, Reject)]
                continue
            records = [item for item in items if isinstance(item, Record)]
            for markup, group in groupby(records, lambda record: record.markup):
                # Outside the zone, the vocabulary would keep every word of the corpus.
                with self.nlp.memory_zone(), using_markup(self.nlp, markup):
                    outcomes += self._parse_or_reject(list(group))
        return outcomes

    def _parse_or_reject(self, records: list[Record]) -> list[bytes | Reject]:
        """Parse records together or, if that fails, one by one, to find which to blame."""
        with suppress(Exception):
            docs = self.nlp.pipe(map(self._make_doc, records))
            return list(map(self._encode, docs, records))
        return list(map(self._parse_alone, records))

    def _parse_alone(self, record: Record) -> bytes | Reject:
        """Parse one record. Reject it if it is to blame, and else stop the job."""
        try:
            return self._encode(self.nlp(self._make_doc(record)), record)
        except Exception as error:
            if self._is_fault_of_document(error):
                return Reject(record.place, str(error) or repr(error), record.text)
            reason = "out of memory" if isinstance(error, MemoryError) else repr(error)
            raise OSError(
                f"Stopped at {record.place}: {reason}. That is no fault of the document. "
                "Fix it, and run the same command again. If the document is too long "
                "for this machine, a lower --max-length rejects it."
            ) from error

    def _is_fault_of_document(self, error: Exception) -> bool:
        if _is_of_the_machine(error):
            return False
        if isinstance(error, ValueError):
            return True
        try:
            self.nlp(_SIMPLE_TEXT)
        except Exception:
            return False
        return True

    def _make_doc(self, record: Record) -> "Doc":
        from ..annotation.convert import tree_to_doc

        if isinstance(record.content, StoredDoc):
            return unpack_doc(record.content.data, self.nlp.vocab)
        doc = tree_to_doc(record.content, self.nlp)
        doc.user_data.update(record.content.fields)
        return doc

    def _encode(self, doc: "Doc", record: Record) -> bytes:
        """Give a Doc as a DocBin or, for any other output, as a line of JSONL."""
        if self.output == DOCBIN.name:
            return pack_doc(doc)
        tree = tree_of_doc(doc, record.path)
        if self.output != JSONL.name:
            # This raises now what would stop the whole file from being written.
            encode_tree(tree, format_named(self.output))
        return encode_tree(tree, JSONL)


# Hands a batch to a worker somewhere, and gives the function that waits for the result.
Submit = Callable[[Worker, Batch], Callable[[], Result]]


def join_parts(parts: Iterable[bytes], *, docbin: bool) -> Iterator[bytes]:
    """Yield the content of one file that holds the documents of all the parts."""
    if not docbin:
        yield from parts
        return

    from spacy.tokens import DocBin

    joined = DocBin(store_user_data=True)
    for part in filter(None, parts):
        joined.merge(DocBin(store_user_data=True).from_bytes(part))
    yield joined.to_bytes()


def _is_of_the_machine(error: BaseException) -> bool:
    """Tell whether an error, or one that caused it, is of memory, a disk or the network."""
    return (
        isinstance(error, MemoryError | OSError)
        or (isinstance(error, RuntimeError) and bool(_SHORTAGE.search(str(error))))
        or (error.__cause__ is not None and _is_of_the_machine(error.__cause__))
    )
