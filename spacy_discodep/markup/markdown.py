"""CommonMark, with tables, front matter and MkDocs' admonitions.

markdown-it does the parsing. It says which lines a block has, but not where anything lies
within a line, so most of this module recovers the offsets.
"""

import re
from collections.abc import Callable
from functools import cache

from markdown_it import MarkdownIt, rules_inline
from markdown_it.helpers import parseLinkLabel
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType
from mdit_py_plugins.admon import admon_plugin

from .outline import HIDDEN, MAX_DEPTH, Outline, OutlineBuilder, find_lines

# Our kinds of block, by the types of markdown-it's tokens.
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
# The kind of a paragraph, by that of the group that it is in.
_PROSE_IN = {None: "paragraph", "entry": "item", "quotation": "quote"}

# YAML or TOML. A rule with a blank line after it is only a rule.
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n(?![ \t]*\n).*?^(\1|\.\.\.)[ \t]*$", re.S | re.M
)
# Site generators fill these in before the Markdown is read.
_TEMPLATE = r"\{[{%][^{}\n]*[%}]\}"
_TEMPLATE_AS_URL = re.compile(rf"(?<=\]\(){_TEMPLATE}")
_NO_WORDS = re.compile(rf"(?:{_TEMPLATE}|\W)*+")
# A tab of MkDocs: === "Linux"
_TAB = re.compile(r'^([ \t]*)===(?= "[^"]*"\s*$)')
# What follows the "!!!" of an admonition.
_ADMONITION = re.compile(
    r"""
      [\w -]* "(?P<quoted_title>.*)" $      # warning "Back up first"
    | [\w-]+ $                              # warning
    | (?P<title>.*)                         # Back up first
    """,
    re.VERBOSE,
)
# What a site generator puts after a heading: "{#setup}" or a permalink's "¶".
_HEADING_ID = re.compile(r"(?:\{ ?[#.:][^{}]*\}|¶[\ufeff\s]*+)$")
# What a reader sees of a tag, in the marks of plain text.
_TAGS = {
    "<br": " ",
    "<sup": "^",
    "<sub": "_",
    **dict.fromkeys(["<del", "</del", "<s", "</s", "<strike", "</strike"], "~~"),
}

InlineRule = Callable[[StateInline, bool], bool]


def read_markdown(text: str) -> Outline:
    """Find the blocks of a Markdown text, and hide its markup."""
    ranges = find_lines(text)
    lines = [_prepare(text[start:end]) for start, end in ranges]
    line_starts = [start for start, _ in ranges]
    builder = OutlineBuilder(text)
    source = "\n".join(lines)
    if front_matter := _FRONT_MATTER.match(source):
        builder.add("other", 0)
        # Blank lines take its place, so that the other lines keep their numbers.
        source = "\n" * front_matter[0].count("\n") + source[front_matter.end() :]
    env: EnvType = {}  # markdown-it keeps the definitions of links here.
    tokens = _parser().parse(source, env)

    # The start of the groups that have no block yet. Their marks go to their first block.
    pending: int | None = None
    for i, token in enumerate(tokens):
        group = _GROUPS.get(token.type.rpartition("_")[0])
        if group and token.type.endswith("_close"):
            if pending is not None:  # The group is empty.
                builder.add("other", pending)
            builder.close()
            pending = None
        if token.map is None:
            continue
        line_number = token.map[0]
        line_start = line_starts[line_number]
        start = line_start if pending is None else pending
        if group:
            builder.open(group, line_start)
            pending = start
        elif token.type in _LEAVES:
            builder.add(_LEAVES[token.type], start)
            pending = None
        elif token.type == "admonition_open":
            # Its title, if it has more than a type, is a paragraph.
            title = _admonition_title(token)
            title_start = line_start + lines[line_number].rfind(title)
            visible = HIDDEN * (title_start - start) + title
            builder.add(_PROSE_IN[builder.group], start, visible)
            pending = None
        elif token.type in ("paragraph_open", "heading_open"):
            content = _align(token, tokens[i + 1], lines, line_starts, start)
            _add_prose(builder, token, start, content, env)
            pending = None
    return builder.finish()


def _prepare(line: str) -> str:
    """Give a line of the same length that markdown-it reads as its author meant it.

    A tab of MkDocs becomes an admonition, and a template that stands for a URL one word.
    """
    line = line.replace(
        "\0", "\ufffd"
    )  # As markdown-it does, so that its text matches.
    line = _TAB.sub(r"\1!!!", line)
    return _TEMPLATE_AS_URL.sub(lambda template: "x" * len(template[0]), line)


def _admonition_title(token: Token) -> str:
    match = _ADMONITION.match(token.info.strip())
    return (match["quoted_title"] or match["title"] or "") if match else ""


def _align(
    block: Token, inline: Token, lines: list[str], line_starts: list[int], start: int
) -> str:
    """Give a block's content at its offsets from `start`, with spaces for the lines' marks.

    block, inline: the token that opens a paragraph or a heading, and that of its content.
    """
    assert inline.map is not None
    pieces: list[str] = []
    end = start
    for number, content in enumerate(inline.content.split("\n"), inline.map[0]):
        line = lines[number]
        content = content.lstrip(" \t")
        if block.markup.startswith("#"):  # A heading may have marks after it too.
            column = line.find(content, line.index(block.markup) + len(block.markup))
        else:
            column = line.rfind(content)
        gap = line_starts[number] + column - end
        line_end = "\n" if pieces else ""
        pieces += [line_end.ljust(gap), content]
        end += gap + len(content)
    return "".join(pieces)


def _add_prose(
    builder: OutlineBuilder, block: Token, start: int, content: str, env: EnvType
) -> None:
    """Add a paragraph or a heading, with its inline markup hidden and kept whole."""
    characters = list(re.sub(r"(?m)^ +", _hidden, content))
    has_media = False
    for token in _parser().inline.parse(content, _parser(), env, []):
        if "range" in token.meta:
            _hide_markup(characters, token)
            has_media = has_media or token.type in ("image", "html_inline")
            first, last = token.meta["range"]
            builder.keep_whole(start + first, start + last)
    visible = "".join(characters)
    # A row of badges, or a template by itself, is no prose.
    if (has_media or "{" in visible) and _NO_WORDS.fullmatch(visible):
        visible = ""
    if block.type == "heading_open":
        level = int(block.tag.removeprefix("h"))
        builder.add("heading", start, _HEADING_ID.sub(_hidden, visible), level)
    else:
        builder.add(_PROSE_IN[builder.group], start, visible)


def _hidden(match: re.Match[str]) -> str:
    return HIDDEN * len(match[0])


def _hide_markup(characters: list[str], token: Token) -> None:
    """Put HIDDEN in place of an inline token's marks, among the characters of its block."""
    start, end = token.meta["range"]
    if token.type == "link_close":  # Of "[text](url)" and "<url>", the inside stays.
        text_end = token.meta.get("text_end", end - 1)
        characters[start] = HIDDEN
        characters[text_end:end] = HIDDEN * (end - text_end)
    elif token.type == "code_inline":
        ticks = len(token.markup)
        characters[start : start + ticks] = HIDDEN * ticks
        characters[end - ticks : end] = HIDDEN * ticks
    else:
        characters[start:end] = _stands_for(token).ljust(end - start, HIDDEN)


def _stands_for(token: Token) -> str:
    """Give what a reader sees of an escape, an entity, an emphasis mark, an image or a tag."""
    if token.type == "hardbreak":
        return "\n"
    if token.type == "html_inline":
        tag = re.split(r"\s|/?>", token.content.lower())[0]
        return _TAGS.get(tag, "")
    return "" if token.type == "image" else token.content


def _with_range(rule: InlineRule) -> InlineRule:
    """Wrap an inline rule so that it notes where its token lies, as `meta["range"]`."""

    def noting_range(state: StateInline, silent: bool) -> bool:
        start = state.pos
        tokens_before = len(state.tokens)
        if not rule(state, silent):
            return False
        if rule is rules_inline.emphasis.tokenize:
            marks = state.tokens[start - state.pos :]  # It makes a token of each mark.
            for offset, mark in enumerate(marks, start):
                mark.meta["range"] = offset, offset + 1
        elif len(state.tokens) > tokens_before:
            meta = state.tokens[-1].meta
            meta["range"] = start, state.pos
            if rule is rules_inline.link:
                meta["text_end"] = parseLinkLabel(state, start)
        return True

    return noting_range


@cache
def _parser() -> MarkdownIt:
    """Make the one parser. Its `parse` finds only blocks, and its `inline` notes ranges."""
    # It drops what lies past maxNesting, so that is past our limit. A list counts twice.
    options = {"maxNesting": 2 * MAX_DEPTH + 2, "inline_definitions": True}
    parser = MarkdownIt("commonmark", options).enable("table").use(admon_plugin)
    # Nothing is rendered, so no URL needs cleaning or refusing.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    parser.normalizeLink = lambda url: url  # type: ignore[method-assign]
    parser.core.ruler.enableOnly(["block"])
    # Joining runs of text would lose the ranges of the emphasis marks among them.
    parser.inline.ruler2.disable("fragments_join")
    rules = parser.inline.ruler.getRules("")
    for name, rule in zip(parser.inline.ruler.get_active_rules(), rules, strict=True):
        if name not in ("text", "newline"):
            parser.inline.ruler.at(name, _with_range(rule))
    # Rules are compiled on first use, which two threads must not both be in.
    parser.inline.parse(".", parser, {}, parser.parse("."))
    return parser
