"""DISRPT's .rels: a table of arcs between the words of the .conllu or .tok beside it.

The two files are cut into documents together. A document's bytes are then a line of
JSON, which holds its rows and says where its words are from, and the lines of its words.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from ..trees import Tree, TreeError
from ..trees.tree import find_cycle
from . import conllu
from .conllu_tokens import keep_tokens
from .conllu_words import read_words
from .enhanced import read_run
from .segments import assemble
from .source import Source

_COLUMNS = ("doc", "unit1_toks", "unit2_toks", "dir", "label")
_SAME_UNIT = "same-unit"
# A row's line number and its columns after "doc". A unit is like "1-10,14-23".
_Row = tuple[int, str, str, str, str]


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
        return own[0][0] if own else 1, header + b"\n" + words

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
        words = read_words(beside := Source(data, line), has_sentences)
        by_start = conllu.read_segments(beside, words)
    except TreeError as error:
        raise TreeError(f"in {name}, {error}") from None
    arcs = _read_arcs(rows, [*by_start, len(words)], f"{id} in {name}")
    segments = list(by_start.values())
    for edu, segment in enumerate(segments):
        head, segment.relation = arcs.get(edu, (None, None))
        segment.id, segment.head = str(edu), None if head is None else str(head)
        segment.multinuclear = segment.height = None
    return keep_tokens(assemble(segments, id), words)


def _read_table(table: Source) -> dict[str, list[_Row]]:
    """The rows of each document."""
    lines = table.lines()
    header = _cells(next(lines, (1, ""))[1].lower())
    if missing := [name for name in _COLUMNS if name not in header]:
        raise TreeError(
            f"the first line lacks the column {missing[0]}, or its columns are not "
            "separated by tabs."
        )
    positions = [header.index(name) for name in _COLUMNS]
    rows: dict[str, list[_Row]] = defaultdict(list)
    for number, line in lines:
        cells = _cells(line)
        if len(cells) <= max(positions) or any(cells[len(header) :]):
            raise TreeError(
                f"line {number} is cut off, or has other columns than the first line."
            )
        id, first, second, direction, label = (cells[i] for i in positions)
        rows[id].append((number, first, second, direction, label))
    return rows


def _cells(line: str) -> list[str]:
    # Not the csv module, since DISRPT's own files have lone quotation marks in the text.
    return [cell.strip().strip('"') for cell in line.split("\t")]


def _read_arcs(
    rows: Sequence[_Row], bounds: Sequence[int], document: str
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

    def edus_of(unit: str, line: int) -> list[int]:
        edus: set[int] = set()
        for first, last in map(read_run, unit.split(",")):
            if not (first <= last and first - 1 in edu_at and last in edu_at):
                raise TreeError(
                    f"line {line} has the unit {unit!r}, whose words are not whole "
                    f"EDUs of {document}."
                )
            edus.update(range(edu_at[first - 1], edu_at[last]))
        return sorted(edus)

    edu_at = {word: edu for edu, word in enumerate(bounds)}
    arcs: dict[int, tuple[int, str | None]] = {}
    units = [[0]] if len(bounds) == 2 else []
    for line, first_unit, second_unit, direction, label in rows:
        pair = [edus_of(first_unit, line), edus_of(second_unit, line)]
        if direction not in ("1>2", "1<2"):
            raise TreeError(f"line {line} has the dir {direction!r}, not 1>2 or 1<2.")
        (edu, *_), (head, *_) = pair if direction == "1>2" else pair[::-1]
        if edu == head:
            raise no_tree(edu, f"is its own head in line {line}")
        arc = head, label or None
        if arcs.setdefault(edu, arc) != arc:
            raise no_tree(edu, f"gets a second head or relation in line {line}")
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
