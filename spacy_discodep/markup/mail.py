"""Mail as plain text: headers, quoted messages and signatures."""

import re
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from . import mail_cues as cues
from .marks import find_marks
from .outline import HIDDEN, Outline, OutlineBuilder, find_lines

_QUOTE_MARK = re.compile(r"[ \t]*> ?")
_OWN_FIELD = re.compile(r"[A-Za-z][\w-]*:(\s|$)|From \S+ .*:\d\d:\d\d |\s+\S")
_USUAL_FIELD = re.compile(r"(?i)from |(from|to|cc|subject|date|message-id|received):")
_MAX_HEADER_LINES = 20


class _Line(NamedTuple):
    start: int
    column: int  # Where its text starts, after the quotation marks read so far.
    text: str


def read_mail(text: str) -> Outline:
    builder = OutlineBuilder(text)
    _read_message(builder, [_Line(a, 0, text[a:b]) for a, b in find_lines(text)])
    return builder.finish()


def _read_message(builder: OutlineBuilder, lines: list[_Line]) -> None:
    # An earlier message without quotation marks runs to the end. A thread of them is
    # read as a series, not a nest, so that it may have any length.
    is_open = False
    roles = _find_roles(lines, is_quoted=builder.group is not None)
    for role, group in groupby(zip(roles, lines, strict=True), lambda pair: pair[0]):
        run = [line for _, line in group]
        if role == "quoted":
            builder.open("message", run[0].start)
            _read_message(builder, list(map(_unquote, run)))
            builder.close()
        elif role == "body":
            _add_body(builder, run)
        else:
            if role == "earlier":
                if is_open:
                    builder.close()
                builder.open("message", run[0].start)
                is_open = True
            builder.add("other", run[0].start)
    if is_open:
        builder.close()


def _unquote(line: _Line) -> _Line:
    width = mark.end() if (mark := _QUOTE_MARK.match(line.text)) else 0
    return _Line(line.start, line.column + width, line.text[width:])


def _find_roles(lines: list[_Line], is_quoted: bool) -> list[str]:
    """Each line is "quoted", "body", a "leaf", or the head of an "earlier" message."""
    texts = [line.text.strip() for line in lines]

    first = next((i for i, text in enumerate(texts) if text), 0)
    own = list(takewhile(lambda line: _OWN_FIELD.match(line.text), lines[first:]))
    has_headers = any(_USUAL_FIELD.match(line.text) for line in own)
    roles = ["body"] * first + ["leaf"] * (len(own) if has_headers else 0)
    while (i := len(roles)) < len(lines):
        ahead = texts[i : i + _MAX_HEADER_LINES]
        if _QUOTE_MARK.match(lines[i].text):
            roles.append("quoted")
        elif not texts[i]:
            roles.append("earlier" if roles[-1:] == ["earlier"] else "body")
        elif count := cues.count_headers(ahead) or cues.count_attribution(ahead):
            is_leaf = cues.opens_quotation(ahead[count:]) or (is_quoted and i == first)
            roles += ["leaf" if is_leaf else "earlier"] * count
        else:
            roles.append("body")
    return roles


def _add_body(builder: OutlineBuilder, lines: list[_Line]) -> None:
    texts = [line.text.strip() for line in lines]
    unread, after_leaf = cues.find_signatures_and_rules(texts), False
    runs = groupby(range(len(lines)), lambda i: (bool(texts[i]), i in unread))
    for (is_filled, is_leaf), group in runs:
        if not is_filled:
            continue
        own = list(group)
        text = "\n".join(texts[i] for i in own)
        if not (is_leaf or cues.is_notice(text, after_leaf)):
            _add_paragraph(builder, [lines[i] for i in own])
            after_leaf = False
        elif not after_leaf:
            builder.add("other", lines[own[0]].start)
            after_leaf = True


def _add_paragraph(builder: OutlineBuilder, lines: list[_Line]) -> None:
    """Add a paragraph, and as a list any lines of it that have a list's marks."""
    start, ends = lines[0].start, [line.start for line in lines[1:]]
    visible = "".join(
        (HIDDEN * line.column + line.text).ljust(end - line.start - 1) + "\n"
        for line, end in zip(lines, [*ends, 0], strict=True)
    )[:-1]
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
