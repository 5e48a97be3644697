"""Parsing with no journal: to standard output, or into a treebank's format."""

import sys
from collections.abc import Iterable
from pathlib import Path

from ..formats import jsonl
from ..formats.reading import STANDARD_STREAM
from ..formats.registry import DOCBIN, JSONL, Format, format_of
from ..formats.source import Source
from ..view.terminal import tree_lines
from .engines import Engine
from .records import Record, Reject
from .treebanks import is_folder, output_format, write_trees
from .worker import join


def choose_format(
    output: Path | None, name: str | None, files: list[Path]
) -> Format | None:
    """None is an indented tree. Shards are DocBins if the inputs are, or else JSONL."""
    if name is None and output is None:
        return None
    if name is None and output is not None and is_folder(output):
        return DOCBIN if all(format_of(file) is DOCBIN for file in files) else JSONL
    return output_format(output or STANDARD_STREAM, name)


def stream(
    engine: Engine,
    records: Iterable[Record | Reject],
    output: Path,
    format: Format | None,
    inputs: list[Path],
) -> None:
    parts = (result.data for result in engine.parse(engine.cut(records)))
    if format in (JSONL, DOCBIN):
        sys.stdout.buffer.writelines(join(parts, format is DOCBIN))
        return
    trees = (jsonl.read(Source(line)) for part in parts for line in part.splitlines())
    if format is not None:
        write_trees(trees, output, format=format.name, inputs=inputs)
        return
    for number, tree in enumerate(trees):
        if number:
            print()
        sys.stdout.writelines(line + "\n" for line in tree_lines(tree))
