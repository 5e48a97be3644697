"""Which files of a folder of texts are read, and why each of the others is not."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..formats.reading import STANDARD_STREAM
from ..formats.registry import format_of
from . import kinds
from .files import walk
from .guard import file_id
from .outputs import WORKSPACE, Output, recognise
from .treebanks import find_treebank_files

_IS_OURS = "it is an output of discodep. To read it, give it as an input."
_REASONS = {
    Output.TREES: _IS_OURS,
    Output.RECORDS: _IS_OURS,
    Output.PAGE: "it is a page that discodep show wrote.",
    Output.REJECTS: "it lists the rejects of a job.",
}


@dataclass
class Listing:
    """What some inputs hold.

    files: those to read, in order.
    skipped: each other entry of a folder, with the reason.
    unread: the skipped files that hold the user's documents all the same, such as a
        sheet whose column of texts was not named. No output may replace them.
    """

    files: list[Path]
    skipped: dict[Path, str]
    unread: list[Path]


def list_folder(
    folder: Path, kind: str | None, *, sheets: bool, output: Path = STANDARD_STREAM
) -> Listing:
    """Sort everything under a folder into what is read and what is skipped.

    kind: what --from says.
    sheets: whether CSV and TSV files are to be read.
    output: where the command writes.
    """
    obstacles = {
        path: obstacle or _written_to(path)
        for path, obstacle in walk(folder)
        if not path.name.endswith(WORKSPACE)
    }
    files = [path for path, obstacle in obstacles.items() if obstacle is None]
    ours = {path: found for path in files if (found := recognise(path))}
    unwanted = {path: why for path in files if (why := kinds.refusal(path, kind))}
    readable = [path for path in files if path not in unwanted]
    if kind is None:
        unwanted.update(_unwanted_by_extension(folder, readable, sheets))
    else:
        unwanted.update(_unwanted_by_kind(readable, kind))

    chosen = _choose([path for path in files if path not in unwanted], ours, output)
    other_outputs = {path: _REASONS[ours[path]] for path in ours.keys() - set(chosen)}
    reasons = obstacles | unwanted | other_outputs
    return Listing(
        files=chosen,
        skipped={path: reason for path, reason in reasons.items() if reason},
        unread=[path for path in unwanted if path not in ours and kinds.kind_of(path)],
    )


def _written_to(path: Path) -> str | None:
    """Give the reason to skip a file that the shell has sent this command's output to."""
    for stream in (sys.stdout, sys.stderr):
        target = file_id(STANDARD_STREAM, stream)
        if target is not None and target == file_id(path, stream):
            return "this command is writing to it."
    return None


def _choose(files: list[Path], ours: dict[Path, Output], output: Path) -> list[Path]:
    """Give the user's files or, if there is none, our trees or, failing those, our records.

    Each of these is made from the one before, so to read two would count documents twice.
    """
    output = output.resolve()
    # A job that is resumed must not read the shards that it has written.
    files = [p for p in files if p not in ours or p.resolve().parent != output]
    for wanted in (None, Output.TREES, Output.RECORDS):
        if chosen := [path for path in files if ours.get(path) is wanted]:
            return chosen
    return []


def _unwanted_by_extension(
    folder: Path, files: list[Path], sheets: bool
) -> Iterator[tuple[Path, str]]:
    """Yield the files that are not read without --from, each with the reason."""
    has_trees = any(map(format_of, files))
    treebank = set(find_treebank_files([folder], None) if has_trees else ())
    for path in files:
        kind = kinds.kind_of(path)
        if kind is None:
            yield path, "its extension tells no format. To read it, pass --from text."
        elif kind in (kinds.CSV, kinds.TSV) and not sheets:
            yield path, "to read it, name its column of texts with --text-field."
        elif format_of(path) and path not in treebank:
            yield path, "another file here has the same documents."


def _unwanted_by_kind(files: list[Path], kind: str) -> Iterator[tuple[Path, str]]:
    """Yield the files that are not of the kind that --from names, each with the reason."""
    if kind == kinds.TEXT:
        return
    # One reader takes both of these.
    wanted: set[str | None] = {"rs3", "rs4"} if kind == "rs3" else {kind}
    if wanted.isdisjoint(map(kinds.kind_of, files)):
        # No extension tells this kind, so the files whose extension tells none have it.
        wanted = {None}
    for path in files:
        if kinds.kind_of(path) not in wanted:
            yield path, f"it is not a file of {kind}."
