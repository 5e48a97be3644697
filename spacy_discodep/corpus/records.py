"""Documents to parse: texts, pages, mail, rows, Docs, and the EDUs of treebanks."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, cast

from ..formats import reading
from ..formats.reading import GZIP_ERRORS, STANDARD_STREAM, open_input
from ..formats.registry import DOCBIN, JSONL, Format, document_name, format_named
from ..formats.source import Source, decode
from ..markup import check_markup
from ..trees import Tree, TreeError
from . import kinds
from .discovery import list_folder
from .files import as_text
from .mail import mail_to_text
from .screening import check_punctuation
from .sheets import read_rows
from .treebanks import find_treebank_files, read_docs, read_trees

MAX_LENGTH = 1_000_000
# A page is mostly tags. Converting one takes long, so its size is checked first.
_BYTES_PER_CHARACTER = 10


@dataclass(frozen=True)
class Record:
    """A document, in a form that can be sent to another process."""

    path: Path
    place: str
    text: str
    content: Tree | bytes  # A Doc is the bytes of a DocBin that holds it alone.
    markup: str | None = None  # None leaves the pipeline's own setting.


@dataclass(frozen=True)
class Reject:
    """A document that can't be parsed, and what can be shown of it."""

    place: str
    reason: str
    record: str | None = None

    def line(self) -> str:
        return json.dumps(asdict(self)) + "\n"


@dataclass(frozen=True)
class Reader:
    """How files become documents.

    format, markup: override what each file's extension says.
    text_field: the key of JSONL, or the column of CSV, that holds the text.
    max_length: the value of --max-length, in a command that has it.
    on_skip: is told of each file and attachment that is not read.
    """

    format: str | None = None
    markup: str | None = None
    text_field: str | None = None
    max_length: int | None = None
    on_skip: Callable[[str], None] = lambda message: None

    def __post_init__(self) -> None:
        check_markup(self.markup or "text")

    def find(
        self,
        inputs: Iterable[Path],
        exclude: Callable[[Path, list[Path]], dict[Path, str]] = lambda *_: {},
    ) -> list[Path]:
        """The inputs, with each folder replaced by the files under it that are read.

        exclude: gives, for a folder and those files, any to skip, with the reason.
        """
        kind = kinds.kind_named(self.format) if self.format else None
        found = []
        for path in inputs:
            if not path.is_dir():
                found += find_treebank_files([path], None)
                continue
            entries = list_folder(path, kind, sheets=self.text_field is not None)
            entries.update(exclude(path, [p for p in entries if not entries[p]]))
            found += [entry for entry, reason in entries.items() if not reason]
            for entry in filter(entries.get, entries):
                self.on_skip(f"{as_text(entry)}: {entries[entry]}")
            if all(entries.values()):
                raise ValueError(f"{path}: this folder has no file that can be read.")
        return found

    def kind(self, path: Path) -> str:
        named = self.format and kinds.kind_named(self.format)
        return named or kinds.kind_of(path) or kinds.TEXT

    def records(self, path: Path) -> Iterator[Record | Reject]:
        """Each document of a file, or why it can't be read."""
        try:
            for record in self._read(path):
                yield self._screen(record) if isinstance(record, Record) else record
        except GZIP_ERRORS as error:
            yield Reject(as_text(path), reading.describe_gzip_error(error))
        except FileNotFoundError:
            yield Reject(as_text(path), "the file was deleted before it was read.")
        except PermissionError:
            yield Reject(as_text(path), "you have no permission to read the file.")
        except TreeError as error:
            yield Reject(as_text(path), str(error))

    def trees(self, files: Iterable[Path]) -> Iterator[tuple[Tree, str | None]]:
        """Each document as it is, with its markup. A bad one is an error."""
        for path in files:
            if self.kind(path) == DOCBIN.name:
                trees = read_trees(
                    [path], format=DOCBIN.name, on_invalid=_stop, require_edus=False
                )
                yield from ((tree, self.markup) for tree in trees)
                continue
            for record in self.records(path):
                if isinstance(record, Reject):
                    raise TreeError(f"{record.place}: {record.reason}")
                yield cast(Tree, record.content), record.markup

    def count(self, files: list[Path]) -> int | None:
        """How many documents there are, if that can be found without using up a pipe."""
        counts = (
            self.kind(p) in kinds.WHOLE or sum(1 for _ in self.records(p))
            for p in files
        )
        return sum(counts) if all(map(Path.is_file, files)) else None

    def _too_long(self, size: str) -> TreeError:
        flag = ", or raise the limit with --max-length" if self.max_length else ""
        return TreeError(f"the document has more than {size}. Split it{flag}.")

    def _screen(self, record: Record) -> Record | Reject:
        try:
            if len(record.text) > (limit := self.max_length or MAX_LENGTH):
                raise self._too_long(f"{limit:,} characters")
            if isinstance(record.content, Tree):
                check_punctuation(record.text)
        except TreeError as error:
            return Reject(record.place, str(error))
        markup = self.markup or kinds.markup_of(record.path, self.kind(record.path))
        return replace(record, markup=markup)

    def _read(self, path: Path) -> Iterable[Record | Reject]:
        if reason := kinds.refusal(path, self.format):
            raise TreeError(reason)
        if (kind := self.kind(path)) in kinds.WHOLE:
            return [self._read_whole(path, kind)]
        if kind in (kinds.CSV, kinds.TSV):
            return _read_sheet(path, self.text_field or "text")
        if kind == DOCBIN.name:
            return _read_docbin(path)
        return _read_treebank(path, format_named(kind), self.text_field)

    def _read_whole(self, path: Path, kind: str) -> Record:
        limit = _BYTES_PER_CHARACTER * max(self.max_length or 0, MAX_LENGTH)
        if kind == kinds.EMAIL:
            limit = max(limit, reading.MAX_DOCUMENT_BYTES)
        with open_input(path) as stream:
            if len(data := stream.read(limit + 1)) > limit:
                raise self._too_long(f"{limit:,} bytes")
        attachments: list[str] = []
        if kind == kinds.EMAIL:
            text, attachments = mail_to_text(data)
        elif kind == kinds.HTML:
            from .web import to_markdown

            text = to_markdown(data)
        else:
            # Line ends stay as they are, so that offsets point into the user's text.
            text = decode(data, "utf-8")
        for name in attachments:
            self.on_skip(f"{as_text(path)}: its attachment {name} is not parsed.")
        fields = {"attachments": attachments} if attachments else {}
        tree = named_after(Tree(text, [], [], [], fields=fields), path, path.name)
        return Record(path, as_text(path), text, tree)


def named_after(tree: Tree, path: Path, name: str | int | None = None) -> Tree:
    """Give a tree with no id its file's name and, since names repeat, its path.

    name: the id to give or, for a row, its line.
    """
    is_row, is_piped = isinstance(name, int), path == STANDARD_STREAM
    if (tree.id or "").strip() or (is_piped and not is_row):
        return tree
    place = "stdin" if is_piped else as_text(path.as_posix())
    id = f"{place}:{name}" if is_row else as_text(str(name or document_name(path)))
    fields = {"path": place, **tree.fields}
    fields.pop("id", None)
    return replace(tree, id=id, fields=fields)


def _stop(error: TreeError) -> None:
    raise error


def _read_sheet(path: Path, text_field: str) -> Iterator[Record | Reject]:
    for line, row in read_rows(path, text_field):
        place = f"{as_text(path)}, line {line}"
        if isinstance(row, TreeError):
            yield Reject(place, str(row))
            continue
        text, fields = _take_text(row, text_field)
        id = next((fields[key] for key in fields if key.lower() == "id"), None)
        tree = Tree(text, [], [], [], id=id, fields=fields)
        yield Record(path, place, text, named_after(tree, path, line))


def _take_text(record: dict[str, Any], text_field: str) -> tuple[str, dict[str, Any]]:
    """A record's text, and its other fields under names that the output leaves free."""
    return record[text_field], {
        f"input_{key}" if key in ("text", "edus") else key: value
        for key, value in record.items()
        if key != text_field
    }


def _read_treebank(
    path: Path, format: Format, text_field: str | None
) -> Iterator[Record | Reject]:
    for line, data in reading.split_documents(path, format):
        place = as_text(path) + (f", line {line}" if format.new_document else "")
        source = Source(data, line, require_edus=False, name=as_text(path))
        is_whole = len(data) <= reading.MAX_DOCUMENT_BYTES
        try:
            if format is JSONL and text_field not in (None, "text") and is_whole:
                source = _with_text_from(source, text_field)
            tree = reading.read_one(source, format)
        except TreeError as error:
            shown = data.decode("utf-8-sig", "backslashreplace").strip()
            is_shown = format.new_document and is_whole
            yield Reject(place, str(error), shown if is_shown else None)
        else:
            tree = named_after(tree, path, line if format is JSONL else None)
            yield Record(path, place, tree.text, tree)


def _with_text_from(source: Source, text_field: str) -> Source:
    record = source.json()
    if not (isinstance(record, dict) and isinstance(record.get(text_field), str)):
        raise TreeError(f'the record has no string "{text_field}".')
    text, fields = _take_text(record, text_field)
    return replace(source, data=json.dumps({"text": text, **fields}).encode())


def _read_docbin(path: Path) -> Iterator[Record | Reject]:
    from spacy.tokens import DocBin

    for number, doc in enumerate(read_docs(path), 1):
        data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
        yield Record(path, f"{as_text(path)}, Doc {number}", doc.text, data)
