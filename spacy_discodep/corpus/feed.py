"""A job's input: the files that it began with, and its place in them."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..formats.reading import STANDARD_STREAM
from ..trees import Tree
from .files import as_text, digest_files
from .records import Reader, Record, Reject

_PIPE, _UNREADABLE = "pipe", "unreadable"


class InputChangedError(ValueError):
    """Says how the input differs from that of an earlier run."""


class InputFile(NamedTuple):
    """What a journal keeps of a file."""

    path: str
    digest: str

    @classmethod
    def of(cls, path: Path) -> "InputFile":
        if path == STANDARD_STREAM:
            return cls(str(path), _PIPE)
        try:
            path.stat()
            digest = digest_files([path]) if path.is_file() else _PIPE
        except (FileNotFoundError, PermissionError):
            digest = _UNREADABLE
        return cls(str(path.absolute()), digest)


def match_files(before: list[InputFile], files: list[Path]) -> list[Path | None]:
    """Where each file of an earlier run is now, or None if it has been deleted."""
    now = list(map(InputFile.of, files))
    if [file.digest for file in now] == [file.digest for file in before]:
        return list(files)  # They may have moved.
    known = {Path(file.path).resolve(): file.digest for file in before}
    for path, file in zip(files, now, strict=True):
        if (digest := known.get(path.resolve())) != file.digest:
            change = "has changed" if digest else "is new"
            raise InputChangedError(f"{as_text(path)} {change}")
    present = {path.resolve(): path for path in files}
    return [present.get(Path(file.path).resolve()) for file in before]


class Feed:
    """The records of the files, from a mark on.

    A mark is the numbers of the next record's file and of that record in it, and a
    digest of what pipes gave before it, since they can't be hashed in advance.
    """

    def __init__(
        self,
        reader: Reader,
        files: list[InputFile],
        paths: list[Path | None],
        mark: list[Any] | None = None,
    ) -> None:
        self._files = files
        self._piped = hashlib.sha256()
        start = (mark[0], mark[1]) if mark else (0, 0)
        self._records = self._read(reader, paths, start)
        self._place, self._record = next(self._records)
        while self._place < start:
            next(self)
        if mark and self.mark != mark:
            raise InputChangedError("it doesn't begin with the same records")

    @property
    def mark(self) -> list[Any]:
        return [*self._place, self._piped.hexdigest()]

    def __iter__(self) -> "Feed":
        return self

    def __next__(self) -> Record | Reject:
        if (record := self._record) is None:
            raise StopIteration
        if self._files[self._place[0]].digest == _PIPE:
            self._piped.update(ascii(_essence(record)).encode())
        # Reading one ahead moves the mark past a file that is done, which may then go.
        self._place, self._record = next(self._records)
        return record

    def _read(
        self, reader: Reader, paths: list[Path | None], start: tuple[int, int]
    ) -> Iterator[tuple[tuple[int, int], Record | Reject | None]]:
        for index, (file, path) in enumerate(zip(self._files, paths, strict=True)):
            if index < start[0] and file.digest != _PIPE:
                continue
            if path is not None:
                for number, record in enumerate(reader.records(path)):
                    yield (index, number), record
                continue
            done = start[1] if index == start[0] else 0
            when = (
                f"after only {done:,} of its records" if done else "before it was read"
            )
            reason = f"the file was deleted {when}."
            yield (index, done), Reject(as_text(file.path), reason)
        yield (len(paths), 0), None


def _essence(record: Record | Reject) -> object:
    """What tells a record from another, however its file's path is spelled."""
    if isinstance(record, Reject):
        return record.record
    if isinstance(tree := record.content, Tree):
        fields = {key: value for key, value in tree.fields.items() if key != "path"}
        return tree.text, tree.edus, tree.heads, tree.relations, fields
    return record.content
