"""The settings that decide what an encoder makes of a Doc."""

from dataclasses import dataclass

from ..models.precision import check_precision

MARKUPS = ("text", "markdown", "email", "layout")


@dataclass
class ReadingOptions:
    precision: str = "auto"
    line_paragraphs: bool = False
    markup: str = "text"

    def check(self) -> None:
        check_precision(self.precision)
        if self.markup not in MARKUPS:
            raise ValueError(
                f"There is no markup {self.markup!r}. Choose from: {', '.join(MARKUPS)}."
            )
