"""Where a command's side files go, and how its outputs are told from a user's texts."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from itertools import islice
from pathlib import Path

from ..formats.reading import GZIP_ERRORS, STANDARD_STREAM, open_input
from ..formats.registry import DOCBIN, JSONL
from . import kinds
from .treebanks import is_folder, read_trees

# The name of every hidden folder of ours ends in this.
WORKSPACE = ".discodep"
SHARD = re.compile(r"part-(?P<number>\d{6})\.(jsonl|spacy)")
_REJECTS = "rejects.ndjson"
# Holds a small file for each output beside it whose content doesn't show that it is ours.
_MARKS = f".written{WORKSPACE}"

_PAGE_GENERATOR = b'"generator" content="spacy-discodep"'
# The page names its generator within its first few tags.
_PAGE_HEAD_BYTES = 500
# An empty document has no arcs, so the first one may not tell.
_TREES_TO_SAMPLE = 10
# Far more than any record of ours, yet quick to read.
_MAX_RECORD_BYTES = 2**20
# For arcs, chunks and links, some keys that no user's text has all of.
_RECORD_KEYS = (
    {"doc", "edu", "head", "relation", "head_text"},
    {"chunk", "start", "end", "size", "headings"},
    {"doc", "kind", "antecedent_start", "consequent_start"},
)
# A user's records may have these keys too, but then they have a text as well.
_SUMMARY_KEYS = ["id", "summary", "path"]


class Output(StrEnum):
    """The kinds of file that the commands write, and that could be taken for texts."""

    TREES = "trees"
    RECORDS = "records"
    PAGE = "page"
    REJECTS = "rejects"


def workspace_of(output: Path) -> Path:
    """Give the hidden folder that holds the journal of a job on this output."""
    return output / WORKSPACE if is_folder(output) else workspace_beside(output)


def workspace_beside(output: Path) -> Path:
    """Give a hidden folder that is named after an output, and lies beside it."""
    # Beside the real file, since a move is atomic only within a file system.
    real = output.resolve()
    return real.with_name(f".{real.name}{WORKSPACE}")


def rejects_of(output: Path) -> Path:
    """Give the file that lists the documents that could not go into this output."""
    return output / _REJECTS if is_folder(output) else rejects_beside(output)


def rejects_beside(output: Path) -> Path:
    """Give the list of rejects of an output that is one file."""
    return Path(f"{output}.{_REJECTS}")


def recognise(path: Path) -> Output | None:
    """Tell which kind of output a file is, or give None if no command wrote it."""
    with suppress(OSError, ValueError):
        return Output(_mark_of(path).read_text())
    if path.name == _REJECTS or path.name.endswith(f".{_REJECTS}"):
        return Output.REJECTS
    if is_page(path):
        return Output.PAGE
    if holds_records(path):
        return Output.RECORDS
    return Output.TREES if _holds_predicted_trees(path) else None


def mark_outputs(written: Iterable[Path], kind: Output, inputs: Iterable[Path]) -> None:
    """Mark the new files that lie among the inputs, unless their content tells already.

    inputs: the files and folders that the command was given.
    """
    given = [path.resolve() for path in inputs if path != STANDARD_STREAM]
    folders = {path for path in given if path.is_dir()}
    folders_of_files = {path.parent for path in given if path not in folders}
    for path in map(Path.resolve, written):
        is_inside = not folders.isdisjoint(path.parents)
        if (is_inside or path.parent in folders_of_files) and not recognise(path):
            _mark_of(path).parent.mkdir(exist_ok=True)
            _mark_of(path).write_text(kind)


def is_page(path: Path) -> bool:
    """Tell whether a file is a page that `discodep show` wrote."""
    if kinds.kind_of(path) != kinds.HTML or not path.is_file():
        return False
    with suppress(OSError, *GZIP_ERRORS), open_input(path) as file:
        return _PAGE_GENERATOR in file.read(_PAGE_HEAD_BYTES)
    return False


def holds_records(path: Path) -> bool:
    """Tell whether a file's first line has the keys of arcs, chunks, links or summaries."""
    kind = kinds.kind_of(path)
    if kind not in (JSONL.name, kinds.CSV):
        return False
    with suppress(OSError, ValueError, RecursionError, *GZIP_ERRORS):
        with open_input(path) as file:
            line = file.readline(_MAX_RECORD_BYTES).decode("utf-8-sig")
        # A spreadsheet may have saved a header again, with another separator.
        keys = re.findall(r"\w+", line) if kind == kinds.CSV else json.loads(line)
        if isinstance(keys, list | dict) and "edus" not in keys:
            has_keys = (all(key in keys for key in wanted) for wanted in _RECORD_KEYS)
            return any(has_keys) or list(keys) == _SUMMARY_KEYS
    return False


def _holds_predicted_trees(path: Path) -> bool:
    """Tell whether a file is a job's shard, or has trees with probabilities."""
    kind = kinds.kind_of(path)
    if kind not in (JSONL.name, DOCBIN.name):
        return False
    if SHARD.fullmatch(path.name) and (path.parent / WORKSPACE).is_dir():
        return True
    with suppress(OSError, ValueError):
        for tree in islice(read_trees([path], format=kind), _TREES_TO_SAMPLE):
            if tree.edus:
                return tree.probabilities is not None
    return False


def _mark_of(path: Path) -> Path:
    return path.parent / _MARKS / path.name
