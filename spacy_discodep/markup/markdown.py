"""CommonMark, with tables, front matter and MkDocs' admonitions."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from markdown_it import MarkdownIt, rules_inline
from markdown_it.helpers import parseLinkLabel
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin

from .outline import HIDDEN, MAX_DEPTH, Outline, OutlineBuilder, find_lines

_GROUPS = {
    "bullet_list": "list",
    "ordered_list": "list",
    "list_item": "entry",
    "blockquote": "quotation",
}
_LEAVES = {
    "fence": "code",
    "code_block": "code",
    "table_open": "table",
    "html_block": "other",
    "hr": "other",
    "definition": "other",
}
_PROSE_IN = {None: "paragraph", "entry": "item", "quotation": "quote"}

# YAML or TOML. A rule with a blank line after it is only a rule.
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?![ \t]*\n).*?^(\1|\.\.\.)[ \t]*$", re.S | re.M
)
# Site generators fill these in before the Markdown is read.
_TEMPLATE = r"\{[{%][^{}\n]*[%}]\}"
_TEMPLATE_AS_URL = re.compile(rf"(?<=\]\(){_TEMPLATE}")
_NO_WORDS = re.compile(rf"(?:{_TEMPLATE}|\W)*+")
_TAB = re.compile(r'^([ \t]*)===(?= "[^"]*"\s*$)')
_TITLE = re.compile(r'[\w -]*"(.*)"$|[\w-]+$|(.*)')
_HEADING_ID = re.compile(r"(?:\{ ?[#.:][^{}]*\}|¶[\ufeff\s]*+)$")
# What a reader sees of a tag, in the marks of plain text.
_TAGS = {"<br": " ", "<sup": "^", "<sub": "_"} | {
    opening + name: "~~" for opening in ("<", "</") for name in ("del", "s", "strike")
}

InlineRule = Callable[[StateInline, bool], bool]


def read_markdown(text: str) -> Outline:
    ranges = find_lines(text)
    lines = [_prepare(text[a:b].replace("\0", "\ufffd")) for a, b in ranges]
    starts = [start for start, _ in ranges]
    builder = OutlineBuilder(text)
    source = "\n".join(lines)
    if front := _FRONT_MATTER.match(source):
        builder.add("other", 0)
        source = "\n" * front[0].count("\n") + source[front.end() :]
    env: dict[str, Any] = {}
    tokens = _parser().parse(source, env)
    opened = None  # Where groups start that have no block yet: their marks go to it.
    for i, token in enumerate(tokens):
        group = _GROUPS.get(token.type.rpartition("_")[0])
        if group and token.nesting < 0:
            if opened is not None:
                builder.add("other", opened)
            builder.close()
            opened = None
        if token.map is None:
            continue
        start = starts[token.map[0]] if opened is None else opened
        if group:
            builder.open(group, starts[token.map[0]])
            opened = start
        elif token.type in _LEAVES:
            builder.add(_LEAVES[token.type], start)
            opened = None
        elif token.type == "admonition_open":
            # Its title, if it has more than a type, is a paragraph.
            title = _TITLE.sub(r"\1\2", token.info.strip(), count=1)
            offset = starts[token.map[0]] + lines[token.map[0]].rfind(title)
            builder.add(
                _PROSE_IN[builder.group], start, HIDDEN * (offset - start) + title
            )
            opened = None
        elif token.type in ("paragraph_open", "heading_open"):
            content = _align(token, tokens[i + 1], lines, starts, start)
            _add_prose(builder, token, start, content, env)
            opened = None
    return builder.finish()


def _prepare(line: str) -> str:
    """Make MkDocs' tab an admonition, and a template that stands for a URL one word."""
    line = _TAB.sub(r"\1!!!", line)
    return _TEMPLATE_AS_URL.sub(lambda match: "x" * len(match[0]), line)


def _align(
    block: Token, inline: Token, lines: list[str], starts: list[int], start: int
) -> str:
    """A block's content at its offsets from `start`, with spaces for the lines' marks.

    markdown-it says only which lines a block has, and gives their content without marks.
    """
    assert inline.map is not None
    pieces: list[str] = []
    end = start
    for number, content in enumerate(inline.content.split("\n"), inline.map[0]):
        line, content = lines[number], content.lstrip(" \t")
        if block.markup.startswith("#"):
            column = line.find(content, line.index(block.markup) + len(block.markup))
        else:
            column = line.rfind(content)
        gap = starts[number] + column - end
        pieces += [("\n" if pieces else "").ljust(gap), content]
        end += gap + len(content)
    return "".join(pieces)


def _add_prose(
    builder: OutlineBuilder, block: Token, start: int, content: str, env: dict[str, Any]
) -> None:
    visible = list(re.sub(r"(?m)^ +", lambda marks: HIDDEN * len(marks[0]), content))
    has_media = False
    for token in _parser().inline.parse(content, _parser(), env, []):
        if "range" not in token.meta:
            continue
        first, last = token.meta["range"]
        if token.type == "link_close":
            for mark in (first, *range(token.meta.get("text_end", last - 1), last)):
                visible[mark] = HIDDEN
        elif token.type == "code_inline":
            for tick in range(len(token.markup)):
                visible[first + tick] = visible[last - 1 - tick] = HIDDEN
        else:
            visible[first:last] = _stands_for(token).ljust(last - first, HIDDEN)
        has_media |= token.type in ("image", "html_inline")
        builder.keep_whole(start + first, start + last)
    text = "".join(visible)
    if (has_media or "{" in text) and _NO_WORDS.fullmatch(text):
        text = ""
    if block.type == "heading_open":
        text = _HEADING_ID.sub(lambda id: HIDDEN * len(id[0]), text)
        builder.add("heading", start, text, level=int(block.tag[1]))
    else:
        builder.add(_PROSE_IN[builder.group], start, text)


def _stands_for(token: Token) -> str:
    """What a reader sees of an escape, an entity, an emphasis mark, an image or a tag."""
    if token.type == "hardbreak":
        return "\n"
    if token.type == "html_inline":
        return _TAGS.get(re.split(r"\s|/?>", token.content.lower())[0], "")
    return "" if token.type == "image" else token.content


def _with_range(rule: InlineRule) -> InlineRule:
    """Have a rule note where its token lies, which markdown-it does not."""

    def noting(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if rule is rules_inline.emphasis.tokenize:
            for offset in range(start, state.pos):  # It makes a token of each mark.
                state.tokens[offset - state.pos].meta["range"] = offset, offset + 1
        elif len(state.tokens) > count:
            meta = state.tokens[-1].meta
            meta["range"] = start, state.pos
            if rule is rules_inline.link:
                meta["text_end"] = parseLinkLabel(state, start)
        return True

    return noting


@cache
def _parser() -> MarkdownIt:
    # It drops what lies past maxNesting, so that is past our limit. A list counts twice.
    options = {"maxNesting": 2 * MAX_DEPTH + 2, "inline_definitions": True}
    parser: Any = MarkdownIt("commonmark", options).enable("table").use(admon_plugin)
    # Nothing is rendered, so no URL needs cleaning or refusing.
    parser.validateLink, parser.normalizeLink = (lambda url: True), str
    parser.core.ruler.enableOnly(["block"])
    parser.inline.ruler2.disable("fragments_join")
    rules = parser.inline.ruler.getRules("")
    for name, rule in zip(parser.inline.ruler.get_active_rules(), rules, strict=True):
        if name not in ("text", "newline"):
            parser.inline.ruler.at(name, _with_range(rule))
    # Rules are compiled on first use, which two threads must not both be in.
    parser.inline.parse(".", parser, {}, parser.parse("."))
    return parser
