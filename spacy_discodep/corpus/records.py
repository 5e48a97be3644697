"""Documents to parse: plain text, JSONL records, Docs, and the EDUs of treebanks."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from ..formats import reading
from ..formats.reading import GZIP_ERRORS, STANDARD_STREAM, open_input
from ..formats.registry import DOCBIN, Format, extension_of, format_named, format_of
from ..formats.source import Source
from ..trees import Tree, TreeError
from .files import visible_files
from .treebanks import find_treebank_files, read_docbin, read_trees

TEXT = "text"
MAX_LENGTH = 1_000_000
_TEXT_EXTENSIONS = (".txt", ".text", ".md", ".eml", ".log")


@dataclass(frozen=True)
class Record:
    """A document, in a form that can be sent to another process."""

    path: Path
    place: str
    text: str
    content: Tree | bytes  # A Doc is the bytes of a DocBin that holds it alone.


@dataclass(frozen=True)
class Reject:
    """A document that can't be parsed, and what can be shown of it."""

    place: str
    reason: str
    record: str | None = None


def find_documents(inputs: Iterable[Path], format: str | None) -> list[Path]:
    """The inputs, with each folder replaced by the files under it that can be parsed."""
    if format is not None and format != TEXT:
        return find_treebank_files(inputs, format)
    found = []
    for path in inputs:
        if not path.is_dir():
            found += find_treebank_files([path], None)
        elif files := [
            file
            for file in visible_files(path)
            if format or format_of(file) or extension_of(file) in _TEXT_EXTENSIONS
        ]:
            found += files
        else:
            raise ValueError(
                f"{path}: no file in this folder has the extension of a text or a "
                "treebank. To read them all as text, pass --from text."
            )
    return found


def read_records(
    files: Iterable[Path], format: str | None, max_length: int
) -> Iterator[Record | Reject]:
    for path in files:
        chosen = _format(path, format)
        try:
            if chosen is None:
                records = _read_text(path, max_length)
            else:
                records = _read_docs(path) if chosen is DOCBIN else _read(path, chosen)
            for record in records:
                if isinstance(record, Record) and len(record.text) > max_length:
                    record = Reject(
                        record.place,
                        f"the text has more than {max_length:,} characters. Split it, "
                        "or raise the limit with --max-length.",
                    )
                yield record
        except GZIP_ERRORS as error:
            yield Reject(str(path), reading.describe_gzip_error(error))
        except (PermissionError, TreeError) as error:
            yield Reject(str(path), str(error))


def read_texts(files: Iterable[Path], format: str | None) -> Iterator[Tree]:
    """Each document with any EDUs and arcs that it has. A bad one is an error."""
    for path in files:
        if _format(path, format) is DOCBIN:
            yield from read_trees(
                [path], format=format, on_invalid=_stop, require_edus=False
            )
            continue
        for record in read_records([path], format, MAX_LENGTH):
            if isinstance(record, Reject):
                raise TreeError(f"{record.place}: {record.reason}")
            yield cast(Tree, record.content)


def _stop(error: TreeError) -> None:
    raise error


def count_records(files: Iterable[Path], format: str | None) -> int | None:
    """How many documents there are, if that can be found without using up a pipe."""
    count = 0
    for path in files:
        if not path.is_file():
            return None
        chosen = _format(path, format)
        try:
            if chosen is DOCBIN:
                count += len(read_docbin(path))
            elif chosen is None or chosen.new_document is None:
                count += 1
            else:
                count += sum(1 for _ in reading.split_documents(path, chosen))
        except (PermissionError, TreeError, *GZIP_ERRORS):
            count += 1
    return count


def _format(path: Path, name: str | None) -> Format | None:
    """None is plain text."""
    if name is None:
        return format_of(path)
    return None if name == TEXT else format_named(name)


def _read(path: Path, format: Format) -> Iterator[Record | Reject]:
    for line, data in reading.split_documents(path, format):
        place = f"{path}, line {line}" if format.new_document else str(path)
        try:
            tree = reading.read_one(Source(data, line, require_edus=False), format)
        except TreeError as error:
            shown = data.decode("utf-8-sig", "backslashreplace").strip()
            yield Reject(place, str(error), shown if format.new_document else None)
        else:
            yield Record(path, place, tree.text, reading.with_id(tree, path))


def _read_docs(path: Path) -> Iterator[Record | Reject]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    for number, doc in enumerate(read_docbin(path).get_docs(Vocab()), 1):
        data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
        yield Record(path, f"{path}, Doc {number}", doc.text, data)


def _read_text(path: Path, max_length: int) -> Iterator[Record | Reject]:
    with open_input(path) as stream:
        # Line ends stay as they are, so that offsets point into the user's text.
        file = io.TextIOWrapper(stream, "utf-8-sig", newline="")
        try:
            text = file.read(max_length + 1)
        except UnicodeDecodeError:
            raise TreeError("the text is not in UTF-8. Save it as that.") from None
    if "\0" in text:
        raise TreeError("this has null bytes. Save it as plain text in UTF-8.")
    id = None if path == STANDARD_STREAM else path.name
    yield Record(path, str(path), text, Tree(text, [], [], [], id=id))
