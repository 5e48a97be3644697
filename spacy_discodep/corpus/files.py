"""Finding files, and writing them safely."""

import gzip
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ..formats.registry import is_gzipped

# File systems allow 255, and a number and an extension are still to come.
_MAX_NAME_BYTES = 200


@contextmanager
def atomic_write(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block ends without error.

    scratch: the folder to hold it, on the same file system. By default, that of `path`.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # Unlike a temporary file, a file in a temporary folder gets the usual permissions.
    with TemporaryDirectory(prefix=".", dir=scratch or path.parent) as folder:
        temporary = Path(folder, path.name)
        yield temporary
        temporary.replace(path)


def write_parts(
    path: Path, parts: Iterable[bytes], scratch: Path | None = None
) -> None:
    """Write a file atomically and durably, gzipped if its name says so."""
    with atomic_write(path, scratch) as temporary, temporary.open("wb") as file:
        if is_gzipped(path):
            # Without a time in it, the same content gives the same file.
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                packed.writelines(parts)
        else:
            file.writelines(parts)
        file.flush()
        os.fsync(file.fileno())


class Inputs:
    """Files that must not be overwritten."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._identities = {_identity(path) for path in paths if path.is_file()}

    def protect(self, output: Path) -> None:
        if output.is_file() and _identity(output) in self._identities:
            raise ValueError(f"{output} is also an input. Choose another output.")


def _identity(path: Path) -> tuple[int, int]:
    # Paths alone miss links, and file systems that ignore letter case.
    status = path.stat()
    return status.st_dev, status.st_ino


def visible_files(folder: Path) -> list[Path]:
    """The files under a folder, in order, but for hidden ones and hidden folders'."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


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
