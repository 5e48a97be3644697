"""A Doc's blocks: reading them from its markup, storing them, and their attributes."""

from spacy.tokens import Doc

from ..markup import check_markup
from ..markup.layout import read_layout
from ..markup.mail import read_mail
from ..markup.outline import Outline

LAYOUT = "layout"


def read_outline(doc: Doc, markup: str) -> Outline | None:
    """The structure that the Doc's markup gives it. Plain text has none."""
    check_markup(markup)
    if markup == "markdown":
        # On first use: every spaCy pipeline imports this module.
        from ..markup.markdown import read_markdown

        return read_markdown(doc.text)
    if markup == "email":
        return read_mail(doc.text)
    if markup == "layout":
        if LAYOUT not in doc.spans and doc.text.strip():
            raise ValueError(
                f'The markup "layout" needs doc.spans["{LAYOUT}"], which this Doc lacks. '
                "Make the Doc with spacy-layout, and pass that to nlp()."
            )
        spans = doc.spans.get(LAYOUT, ())
        return read_layout(
            doc.text, [(s.start_char, s.end_char, s.label_) for s in spans]
        )
    return None
