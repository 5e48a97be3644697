"""Finding files, and writing them safely."""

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

from ..formats.reading import STANDARD_STREAM
from ..formats.registry import RELS, extension_of, format_of, is_gzipped, words_beside
from ..view.terminal import printable

# File systems allow 255, and a number and an extension are still to come.
_MAX_NAME_BYTES = 200


@contextmanager
def atomic_write(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block ends without error.

    scratch: the folder to hold it, on the same file system. By default, that of `path`.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not from tempfile, whose folders are private. On Windows their files stay so.
    folder = (scratch or path.parent) / f".{uuid4().hex}"
    folder.mkdir()
    try:
        temporary = folder / path.name
        yield temporary
        if temporary.is_file():
            # Some writers, such as safetensors, make a private file.
            with suppress(PermissionError):
                temporary.chmod(folder.stat().st_mode & 0o666)
        temporary.replace(path)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_parts(
    path: Path, parts: Iterable[bytes], scratch: Path | None = None
) -> None:
    """Write to "-", or a file atomically and durably, gzipped if its name says so."""
    if path == STANDARD_STREAM:
        for part in map(_for_terminal, parts) if sys.stdout.isatty() else parts:
            sys.stdout.buffer.write(part)
            sys.stdout.buffer.flush()
        return
    with atomic_write(path, scratch) as temporary, temporary.open("wb") as file:
        if is_gzipped(path):
            # Without a time in it, the same content gives the same file.
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                packed.writelines(parts)
        else:
            file.writelines(parts)
        file.flush()
        os.fsync(file.fileno())


def _for_terminal(data: bytes) -> bytes:
    text = data.decode(errors="backslashreplace")
    return re.sub(r"[^\n\t]+", lambda run: printable(run[0]), text).encode()


def guard_output(output: Path, inputs: Iterable[Path], *extensions: str) -> None:
    """Refuse to replace an input, or a file that has none of these extensions."""
    if output != STANDARD_STREAM and output.exists():
        Inputs(inputs).protect(output)
        if not output.is_file() or extension_of(output.resolve()) not in extensions:
            raise ValueError(
                f"{output} exists, and is not a {' or '.join(extensions)} file, so it "
                "is not replaced. Choose another output."
            )


class Inputs:
    """The files that reading some paths opens, which for a .rels file are two."""

    def __init__(self, inputs: Iterable[Path]) -> None:
        paths = list(map(Path, inputs))
        paths += [words_beside(p) or p for p in paths if format_of(p) is RELS]
        self._identities = {_identity(path) for path in paths if path.is_file()}

    def protect(self, *outputs: Path) -> None:
        for output in outputs:
            if output.is_file() and _identity(output) in self._identities:
                raise ValueError(f"{output} is also an input. Choose another output.")


def _identity(path: Path) -> tuple[int, int]:
    # Paths alone miss links, and file systems that ignore letter case.
    status = path.stat()
    return status.st_dev, status.st_ino


def walk(folder: Path) -> Iterator[tuple[Path, str | None]]:
    """All that a folder holds, in order, each with why it is no file to read, if so."""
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
    """The files under a folder, in order, but for hidden ones and hidden folders'."""
    found = walk(folder) if folder.is_dir() else ()
    return [path for path, obstacle in found if obstacle is None]


def as_text(name: str | Path) -> str:
    """A file's name or path, with any bytes that aren't UTF-8 spelled out."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")


class FileNames:
    """Turns ids into names that stay in their folder, and differ in more than case."""

    def __init__(self) -> None:
        self._last_number: dict[str, int] = {}

    def claim(self, id: str | None) -> str:
        safe = re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", id or "").lstrip(". ")
        safe = safe.encode(errors="ignore")[:_MAX_NAME_BYTES].decode(errors="ignore")
        name = stem = safe or "document"
        while name.casefold() in self._last_number:
            self._last_number[stem.casefold()] += 1
            name = f"{stem}-{self._last_number[stem.casefold()]}"
        self._last_number[name.casefold()] = 1
        return name


def digest_files(paths: Iterable[Path]) -> str:
    """A digest of the files' contents, in order."""
    total = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
