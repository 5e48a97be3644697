"""Documents to parse: plain text, JSONL records, and the EDUs of treebanks."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..formats.reading import STANDARD_STREAM, open_input
from ..formats.registry import format_of
from ..trees import Tree, TreeError
from .files import visible_files
from .treebanks import find_treebank_files, read_trees

TEXT = "text"
_TEXT_EXTENSIONS = (".txt", ".text", ".md", ".eml", ".log")


def find_documents(inputs: Iterable[Path], format: str | None) -> list[Path]:
    """The inputs, with each folder replaced by the files under it that can be parsed."""
    if format is not None and format != TEXT:
        return find_treebank_files(inputs, format)
    found = []
    for path in inputs:
        if not path.is_dir():
            found += find_treebank_files([path], None)
        elif files := [
            file
            for file in visible_files(path)
            if format or format_of(file) or file.suffix.lower() in _TEXT_EXTENSIONS
        ]:
            found += files
        else:
            raise ValueError(
                f"{path}: no file in this folder has the extension of a text or a "
                "treebank. To read them all as text, pass --from text."
            )
    return found


def read_documents(
    files: list[Path], *, format: str | None, max_length: int
) -> Iterator[Tree]:
    """Each document as a Tree, which has EDUs only if its file does."""
    texts = {f for f in files if format == TEXT or not (format or format_of(f))}
    for path in texts - {STANDARD_STREAM}:
        # A text that is too long stops the run now, not after the others are parsed.
        if path.stat().st_size > max_length:
            _read_text(path, max_length)
    for path in files:
        if path in texts:
            yield _read_text(path, max_length)
            continue
        for tree in read_trees(
            [path], format=format, on_invalid=_stop, require_edus=False
        ):
            _check_length(tree.text, f"{path}, document {tree.id}", max_length)
            yield tree


def _read_text(path: Path, max_length: int) -> Tree:
    with open_input(path) as stream:
        try:
            # Line ends stay as they are, so that offsets point into the user's text.
            text = io.TextIOWrapper(stream, "utf-8-sig", newline="").read(
                max_length + 1
            )
        except UnicodeDecodeError:
            raise ValueError(
                f"{path}: the text is not in UTF-8. Save it as that."
            ) from None
    if "\0" in text:
        raise ValueError(
            f"{path}: this has null bytes. Save it as plain text in UTF-8."
        )
    _check_length(text, str(path), max_length)
    return Tree(text, [], [], [], id=None if path == STANDARD_STREAM else path.name)


def _check_length(text: str, place: str, max_length: int) -> None:
    if len(text) > max_length:
        raise ValueError(
            f"{place}: the text has more than {max_length:,} characters. Split it, or "
            "raise the limit with --max-length."
        )


def _stop(error: TreeError) -> None:
    raise error
