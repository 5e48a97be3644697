"""DISRPT's .rels: a table of arcs between the words of the .conllu or .tok beside it.

The two files are cut into documents together. A document's bytes are then a line of
JSON, which holds its rows and says where its words are from, and the lines of its words.
"""

import json
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ..trees import Tree, TreeError
from ..trees.tree import find_cycle
from . import conllu
from .conllu_tokens import keep_tokens
from .conllu_words import read_words
from .segments import assemble
from .source import Source

_COLUMNS = ("doc", "unit1_toks", "unit2_toks", "dir", "label")
_RANGE = re.compile(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*")
_SAME_UNIT = "same-unit"


class _Relation(NamedTuple):
    """A row of the table. A unit is ranges of words, such as "1-10,14-23"."""

    line: int
    first_unit: str
    second_unit: str
    direction: str
    label: str


def split(
    table: Source,
    name: str,
    has_sentences: bool,
    documents: Iterable[tuple[int, bytes]],
) -> Iterator[tuple[int, bytes]]:
    """Each document's first line in the table, and its bytes.

    The other arguments describe the file of words, and give its documents.
    """
    rows = _read_table(table)

    def join(id: str | None, line: int, words: bytes) -> tuple[int, bytes]:
        own = rows.pop(id or "", [])
        header = json.dumps([id, name, has_sentences, line, own]).encode()
        return own[0].line if own else 1, header + b"\n" + words

    for line, words in documents:
        id = None
        with suppress(TreeError):  # Reading the document will report it.
            id = conllu.read_id(Source(words))
        yield join(id, line, words)
    for id in list(rows):
        yield join(id, 1, b"")


def read(source: Source) -> Tree:
    header, _, data = source.data.partition(b"\n")
    id, name, has_sentences, line, rows = json.loads(header)
    if not data:
        raise TreeError(
            f"the document {id} is not in {name}, which should have its words."
        )
    try:
        words = read_words(beside := Source(data, line))
        by_start = conllu.read_segments(beside, words)
    except TreeError as error:
        raise TreeError(f"in {name}, {error}") from None
    bounds = [*by_start, len(words)]
    arcs = _read_arcs([_Relation(*row) for row in rows], bounds, f"{id} in {name}")
    segments = list(by_start.values())
    for edu, segment in enumerate(segments):
        head, segment.relation = arcs.get(edu, (None, None))
        segment.id, segment.head = str(edu), None if head is None else str(head)
        segment.multinuclear = segment.height = None
        segment.ends_sentence &= has_sentences
    return keep_tokens(assemble(segments, id), words)


def _read_table(table: Source) -> dict[str, list[_Relation]]:
    """The rows of each document."""
    lines = table.lines()
    header = _cells(next(lines, (1, ""))[1].lower())
    if missing := [name for name in _COLUMNS if name not in header]:
        raise TreeError(
            f"the first line lacks the column {missing[0]}, or its columns are not "
            "separated by tabs."
        )
    positions = [header.index(name) for name in _COLUMNS]
    rows = defaultdict(list)
    for number, line in lines:
        cells = _cells(line)
        if len(cells) <= max(positions) or any(cells[len(header) :]):
            raise TreeError(
                f"line {number} is cut off, or has other columns than the first line."
            )
        id, *values = (cells[position] for position in positions)
        rows[id].append(_Relation(number, *values))
    return rows


def _cells(line: str) -> list[str]:
    # Not the csv module, since DISRPT's own files have lone quotation marks in the text.
    return [cell.strip().strip('"') for cell in line.split("\t")]


def _read_arcs(
    rows: Sequence[_Relation], bounds: Sequence[int], document: str
) -> dict[int, tuple[int, str | None]]:
    """The head and relation of each EDU that a row names.

    bounds: the index of each EDU's first word, and then the number of words.
    """

    def no_tree(edu: int, problem: str) -> TreeError:
        return TreeError(
            f"the EDU of words {bounds[edu] + 1} to {bounds[edu + 1]} {problem}, so the "
            f"relations of {document} form a graph that is not a tree. To read only its "
            "EDUs, give that file."
        )

    arcs: dict[int, tuple[int, str | None]] = {}
    units = [[0]] if len(bounds) == 2 else []
    for row in rows:
        pair = [_edus(unit, bounds, row.line, document) for unit in row[1:3]]
        if row.direction not in ("1>2", "1<2"):
            raise TreeError(
                f"line {row.line} has the dir {row.direction!r}, not 1>2 or 1<2."
            )
        (edu, *_), (head, *_) = pair if row.direction == "1>2" else pair[::-1]
        if edu == head:
            raise no_tree(edu, f"is its own head in line {row.line}")
        arc = head, row.label or None
        if arcs.setdefault(edu, arc) != arc:
            raise no_tree(edu, f"gets a second head or relation in line {row.line}")
        units += pair
    # A part of a broken unit may be listed as a unit too, so the whole comes first.
    for first, *others in sorted(units, key=len, reverse=True):
        for edu in others:
            arcs.setdefault(edu, (first, _SAME_UNIT))
    for first, *_ in units:
        arcs.setdefault(first, (first, None))
    heads = [arcs[edu][0] if edu in arcs else None for edu in range(len(bounds) - 1)]
    if (node := find_cycle(heads)) is not None:
        raise no_tree(node, "is its own ancestor")
    return arcs


def _edus(unit: str, bounds: Sequence[int], line: int, document: str) -> list[int]:
    """The EDUs that a unit's ranges of words cover."""
    edus: set[int] = set()
    for text in unit.split(","):
        found = _RANGE.fullmatch(text)
        edges = [int(found[1]) - 1, int(found[2] or found[1])] if found else [0, 0]
        first, stop = (bisect_left(bounds, edge) for edge in edges)
        if not first < stop < len(bounds) or [bounds[first], bounds[stop]] != edges:
            raise TreeError(
                f"line {line} has the unit {unit!r}, whose words are not whole EDUs of "
                f"{document}."
            )
        edus.update(range(first, stop))
    return sorted(edus)
