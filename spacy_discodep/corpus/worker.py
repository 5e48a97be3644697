"""Parsing a chunk of records, in whichever process is asked to."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING, Any, cast

from ..formats import jsonl
from ..formats.registry import DOCBIN, JSONL, Format, format_named
from ..trees import Tree, TreeError
from .faults import describe, is_of_the_machine
from .parsed import using_markup
from .recipe import Recipe
from .records import Record, Reject, named_after

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

Chunk = list[Record | Reject]

_SIMPLE_TEXT = (
    "It rained all day. We stayed in, because we had no coats. Then it stopped."
)


@dataclass(frozen=True)
class Result:
    """What became of a chunk."""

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
            raise OSError(
                f"The pipeline can't be loaded: {describe(error)}."
            ) from error
        nlp.max_length = self.max_length
        return nlp

    def parse(self, chunk: Chunk) -> Result:
        done: list[bytes | Reject] = []
        for _, group in groupby(chunk, lambda r: isinstance(r, Reject) or r.markup):
            items = list(group)
            if not (records := [item for item in items if isinstance(item, Record)]):
                done += cast(list[Reject], items)
                continue
            # Outside the zone, the vocabulary would keep every word of the corpus.
            with self.nlp.memory_zone(), using_markup(self.nlp, records[0].markup):
                done += self._parse_or_reject(records)
        parts = [item for item in done if isinstance(item, bytes)]
        data = b"".join(join(parts, self.output == DOCBIN.name)) if parts else b""
        return Result(len(chunk), data, [r for r in done if isinstance(r, Reject)])

    def _parse_or_reject(self, records: list[Record]) -> list[bytes | Reject]:
        """A document is blamed only if it fails alone, and on a second try."""
        with suppress(Exception):
            return self._parse(records)
        return list(map(self._parse_alone, records))

    def _parse_alone(self, record: Record) -> bytes | Reject:
        try:
            return self._parse([record])[0]
        except Exception as error:
            if not is_of_the_machine(error) and (
                isinstance(error, ValueError) or self._parses_a_simple_text()
            ):
                return Reject(record.place, str(error) or repr(error), record.text)
            raise OSError(
                f"Stopped at {record.place}: {describe(error)}. That is no fault of the "
                "document. Fix it, and run the same command again. If the document is "
                "too long for this machine, a lower --max-length rejects it."
            ) from error

    def _parses_a_simple_text(self) -> bool:
        try:
            self.nlp(self.nlp.tokenizer(_SIMPLE_TEXT))
        except Exception:
            return False
        return True

    def _parse(self, records: list[Record]) -> list[bytes | Reject]:
        docs = self.nlp.pipe(map(self._make_doc, records))
        return list(map(self._encode, docs, records))

    def _make_doc(self, record: Record) -> "Doc":
        from spacy.tokens import DocBin

        from ..annotation.convert import tree_to_doc

        if isinstance(record.content, Tree):
            doc = tree_to_doc(record.content, self.nlp)
            doc.user_data.update(record.content.fields)
        else:
            [doc] = DocBin().from_bytes(record.content).get_docs(self.nlp.vocab)
        return doc

    def _encode(self, doc: "Doc", record: Record) -> bytes:
        from spacy.tokens import DocBin

        from ..annotation.convert import doc_to_tree

        if self.output == DOCBIN.name:
            return DocBin(store_user_data=True, docs=[doc]).to_bytes()
        tree = replace(doc_to_tree(doc), fields=_json_fields(doc.user_data))
        tree = named_after(tree, record.path)
        if self.output != JSONL.name:
            _check_fit(tree, format_named(self.output))
        return jsonl.write(tree).encode()


def _check_fit(tree: Tree, format: Format) -> None:
    """Raise now what would otherwise stop the whole file from being written."""
    if not tree.edus:
        raise TreeError(f"the text is empty, and {format.name} needs at least one EDU.")
    if format.write is not None:
        format.write(tree).encode()


def pinned(recipe: Recipe, precision: str) -> Recipe:
    """The recipe with a precision that no machine chooses anew, as it would for "auto"."""
    return replace(recipe, settings={**recipe.settings, "precision": precision})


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


def _json_fields(user_data: dict[Any, Any]) -> dict[str, Any]:
    fields = {}
    for key, value in user_data.items():
        if isinstance(key, str) and key not in ("text", "edus"):
            try:
                json.dumps(value)
            except TypeError:
                continue
            fields[key] = value
    return fields
