"""A job's input: the files that it began with, and its place in them."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from stat import S_ISREG
from typing import Any

from ..corpus.files import as_text, digest_files
from ..corpus.records import Reader, Record, Reject
from ..formats.reading import STANDARD_STREAM
from ..trees import Tree

_PIPE = "pipe"


class InputChangedError(ValueError):
    """Says how the input differs from that of an earlier run."""


class Feed:
    """The records of some files, from the place that an earlier run's facts give.

    files: the path and digest of each file that the job began with.
    mark: the numbers of the next record's file and of that record in it, and a digest
        of what pipes gave before it, since they can't be hashed in advance.
    """

    def __init__(
        self, reader: Reader, paths: list[Path], facts: dict[str, Any]
    ) -> None:
        now = [(str(path.absolute()), _digest(path)) for path in paths]
        self.files = facts.get("files", now)
        self._piped = hashlib.sha256()
        mark = facts.get("mark")
        start = (mark[0], mark[1]) if mark else (0, 0)
        self._records = self._read(reader, self._match(paths, now), start)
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
        if self.files[self._place[0]][1] == _PIPE:
            self._piped.update(ascii(_essence(record)).encode())
        # Reading one ahead moves the mark past a file that is done, which may then go.
        self._place, self._record = next(self._records)
        return record

    def _match(
        self, paths: list[Path], now: list[tuple[str, str]]
    ) -> list[Path | None]:
        """Where each of the job's files is now, or None if it has been deleted."""
        if [digest for _, digest in now] == [digest for _, digest in self.files]:
            return list(paths)  # They may have moved.
        known = {Path(name).resolve(): digest for name, digest in self.files}
        for path, (_, digest) in zip(paths, now, strict=True):
            if (before := known.get(path.resolve())) != digest:
                change = "has changed" if before else "is new"
                raise InputChangedError(f"{as_text(path)} {change}")
        present = {path.resolve(): path for path in paths}
        return [present.get(Path(name).resolve()) for name, _ in self.files]

    def _read(
        self, reader: Reader, paths: list[Path | None], start: tuple[int, int]
    ) -> Iterator[tuple[tuple[int, int], Record | Reject | None]]:
        for index, (name, digest) in enumerate(self.files):
            if index < start[0] and digest != _PIPE:
                continue
            if path := paths[index]:
                yield from (((index, n), r) for n, r in enumerate(reader.records(path)))
            else:
                done = start[1] if index == start[0] else 0
                reason = f"the file was deleted after only {done:,} of its records."
                yield (index, done), Reject(as_text(name), reason)
        yield (len(paths), 0), None


def _digest(path: Path) -> str:
    try:
        is_pipe = path == STANDARD_STREAM or not S_ISREG(path.stat().st_mode)
        return _PIPE if is_pipe else digest_files([path])
    except (FileNotFoundError, PermissionError):
        return "unreadable"


def _essence(record: Record | Reject) -> object:
    """What tells a record from another, however its file's path is spelled."""
    content = record.record if isinstance(record, Reject) else record.content
    if isinstance(content, Tree):
        return replace(content, id=None, fields={**content.fields, "path": None})
    return content
