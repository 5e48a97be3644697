"""The rows of a CSV or TSV file, as spreadsheets save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from ..formats.reading import MAX_DOCUMENT_BYTES, open_input
from ..trees import TreeError

# How far down the header may be, below a title and blank rows.
_HEAD = 20
_SEPARATORS = ",;\t|"
# With one column there is no separator, and no comma or semicolon need be quoted.
_NO_SEPARATOR = "\x1f"
_UNDECODED = re.compile("[\0\udc80-\udcff]")
_NOT_UTF8 = 'has null bytes, or is not in UTF-8. Save the file as "CSV UTF-8".'


def read_rows(
    path: Path, text_field: str
) -> Iterator[tuple[int, dict[str, str] | TreeError]]:
    """Each row's first line, and its cells by their columns' names or else its fault.

    The column of texts is called `text_field` in them, whatever its letter case.
    """
    csv.field_size_limit(MAX_DOCUMENT_BYTES)
    with open_input(path) as stream:
        # A byte that isn't UTF-8 spoils only its own row.
        file = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape", newline="")
        head = list(islice(file, _HEAD))
        above, separator, names = _find_header(head, text_field)
        rows = csv.reader(
            chain(head[above:], file),
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
        )
        while True:
            line = above + rows.line_num + 1
            try:
                cells = next(rows)
                if any(map(str.strip, cells)):
                    yield line, _name_cells(cells, names, text_field)
            except StopIteration:
                return
            except TreeError as error:
                yield line, error
            except csv.Error as error:
                last = above + rows.line_num
                problem = f"the row, which runs to line {last}, is malformed ({error})."
                yield line, TreeError(f"{problem} Check its quotation marks.")


def _find_header(head: list[str], text_field: str) -> tuple[int, str, list[str]]:
    """The lines up to and with the header, the separator, and the columns' names."""
    wanted = text_field.strip().casefold()
    widest = 0
    for number, line in enumerate(head, 1):
        if _UNDECODED.search(line):
            raise TreeError(f"line {number} {_NOT_UTF8}")
        separator = max(_SEPARATORS, key=lambda own: len(_split(line, own)))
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
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True):
            return [cell.strip() for cell in cells]
    return []


def _name_cells(cells: list[str], names: list[str], text_field: str) -> dict[str, str]:
    if any(map(_UNDECODED.search, cells)):
        raise TreeError(f"the row {_NOT_UTF8}")
    if (
        any(map(str.strip, cells[len(names) :]))
        or text_field not in names[: len(cells)]
    ):
        raise TreeError(
            f"the row has {len(cells)} cells, and the header has {len(names)}. "
            "A text that holds the separator needs quotation marks around it."
        )
    return {
        name or f"column {number}": cell
        for number, (name, cell) in enumerate(zip(names, cells, strict=False), 1)
        if name or cell
    }
