"""From a file to its documents, with errors that say where they are."""

import gzip
import os
import re
import sys
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, cast

from ..trees import Tree, TreeError
from ..trees.constituents import CONVENTIONS
from . import rels
from .registry import (
    CONLLU,
    DOCBIN,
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
from .unusable import UnusableCorpus, check_not_masked

# A document is read into memory whole, so one that is larger is refused at once.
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

    Args:
        format: The name of the file's format. By default, its extension tells.
        convention: How RST constituents become dependencies: "li", "chain" or "hirao".
        on_invalid: A function that is given the TreeError of each bad document, which
            is then skipped. Without it, the error is raised.
        require_edus: Whether JSONL or CoNLL-U that has no EDUs is an error.
    """
    path = Path(path)
    chosen = input_format(path, format)
    if chosen is DOCBIN:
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
            can_be_fixed = not isinstance(error, UnusableCorpus)
            reject(f"{path}{place}: {error}", on_invalid, can_be_fixed=can_be_fixed)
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
    """Read one of the documents that `split_documents` gives."""
    if format.read is None:
        raise UnusableCorpus(f"the format {format.name} can only be written.")
    if len(source.data) > MAX_DOCUMENT_BYTES:
        raise TreeError(
            f"the document is over the {MAX_DOCUMENT_BYTES >> 20} MB limit."
        )
    if not source.data.strip(_INVISIBLE):
        raise TreeError("the file is empty.")
    tree = format.read(source)
    # JSONL holds users' texts and our parses of them, which must open whatever they say.
    if format is not JSONL:
        check_not_masked(tree)
    return tree


def input_format(path: Path, name: str | None) -> Format:
    """Give the format that is named, or else the one that the path's extension tells."""
    format = format_named(name) if name else format_of(path)
    if format is None:
        raise ValueError(
            f"{path}: the name tells no format. Pass --from with one of: {NAMES}."
        )
    return format


def open_input(path: Path) -> AbstractContextManager[BinaryIO]:
    """Open a file, a gzipped file or standard input, to read its bytes."""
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


def reject(message: str, on_invalid: OnInvalid, *, can_be_fixed: bool = True) -> None:
    """Raise a bad document's error, or hand it to whoever asked to skip such documents."""
    if on_invalid is not None:
        on_invalid(TreeError(message))
    elif can_be_fixed:
        raise TreeError(f"{message} Fix it, or pass --skip-invalid.") from None
    else:
        raise TreeError(
            f"{message} To go on without it, pass --skip-invalid."
        ) from None


def split_documents(path: Path, format: Format) -> Iterator[tuple[int, bytes]]:
    """Yield the number of each document's first line, and the document's bytes.

    A document that is over the size limit is cut short, at some point past the limit.
    """
    if format is RELS:
        yield from _split_rels(path)
        return
    with open_input(path) as stream:
        if format.new_document is None:
            yield 1, stream.read(MAX_DOCUMENT_BYTES + 1)
        else:
            yield from _split_stream(stream, format.new_document, format is JSONL)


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


def _split_stream(
    stream: BinaryIO, new_document: re.Pattern[bytes], is_jsonl: bool
) -> Iterator[tuple[int, bytes]]:
    """Start a new document at each line that the pattern matches.

    Blank lines and comments at the top of the file belong to its first document.
    """
    first_line, data, has_content = 1, bytearray(), False
    number, opens_line = 0, True
    try:
        for piece in _read_lines(stream):
            if opens_line:
                number += 1
                if has_content and new_document.match(piece):
                    yield first_line, bytes(data)
                    first_line, data, has_content = number, bytearray(), False
            if len(data) <= MAX_DOCUMENT_BYTES:
                data += piece
            visible = piece.lstrip(_INVISIBLE)
            is_comment = visible.startswith(b"#") and not is_jsonl
            if visible and not is_comment:
                has_content = True
            opens_line = piece.endswith((b"\n", b"\r"))
    except GZIP_ERRORS:
        # The last line that was read is a whole record of JSONL. In another format, it
        # may be from the middle of a document.
        if has_content and is_jsonl:
            yield first_line, bytes(data)
        raise
    yield first_line, bytes(data)


def _read_lines(stream: BinaryIO) -> Iterator[bytes]:
    """Yield a stream's lines with their ends, and a line over the limit in pieces."""
    while chunk := stream.readline(MAX_DOCUMENT_BYTES + 1):
        # `readline` doesn't stop at a lone carriage return.
        yield from chunk.splitlines(keepends=True)
