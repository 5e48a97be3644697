"""Finding files, and writing them safely."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

# File systems allow 255, and a number and an extension are still to come.
_MAX_NAME_BYTES = 200


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces `path` if the block ends without error."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # Unlike a temporary file, a file in a temporary folder gets the usual permissions.
    with TemporaryDirectory(prefix=".", dir=path.parent) as folder:
        temporary = Path(folder, path.name)
        yield temporary
        temporary.replace(path)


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
