"""A job's input: the files that it began with, and its place in them."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

from ..corpus.files import digest_files
from ..corpus.reader import Reader
from ..corpus.records import Record, Reject, StoredDoc
from ..formats.reading import STANDARD_STREAM, as_text
from ..trees import Tree

# What stands for the digest of a pipe, which can't be read in advance.
_PIPE = "pipe"


class InputChangedError(ValueError):
    """Says how the input differs from that of an earlier run."""


class InputFile(NamedTuple):
    """A file as the job first found it."""

    path: str
    digest: str


class Place(NamedTuple):
    """The number of a file among the inputs, and of a record in it, both from 0."""

    file: int
    record: int


class Mark(NamedTuple):
    """The place of the next record, and a digest of what any pipes gave before it."""

    file: int
    record: int
    piped: str


class Feed:
    """An iterator over the records of some files, from where an earlier run stopped.

    facts: those of the journal. Without a "mark", the feed starts at the beginning.
    """

    def __init__(
        self, reader: Reader, paths: list[Path], facts: dict[str, Any]
    ) -> None:
        now = [InputFile(str(path.absolute()), _digest(path)) for path in paths]
        self.files = [InputFile(*file) for file in facts.get("files", now)]
        self._piped = hashlib.sha256()
        mark = Mark(*facts["mark"]) if "mark" in facts else None
        start = Place(mark.file, mark.record) if mark else Place(0, 0)
        self._records = self._read(reader, self._locate(paths, now), start)
        self._place, self._next_record = next(self._records)
        while self._place < start:
            next(self)
        if mark and self.mark != mark:
            raise InputChangedError("it doesn't begin with the same records")

    @property
    def mark(self) -> Mark:
        """Where the feed is, for the journal."""
        return Mark(*self._place, self._piped.hexdigest())

    @property
    def is_done(self) -> bool:
        """Whether there is no record left."""
        return self._next_record is None

    def __iter__(self) -> "Feed":
        return self

    def __next__(self) -> Record | Reject:
        record = self._next_record
        if record is None:
            raise StopIteration
        if self.files[self._place.file].digest == _PIPE:
            self._piped.update(ascii(_without_path(record)).encode())
        # Reading one ahead moves the mark past a file that is done, which may then go.
        self._place, self._next_record = next(self._records)
        return record

    def _locate(self, paths: list[Path], now: list[InputFile]) -> list[Path | None]:
        """Give where each of the job's files is now, or None if it has been deleted."""
        if [file.digest for file in now] == [file.digest for file in self.files]:
            return list(paths)  # They may have moved.
        digests = {Path(file.path).resolve(): file.digest for file in self.files}
        for path, file in zip(paths, now, strict=True):
            before = digests.get(path.resolve())
            if before != file.digest:
                change = "has changed" if before else "is new"
                raise InputChangedError(f"{as_text(path)} {change}")
        present = {path.resolve(): path for path in paths}
        return [present.get(Path(file.path).resolve()) for file in self.files]

    def _read(
        self, reader: Reader, paths: list[Path | None], start: Place
    ) -> Iterator[tuple[Place, Record | Reject | None]]:
        """Yield each record with its place, from the file of `start` on, and then None."""
        for index, (file, path) in enumerate(zip(self.files, paths, strict=True)):
            # A pipe is read again, to check that it gives what it gave before.
            if index < start.file and file.digest != _PIPE:
                continue
            if path is None:
                done = start.record if index == start.file else 0
                reason = f"the file was deleted after only {done:,} of its records."
                yield Place(index, done), Reject(as_text(file.path), reason)
                continue
            for number, record in enumerate(reader.records(path)):
                yield Place(index, number), record
        yield Place(len(paths), 0), None


def _digest(path: Path) -> str:
    try:
        is_pipe = path == STANDARD_STREAM or not S_ISREG(path.stat().st_mode)
        return _PIPE if is_pipe else digest_files([path])
    except (FileNotFoundError, PermissionError):
        return "unreadable"


def _without_path(record: Record | Reject) -> object:
    """Give a record's content, less what depends on how its file's path is spelled."""
    content = record.record if isinstance(record, Reject) else record.content
    if isinstance(content, Tree):
        return replace(content, id=None, fields={**content.fields, "path": None})
    return content.data if isinstance(content, StoredDoc) else content
