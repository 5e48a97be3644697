"""A web page as Markdown."""

import re
from functools import cache
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from bs4.element import PageElement
from markdownify import MarkdownConverter

from ..formats.source import decode
from ..trees import TreeError

_UNSEEN = (
    "title, script, style, template, noscript, svg, dialog:not([open]), "
    "[hidden]:not([hidden=until-found]), .headerlink, .mw-editsection"
)
# The menus and footer that a site puts on every page.
_FURNITURE = (
    "nav, [role=navigation], "
    "footer:not(:is(main, article, section, aside, blockquote, figure) *)"
)
_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_PERMALINK = re.compile(r"(?i)\W*(?:(?:edit|edit source|permalink\b.*+)\W*)?")
_PARAGRAPHS = ["blockquote", "div", "ol", "p", "ul", *_HEADINGS]
_BLOCKS = [*_PARAGRAPHS, "li", "table", "thead", "tbody", "tr", "td", "th"]
_AS_DIV = "address, aside, center, dd, details, dt, footer, form, header, main, summary"
_INLINE_MARKS = ["a", "b", "code", "em", "i", "img", "strong"]
_FIGURES = "0123456789+-−=()"
_SCRIPTS = {"sup": ("^", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾"), "sub": ("_", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")}
# The places where Markdown would take the page's own characters for its marks.
_MARKS = re.compile(
    r"(?=[\\`*\[\]|~]|<[\w/!?]|&#?\w+;|\b_|_\b)"
    r"|^ ?(?=>|#+\s|[-+]\s|[-=]+$)|^ ?\d+(?=[.)]\s)"
)


class _Converter(MarkdownConverter):
    is_plain = False

    def escape(self, text: str, parent_tags: Any) -> str:
        text = text.replace("\n", " ") if text.strip() else text
        # The library's choices are to escape too little, or every "&", "+" and "=".
        return text if self.is_plain else _MARKS.sub(r"\g<0>\\", text)


def to_markdown(page: bytes | str, *, plain: bool = False) -> str:
    """plain: leave out tables, escapes and inline marks but "~~", for a mail's body."""
    if isinstance(page, bytes):
        charset = EncodingDetector.find_declared_encoding(page, is_html=True)
        # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        page = decode(page, charset if charset and "utf-16" not in charset else "utf-8")
    strip = _INLINE_MARKS if plain else None
    converter = _Converter(strip=strip, heading_style="atx", table_infer_header=True)
    converter.is_plain = plain
    try:
        # The library warns of XHTML's declaration, and takes a line end after <br> for
        # a second break.
        page = re.sub(r"(?i)^<\?xml.*?>|(<br ?/?>)[ \r]*\n\s*", r"\1", page)
        soup = BeautifulSoup(page, "lxml")
        _drop_non_content(soup, page.lower())
        _simplify_blocks(soup, plain)
        _keep_meaning_of_styles(soup)
        return converter.convert_soup(soup)
    except RecursionError:
        raise TreeError("the page's tags are nested too deeply.") from None


def _styled(soup: BeautifulSoup, style: str) -> list[Tag]:
    found = soup.find_all(style=re.compile(rf"(?i)(?<![\w-])(?:{style})"))
    return [tag for tag in found if tag.name not in ("html", "body")]


def _drop_non_content(soup: BeautifulSoup, source: str) -> None:
    is_unclosed = cache(
        lambda name: source.count(f"<{name}") > source.count(f"</{name}")
    )
    hidden = _styled(soup, r"display\s*:\s*none|visibility\s*:\s*(hidden|collapse)")
    dropped = [*soup.select(_UNSEEN), *hidden]
    for tag in soup.select(_FURNITURE):
        # With no end tag it holds the rest of the page, so only its menus go.
        children = tag.find_all(recursive=False)
        dropped += filter(_is_links, children) if is_unclosed(tag.name) else [tag]
    for heading in soup.find_all(_HEADINGS):
        for tag in heading.select("a, :has(> a)"):
            if _PERMALINK.fullmatch(tag.text) and tag.text != heading.text:
                dropped.append(tag)
    for tag in dropped:
        tag.extract()
    for image in soup.select("img[src^='data:']"):
        image["src"] = ""


def _is_links(tag: Tag) -> bool:
    return all(text.find_parent("a") for text in tag.strings if re.search(r"\w", text))


def _simplify_blocks(soup: BeautifulSoup, plain: bool) -> None:
    blocks = list(soup.select(_AS_DIV))
    for table in soup.select("table"):
        if plain or _is_layout(table):
            cells = table.select("tr, td, th")
            blocks += [table, *(c for c in cells if c.find_parent("table") is table)]
    for tag in blocks:
        tag.name = "div"


def _is_layout(table: Tag) -> bool:
    says_so = table.get("role") in ("presentation", "none")
    if says_so or table.select("table, h1, h2, h3"):
        return True
    rows, cells = table.select("tr"), table.select("td")
    # A word processor puts a <p> in each cell of data too, but seldom a sentence.
    return not table.select("th, thead, caption") and (
        len(rows) in (1, len(cells))
        or any(
            len(cell.text.split()) > 30
            or (cell.find(_PARAGRAPHS) and re.search(r"\w \w+[.?!]", cell.text))
            for cell in cells
        )
    )


def _keep_meaning_of_styles(soup: BeautifulSoup) -> None:
    for name, (sign, small) in _SCRIPTS.items():
        styled = _styled(soup, rf"vertical-align\s*:\s*{name}")
        for tag in [*soup.select(name), *styled]:
            if (text := tag.text.strip()) and not text.strip(_FIGURES):
                tag.string = tag.text.translate(str.maketrans(_FIGURES, small))
            elif re.match(r"(?!(?:st|nd|rd|th)$)[\w+−–.,-]", text):
                tag.string = tag.text.replace(text, f"{sign}({text})")
    struck = soup.select("del, s, strike")
    for tag in struck:
        tag.name = "span"
    for tag in [*struck, *_styled(soup, r"text-decoration[^;]*line-through")]:
        _strike(soup, tag)
    for tag in soup.select("del del"):
        tag.name = "span"


def _strike(soup: BeautifulSoup, node: PageElement) -> None:
    """Markdown's marks can't span blocks, so each block gets its own."""
    if isinstance(node, Tag) and (node.name in _BLOCKS or node.find(_BLOCKS)):
        for child in list(node.children):
            _strike(soup, child)
    elif node.get_text().strip():
        node.wrap(soup.new_tag("del"))
