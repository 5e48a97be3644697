"""What lies beside a job's output, and how an output is told from an input."""

import os
import re
import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..formats.registry import DOCBIN, JSONL, format_of
from .kinds import HTML, kind_of
from .treebanks import is_folder, read_trees

WORKSPACE = ".discodep"
_REJECTS = "rejects.ndjson"
_SHARD = re.compile(r"part-\d{6}\.(jsonl|spacy)")
# Release 0.1 named no generator, and gave every page one title.
_PAGE = re.compile(rb'"generator" content="spacy-discodep"|<title>Discourse trees<')
# An empty document has no arcs, so the first may not tell.
_SAMPLE = 10


def workspace_of(output: Path) -> Path:
    """The hidden folder that holds a job's journal."""
    if is_folder(output):
        return output / WORKSPACE
    # Beside the real file, since a move is atomic only within a file system.
    real = output.resolve()
    return real.with_name(f".{real.name}{WORKSPACE}")


def rejects_of(output: Path) -> Path:
    if is_folder(output):
        return output / _REJECTS
    return output.with_name(f"{output.name}.{_REJECTS}")


def is_rejects(path: Path) -> bool:
    return f".{path.name}".endswith(f".{_REJECTS}")


def is_shard(path: Path) -> bool:
    return _SHARD.fullmatch(path.name) is not None


def is_page(path: Path) -> bool:
    """Whether `discodep show` wrote the file."""
    if kind_of(path) == HTML:
        with suppress(OSError), path.open("rb") as file:
            return _PAGE.search(file.read(500)) is not None
    return False


def is_redirected_to(path: Path) -> bool:
    """Whether the shell sends this process's output or messages to the file."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            if os.path.samestat(os.fstat(stream.fileno()), path.stat()):
                return True
    return False


def mark_if_inside(output: Path, inputs: list[Path]) -> None:
    """Leave an empty workspace beside a treebank that is written into an input folder."""
    if any(path.resolve() in output.resolve().parents for path in inputs):
        workspace_of(output).mkdir(parents=True, exist_ok=True)


def is_output(path: Path) -> bool:
    """Whether a parser wrote the file.

    JSONL and DocBins show that by their probabilities. Other formats have none, so an
    empty workspace beside them is the sign.
    """
    format = JSONL if kind_of(path) == JSONL.name else format_of(path)
    if format is None or not (format.write or format is DOCBIN):
        return False
    if format not in (JSONL, DOCBIN):
        marks = path.parent / WORKSPACE, workspace_of(path)
        return any(mark.is_dir() and not any(mark.iterdir()) for mark in marks)
    if is_shard(path) and (path.parent / WORKSPACE).is_dir():
        return True
    with suppress(OSError, ValueError):
        for tree in islice(read_trees([path], format=format.name), _SAMPLE):
            if tree.edus:
                return tree.probabilities is not None
    return False
