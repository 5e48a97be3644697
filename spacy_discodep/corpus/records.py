"""What reading a corpus gives for each document: a record to parse, or a reject."""

import json
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..formats.reading import STANDARD_STREAM, as_text, with_id
from ..trees import Tree

if TYPE_CHECKING:
    from spacy.tokens import Doc

_STDIN = Path("stdin")


class StoredDoc:
    """A Doc from a DocBin. It is packed only for a parser, since that is slow.

    doc: the Doc, or None in a process that was sent only its `data`.
    """

    def __init__(self, doc: "Doc") -> None:
        self.doc: Doc | None = doc

    def __getstate__(self) -> dict[str, Any]:
        # A pickled Doc would take its whole vocabulary along.
        return {"doc": None, "data": self.data}

    @cached_property
    def data(self) -> bytes:
        """The bytes of a DocBin that holds the Doc."""
        assert self.doc is not None
        return pack_doc(self.doc)


def pack_doc(doc: "Doc") -> bytes:
    """Give the bytes of a DocBin that holds one Doc, with its `user_data`."""
    from spacy.tokens import DocBin

    return DocBin(store_user_data=True, docs=[doc]).to_bytes()


@dataclass(frozen=True)
class Record:
    """A document, in a form that can be sent to another process.

    path: its file.
    place: its file and any line, for messages.
    content: a Tree, which may have only a text, or a Doc.
    markup: how the text is marked up. None leaves the pipeline's setting.
    """

    path: Path
    place: str
    text: str
    content: Tree | StoredDoc
    markup: str | None = None


@dataclass(frozen=True)
class Reject:
    """A document that can't be parsed: where it is, why, and what can be shown of it."""

    place: str
    reason: str
    record: str | None = None

    def to_json(self) -> str:
        """Give its line for the list of rejects."""
        return json.dumps(asdict(self)) + "\n"


def path_field(path: Path) -> str:
    """Spell an input's path as the `path` of a record."""
    return as_text((_STDIN if path == STANDARD_STREAM else path).as_posix())


def with_origin(tree: Tree, path: Path, row: int | None = None) -> Tree:
    """Name a tree as `with_id` does and, since files' names repeat, note its `path`."""
    named = with_id(tree, _STDIN if row and path == STANDARD_STREAM else path, row)
    if named is tree:
        return tree
    fields = {"path": path_field(path), **tree.fields}
    fields.pop("id", None)  # It was blank.
    return replace(named, fields=fields)
