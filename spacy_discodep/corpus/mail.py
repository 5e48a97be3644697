"""An .eml file as the text that a mail program shows."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage
from typing import cast

from ..trees import TreeError

_HEADERS = ("From", "To", "Cc", "Date", "Subject")


def read_mail(data: bytes) -> tuple[str, list[str]]:
    """The main headers, a blank line and the body, and the names of the attachments."""
    bodies, attachments = [], []
    try:
        data = data.removeprefix(BOM_UTF8).lstrip()
        message = message_from_bytes(data, policy=policy.default)
        headers = [f"{name}: {message[name]}" for name in _HEADERS if message[name]]
        for part in _parts(message):
            if _is_body(part, "plain") or _is_body(part, "html"):
                bodies.append(_decode(part).strip("\n"))
            else:
                attachments.append(part.get_filename() or part.get_content_type())
    except (AttributeError, IndexError, RecursionError):
        # The standard library raises these for some malformed headers.
        raise TreeError("the mail's headers or parts are malformed.") from None
    return "\n\n".join(filter(None, ["\n".join(headers), *bodies])), attachments


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """The parts in order. Of several versions of one, plain text is the choice."""
    if part.get_content_maintype() != "multipart":
        yield part
        return
    if not part.is_multipart():
        raise TreeError("the mail is cut off, or lacks the boundary between its parts.")
    parts = [p for own in part.iter_parts() for p in _parts(cast(EmailMessage, own))]
    if part.get_content_subtype() == "alternative" and any(
        _is_body(p, "plain") and str(p.get_payload()).strip() for p in parts
    ):
        parts = [p for p in parts if not _is_body(p, "html")]
    yield from parts


def _is_body(part: EmailMessage, subtype: str) -> bool:
    is_file = part.is_attachment() or part.get_filename()
    return part.get_content_type() == f"text/{subtype}" and not is_file


def _decode(part: EmailMessage) -> str:
    charset = part.get_content_charset("utf-8")
    try:
        # Not get_content, which replaces what it can't decode.
        text = cast(bytes, part.get_payload(decode=True)).decode(charset)
    except (LookupError, UnicodeError):
        raise TreeError(
            f"the body can't be decoded as {charset}. Correct the mail's charset."
        ) from None
    if part.get_content_subtype() == "html":
        from .web import to_markdown

        return to_markdown(text, plain=True)
    return text.replace("\r\n", "\n").replace("\r", "\n")
