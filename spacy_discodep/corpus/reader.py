"""From the inputs of a command to its documents."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ..formats import reading
from ..formats.reading import GZIP_ERRORS, STANDARD_STREAM, as_text, open_input
from ..formats.registry import DOCBIN, format_named
from ..markup import check_markup
from ..trees import Tree, TreeError
from . import documents, kinds
from .discovery import Listing, list_folder
from .records import Record, Reject
from .screening import check_punctuation
from .treebanks import find_treebank_files

# spaCy's own limit on the characters of a text.
MAX_LENGTH = 1_000_000
# A page is mostly tags. Converting one takes long, so its size is checked first.
_BYTES_PER_CHARACTER = 10


@dataclass(frozen=True)
class Reader:
    """Finds the files that some inputs hold, and reads their documents.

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

    def find(self, inputs: Iterable[Path]) -> list[Path]:
        """Give the inputs, with each folder replaced by the files in it that are read."""
        return self.survey(inputs).files

    def survey(self, inputs: Iterable[Path], output: Path = STANDARD_STREAM) -> Listing:
        """List what the inputs hold, and tell `on_skip` of what is not read.

        output: where the command writes.
        """
        kind = kinds.kind_named(self.format) if self.format else None
        sheets = self.text_field is not None
        found = Listing([], {}, [])
        for path in inputs:
            if not path.is_dir():
                found.files += find_treebank_files([path], None)
                continue
            if output.is_dir() and output.samefile(path):
                raise ValueError(f"{output} is also an input. Choose another output.")
            listing = list_folder(path, kind, sheets=sheets, output=output)
            for entry, reason in listing.skipped.items():
                self.on_skip(f"{as_text(entry)}: {reason}")
            if not listing.files:
                raise ValueError(f"{path}: this folder has no file that can be read.")
            found.files += listing.files
            found.skipped |= listing.skipped
            found.unread += listing.unread
        return found

    def records(self, path: Path) -> Iterator[Record | Reject]:
        """Yield each document of a file, or why it can't be read."""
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
        """Yield each document as it is, with its markup. A bad one is an error."""
        for path in files:
            for record in self.records(path):
                if isinstance(record, Reject):
                    raise TreeError(f"{record.place}: {record.reason}")
                try:
                    tree = documents.tree_of_record(record)
                except ValueError as error:
                    raise TreeError(f"{record.place}: {error}") from None
                yield tree, record.markup

    def count(self, files: list[Path]) -> int | None:
        """Count the documents, or give None if that would use up a pipe."""
        if not all(path.is_file() for path in files):
            return None
        total = 0
        for path in files:
            if self._kind(path) in kinds.WHOLE:
                total += 1
            else:
                total += sum(1 for _ in self.records(path))
        return total

    def _kind(self, path: Path) -> str:
        if self.format:
            return kinds.kind_named(self.format)
        return kinds.kind_of(path) or kinds.TEXT

    def _read(self, path: Path) -> Iterable[Record | Reject]:
        if reason := kinds.refusal(path, self.format):
            raise TreeError(reason)
        kind = self._kind(path)
        if kind in kinds.WHOLE:
            return [self._read_whole(path, kind)]
        if kind in (kinds.CSV, kinds.TSV):
            return documents.read_sheet(path, self.text_field or "text")
        if kind == DOCBIN.name:
            return documents.read_docbin(path)
        return documents.read_treebank(path, format_named(kind), self.text_field)

    def _read_whole(self, path: Path, kind: str) -> Record:
        limit = _BYTES_PER_CHARACTER * max(self.max_length or 0, MAX_LENGTH)
        if kind == kinds.EMAIL:
            limit = max(limit, reading.MAX_DOCUMENT_BYTES)
        with open_input(path) as stream:
            data = stream.read(limit + 1)
        if len(data) > limit:
            raise self._too_long(f"{limit:,} bytes")
        record = documents.read_whole(path, data, kind)
        for name in documents.tree_of_record(record).fields.get("attachments", ()):
            self.on_skip(f"{as_text(path)}: its attachment {name} is not parsed.")
        return record

    def _screen(self, record: Record) -> Record | Reject:
        """Reject a record that is past a limit, or else give it its markup."""
        limit = self.max_length or MAX_LENGTH
        try:
            if len(record.text) > limit:
                raise self._too_long(f"{limit:,} characters")
            if isinstance(record.content, Tree):  # A Doc has been tokenised already.
                check_punctuation(record.text)
        except TreeError as error:
            return Reject(record.place, str(error))
        markup = self.markup or kinds.markup_of(record.path, self._kind(record.path))
        return replace(record, markup=markup)

    def _too_long(self, size: str) -> TreeError:
        flag = ", or raise the limit with --max-length" if self.max_length else ""
        return TreeError(f"the document has more than {size}. Split it{flag}.")
