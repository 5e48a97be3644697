"""Listing the files of a folder, and writing a file that appears only when it is whole."""

import gzip
import hashlib
import os
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from ..formats.registry import is_gzipped
from ..view.terminal import printable

# File systems allow 255, and a number and an extension are still to come.
_MAX_NAME_BYTES = 200
# The default of the gzip command. Python's 9 is much slower, for little gain.
_GZIP_LEVEL = 6


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block ends without error."""
    with draft_of(path) as draft:
        yield draft
        publish(draft, path)


@contextmanager
def draft_of(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Yield a hidden path at which to prepare a file. It is deleted afterwards.

    scratch: the folder to hold it, on the same file system. By default, that of `path`.
    """
    parent = path.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    # Not from tempfile, whose folders are private. On Windows their files stay so.
    folder = (scratch or parent) / f".{uuid4().hex}"
    folder.mkdir()
    try:
        yield folder / path.name
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def publish(draft: Path, path: Path) -> None:
    """Move a draft to `path` in one step. A file that it replaces keeps its permissions."""
    with suppress(PermissionError):
        if path.is_file():
            shutil.copymode(path, draft)
        elif draft.is_file():
            # Some writers, such as safetensors, make a private file.
            draft.chmod(draft.parent.stat().st_mode & 0o666)
    draft.replace(path.resolve())


def write_parts(path: Path, parts: Iterable[bytes]) -> None:
    """Write a file through to the disk, gzipped if its name says so."""
    with path.open("wb") as file:
        if is_gzipped(path):
            # Without a time in it, the same content gives the same file.
            with gzip.GzipFile("", "wb", _GZIP_LEVEL, file, mtime=0) as packed:
                packed.writelines(parts)
        else:
            file.writelines(parts)
        file.flush()
        os.fsync(file.fileno())


def print_parts(parts: Iterable[bytes]) -> None:
    """Write to standard output. A terminal gets control characters spelled out."""
    if sys.stdout.isatty():
        parts = map(_for_terminal, parts)
    for part in parts:
        sys.stdout.buffer.write(part)
        sys.stdout.buffer.flush()


def _for_terminal(data: bytes) -> bytes:
    text = data.decode(errors="backslashreplace")
    return re.sub(r"[^\n\t]+", lambda run: printable(run[0]), text).encode()


def walk(folder: Path) -> Iterator[tuple[Path, str | None]]:
    """Yield what a folder holds, in order, each with None or why it is no file to read."""
    pending = sorted(folder.iterdir(), reverse=True)
    while pending:
        path = pending.pop()
        try:
            if path.name.startswith("."):
                yield path, "it is hidden."
            elif path.is_file():
                yield path, None
            elif path.is_symlink() and path.is_dir():
                yield path, "it is a link to a folder. To read it, give it as an input."
            elif path.is_dir():
                pending += sorted(path.iterdir(), reverse=True)
            elif path.exists():
                yield path, "it is not a regular file."
            else:
                yield path, "it is a link that leads nowhere."
        except PermissionError:
            yield path, "you have no permission to read it."


def visible_files(folder: Path) -> list[Path]:
    """List the files under a folder, in order, leaving out whatever is hidden."""
    if not folder.is_dir():
        return []
    return [path for path, obstacle in walk(folder) if obstacle is None]


class FileNames:
    """Turns ids into names that stay in their folder, and differ in more than case."""

    def __init__(self) -> None:
        self._last_number: dict[str, int] = {}

    def claim(self, id: str | None) -> str:
        """Give a name that was not given before, by adding a number if need be."""
        safe = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", id or "").lstrip(". ")
        safe = safe.encode(errors="ignore")[:_MAX_NAME_BYTES].decode(errors="ignore")
        name = stem = safe or "document"
        while name.casefold() in self._last_number:
            self._last_number[stem.casefold()] += 1
            name = f"{stem}-{self._last_number[stem.casefold()]}"
        self._last_number[name.casefold()] = 1
        return name


def digest_files(paths: Iterable[Path]) -> str:
    """Give one digest of the files' contents, in order."""
    total = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
