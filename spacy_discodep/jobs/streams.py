"""Parsing with no journal: to standard output, or into a treebank's format."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ..corpus.files import Inputs, write_parts
from ..corpus.records import Record, Reject
from ..corpus.treebanks import write_trees
from ..formats import jsonl
from ..formats.reading import STANDARD_STREAM
from ..formats.registry import DOCBIN, JSONL, Format
from ..formats.source import Source
from ..view.terminal import tree_lines
from .engines import Engine
from .outputs import rejects_of
from .worker import Worker, join


def stream(
    engine: Engine,
    worker: Worker,
    records: Iterable[Record | Reject],
    output: Path,
    format: Format | None,
    inputs: list[Path],
    overwrite: bool,
) -> tuple[int, int]:
    """Write records as they are parsed. Return how many are done, and how many rejected.

    format: None prints indented trees.
    """
    done = rejected = 0
    rejects: list[bytes] = []

    def parts() -> Iterator[bytes]:
        nonlocal done, rejected
        for result in engine.parse(worker, engine.cut(records)):
            done, rejected = done + result.size, rejected + len(result.rejects)
            if output != STANDARD_STREAM:
                rejects.extend(reject.line().encode() for reject in result.rejects)
            yield result.data

    Inputs(inputs).protect(rejects_of(output))
    trees = (jsonl.read(Source(line)) for part in parts() for line in part.splitlines())
    if format is None:
        for number, tree in enumerate(trees):
            print("\n" * (number > 0) + "\n".join(tree_lines(tree)))
    elif format in (JSONL, DOCBIN):
        write_parts(output, join(parts(), format is DOCBIN))
    elif (first := next(trees, None)) is not None:
        found = chain([first], trees)
        write_trees(
            found, output, format=format.name, inputs=inputs, overwrite=overwrite
        )
    if rejects:
        write_parts(rejects_of(output), rejects)
    elif output != STANDARD_STREAM:
        rejects_of(output).unlink(missing_ok=True)
    return done, rejected
