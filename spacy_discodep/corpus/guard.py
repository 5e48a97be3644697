"""The rule for outputs, which every command writes through.

Without --overwrite, no file that exists ends up different. With it, no input does.
"""

import filecmp
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from ..formats.reading import STANDARD_STREAM
from ..formats.registry import RELS, format_of, words_beside
from .files import draft_of, print_parts, publish, write_parts

# A file's device and inode. Paths miss links, and file systems that ignore letter case.
FileId = tuple[int, int]


class Guard:
    """Writes the files of one command, and refuses where that would lose something.

    Call `check` before the work, so that a refusal costs no time. `write` and `writing`
    check again at the last moment, for files that have appeared since, or whose names
    were not known.

    inputs: the files that the command reads, with "-" for standard input.
    overwrite: whether other files may be replaced.
    """

    def __init__(self, inputs: Iterable[Path], overwrite: bool) -> None:
        self.overwrite = overwrite
        self.written: list[Path] = []
        self._input_ids = {file_id(path, sys.stdin) for path in _files_opened(inputs)}
        self._input_ids.discard(None)

    def protect_inputs(self, *outputs: Path) -> None:
        """Refuse an output that is one of the inputs, under whatever name."""
        for path in outputs:
            if file_id(path, sys.stdout) in self._input_ids:
                name = "Standard output" if path == STANDARD_STREAM else path
                raise ValueError(
                    f"{name} is also an input, which not even --overwrite replaces. "
                    "Choose another output."
                )

    def check(self, *outputs: Path) -> None:
        """Refuse an output file that may not be written."""
        self.protect_inputs(*outputs)
        for path in outputs:
            if path == STANDARD_STREAM or not path.exists():
                continue
            if not path.is_file():
                raise ValueError(f"{path} is not a file. Choose another output.")
            if not self.overwrite:
                raise FileExistsError(
                    f"{path} exists. Move it, choose another output, or pass "
                    "--overwrite to replace it."
                )

    def check_folder(self, folder: Path) -> None:
        """Refuse an output folder whose name is taken by a file."""
        if folder.exists() and not folder.is_dir():
            raise ValueError(
                f"{folder} is not a folder, so not even --overwrite replaces it. "
                "Choose another output."
            )

    @contextmanager
    def writing(self, path: Path, scratch: Path | None = None) -> Iterator[Path]:
        """Yield a temporary path to write to, which then becomes `path` if that is allowed.

        A file that already has the same bytes is left as it is.

        scratch: the folder for the temporary file. By default, that of `path`.
        """
        self.protect_inputs(path)
        with draft_of(path, scratch) as draft:
            yield draft
            if not (path.is_file() and filecmp.cmp(draft, path, shallow=False)):
                self.check(path)
                publish(draft, path)
                self.written.append(path)

    def write(
        self, path: Path, parts: Iterable[bytes], scratch: Path | None = None
    ) -> None:
        """Write bytes to a file, as `writing` does, or to standard output for "-"."""
        if path == STANDARD_STREAM:
            self.protect_inputs(path)
            print_parts(parts)
        else:
            with self.writing(path, scratch) as draft:
                write_parts(draft, parts)

    def remove(self, path: Path) -> None:
        """Delete a file, if there is one, on the same terms as replacing it."""
        self.check(path)
        path.unlink(missing_ok=True)


def file_id(path: Path, stream: TextIO) -> FileId | None:
    """Identify the regular file at a path or, for "-", behind a stream, if there is one."""
    try:
        status = os.fstat(stream.fileno()) if path == STANDARD_STREAM else path.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _files_opened(inputs: Iterable[Path]) -> Iterator[Path]:
    """Yield each input and, for a .rels file, the file beside it that has its words."""
    for path in map(Path, inputs):
        yield path
        if format_of(path) is RELS and (words := words_beside(path)):
            yield words
