"""What punctuation says of where a text's sentences end."""

from ..markup.citations import hide_citations
from ..markup.outline import HIDDEN
from .typography import ends_sentence


def ends_with_stop(text: str) -> bool:
    """Tell whether a text ends a sentence, with or without citation marks after the stop."""
    return ends_sentence(text) or ends_sentence(
        hide_citations(text).replace(HIDDEN, "")
    )
