"""One document's share of a file, as a reader receives it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import webencodings

from ..trees import TreeError


def decode(data: bytes, charset: str | None = None, first_line: int = 1) -> str:
    """Strict UTF-8 or, for a whole file or part, what a browser takes `charset` for."""
    try:
        if charset is None:
            text = data.decode("utf-8-sig")
        else:
            text, _ = webencodings.decode(data, charset, "strict")
    except LookupError:
        raise TreeError(f"the charset {charset!r} is unknown. Correct it.") from None
    except UnicodeDecodeError as error:
        line = first_line + error.object.count(b"\n", 0, error.start)
        raise TreeError(
            f"line {line} is not in {(charset or 'utf-8').upper()}: it has the byte "
            f"0x{error.object[error.start]:02X}. Save the file as UTF-8."
        ) from None
    if "\0" in text:
        raise TreeError("the file has null bytes: it is not text in UTF-8.")
    return text


def whole(value: Any) -> Any:
    """A float such as 2.0, as pandas writes one, as an int. Anything else as it is."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


@dataclass(frozen=True)
class Source:
    """The bytes of a document, where they start, and how to read them.

    name: the file's, for warnings.
    """

    data: bytes
    first_line: int = 1
    convention: str = "li"
    require_edus: bool = True
    name: str = ""

    def text(self) -> str:
        """The decoded text, with every line ending as a line feed."""
        text = decode(self.data, first_line=self.first_line)
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, each with its number in the file."""
        for number, line in enumerate(self.text().split("\n"), self.first_line):
            if line.strip():
                yield number, line

    def json(self) -> Any:
        # srsly's parser does not say where an error is.
        text = self.text().rstrip()
        try:
            value = json.loads(text, strict=False)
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
