"""Documents to parse: texts, pages, mail, rows, Docs, and the EDUs of treebanks."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, cast

from ..formats import reading
from ..formats.reading import GZIP_ERRORS, STANDARD_STREAM, open_input
from ..formats.registry import DOCBIN, JSONL, Format, document_name, format_named
from ..formats.source import Source
from ..trees import Tree, TreeError
from . import kinds
from .discovery import find_documents
from .files import as_text
from .mail import read_mail
from .sheets import read_rows
from .treebanks import read_docbin, read_trees

MAX_LENGTH = 1_000_000
# A page is mostly tags. Converting one takes long, so its size is checked first.
_HTML_BYTES_PER_CHARACTER = 10
_FAULTS = (FileNotFoundError, PermissionError, TreeError, *GZIP_ERRORS)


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
        if self.markup not in (None, *kinds.MARKUPS):
            raise ValueError(
                f"There is no markup {self.markup!r}. "
                f"Choose from: {', '.join(kinds.MARKUPS)}."
            )

    def find(self, inputs: Iterable[Path], output: Path | None = None) -> list[Path]:
        """The files to read, which are never those that a job writes to `output`."""
        sheets = self.text_field is not None
        return find_documents(
            inputs, self.format, sheets=sheets, output=output, on_skip=self.on_skip
        )

    def kind(self, path: Path) -> str:
        if self.format:
            return kinds.kind_named(self.format)
        return kinds.kind_of(path) or kinds.TEXT

    def records(self, path: Path) -> Iterator[Record | Reject]:
        """Each document of a file, or why it can't be read."""
        markup = self.markup or kinds.markup_of(path, self.kind(path))
        try:
            for record in self._read(path):
                if isinstance(record, Reject):
                    yield record
                elif len(record.text) > self._limit:
                    problem = f"the text has more than {self._limit:,} characters."
                    yield Reject(record.place, self._too_long(problem))
                else:
                    yield replace(record, markup=markup)
        except _FAULTS as error:
            yield Reject(as_text(path), _describe(error))

    def trees(self, files: Iterable[Path]) -> Iterator[tuple[Tree, str | None]]:
        """Each document as it is, with its markup. A bad one is an error."""
        for path in files:
            if self.kind(path) == DOCBIN.name:
                for tree in read_trees(
                    [path], format=DOCBIN.name, on_invalid=_stop, require_edus=False
                ):
                    yield tree, self.markup
                continue
            for record in self.records(path):
                if isinstance(record, Reject):
                    raise TreeError(f"{record.place}: {record.reason}")
                yield cast(Tree, record.content), record.markup

    def count(self, files: Iterable[Path]) -> int | None:
        """How many documents there are, if that can be found without using up a pipe."""
        count = 0
        for path in files:
            if not path.is_file():
                return None
            try:
                count += self._count(path)
            except _FAULTS:
                count += 1
        return count

    @property
    def _limit(self) -> int:
        return self.max_length or MAX_LENGTH

    def _too_long(self, problem: str) -> str:
        flag = ", or raise the limit with --max-length" if self.max_length else ""
        return f"{problem} Split it{flag}."

    def _count(self, path: Path) -> int:
        match self.kind(path):
            case kinds.TEXT | kinds.HTML | kinds.EMAIL:
                return 1
            case kinds.CSV | kinds.TSV:
                return sum(1 for _ in read_rows(path, self.text_field or "text"))
            case DOCBIN.name:
                return len(read_docbin(path))
            case name:
                return sum(1 for _ in reading.split_documents(path, format_named(name)))

    def _read(self, path: Path) -> Iterable[Record | Reject]:
        if reason := kinds.refusal(path, self.format):
            raise TreeError(reason)
        match self.kind(path):
            case kinds.TEXT:
                return [_whole_file(path, _read_text(path, self._limit + 1))]
            case kinds.HTML:
                return [_whole_file(path, self._read_page(path))]
            case kinds.EMAIL:
                return [self._read_mail(path)]
            case kinds.CSV | kinds.TSV:
                return _read_sheet(path, self.text_field or "text")
            case DOCBIN.name:
                return _read_docs(path)
            case name:
                return _read_treebank(path, format_named(name), self.text_field)

    def _read_page(self, path: Path) -> str:
        limit = _HTML_BYTES_PER_CHARACTER * max(self._limit, MAX_LENGTH)
        with open_input(path) as stream:
            page = stream.read(limit + 1)
        if len(page) > limit:
            raise TreeError(self._too_long(f"the page has more than {limit:,} bytes."))

        from .web import to_markdown

        return to_markdown(page)

    def _read_mail(self, path: Path) -> Record:
        limit = reading.MAX_DOCUMENT_BYTES
        with open_input(path) as stream:
            data = stream.read(limit + 1)
        if len(data) > limit:
            raise TreeError(f"the mail is over the {limit >> 20} MB limit.")
        text, attachments = read_mail(data)
        for name in attachments:
            self.on_skip(f"{as_text(path)}: its attachment {name} is not parsed.")
        fields = {"attachments": attachments} if attachments else {}
        return _whole_file(path, text, **fields)


def named_after(tree: Tree, path: Path, name: str | None = None) -> Tree:
    """Give a tree with no id its file's name and, since names repeat, its path."""
    if tree.id is not None or path == STANDARD_STREAM:
        return tree
    fields = {"path": as_text(path.as_posix()), **tree.fields}
    return replace(tree, id=as_text(name or document_name(path)), fields=fields)


def _stop(error: TreeError) -> None:
    raise error


def _describe(error: Exception) -> str:
    if isinstance(error, GZIP_ERRORS):
        return reading.describe_gzip_error(error)
    if isinstance(error, FileNotFoundError):
        return "the file was deleted before it was read."
    if isinstance(error, PermissionError):
        return "you have no permission to read the file."
    return str(error)


def _whole_file(path: Path, text: str, **fields: Any) -> Record:
    if "\0" in text:
        raise TreeError("this has null bytes. Save it as plain text in UTF-8.")
    tree = named_after(Tree(text, [], [], [], fields=fields), path, path.name)
    return Record(path, as_text(path), text, tree)


def _read_text(path: Path, most: int) -> str:
    with open_input(path) as stream:
        try:
            # Line ends stay as they are, so that offsets point into the user's text.
            return io.TextIOWrapper(stream, "utf-8-sig", newline="").read(most)
        except UnicodeDecodeError:
            raise TreeError("the text is not in UTF-8. Save it as that.") from None


def _read_sheet(path: Path, text_field: str) -> Iterator[Record | Reject]:
    for line, row in read_rows(path, text_field):
        place = f"{as_text(path)}, line {line}"
        if isinstance(row, TreeError):
            yield Reject(place, str(row))
            continue
        text, fields = _take_text(row, text_field)
        id = next((fields[key] for key in fields if key.lower() == "id"), None)
        tree = Tree(text, [], [], [], id=id or None, fields=fields)
        yield Record(path, place, text, named_after(tree, path, path.name))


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
            yield Record(path, place, tree.text, named_after(tree, path))


def _with_text_from(source: Source, text_field: str) -> Source:
    record = source.json()
    if not (isinstance(record, dict) and isinstance(record.get(text_field), str)):
        raise TreeError(f'the record has no string "{text_field}".')
    text, fields = _take_text(record, text_field)
    return replace(source, data=json.dumps({"text": text, **fields}).encode())


def _read_docs(path: Path) -> Iterator[Record | Reject]:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    for number, doc in enumerate(read_docbin(path).get_docs(Vocab()), 1):
        data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
        yield Record(path, f"{as_text(path)}, Doc {number}", doc.text, data)
