"""From a file to its documents, with errors that say where they are."""

import re
import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from ..trees import Tree, TreeError
from ..trees.constituents import CONVENTIONS
from .registry import NAMES, Format, document_name, format_named, format_of
from .source import Source

MAX_DOCUMENT_BYTES = 64 * 2**20
_INVISIBLE = BOM_UTF8 + b" \t\r\n"
STANDARD_STREAM = Path("-")

OnInvalid = Callable[[TreeError], None] | None


def read(
    path: str | Path,
    *,
    format: str | None = None,
    convention: str = "li",
    on_invalid: OnInvalid = None,
    require_edus: bool = True,
) -> Iterator[Tree]:
    """Read the trees of one file, or of standard input if the path is "-".

    format: overrides the file's extension.
    convention: how RST constituents become dependencies: "li", "chain" or "hirao".
    on_invalid: is given the error of each bad document, which is then skipped.
        Without it, the error is raised.
    require_edus: whether a JSONL record that has only text is an error.
    """
    path = Path(path)
    chosen = input_format(path, format)
    if chosen.read is None:
        raise ValueError(
            f"{path}: read a DocBin with spacy_discodep.corpus.read_trees."
        )
    if convention not in CONVENTIONS:
        raise ValueError(
            f"There is no convention {convention!r}. "
            f"Choose from: {', '.join(CONVENTIONS)}."
        )
    with open_input(path) as stream:
        for first_line, data in _split(stream, chosen.new_document):
            try:
                if len(data) > MAX_DOCUMENT_BYTES:
                    raise TreeError(
                        f"the document is over the {MAX_DOCUMENT_BYTES >> 20} MB limit."
                    )
                if not data.strip(_INVISIBLE):
                    raise TreeError("the file is empty.")
                tree = chosen.read(Source(data, first_line, convention, require_edus))
            except TreeError as error:
                place = f", document at line {first_line}" if first_line > 1 else ""
                reject(f"{path}{place}: {error}", on_invalid)
            else:
                yield with_id(tree, path)


def input_format(path: Path, name: str | None) -> Format:
    format = format_named(name) if name else format_of(path)
    if format is None:
        raise ValueError(
            f"{path}: the name tells no format. Pass --from with one of: {NAMES}."
        )
    return format


def open_input(path: Path) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb")


def with_id(tree: Tree, path: Path) -> Tree:
    """Name a tree after its file, unless it has a name of its own."""
    if tree.id is not None or path == STANDARD_STREAM:
        return tree
    return replace(tree, id=document_name(path))


def reject(message: str, on_invalid: OnInvalid) -> None:
    """Raise a bad document's error, or hand it to whoever asked to skip such ones."""
    if on_invalid is None:
        raise TreeError(f"{message} Fix it, or pass --skip-invalid.") from None
    on_invalid(TreeError(message))


def _split(
    stream: BinaryIO, new_document: re.Pattern[bytes] | None
) -> Iterator[tuple[int, bytes]]:
    """Each document's first line number and bytes, cut short once over the limit."""
    if new_document is None:
        yield 1, stream.read(MAX_DOCUMENT_BYTES + 1)
        return
    first_line, data, has_content = 1, bytearray(), False
    chunks = iter(partial(stream.readline, MAX_DOCUMENT_BYTES + 1), b"")
    lines = (line for chunk in chunks for line in chunk.splitlines(keepends=True))
    for number, line in enumerate(lines, 1):
        if has_content and new_document.match(line):
            yield first_line, bytes(data)
            first_line, data, has_content = number, bytearray(), False
        if len(data) <= MAX_DOCUMENT_BYTES:
            data += line
        # Comments and blank lines before a document's first line belong to it.
        has_content |= line.lstrip(_INVISIBLE)[:1] not in (b"", b"#")
    yield first_line, bytes(data)
