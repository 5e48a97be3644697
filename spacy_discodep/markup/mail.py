"""Mail as plain text: its headers, quoted messages and signatures."""

import re
from enum import Enum, auto
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from . import mail_cues as cues
from .marks import find_marks
from .outline import HIDDEN, Outline, OutlineBuilder, find_lines

_QUOTE_MARK = re.compile(r"[ \t]*> ?")
# A line of the headers that open a mail.
_HEADER_LINE = re.compile(
    r"""
      [A-Za-z][\w-]*: (\s|$)                # Subject: Lunch
    | From [ ]\S+[ ] .* :\d\d:\d\d[ ]       # The first line of a mail in an mbox file
    | \s+\S                                 # A value that is wrapped
    """,
    re.VERBOSE,
)
# Without one of these, lines such as "Note: it rains" are not headers.
_USUAL_FIELD = re.compile(r"(?i)from |(from|to|cc|subject|date|message-id|received):")
# How far to look ahead for an earlier message's headers. It keeps reading linear.
_MAX_HEADER_LINES = 20


class _Line(NamedTuple):
    """A line of a message.

    start: the offset of the whole line, with any quotation marks.
    column: where its text starts, after the quotation marks that were read so far.
    """

    start: int
    column: int
    text: str


class _Role(Enum):
    """What a line is to the message that it is in."""

    BODY = auto()
    QUOTED = auto()  # It starts with ">".
    HEADER = auto()  # It is a header, or a line such as "Ann wrote:" before ">" lines.
    EARLIER_HEADER = auto()  # It opens an earlier message that has no ">" marks.


def read_mail(text: str) -> Outline:
    """Find a mail's blocks. Headers and signatures are leaves, and quoted mail a group."""
    builder = OutlineBuilder(text)
    lines = [_Line(start, 0, text[start:end]) for start, end in find_lines(text)]
    _read_message(builder, lines)
    return builder.finish()


def _read_message(builder: OutlineBuilder, lines: list[_Line]) -> None:
    """Add the blocks of a message, and of the messages that it quotes."""
    # An earlier message without quotation marks runs to the end. A thread of them is
    # read as a series, not a nest, so that it may have any length.
    in_earlier_message = False
    roles = _find_roles(lines, is_quoted=builder.group is not None)
    for role, pairs in groupby(zip(roles, lines, strict=True), lambda pair: pair[0]):
        run = [line for _, line in pairs]
        if role is _Role.BODY:
            _add_body(builder, run)
        elif role is _Role.QUOTED:
            builder.open("message", run[0].start)
            _read_message(builder, [_unquote(line) for line in run])
            builder.close()
        elif role is _Role.HEADER:
            builder.add("other", run[0].start)
        else:
            if in_earlier_message:
                builder.close()
            builder.open("message", run[0].start)
            builder.add("other", run[0].start)
            in_earlier_message = True
    if in_earlier_message:
        builder.close()


def _unquote(line: _Line) -> _Line:
    """Take one ">" off the start of a line."""
    mark = _QUOTE_MARK.match(line.text)
    width = mark.end() if mark else 0
    return _Line(line.start, line.column + width, line.text[width:])


def _find_roles(lines: list[_Line], is_quoted: bool) -> list[_Role]:
    """Give the role of each line of a message.

    is_quoted: whether the message is inside another, so that its headers open no new one.
    """
    texts = [line.text.strip() for line in lines]
    first_filled = next((i for i, text in enumerate(texts) if text), 0)
    roles = [_Role.BODY] * first_filled
    headers = list(
        takewhile(lambda line: _HEADER_LINE.match(line.text), lines[first_filled:])
    )
    if any(_USUAL_FIELD.match(line.text) for line in headers):
        roles += [_Role.HEADER] * len(headers)

    while len(roles) < len(lines):
        i = len(roles)
        ahead = texts[i : i + _MAX_HEADER_LINES]
        if _QUOTE_MARK.match(lines[i].text):
            roles.append(_Role.QUOTED)
        elif not texts[i]:
            # A blank line doesn't part "Forwarded message" from the headers under it.
            follows_header = bool(roles) and roles[-1] is _Role.EARLIER_HEADER
            roles.append(_Role.EARLIER_HEADER if follows_header else _Role.BODY)
        elif count := cues.count_headers(ahead) or cues.count_attribution(ahead):
            if cues.opens_quotation(ahead[count:]) or (is_quoted and i == first_filled):
                roles += [_Role.HEADER] * count
            else:
                roles += [_Role.EARLIER_HEADER] * count
        else:
            roles.append(_Role.BODY)
    return roles


def _add_body(builder: OutlineBuilder, lines: list[_Line]) -> None:
    """Add a body's paragraphs. A signature and the notices after it make one leaf."""
    texts = [line.text.strip() for line in lines]
    not_prose = cues.find_signatures_and_rules(texts)
    after_leaf = False
    runs = groupby(range(len(lines)), lambda i: (bool(texts[i]), i in not_prose))
    for (is_filled, is_leaf), numbers in runs:
        if not is_filled:
            continue
        paragraph = [lines[i] for i in numbers]
        text = "\n".join(line.text.strip() for line in paragraph)
        if not (is_leaf or cues.is_notice(text, is_set_off=after_leaf)):
            _add_paragraph(builder, paragraph)
            after_leaf = False
        elif not after_leaf:
            builder.add("other", paragraph[0].start)
            after_leaf = True


def _add_paragraph(builder: OutlineBuilder, lines: list[_Line]) -> None:
    """Add a paragraph, and as a list any lines of it that have a list's marks."""
    start = lines[0].start
    visible = _without_quote_marks(lines)
    is_quoted = builder.group is not None
    marks = find_marks(visible)
    item_starts = [visible.rfind("\n", 0, mark) + 1 for mark, _ in marks]

    lead_in = visible[: item_starts[0]] if marks else visible
    if lead_in:
        builder.add("quote" if is_quoted else "paragraph", start, lead_in)
    if marks:
        builder.open("list", start + item_starts[0])
        items = pairwise([*item_starts, len(visible)])
        for (first, end), (_, words_start) in zip(items, marks, strict=True):
            content = HIDDEN * (words_start - first) + visible[words_start:end]
            builder.add("quote" if is_quoted else "item", start + first, content)
        builder.close()


def _without_quote_marks(lines: list[_Line]) -> str:
    """Join lines so that each character keeps its offset, with HIDDEN for their ">" marks."""
    texts = [HIDDEN * line.column + line.text for line in lines]
    for i, (line, following) in enumerate(pairwise(lines)):
        # A line may have ended in two characters.
        texts[i] = texts[i].ljust(following.start - line.start - 1)
    return "\n".join(texts)
