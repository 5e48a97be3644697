"""Reading an .eml file as the text that a mail program shows."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.header import decode_header
from email.message import EmailMessage
from typing import cast

from ..formats.source import decode
from ..trees import TreeError
from .charsets import decode_charset

_SHOWN_HEADERS = ("From", "To", "Cc", "Date", "Subject")
# A run of the encoded words of RFC 2047.
_ENCODED_WORDS = re.compile(
    r"""(?:
        =\? [^?\s]+ \? [bq] \? [^?]* \?=    # =?utf-8?q?caf=C3=A9?=
        (?: \s+ (?= =\? ) )?                # The space between two, which is not shown
    )+""",
    re.IGNORECASE | re.VERBOSE,
)
_SIGNATURE_LINE = "-- "


def mail_to_text(data: bytes) -> tuple[str, list[str]]:
    """Give the text of a mail, and the names of its attachments.

    The text is the main headers, a blank line, and the body.
    """
    bodies, attachments = [], []
    try:
        data = data.removeprefix(BOM_UTF8).lstrip()
        message = message_from_bytes(data, policy=policy.default)
        headers = _read_headers(message)
        for part in _shown_parts(message):
            if _is_body(part, "plain") or _is_body(part, "html"):
                bodies.append(_read_body(part).strip("\n"))
            else:
                attachments.append(part.get_filename() or part.get_content_type())
    except TreeError as error:
        raise TreeError(f"in a header or part of the mail, {error}") from None
    except MemoryError:
        raise
    except Exception:
        # The standard library raises errors of many kinds for malformed headers.
        raise TreeError("the mail's headers or parts are malformed.") from None
    return "\n\n".join(text for text in [headers, *bodies] if text), attachments


def _read_headers(message: EmailMessage) -> str:
    """Give the headers that a mail program shows, one on each line."""
    raw = {name.title(): value for name, value in message.raw_items()}
    return "\n".join(
        f"{name}: {_decode_header(raw[name])}"
        for name in _SHOWN_HEADERS
        if raw.get(name)
    )


def _decode_header(raw: str) -> str:
    """Give a header's value as one line of text.

    The library's own reading would use Python's charsets, and hide bad bytes.
    """

    def decode_words(words: re.Match[str]) -> str:
        return "".join(
            decode_charset(data, charset) for data, charset in decode_header(words[0])
        )

    text = decode(raw.encode(errors="surrogateescape"))
    return " ".join(_ENCODED_WORDS.sub(decode_words, text).split())


def _shown_parts(message: EmailMessage) -> list[EmailMessage]:
    """List a message's parts in order. Of several versions of one, take the plain text."""
    if message.get_content_maintype() != "multipart":
        return [message]
    if not message.is_multipart():
        raise TreeError("the text is cut off, or lacks the boundary between its parts.")
    parts = []
    for child in message.iter_parts():
        parts += _shown_parts(cast(EmailMessage, child))
    if message.get_content_subtype() == "alternative" and any(
        _is_body(part, "plain") and _read_body(part).strip() for part in parts
    ):
        return [part for part in parts if not _is_body(part, "html")]
    return parts


def _is_body(part: EmailMessage, subtype: str) -> bool:
    is_file = part.is_attachment() or part.get_filename()
    return part.get_content_type() == f"text/{subtype}" and not is_file


def _read_body(part: EmailMessage) -> str:
    """Give the text of a part that is plain text or HTML."""
    data = cast(bytes, part.get_payload(decode=True))
    charset = part.get_content_charset()
    if part.get_content_subtype() == "html":
        # Imported here, since its libraries are slow to load and most mail needs none.
        from .web import to_markdown

        # Where the mail names no charset, the page may declare one.
        page = decode_charset(data, charset) if charset else data
        return to_markdown(page, plain=True)
    text = re.sub(r"\r\n?", "\n", decode_charset(data, charset))
    if str(part.get_param("format")).lower() == "flowed":
        delete_space = str(part.get_param("delsp")).lower() == "yes"
        text = "".join(_unflow(text, delete_space))
    return text if text.strip() else ""


def _unflow(text: str, delete_space: bool) -> Iterator[str]:
    """Give the pieces of a text in the flowed format (RFC 3676), with its lines joined.

    A line that ends in a space goes on in the next, if that is quoted as deeply.

    Args:
        delete_space: Whether that space is only a mark, and no part of the text.
    """
    open_quote_marks = None  # Those of the line before, if it goes on.
    for quote_marks, line in re.findall(r"(?m)^(>*) ?(.*)", text):
        if quote_marks != open_quote_marks or line in ("", _SIGNATURE_LINE):
            yield f"\n{quote_marks} " if quote_marks else "\n"
        goes_on = line.endswith(" ") and line != _SIGNATURE_LINE
        open_quote_marks = quote_marks if goes_on else None
        yield line[:-1] if goes_on and delete_space else line
