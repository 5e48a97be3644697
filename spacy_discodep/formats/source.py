"""One document's share of a file, as a reader receives it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..trees import TreeError


def decode(data: bytes, first_line: int = 1) -> str:
    """Decode UTF-8 strictly, without any byte-order mark.

    first_line: the number of the data's first line in its file, for errors.
    """
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = first_line + error.object.count(b"\n", 0, error.start)
        raise TreeError(
            f"line {line} is not in UTF-8: it has the byte "
            f"0x{error.object[error.start]:02X}. Save the file as UTF-8."
        ) from None
    if "\0" in text:
        raise TreeError("the file has null bytes: it is not text in UTF-8.")
    return text


def int_if_whole(value: object) -> object:
    """Turn a float such as 2.0, as pandas writes one, into an int. Others stay the same."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def split_ten_columns(line: str) -> list[str] | None:
    """Split a row of CoNLL-U or .rsd at its tabs, or give None if it isn't ten columns.

    The last column may be missing, since tools trim the tab before an empty one. Empty
    columns after the tenth, as a spreadsheet adds them, are dropped.
    """
    columns = [column.strip() for column in line.split("\t")]
    # Neither format has "=" in its ninth column. In CoNLL-U it would be the last
    # column's, which shows that an earlier one is missing.
    if len(columns) == 9 and columns[8] and "=" not in columns[8]:
        columns.append("")
    if len(columns) < 10 or any(columns[10:]):
        return None
    return columns[:10]


def read_features(column: str) -> dict[str, str]:
    """Read a column of CoNLL-U or .rsd such as "Seg=B-seg|SpaceAfter=No"."""
    features = (feature.partition("=") for feature in column.split("|"))
    return {name: value for name, _, value in features}


@dataclass(frozen=True)
class Source:
    """The bytes of one document, where they are from, and how to read them.

    Attributes:
        first_line: The number of the document's first line in its file.
        convention: How RST constituents become dependencies.
        require_edus: Whether a document without EDUs is an error.
        name: The path of the file.
    """

    data: bytes
    first_line: int = 1
    convention: str = "li"
    require_edus: bool = True
    name: str = ""

    def text(self) -> str:
        """Give the decoded text, with every line ending as a line feed."""
        text = decode(self.data, first_line=self.first_line)
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield the lines that are not blank, each after its number in the file."""
        for number, line in enumerate(self.text().split("\n"), self.first_line):
            if line.strip():
                yield number, line

    def json(self) -> Any:
        """Give the JSON value that the document holds."""
        # srsly's parser does not say where an error is.
        text = self.text().rstrip()
        try:
            value = json.loads(text, strict=False)
            # JSON allows an escaped lone surrogate, which no file could be written with.
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise TreeError(
                f"the JSON escape {error.object[error.start]!a} is half a character."
            ) from None
        except json.JSONDecodeError as error:
            raise TreeError(
                f"line {self.first_line + error.lineno - 1} is not valid JSON, or is "
                f"cut off ({error.msg.removesuffix(' at')} at column {error.colno})."
            ) from None
        except (RecursionError, ValueError):
            raise TreeError(
                f"the JSON from line {self.first_line} is nested too deeply, or has "
                "too long a number."
            ) from None
        return value
