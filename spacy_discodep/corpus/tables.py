"""Flat records, such as arcs and chunks, as JSONL or as a sheet."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

FlatRecord = dict[str, Any]

# What a spreadsheet takes for the start of a formula, full-width marks included.
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]|[\t\r]")


def encode_jsonl(records: Iterable[FlatRecord]) -> Iterator[bytes]:
    """Yield a line of JSON for each record."""
    for record in records:
        yield (json.dumps(record, ensure_ascii=False) + "\n").encode()


def encode_csv(
    records: Iterable[FlatRecord], columns: Sequence[str]
) -> Iterator[bytes]:
    """Yield the header and a row for each record, in which text stays text."""
    # Without the byte-order mark, Excel does not read UTF-8.
    yield _format_row(columns).encode("utf-8-sig")
    for record in records:
        yield _format_row([_as_cell(record[column]) for column in columns]).encode()


def _format_row(cells: Sequence[object]) -> str:
    row = io.StringIO(newline="")
    # Text is quoted, or a spreadsheet that splits at semicolons would start a cell there.
    csv.writer(row, quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
    return row.getvalue()


def _as_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and _FORMULA.match(value):
        return f"'{value}"
    return value
