"""Turning the bytes of a page or a mail into text, as the HTML standard says to."""

from w3lib.encoding import (
    html_body_declared_encoding,
    html_to_unicode,
    resolve_encoding,
)

from ..formats.source import decode
from ..trees import TreeError


def decode_page(page: bytes) -> str:
    """Give the text of a web page, in the charset that it declares, or else in UTF-8."""
    return decode_charset(page, html_body_declared_encoding(page))


def decode_charset(data: bytes, charset: str | None) -> str:
    """Give the text that a browser shows for these bytes, if it can read them all.

    A charset's label means what it does in a browser, so "latin1" is windows-1252. With
    no label the charset is UTF-8, and a byte-order mark outranks any label.
    """
    codec = resolve_encoding(charset or "utf-8")
    if codec is None:
        raise TreeError(f"the charset {charset!r} is unknown. Correct it.")
    codec, text = html_to_unicode(f"text/html; charset={codec}", data)
    if codec == "utf-8":
        # Our reader names a bad byte, and tells it from a U+FFFD that the text has.
        return decode(data)
    if "\0" in text:
        raise TreeError(f"the file has null bytes: it is not text in {codec.upper()}.")
    readable, bad_byte, _ = text.partition("\N{REPLACEMENT CHARACTER}")
    if bad_byte:
        line = readable.count("\n") + 1
        raise TreeError(
            f"line {line} is not in {codec.upper()}. Save the file as UTF-8."
        )
    return text
