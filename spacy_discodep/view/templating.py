"""Filling in the templates of the page and the picture."""

import unicodedata
from collections import Counter

from jinja2 import Environment, PackageLoader, StrictUndefined


def direction_of(text: str) -> str:
    """Give "rtl" if most of a text's words run from right to left, and else "ltr".

    A browser would go by the first letter, which may be that of a name in another script.
    """
    initials = (next(filter(str.isalpha, word), " ") for word in text.split())
    classes = Counter(map(unicodedata.bidirectional, initials))
    # Unicode's class for Hebrew letters is R, for Arabic ones AL, and for Latin ones L.
    return "rtl" if classes["R"] + classes["AL"] > classes["L"] else "ltr"


TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)
TEMPLATES.filters["direction"] = direction_of
