"""Which files of a folder are read, and why each of the others is not."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from ..formats.registry import FORMATS, format_of
from . import kinds, outputs
from .files import as_text, walk
from .treebanks import find_treebank_files

_TREEBANKS = {format.name for format in FORMATS}

# Each entry of a folder, with the reason to skip it, or None to read it.
_Entries = dict[Path, str | None]


def find_documents(
    inputs: Iterable[Path],
    format: str | None,
    *,
    sheets: bool = False,
    output: Path | None = None,
    on_skip: Callable[[str], None] = lambda message: None,
) -> list[Path]:
    """The inputs, with each folder replaced by the files under it that can be parsed.

    sheets: whether CSV and TSV files are among those.
    output: where a job writes. With it, a parser's outputs are not among them.
    on_skip: is told of everything else that a folder holds.
    """
    kind = kinds.kind_named(format) if format else None
    found = []
    for path in inputs:
        if not path.is_dir():
            found += find_treebank_files([path], None)
            continue
        if output is not None and output.is_dir() and output.samefile(path):
            raise ValueError(f"{output} is also an input. Choose another output.")
        entries = _list(path, kind, sheets)
        if output is not None:
            entries |= _earlier_outputs(entries, output)
        for entry, reason in entries.items():
            if reason is None:
                found.append(entry)
            else:
                on_skip(f"{as_text(entry)}: {reason}")
        if all(entries.values()):
            raise ValueError(f"{path}: this folder has no file that can be read.")
    return found


def _list(folder: Path, kind: str | None, sheets: bool) -> _Entries:
    entries = {
        path: obstacle or _unwanted(path, kind)
        for path, obstacle in walk(folder)
        if not path.name.endswith(outputs.WORKSPACE)
    }
    found = {path: kinds.kind_of(path) for path, why in entries.items() if not why}
    if kind is None:
        for path, own in found.items():
            if own is None:
                entries[path] = (
                    "its extension tells no format. To read it, pass --from text."
                )
            elif own in (kinds.CSV, kinds.TSV) and not sheets:
                entries[path] = (
                    "to read it, name its column of texts with --text-field."
                )
    elif kind != kinds.TEXT:
        # Where no name tells the format, those that tell none are taken to have it.
        wanted = kind if kind in found.values() else None
        for path, own in found.items():
            if own != wanted:
                entries[path] = f"it is not a file of {kind}."
    if kind is None and _TREEBANKS.intersection(found.values()):
        entries |= _duplicates(folder, found)
    return entries


def _unwanted(path: Path, kind: str | None) -> str | None:
    if outputs.is_rejects(path):
        return "it lists the rejects of a job."
    if outputs.is_page(path):
        return "it is a page that discodep show wrote."
    if outputs.is_redirected_to(path):
        return "this command is writing to it."
    return kinds.refusal(path, kind)


def _duplicates(folder: Path, files: Iterable[Path]) -> _Entries:
    """A treebank may hold each document in several formats."""
    with suppress(ValueError):
        chosen = set(find_treebank_files([folder], None))
        others = (path for path in files if format_of(path) and path not in chosen)
        return dict.fromkeys(others, "another file here has the same documents.")
    return {}


def _earlier_outputs(entries: _Entries, output: Path) -> _Entries:
    files = [path for path, reason in entries.items() if reason is None]
    written = list(filter(outputs.is_output, files))
    if written == files:
        # A folder that holds only outputs is there to be parsed again.
        own = output.resolve()
        written = [f for f in written if own in (f.resolve(), f.resolve().parent)]
    reason = "it is a parser's output. To parse it again, give it as an input."
    return dict.fromkeys(written, reason)
