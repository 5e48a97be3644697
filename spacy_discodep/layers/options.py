"""The settings that decide what an encoder makes of a Doc."""

from dataclasses import dataclass

from ..markup import check_markup
from ..models.encoders.precision import check_precision


@dataclass
class ReadingOptions:
    """A parser's settings of these names, which docs/api.md describes."""

    precision: str = "auto"
    line_paragraphs: bool = False
    markup: str = "text"

    def check(self) -> None:
        """Raise a ValueError that lists the choices, if a setting is none of them."""
        check_precision(self.precision)
        check_markup(self.markup)
