"""A web page as Markdown."""

import re
from typing import Any

from bs4 import BeautifulSoup, UnicodeDammit
from markdownify import MarkdownConverter

from ..trees import TreeError

# What a reader doesn't see, and the menus and footer that a site puts on every page.
_NOT_CONTENT = (
    "title, script, style, template, noscript, svg, [hidden], nav, [role=navigation], "
    "footer:not(:is(main, article, section, aside, blockquote, figure) *)"
)
_LAYOUT_TABLES = "table[role=presentation], table:has(table, h1, h2, h3)"
_UNKNOWN_BLOCKS = "address, aside, center, details, footer, form, header, main, summary"
_INLINE_MARKS = ["a", "b", "code", "del", "em", "i", "img", "s", "strong"]
# The places where Markdown would take the page's own characters for its marks.
_MARKS = re.compile(
    r"(?=[\\`*\[\]|~]|<[\w/!?]|&#?\w+;|\b_|_\b)|^(?=>|#+\s|[-+]\s|[-=]+$)|^\d+(?=[.)]\s)",
    re.MULTILINE,
)


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: Any) -> str:
        # The library's choices are to escape too little, or every "&", "+" and "=".
        return _MARKS.sub(r"\g<0>\\", text)


def to_markdown(page: bytes | str, *, plain: bool = False) -> str:
    """plain: leave out tables, inline marks and escapes, for the body of a mail."""
    if isinstance(page, bytes):
        decoded = UnicodeDammit(page, user_encodings=["utf-8"], is_html=True)
        page = decoded.unicode_markup or ""
    options: dict[str, Any] = {"heading_style": "atx", "table_infer_header": True}
    if plain:
        converter = MarkdownConverter(
            strip=_INLINE_MARKS,
            escape_asterisks=False,
            escape_underscores=False,
            **options,
        )
    else:
        converter = _Converter(**options)
    try:
        # XHTML is read as HTML, which the library warns of if it sees the declaration.
        soup = BeautifulSoup(re.sub(r"^<\?xml.*?>", "", page), "lxml")
        _simplify(soup, "table" if plain else _LAYOUT_TABLES)
        return converter.convert_soup(soup)
    except RecursionError:
        raise TreeError("the page's tags are nested too deeply.") from None


def _simplify(soup: BeautifulSoup, layout_tables: str) -> None:
    for tag in soup.select(_NOT_CONTENT):
        tag.extract()
    for image in soup.select("img[src^='data:']"):
        image["src"] = ""
    blocks = list(soup.select(_UNKNOWN_BLOCKS))
    for table in soup.select(layout_tables):
        cells = table.select("tr, td, th")
        blocks += [table, *(c for c in cells if c.find_parent("table") is table)]
    for tag in blocks:
        tag.name = "div"
