"""Parsing a chunk of records, in whichever process is asked to."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..formats import jsonl
from ..formats.reading import with_id
from ..trees import Tree
from .recipe import Recipe
from .records import Record, Reject

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

Chunk = list[Record | Reject]


@dataclass(frozen=True)
class Result:
    """What became of a chunk."""

    size: int
    data: bytes  # Lines of JSONL, or a DocBin. It may be empty.
    rejects: list[Reject]


@dataclass
class Worker:
    """Loads its pipeline when it first has something to parse."""

    recipe: Recipe
    docbin: bool
    max_length: int

    @cached_property
    def nlp(self) -> "Language":
        nlp = self.recipe.load()
        nlp.max_length = self.max_length
        return nlp

    def parse(self, chunk: Chunk) -> Result:
        records = [item for item in chunk if isinstance(item, Record)]
        if not records:
            return Result(len(chunk), b"", [r for r in chunk if isinstance(r, Reject)])
        # Outside the zone, the vocabulary would keep every word of the corpus.
        with self.nlp.memory_zone():
            outcomes = iter(self._parse_or_reject(records))
            done = [next(outcomes) if isinstance(r, Record) else r for r in chunk]
        parts = [item for item in done if isinstance(item, bytes)]
        rejects = [item for item in done if isinstance(item, Reject)]
        return Result(len(chunk), b"".join(join(parts, self.docbin)), rejects)

    def _parse_or_reject(self, records: list[Record]) -> list[bytes | Reject]:
        try:
            docs = self.nlp.pipe(map(self._make_doc, records))
            return list(map(self._encode, docs, records))
        except Exception as error:
            if len(records) > 1:
                return [self._parse_or_reject([record])[0] for record in records]
            [record] = records
            return [Reject(record.place, str(error) or repr(error), record.text)]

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

        if self.docbin:
            return DocBin(store_user_data=True, docs=[doc]).to_bytes()
        tree = replace(doc_to_tree(doc), fields=_json_fields(doc.user_data))
        return jsonl.write(with_id(tree, record.path)).encode()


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
