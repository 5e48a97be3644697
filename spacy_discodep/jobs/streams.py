"""Parsing with no journal: to standard output, into a treebank's format, or for a command
that goes on to use the trees.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from ..corpus.documents import tree_of_record
from ..corpus.guard import Guard
from ..corpus.outputs import rejects_of
from ..corpus.predictions import needs_parsing
from ..corpus.records import Record, Reject
from ..corpus.screening import LanguageCheck
from ..corpus.treebanks import check_output, save_trees
from ..formats import jsonl
from ..formats.reading import STANDARD_STREAM
from ..formats.registry import DOCBIN, JSONL, Format
from ..formats.source import Source
from ..trees import Tree
from ..view.terminal import tree_lines
from .engines import Engine, cut_batches
from .rejects import Counts, Tally, open_tally
from .worker import Result, Worker, join_parts


def stream(
    engine: Engine,
    worker: Worker,
    records: Iterable[Record | Reject],
    output: Path,
    format: Format | None,
    guard: Guard,
) -> Counts:
    """Parse records, and write each as soon as it is parsed.

    format: None prints indented trees.
    """
    check_output(output, guard)
    rejects = None if output == STANDARD_STREAM else rejects_of(output)
    with open_tally(rejects, guard) as tally:
        parts = _count(engine.parse(worker, engine.cut(records)), tally)
        if format in (JSONL, DOCBIN):
            guard.write(output, join_parts(parts, docbin=format is DOCBIN))
        elif format is None:
            _print_trees(_decode(parts))
        else:
            trees = _decode(parts)
            # If every document is rejected, nothing is written.
            if (first := next(trees, None)) is not None:
                save_trees(chain([first], trees), output, format, guard)
    return tally.counts


def stored_or_parsed(
    records: Iterable[Record | Reject], worker: Worker
) -> Iterator[tuple[Record, Tree] | Reject]:
    """Yield each record with its tree, or else a reject.

    A record that has a tree is parsed only if a model is named. The worker loads its
    pipeline on first use, so stored trees need none.
    """
    check_language = LanguageCheck(worker.recipe)
    for batch in cut_batches(records):
        outcomes = [_read_stored(record, worker) for record in batch]
        to_parse = [record for record in outcomes if isinstance(record, Record)]
        for record in to_parse:
            check_language(record.place, record.text)
        parsed = iter(worker.parse_each(to_parse))
        for outcome in outcomes:
            if not isinstance(outcome, Record):
                yield outcome
            elif isinstance(data := next(parsed), Reject):
                yield data
            else:
                yield outcome, jsonl.read(Source(data))


def _read_stored(
    record: Record | Reject, worker: Worker
) -> tuple[Record, Tree] | Reject | Record:
    """Give a record with the tree that it has, or a reject, or else the record to parse."""
    if isinstance(record, Reject):
        return record
    try:
        stored = tree_of_record(record)
    except ValueError as error:
        return Reject(record.place, str(error), record.text)
    return record if needs_parsing(stored, worker.recipe) else (record, stored)


def _count(results: Iterable[Result], tally: Tally) -> Iterator[bytes]:
    """Yield the data of each result, after adding it to the tally."""
    for result in results:
        tally.add(result.size, result.rejects)
        yield result.data


def _decode(parts: Iterable[bytes]) -> Iterator[Tree]:
    for part in parts:
        for line in part.splitlines():
            yield jsonl.read(Source(line))


def _print_trees(trees: Iterable[Tree]) -> None:
    for number, tree in enumerate(trees):
        if number > 0:
            print()
        print("\n".join(tree_lines(tree)))
