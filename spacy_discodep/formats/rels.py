"""DISRPT's .rels: a table of relations between the words of the file beside it.

That file is a .conllu or a .tok. `split` cuts the two into documents together, and packs
each document into bytes, as for any other format: first a line of JSON with its rows,
and then the lines of its words. `read` unpacks them.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..trees import Tree, TreeError
from ..trees.signals import SecondaryEdge
from . import conllu
from .conllu_tokens import keep_tokens
from .conllu_words import read_words
from .enhanced import read_run
from .rels_graph import Relation, choose_arcs
from .segments import assemble
from .source import Source
from .unusable import UnusableCorpus, shallow_corpus_error

_REQUIRED_COLUMNS = ("doc", "unit1_toks", "unit2_toks", "dir", "label")
_SAME_UNIT = "same-unit"
# The start of a sense such as contingency.cause.reason. No RST label has a full stop.
_PDTB_SENSE = re.compile(
    r"(comparison|contingency|expansion|temporal)\.", re.IGNORECASE
)


class _Row(NamedTuple):
    """A row of the table, by its columns' names. A unit is like "1-10,14-23"."""

    line: int
    unit1_toks: str
    unit2_toks: str
    dir: str
    label: str
    orig_label: str
    rel_type: str


def split(
    table: Source,
    words_name: str,
    has_sentences: bool,
    documents: Iterable[tuple[int, bytes]],
) -> Iterator[tuple[int, bytes]]:
    """Yield each document's first line in the table, and its packed rows and words.

    Args:
        words_name: The name of the file that has the words.
        has_sentences: Whether that file marks sentences, as a .tok doesn't.
        documents: The first line and the bytes of each document in that file.
    """
    rows_by_id = _read_table(table)

    def pack(id: str | None, words_line: int, words: bytes) -> tuple[int, bytes]:
        rows = rows_by_id.pop(id or "", [])
        header = json.dumps([id, words_name, has_sentences, words_line, rows])
        return (rows[0].line if rows else 1), header.encode() + b"\n" + words

    for words_line, words in documents:
        id = None
        with suppress(TreeError):  # Reading the document will report it.
            id = conllu.read_id(Source(words))
        yield pack(id, words_line, words)
    for id_without_words in list(rows_by_id):
        yield pack(id_without_words, 1, b"")


def read(source: Source) -> Tree:
    """Read a document that `split` packed."""
    header, _, data = source.data.partition(b"\n")
    id, words_name, has_sentences, words_line, packed_rows = json.loads(header)
    rows = [_Row(*cells) for cells in packed_rows]
    # DISRPT names a corpus by its language and framework, as in fra.sdrt.annodis.
    name_parts = Path(source.name).name.lower().split(".")
    _check_not_shallow(rows)
    if not data:
        raise TreeError(
            f"the document {id} is not in {words_name}, which should have its words."
        )
    try:
        words_source = Source(data, words_line, name=words_name)
        words = read_words(words_source, has_sentences)
        segments_by_start = conllu.read_segments(words_source, words)
    except TreeError as error:
        raise type(error)(f"in {words_name}, {error}") from None

    document = f"{id} in {words_name}"
    bounds = [*segments_by_start, len(words)]
    relations, units = _read_relations(rows, bounds, document)
    default_heads = _find_default_heads(units, len(segments_by_start))
    arcs = choose_arcs(relations, default_heads)
    others = [other for other in relations if arcs.get(other.dependent) != other]
    if others and "sdrt" in name_parts:
        raise UnusableCorpus(
            f"line {others[0].line} gives an EDU a second head or closes a cycle, so "
            f"the SDRT relations of {document} form a graph that is not a tree. To read "
            "only its EDUs, give that file."
        )

    segments = list(segments_by_start.values())
    for edu, segment in enumerate(segments):
        head, segment.relation = default_heads[edu], _SAME_UNIT
        if edu in arcs:
            head, segment.relation = arcs[edu].head, arcs[edu].label
        segment.id = str(edu)
        segment.head = None if head is None else str(head)
        segment.multinuclear = segment.height = None
    tree = assemble(segments, id)
    edges = []
    for other in others:
        ends = segments[other.dependent].edu, segments[other.head].edu
        if ends[0] is None or ends[1] is None:
            raise TreeError(f"line {other.line} has a unit with no text in {document}.")
        edges.append(SecondaryEdge(other.label, ends[0], ends[1], 0, 0))
    return keep_tokens(replace(tree, secondary_edges=tuple(edges)), words)


def _read_table(table: Source) -> dict[str, list[_Row]]:
    """Give the rows of each document, by its id."""
    lines = table.lines()
    _, first_line = next(lines, (1, ""))
    header = _split_cells(first_line.lower())
    if missing := [name for name in _REQUIRED_COLUMNS if name not in header]:
        raise TreeError(
            f"the first line lacks the column {missing[0]}, or its columns are not "
            "separated by tabs."
        )
    rows: dict[str, list[_Row]] = defaultdict(list)
    for number, line in lines:
        cells = _split_cells(line)
        named = dict(zip(header, cells, strict=False))
        is_short = any(name not in named for name in _REQUIRED_COLUMNS)
        if is_short or any(cells[len(header) :]):
            raise TreeError(
                f"line {number} is cut off, or has other columns than the first line."
            )
        wanted = [named.get(name, "") for name in _Row._fields[1:]]
        rows[named["doc"]].append(_Row(number, *wanted))
    return rows


def _split_cells(line: str) -> list[str]:
    # Not the csv module, since DISRPT's files have lone quotation marks in their text.
    return [cell.strip().strip('"') for cell in line.split("\t")]


def _check_not_shallow(rows: Sequence[_Row]) -> None:
    for row in rows:
        for label in (row.orig_label, row.label):
            if _PDTB_SENSE.match(label):
                raise shallow_corpus_error(f"line {row.line} has the sense {label}")


def _read_relations(
    rows: Sequence[_Row], bounds: Sequence[int], document: str
) -> tuple[list[Relation], list[list[int]]]:
    """Give the rows as relations between EDUs, and the EDUs of each unit that they name.

    A row that repeats an earlier one is left out.

    Args:
        bounds: The index of each EDU's first word, and then the number of words.
        document: What to call the document in an error.
    """
    edu_starting_at = {word: edu for edu, word in enumerate(bounds)}

    def read_unit(unit: str, line: int) -> list[int]:
        edus: set[int] = set()
        for first, last in map(read_run, unit.split(",")):
            # The table counts words from 1, and includes the last.
            start, stop = edu_starting_at.get(first - 1), edu_starting_at.get(last)
            if start is None or stop is None or start >= stop:
                raise TreeError(
                    f"line {line} has the unit {unit!r}, whose words are not whole "
                    f"EDUs of {document}."
                )
            edus.update(range(start, stop))
        return sorted(edus)

    relations, units, seen = [], [], set()
    for row in rows:
        first = read_unit(row.unit1_toks, row.line)
        second = read_unit(row.unit2_toks, row.line)
        units += [first, second]
        if row.dir == "1>2":
            dependent, head = first[0], second[0]
        elif row.dir == "1<2":
            dependent, head = second[0], first[0]
        else:
            raise TreeError(f"line {row.line} has the dir {row.dir!r}, not 1>2 or 1<2.")
        content = dependent, head, row.label, row.orig_label
        if content not in seen:
            seen.add(content)
            is_explicit = row.rel_type.lower() == "explicit"
            relations.append(
                Relation(dependent, head, row.label or None, is_explicit, row.line)
            )
    return relations, units


def _find_default_heads(units: Sequence[list[int]], size: int) -> list[int | None]:
    """Give the head that each EDU has if no row gives it one.

    A unit's later EDUs depend on its first, which is a root. An EDU in no unit is not
    annotated, unless it is the whole document.
    """
    if size == 1:
        return [0]
    heads: dict[int, int] = {}
    # A part of a broken unit may be listed as a unit too, so the whole comes first.
    for first, *later in sorted(units, key=len, reverse=True):
        for edu in later:
            heads.setdefault(edu, first)
    for first, *_ in units:
        heads.setdefault(first, first)
    return [heads.get(edu) for edu in range(size)]
