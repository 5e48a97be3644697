"""The rows of a CSV or TSV file, as spreadsheets save them."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice, tee
from pathlib import Path

from ..formats.reading import MAX_DOCUMENT_BYTES, open_input
from ..formats.source import decode
from ..trees import TreeError

# How far down the header may be, below a title and blank rows.
_MAX_HEADER_LINE = 20
_SEPARATORS = ",;\t|"
# With one column there is no separator, and no comma or semicolon need be quoted.
_NO_SEPARATOR = "\x1f"
_reader = partial(csv.reader, skipinitialspace=True)


def read_rows(
    path: Path, text_field: str
) -> Iterator[tuple[int, dict[str, str] | TreeError]]:
    """Yield each row's first line, and its cells by column or else its fault.

    The column of texts is called `text_field` in them, whatever its letter case.
    """
    csv.field_size_limit(MAX_DOCUMENT_BYTES)
    with open_input(path) as stream:
        # A byte that isn't UTF-8 spoils only its own row.
        file = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
        head = list(islice(file, _MAX_HEADER_LINE))
        header_line, separator, names = _find_header(head, text_field)
        lines = chain(head[header_line:], file)
        line = header_line + 1
        for raw, cells in _split_rows(lines, separator):
            try:
                _check_bytes("".join(raw), line)
                if cells is None:
                    raise TreeError(
                        f"the row, which runs to line {line + len(raw) - 1}, has a "
                        "quotation mark that is not closed where its cell ends."
                    )
                if any(map(str.strip, cells)):
                    yield line, _name_cells(cells, names, text_field)
            except TreeError as error:
                yield line, error
            line += len(raw)


def _split_rows(
    lines: Iterator[str], separator: str
) -> Iterator[tuple[list[str], list[str] | None]]:
    """Yield each row's lines, and its cells, or None if its quotation marks are in doubt."""
    while True:
        lines, ahead = tee(lines)
        rows = _reader(ahead, delimiter=separator, strict=True)
        try:
            cells: list[str] | None = next(rows)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        if cells is None and separator in ("\t", _NO_SEPARATOR):
            # No cell here needs quotation marks, so these belong to the text.
            line = next(lines)
            yield [line], line.rstrip("\r\n").split(separator)
            continue
        raw = list(islice(lines, rows.line_num))
        # The mark that closes a cell may be another row's, if every line could be a row.
        could_be_rows = all("\t" in line for line in raw if line.strip())
        spans_cells = any("\t" in cell for cell in cells or ()) and len(raw) > 1
        is_in_doubt = separator == "\t" and could_be_rows and spans_cells
        yield raw, None if is_in_doubt else cells


def _check_bytes(text: str, line: int) -> None:
    """Raise the usual error if a text was read from bytes that aren't UTF-8."""
    decode(text.encode(errors="surrogateescape"), first_line=line)


def _find_header(head: list[str], text_field: str) -> tuple[int, str, list[str]]:
    """Give the header's line number, the separator, and the columns' names."""
    wanted = text_field.strip().casefold()
    widest = 0
    for number, line in enumerate(head, 1):
        _check_bytes(line, number)
        separator = max(_SEPARATORS, key=lambda mark: len(_split(line, mark)))
        names = _split(line, separator)
        folded = [name.casefold() for name in names]
        width = sum(map(bool, names))
        # Below a row that is as wide, the name is a cell of data.
        if wanted in folded and (width > widest or widest == 1):
            if text_field not in names:
                names[folded.index(wanted)] = text_field
            [(name, count)] = Counter(filter(None, names)).most_common(1)
            if count > 1:
                raise TreeError(f"line {number} has {count} columns named {name!r}.")
            return number, separator if len(names) > 1 else _NO_SEPARATOR, names
        widest = max(widest, width)
    lines = (line for line in head if line.strip(_SEPARATORS + " \r\n"))
    first = next(lines, "").strip()[:200]
    raise TreeError(
        f"there is no column {text_field!r}: the file begins {first!r}. "
        "Name the column of texts with --text-field."
    )


def _split(line: str, separator: str) -> list[str]:
    with suppress(csv.Error):
        for cells in _reader([line], delimiter=separator):
            return [cell.strip() for cell in cells]
    return []


def _name_cells(cells: list[str], names: list[str], text_field: str) -> dict[str, str]:
    """Give a row's cells by column. A column without a name is called by its number."""
    has_text = text_field in names[: len(cells)]
    if not has_text or any(map(str.strip, cells[len(names) :])):
        raise TreeError(
            f"the row has {len(cells)} cells, and the header has {len(names)}. "
            "A text that holds the separator needs quotation marks around it."
        )
    return {
        name or f"column {number}": cell
        for number, (name, cell) in enumerate(zip(names, cells, strict=False), 1)
        if name or cell
    }
