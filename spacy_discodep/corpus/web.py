"""Converting a web page to Markdown that says what a reader of the page sees."""

import re
from functools import cache

from bs4 import BeautifulSoup, Tag
from bs4.element import PageElement
from markdownify import MarkdownConverter

from ..trees import TreeError
from .charsets import decode_page

# What a browser doesn't show, and the links that Sphinx and MediaWiki put by headings.
_UNSEEN = (
    "title, script, style, template, noscript, svg, dialog:not([open]), "
    "[hidden]:not([hidden=until-found]), .headerlink, .mw-editsection"
)
_HIDING_STYLE = r"display\s*:\s*none|visibility\s*:\s*(hidden|collapse)"
# The menus and footer that a site puts on every page.
_FURNITURE = (
    "nav, [role=navigation], "
    "footer:not(:is(main, article, section, aside, blockquote, figure) *)"
)
# The whole text of a link that a site puts in a heading, such as "¶" or "[edit]".
_PERMALINK = re.compile(r"(?i)\W*(?:(?:edit|edit source|permalink\b.*+)\W*)?")

_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_PARAGRAPHS = ["blockquote", "div", "ol", "p", "ul", *_HEADINGS]
_BLOCKS = [*_PARAGRAPHS, "li", "table", "thead", "tbody", "tr", "td", "th"]
# Blocks that markdownify would run together, or write in marks that CommonMark lacks.
_PLAIN_BLOCKS = (
    "address, aside, center, dd, details, dt, footer, form, header, main, summary"
)
_INLINE_MARKS = ["a", "b", "code", "em", "i", "img", "strong"]
# A table's cell with more words than this holds prose, and not data.
_MOST_WORDS_OF_DATA = 30

_FIGURES = "0123456789+-−=()"
_SUPERSCRIPT_FIGURES = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾"
_SUBSCRIPT_FIGURES = "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎"
_ORDINAL_ENDINGS = ("st", "nd", "rd", "th")

# Each match ends where a backslash must go, or else Markdown would take the page's own
# characters for its marks.
_NEEDS_BACKSLASH = re.compile(
    r"""
      (?= [\\`*\[\]|~] )             # Anywhere: *bold*, [link], `code`
    | (?= <[\w/!?] | &\#?\w+; )      # <tag>, &entity;
    | (?= \b_ | _\b )                # _emphasis_, but not snake_case
    | ^[ ]? (?= > | \#+\s )          # At a line's start: > quotation, # heading
    | ^[ ]? (?= [-+]\s | [-=]+$ )    # - item, or a heading's underline
    | ^[ ]? \d+ (?= [.)]\s )         # 1. item
    """,
    re.VERBOSE,
)
# Beautiful Soup warns of the declaration that begins a page in XHTML.
_XML_DECLARATION = re.compile(r"(?i)^<\?xml.*?>")
# markdownify takes a line end after <br> for a second break.
_LINE_END_AFTER_BREAK = re.compile(r"(?i)(<br ?/?>)[ \r]*\n\s*")


class _Converter(MarkdownConverter):
    """markdownify's converter, with our own escapes.

    The library's choices are to escape too little, or every "&", "+" and "=".
    """

    def __init__(self, plain: bool) -> None:
        super().__init__(
            strip=_INLINE_MARKS if plain else None,
            heading_style="atx",
            table_infer_header=True,
        )
        self.plain = plain

    def escape(self, text: str, parent_tags: set[str]) -> str:
        if text.strip():
            text = text.replace("\n", " ")
        return text if self.plain else _NEEDS_BACKSLASH.sub(r"\g<0>\\", text)


def to_markdown(page: bytes | str, *, plain: bool = False) -> str:
    """Give the content of a page as Markdown, without its menus and hidden parts.

    Args:
        page: The HTML. Bytes are read in the charset that the page declares.
        plain: Leave out tables, escapes, and every inline mark but "~~", as suits the
            body of a mail.
    """
    html = decode_page(page) if isinstance(page, bytes) else page
    html = _LINE_END_AFTER_BREAK.sub(r"\1", _XML_DECLARATION.sub("", html))
    try:
        soup = BeautifulSoup(html, "lxml")
        _drop_non_content(soup, html)
        _simplify_blocks(soup, plain)
        _mark_scripts(soup, "sup", "^", _SUPERSCRIPT_FIGURES)
        _mark_scripts(soup, "sub", "_", _SUBSCRIPT_FIGURES)
        _mark_struck_text(soup)
        return _Converter(plain).convert_soup(soup)
    except RecursionError:
        raise TreeError("the page's tags are nested too deeply.") from None


def _find_styled(soup: BeautifulSoup, style: str) -> list[Tag]:
    """Find the tags inside the body whose `style` attribute matches a pattern."""
    found = soup.find_all(style=re.compile(rf"(?i)(?<![\w-])(?:{style})"))
    return [tag for tag in found if tag.name not in ("html", "body")]


def _drop_non_content(soup: BeautifulSoup, html: str) -> None:
    """Remove what is hidden, the site's menus and footer, and the data of images."""
    dropped = [
        *soup.select(_UNSEEN),
        *_find_styled(soup, _HIDING_STYLE),
        *_find_furniture(soup, html.lower()),
        *_find_permalinks(soup),
    ]
    for tag in dropped:
        tag.extract()
    for image in soup.select("img[src^='data:']"):
        image["src"] = ""


def _find_furniture(soup: BeautifulSoup, lowered_html: str) -> list[Tag]:
    @cache
    def lacks_end_tag(name: str) -> bool:
        return lowered_html.count(f"<{name}") > lowered_html.count(f"</{name}")

    furniture: list[Tag] = []
    for tag in soup.select(_FURNITURE):
        if lacks_end_tag(tag.name):
            # It then holds the rest of the page, so only its menus go.
            furniture.extend(filter(_is_all_links, tag.find_all(recursive=False)))
        else:
            furniture.append(tag)
    return furniture


def _is_all_links(tag: Tag) -> bool:
    return all(text.find_parent("a") for text in tag.strings if re.search(r"\w", text))


def _find_permalinks(soup: BeautifulSoup) -> list[Tag]:
    return [
        tag
        for heading in soup.find_all(_HEADINGS)
        for tag in heading.select("a, :has(> a)")
        if _PERMALINK.fullmatch(tag.text) and tag.text != heading.text
    ]


def _simplify_blocks(soup: BeautifulSoup, plain: bool) -> None:
    """Make a <div> of each block that Markdown lacks, and of tables that hold no data."""
    blocks = list(soup.select(_PLAIN_BLOCKS))
    for table in soup.select("table"):
        if plain or _is_layout(table):
            blocks.append(table)
            for part in table.select("tr, td, th"):
                if part.find_parent("table") is table:
                    blocks.append(part)
    for tag in blocks:
        tag.name = "div"


def _is_layout(table: Tag) -> bool:
    """Say whether a table only arranges the page, as opposed to holding data."""
    if table.get("role") in ("presentation", "none"):
        return True
    if table.select("table, h1, h2, h3"):
        return True
    if table.select("th, thead, caption"):
        return False
    rows, cells = table.select("tr"), table.select("td")
    is_one_row_or_column = len(rows) in (1, len(cells))
    return is_one_row_or_column or any(map(_holds_prose, cells))


def _holds_prose(cell: Tag) -> bool:
    if len(cell.text.split()) > _MOST_WORDS_OF_DATA:
        return True
    # A word processor puts a <p> in each cell of data too, but seldom a sentence.
    return bool(cell.find(_PARAGRAPHS) and re.search(r"\w \w+[.?!]", cell.text))


def _mark_scripts(
    soup: BeautifulSoup, name: str, sign: str, small_figures: str
) -> None:
    """Write superscripts or subscripts as in 10⁴ or 2^(n+1), or 10⁴ would read as 104.

    Args:
        name: "sup" or "sub".
        sign: What goes before a script that has more than figures.
        small_figures: The script's form of each of `_FIGURES`.
    """
    styled = _find_styled(soup, rf"vertical-align\s*:\s*{name}")
    for tag in [*soup.select(name), *styled]:
        script = tag.text.strip()
        if script and set(script) <= set(_FIGURES):
            tag.string = tag.text.translate(str.maketrans(_FIGURES, small_figures))
        elif script not in _ORDINAL_ENDINGS and re.match(r"[\w+−–.,-]", script):
            tag.string = tag.text.replace(script, f"{sign}({script})")


def _mark_struck_text(soup: BeautifulSoup) -> None:
    """Put all text that is struck out in <del>, once, however the page marks it."""
    struck = soup.select("del, s, strike")
    for tag in struck:
        tag.name = "span"
    for tag in [*struck, *_find_styled(soup, r"text-decoration[^;]*line-through")]:
        _strike(soup, tag)
    for tag in soup.select("del del"):
        tag.name = "span"


def _strike(soup: BeautifulSoup, node: PageElement) -> None:
    """Wrap a node in <del>. Markdown's marks can't span blocks, so each gets its own."""
    if isinstance(node, Tag) and (node.name in _BLOCKS or node.find(_BLOCKS)):
        for child in list(node.children):
            _strike(soup, child)
    elif node.get_text().strip():
        node.wrap(soup.new_tag("del"))
