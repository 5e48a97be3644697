"""Which files of a folder are read, and why each of the others is not."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..formats.registry import format_of
from . import kinds
from .files import walk
from .treebanks import find_treebank_files

# What a job leaves beside its output.
WORKSPACE, REJECTS = ".discodep", "rejects.ndjson"


def list_folder(folder: Path, kind: str | None, sheets: bool) -> dict[Path, str | None]:
    """Each entry under a folder, with the reason to skip it, or None to read it.

    kind: what --from says.
    sheets: whether CSV and TSV files are to be read.
    """
    entries = {
        path: obstacle or _unwanted(path, kind)
        for path, obstacle in walk(folder)
        if not path.name.endswith(WORKSPACE)
    }
    found = {path: kinds.kind_of(path) for path, why in entries.items() if not why}
    if kind is None:
        entries.update(_unchosen(folder, found, sheets))
    elif kind != kinds.TEXT:
        # Where no name tells the format, those that tell none are taken to have it.
        wanted = {kind, "rs4" if kind == "rs3" else kind}  # One reader takes both.
        is_named = not wanted.isdisjoint(found.values())
        others = (p for p in found if found[p] not in (wanted if is_named else [None]))
        entries |= dict.fromkeys(others, f"it is not a file of {kind}.")
    return entries


def _unwanted(path: Path, kind: str | None) -> str | None:
    if f".{path.name}".endswith(f".{REJECTS}"):
        return "it lists the rejects of a job."
    if kinds.kind_of(path) == kinds.HTML:
        with suppress(OSError), path.open("rb") as file:
            if b'"generator" content="spacy-discodep"' in file.read(500):
                return "it is a page that discodep show wrote."
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            if os.path.samestat(os.fstat(stream.fileno()), path.stat()):
                return "this command is writing to it."
    return kinds.refusal(path, kind)


def _unchosen(
    folder: Path, found: dict[Path, str | None], sheets: bool
) -> Iterator[tuple[Path, str]]:
    has_trees = any(map(format_of, found))
    treebank = set(find_treebank_files([folder], None) if has_trees else ())
    for path, kind in found.items():
        if kind is None:
            yield path, "its extension tells no format. To read it, pass --from text."
        elif kind in (kinds.CSV, kinds.TSV) and not sheets:
            yield path, "to read it, name its column of texts with --text-field."
        elif format_of(path) and path not in treebank:
            yield path, "another file here has the same documents."
