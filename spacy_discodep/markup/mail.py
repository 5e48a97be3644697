"""Mail as plain text: headers, quoted messages and signatures."""

import re
from itertools import groupby, pairwise
from typing import NamedTuple

from .marks import find_marks
from .outline import HIDDEN, Outline, OutlineBuilder, find_lines

_QUOTE_MARK = re.compile(r"[ \t]*> ?")
_FIELD = re.compile(r"([A-Za-z][\w-]*):(?:\s|$)|(From) \S+ .*\d\d:\d\d", re.I)
_USUAL_FIELDS = {
    "from",
    "to",
    "cc",
    "subject",
    "date",
    "sent",
    "message-id",
    "received",
}
_DIVIDER = re.compile(
    r"-{2,} ?(original message|forwarded (message|by .*?)) ?-{2,}"
    r"|begin forwarded message:",
    re.I,
)
_WROTE = re.compile(r"\b(wrote|writes|schrieb\b.*|a écrit|escribió|escreveu) ?:$")
_FOOTER = re.compile(r"(Sent from my|Get Outlook for) [\w ]{1,25}")
_CLOSING = re.compile(
    r"((best|kind|warm|many|with) )?(regards|wishes|thanks|thank you|cheers|best"
    r"|(yours )?(sincerely|faithfully|truly))[,.!]?",
    re.I,
)
_SIGNATURE_LINES, _SIGNATURE_WORDS = 6, 6


class _Line(NamedTuple):
    start: int
    column: int  # Where its text starts, after the quotation marks read so far.
    text: str


def read_mail(text: str) -> Outline:
    builder = OutlineBuilder(text)
    _read_message(builder, [_Line(a, 0, text[a:b]) for a, b in find_lines(text)])
    return builder.finish()


def _read_message(builder: OutlineBuilder, lines: list[_Line]) -> None:
    runs = [
        (quoted, list(run))
        for quoted, run in groupby(
            lines, lambda line: bool(_QUOTE_MARK.match(line.text))
        )
    ]
    # An earlier message without quotation marks runs to the end. A thread of them is
    # read as a series, not a nest, so that it may have any length.
    is_open, is_first = False, True
    for number, (quoted, run) in enumerate(runs, 1):
        if quoted:
            builder.open("message", run[0].start)
            _read_message(builder, list(map(_unquote, run)))
            builder.close()
            is_first = False
            continue
        intro = _introduction(run) if number < len(runs) else len(run)
        for head, body in _split_at_headers(run[:intro]):
            if head and not is_first:
                if is_open:
                    builder.close()
                builder.open("message", head[0].start)
                is_open = True
            _add_leaf(builder, head)
            signature = _signature(body)
            _add_body(builder, body[:signature])
            _add_leaf(builder, body[signature:])
            is_first &= not any(line.text.strip() for line in body)
        _add_leaf(builder, run[intro:])
    if is_open:
        builder.close()


def _unquote(line: _Line) -> _Line:
    width = mark.end() if (mark := _QUOTE_MARK.match(line.text)) else 0
    return _Line(line.start, line.column + width, line.text[width:])


def _introduction(lines: list[_Line]) -> int:
    """Where "On Monday, Ann wrote:" starts, if it ends the lines. It may be wrapped."""
    last = max((i for i, line in enumerate(lines) if line.text.strip()), default=None)
    if last is None or not _WROTE.search(lines[last].text.strip()[-200:]):
        return len(lines)
    opens = [line.text.startswith("On ") for line in lines[max(0, last - 1) : last + 1]]
    return last - (opens == [True, False])


def _split_at_headers(lines: list[_Line]) -> list[tuple[list[_Line], list[_Line]]]:
    """The headers and the body of each message. The first may have no headers."""
    parts: list[tuple[list[_Line], list[_Line]]] = [([], [])]
    i = 0
    while i < len(lines):
        head, body = parts[-1]
        end, fields = _fields(lines, i)
        # Within a body it takes a sender: "Date:" and "Subject:" may be an invitation's.
        usual = fields & _USUAL_FIELDS
        is_head = "from" in usual and len(usual) > 1 if head or body else usual
        if is_head or _DIVIDER.fullmatch(lines[i].text.strip()):
            parts.append((lines[i:end], []))
        elif body or lines[i].text.strip():
            body += lines[i:end]
        i = end
    return parts


def _fields(lines: list[_Line], start: int) -> tuple[int, set[str]]:
    """The end of the header fields that start at a line, and their names."""
    names: set[str] = set()
    for end in range(start, len(lines)):
        text = lines[end].text
        if field := _FIELD.match(text):
            names.add((field[1] or field[2]).lower())
        elif not (names and text[:1].isspace() and text.strip()):
            return max(end, start + 1), names
    return len(lines), names


def _signature(lines: list[_Line]) -> int:
    """Where the signature starts: at "-- ", or at a closing with only short lines after."""
    texts = [line.text.strip() for line in lines]
    start = texts.index("--") if "--" in texts else len(lines)
    filled = [i for i in range(start) if texts[i]]
    if filled and _FOOTER.fullmatch(texts[filled[-1]]):
        start = filled.pop()
    # The first line is never the closing: "Thanks!" may be the whole reply.
    for i in reversed(filled[1:][-_SIGNATURE_LINES:]):
        if _CLOSING.fullmatch(texts[i]):
            return i
        words = texts[i].split()
        is_sentence = len(words) > 2 and texts[i][-1] in ".?!" and words[-1].islower()
        if is_sentence or len(words) > _SIGNATURE_WORDS:
            break
    return start


def _add_leaf(builder: OutlineBuilder, lines: list[_Line]) -> None:
    if filled := [line for line in lines if line.text.strip()]:
        builder.add("other", filled[0].start)


def _add_body(builder: OutlineBuilder, lines: list[_Line]) -> None:
    for is_filled, group in groupby(lines, lambda line: bool(line.text.strip())):
        if is_filled:
            _add_paragraph(builder, list(group))


def _add_paragraph(builder: OutlineBuilder, lines: list[_Line]) -> None:
    """Add a paragraph, and as a list any lines of it that have a list's marks."""
    start = lines[0].start
    pieces: list[str] = []
    end = start
    for line in lines:
        pieces += ["\n".rjust(line.start - end) if pieces else "", HIDDEN * line.column]
        pieces.append(line.text)
        end = line.start + line.column + len(line.text)
    visible = "".join(pieces)
    if not any(map(str.isalnum, visible)) and len(visible.strip()) > 9:
        builder.add("other", start)  # A rule.
        return
    kind = "quote" if builder.group else "paragraph"
    items = [
        (visible.rfind("\n", 0, mark) + 1, text) for mark, text in find_marks(visible)
    ]
    if not items or items[0][0]:
        builder.add(kind, start, visible[: items[0][0]] if items else visible)
    if not items:
        return
    builder.open("list", start + items[0][0])
    for (first, text), (last, _) in pairwise([*items, (len(visible), 0)]):
        content = HIDDEN * (text - first) + visible[text:last]
        builder.add("quote" if kind == "quote" else "item", start + first, content)
    builder.close()
