"""From a file to its documents, with errors that say where they are."""

import gzip
import os
import sys
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO, cast

from ..trees import Tree, TreeError
from ..trees.constituents import CONVENTIONS
from . import rels
from .registry import (
    CONLLU,
    JSONL,
    NAMES,
    RELS,
    Format,
    document_name,
    format_named,
    format_of,
    is_gzipped,
    words_beside,
)
from .source import Source

MAX_DOCUMENT_BYTES = 64 * 2**20
_INVISIBLE = BOM_UTF8 + b" \t\r\n"
STANDARD_STREAM = Path("-")
GZIP_ERRORS = (EOFError, gzip.BadGzipFile, zlib.error)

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
    require_edus: whether JSONL or CoNLL-U that has no EDUs is an error.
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
    for first_line, data in _split_or_reject(path, chosen, on_invalid):
        source = Source(data, first_line, convention, require_edus, str(path))
        try:
            tree = read_one(source, chosen)
        except TreeError as error:
            place = f", document at line {first_line}" if first_line > 1 else ""
            reject(f"{path}{place}: {error}", on_invalid)
        else:
            yield with_id(tree, path, first_line if chosen is JSONL else None)


def _split_or_reject(
    path: Path, format: Format, on_invalid: OnInvalid
) -> Iterator[tuple[int, bytes]]:
    try:
        yield from split_documents(path, format)
    except TreeError as error:
        reject(f"{path}: {error}", on_invalid)
    except GZIP_ERRORS as error:
        reject(f"{path}: {describe_gzip_error(error)}", on_invalid)


def read_one(source: Source, format: Format) -> Tree:
    assert format.read is not None
    if len(source.data) > MAX_DOCUMENT_BYTES:
        raise TreeError(
            f"the document is over the {MAX_DOCUMENT_BYTES >> 20} MB limit."
        )
    if not source.data.strip(_INVISIBLE):
        raise TreeError("the file is empty.")
    return format.read(source)


def input_format(path: Path, name: str | None) -> Format:
    format = format_named(name) if name else format_of(path)
    if format is None:
        raise ValueError(
            f"{path}: the name tells no format. Pass --from with one of: {NAMES}."
        )
    return format


def open_input(path: Path) -> AbstractContextManager[BinaryIO]:
    if path == STANDARD_STREAM:
        return nullcontext(sys.stdin.buffer)
    return cast(BinaryIO, gzip.open(path)) if is_gzipped(path) else path.open("rb")


def describe_gzip_error(error: Exception) -> str:
    return f"the gzip file is damaged or cut off, so the rest is not read ({error})."


def with_id(tree: Tree, path: Path, row: int | None = None) -> Tree:
    """Name a tree after its file, and any row of that, unless it has a name already."""
    if (tree.id or "").strip() or path == STANDARD_STREAM:
        return tree
    name = f"{path.as_posix()}:{row}" if row else document_name(path)
    return replace(tree, id=as_text(name))


def as_text(name: str | Path) -> str:
    """Give a file's name or path, with any bytes that aren't UTF-8 spelled out."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


def reject(message: str, on_invalid: OnInvalid) -> None:
    """Raise a bad document's error, or hand it to whoever asked to skip such ones."""
    if on_invalid is None:
        raise TreeError(f"{message} Fix it, or pass --skip-invalid.") from None
    on_invalid(TreeError(message))


def _split_rels(path: Path) -> Iterator[tuple[int, bytes]]:
    with open_input(path) as stream:
        if path == STANDARD_STREAM or (words := words_beside(path)) is None:
            raise TreeError(
                "a .rels file needs the .conllu or .tok file of the same name beside it, "
                "which has its words."
            )
        table = Source(stream.read())
    has_sentences = format_of(words) is CONLLU
    return rels.split(table, words.name, has_sentences, split_documents(words, CONLLU))


def split_documents(path: Path, format: Format) -> Iterator[tuple[int, bytes]]:
    """Each document's first line number and bytes, cut short once over the limit."""
    if format is RELS:
        yield from _split_rels(path)
        return
    with open_input(path) as stream:
        if format.new_document is None:
            yield 1, stream.read(MAX_DOCUMENT_BYTES + 1)
            return
        # Comments and blank lines before a document's first line belong to it.
        preamble = (b"",) if format is JSONL else (b"", b"#")
        first_line, data, has_content = 1, bytearray(), False
        chunks = iter(partial(stream.readline, MAX_DOCUMENT_BYTES + 1), b"")
        lines = (line for chunk in chunks for line in chunk.splitlines(keepends=True))
        number, opens_line = 0, True  # A line over the limit comes in several pieces.
        try:
            for line in lines:
                number += opens_line
                if opens_line and has_content and format.new_document.match(line):
                    yield first_line, bytes(data)
                    first_line, data, has_content = number, bytearray(), False
                if len(data) <= MAX_DOCUMENT_BYTES:
                    data += line
                has_content |= line.lstrip(_INVISIBLE)[:1] not in preamble
                opens_line = line.endswith((b"\n", b"\r"))
        except GZIP_ERRORS:
            # A line is a whole record, where the lines of other formats may not be.
            if has_content and format is JSONL:
                yield first_line, bytes(data)
            raise
        yield first_line, bytes(data)
