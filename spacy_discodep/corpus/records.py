"""What reading a corpus gives for each document: a record to parse, or a reject."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from ..formats.reading import STANDARD_STREAM, as_text, with_id
from ..trees import Tree

_STDIN = Path("stdin")


@dataclass(frozen=True)
class Record:
    """A document, in a form that can be sent to another process.

    path: its file.
    place: its file and any line, for messages.
    content: a Tree, which may have only a text, or the bytes of a DocBin with one Doc.
    markup: how the text is marked up. None leaves the pipeline's setting.
    """

    path: Path
    place: str
    text: str
    content: Tree | bytes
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
