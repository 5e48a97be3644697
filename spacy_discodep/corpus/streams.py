"""Parsing with no journal: to standard output, or into a treebank's format."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ..formats import jsonl
from ..formats.reading import STANDARD_STREAM
from ..formats.registry import DOCBIN, JSONL, Format, format_of
from ..formats.source import Source
from ..trees import Tree
from ..view.terminal import tree_lines
from .engines import Engine
from .files import Inputs, write_parts
from .kinds import kind_of
from .outputs import rejects_of
from .records import Record, Reject
from .treebanks import is_folder, output_format, write_trees
from .worker import join


def choose_format(
    output: Path | None, name: str | None, files: list[Path]
) -> Format | None:
    """None is an indented tree. Shards are DocBins if the inputs are, or else JSONL."""
    if name is None and output is None:
        return None
    if name is None and output is not None:
        if is_folder(output):
            return DOCBIN if all(format_of(file) is DOCBIN for file in files) else JSONL
        if kind_of(output) == JSONL.name:
            return JSONL
    return output_format(output or STANDARD_STREAM, name)


def stream(
    engine: Engine,
    records: Iterable[Record | Reject],
    output: Path,
    format: Format | None,
    inputs: list[Path],
) -> int:
    """Write the records as they are parsed, and return how many were parsed."""
    parsed = 0
    rejects: list[str] = []

    def parts() -> Iterator[bytes]:
        nonlocal parsed
        for result in engine.parse(engine.cut(records)):
            parsed += result.size - len(result.rejects)
            if output != STANDARD_STREAM:
                rejects.extend(reject.line() for reject in result.rejects)
            yield result.data

    if format in (JSONL, DOCBIN):
        sys.stdout.buffer.writelines(join(parts(), format is DOCBIN))
        return parsed
    trees = (jsonl.read(Source(line)) for part in parts() for line in part.splitlines())
    if format is None:
        _print(trees)
        return parsed
    if output != STANDARD_STREAM:
        Inputs(inputs).protect(rejects_of(output))
    if (first := next(trees, None)) is not None:
        write_trees(chain([first], trees), output, format=format.name, inputs=inputs)
    if rejects:
        write_parts(rejects_of(output), map(str.encode, rejects))
    elif output != STANDARD_STREAM:
        rejects_of(output).unlink(missing_ok=True)
    return parsed


def _print(trees: Iterable[Tree]) -> None:
    for number, tree in enumerate(trees):
        if number:
            print()
        sys.stdout.writelines(line + "\n" for line in tree_lines(tree))
