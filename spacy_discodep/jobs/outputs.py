"""What lies beside a job's output, and how an earlier output is told from an input."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

from ..corpus.discovery import REJECTS, WORKSPACE
from ..corpus.kinds import kind_of
from ..corpus.treebanks import is_folder, read_trees
from ..formats.registry import DOCBIN, JSONL, format_of

SHARD = re.compile(r"part-\d{6}\.(jsonl|spacy)")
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
    return output / REJECTS if is_folder(output) else Path(f"{output}.{REJECTS}")


def mark_if_inside(output: Path, inputs: list[Path]) -> None:
    """Leave an empty workspace beside a treebank that is written into an input folder."""
    if any(path.resolve() in output.resolve().parents for path in inputs):
        workspace_of(output).mkdir(parents=True, exist_ok=True)


def earlier_outputs(output: Path, folder: Path, files: list[Path]) -> dict[Path, str]:
    """Those of a folder's files that a job on `output` skips, with the reason."""
    if output.is_dir() and output.samefile(folder):
        raise ValueError(f"{output} is also an input. Choose another output.")
    written = list(filter(_is_output, files))
    if written == files:
        # A folder that holds only outputs is there to be parsed again.
        own = output.resolve()
        written = [f for f in written if own in (f.resolve(), f.resolve().parent)]
    reason = "it is a parser's output. To parse it again, give it as an input."
    return dict.fromkeys(written, reason)


def _is_output(path: Path) -> bool:
    """JSONL and DocBins show it by their probabilities, and other formats by a mark."""
    format = JSONL if kind_of(path) == JSONL.name else format_of(path)
    if format is None or not (format.write or format is DOCBIN):
        return False
    if format not in (JSONL, DOCBIN):
        marks = path.parent / WORKSPACE, workspace_of(path)
        return any(mark.is_dir() and not any(mark.iterdir()) for mark in marks)
    if SHARD.fullmatch(path.name) and (path.parent / WORKSPACE).is_dir():
        return True
    with suppress(OSError, ValueError):
        for tree in islice(read_trees([path], format=format.name), _SAMPLE):
            if tree.edus:
                return tree.probabilities is not None
    return False
