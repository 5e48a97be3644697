"""An .eml file as the text that a mail program shows."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.header import decode_header
from email.message import EmailMessage
from typing import cast

from ..formats.source import decode
from ..trees import TreeError

_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_ENCODED_WORDS = re.compile(r"(?i)(?:=\?[^?\s]+\?[bq]\?[^?]*\?=(?:\s+(?==\?))?)+")


def mail_to_text(data: bytes) -> tuple[str, list[str]]:
    """The main headers, a blank line and the body, and the names of the attachments."""
    bodies, attachments = [], []
    try:
        data = data.removeprefix(BOM_UTF8).lstrip()
        message = message_from_bytes(data, policy=policy.default)
        raw = {name.title(): value for name, value in message.raw_items()}
        headers = [
            f"{name}: {_header(raw[name])}" for name in _HEADERS if raw.get(name)
        ]
        for part in _parts(message):
            if _is_body(part, "plain") or _is_body(part, "html"):
                bodies.append(_body(part).strip("\n"))
            else:
                attachments.append(part.get_filename() or part.get_content_type())
    except TreeError as error:
        raise TreeError(f"in a header or part of the mail, {error}") from None
    except MemoryError:
        raise
    except Exception:
        # The standard library raises errors of many kinds for malformed headers.
        raise TreeError("the mail's headers or parts are malformed.") from None
    return "\n\n".join(filter(None, ["\n".join(headers), *bodies])), attachments


def _header(raw: str) -> str:
    """Not the library's own reading, which has Python's charsets and hides bad bytes."""

    def read(words: re.Match[str]) -> str:
        return "".join(decode(*word) for word in decode_header(words[0]))

    text = decode(raw.encode(errors="surrogateescape"))
    return " ".join(_ENCODED_WORDS.sub(read, text).split())


def _parts(part: EmailMessage) -> list[EmailMessage]:
    """The parts in order. Of several versions of one, plain text is the choice."""
    if part.get_content_maintype() != "multipart":
        return [part]
    if not part.is_multipart():
        raise TreeError("the text is cut off, or lacks the boundary between its parts.")
    parts = [p for own in part.iter_parts() for p in _parts(cast(EmailMessage, own))]
    if part.get_content_subtype() == "alternative" and any(
        _is_body(p, "plain") and _body(p).strip() for p in parts
    ):
        return [p for p in parts if not _is_body(p, "html")]
    return parts


def _is_body(part: EmailMessage, subtype: str) -> bool:
    is_file = part.is_attachment() or part.get_filename()
    return part.get_content_type() == f"text/{subtype}" and not is_file


def _body(part: EmailMessage) -> str:
    data = cast(bytes, part.get_payload(decode=True))
    charset = part.get_content_charset()
    if part.get_content_subtype() == "html":
        from .web import to_markdown

        return to_markdown(decode(data, charset) if charset else data, plain=True)
    text = re.sub(r"\r\n?", "\n", decode(data, charset or "utf-8"))
    if str(part.get_param("format")).lower() == "flowed":
        text = "".join(_unflow(text, str(part.get_param("delsp")).lower() == "yes"))
    return text if text.strip() else ""


def _unflow(text: str, delete_space: bool) -> Iterator[str]:
    """RFC 3676: a line that ends in a space goes on in the next, if quoted as deeply."""
    flowing = None
    for marks, line in re.findall(r"(?m)^(>*) ?(.*)", text):
        if marks != flowing or line in ("", "-- "):
            yield f"\n{marks} " if marks else "\n"
        flowing = marks if line.endswith(" ") and line != "-- " else None
        yield line[:-1] if delete_space and flowing is not None else line
