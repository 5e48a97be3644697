"""Sentences and paragraphs, which the XML has no place for, in forms that outlast editors.

RSTTool keeps the whitespace around a segment's text, and drops signals. rstWeb does the
opposite. Neither keeps comments or unknown attributes, so we write both forms.
"""

import warnings
from collections.abc import Iterable, Sequence
from itertools import accumulate
from xml.etree.ElementTree import Element

from ..trees import Tree
from ..trees.signals import TreebankSignal
from ..trees.tree import unit_ends
from .segments import Segment

SIGNAL_TYPE = "text_layout"
# The whitespace after a segment, by whether it ends a sentence and a paragraph. The tab
# tells it from whitespace that any other tool leaves there.
_ENDINGS = {(True, False): " \t", (False, True): "\t\n\n", (True, True): " \t\n\n"}
_UNITS_BY_ENDING = {ending: units for units, ending in _ENDINGS.items()}


def mark_units(tree: Tree) -> tuple[list[str], list[TreebankSignal]]:
    """Give both forms: each segment's text, and a signal for each kind of unit.

    Such a signal lists the last word of every sentence, or of every paragraph.
    """
    sentence_ends, paragraph_ends = (
        unit_ends(tree.sentences),
        unit_ends(tree.paragraphs),
    )
    texts = []
    for edu, text in enumerate(tree.edu_texts):
        ending = _ENDINGS.get((edu in sentence_ends, edu in paragraph_ends), "")
        texts.append(" ".join(text.split()) + ending)
    last_words = _number_last_words(texts)
    signals = []
    for unit, ends in [("sentence", sentence_ends), ("paragraph", paragraph_ends)]:
        if ends:
            spans = tuple(
                (last_words[edu], last_words[edu] + 1) for edu in sorted(ends)
            )
            signals.append(TreebankSignal(SIGNAL_TYPE, unit, spans, edu=0, height=0))
    return texts, signals


def read_units(segments: Sequence[Segment], document: Element, file_name: str) -> None:
    """Set which segments end a sentence or a paragraph, from whichever form is left."""
    for segment in segments:
        ending = segment.text[len(segment.text.rstrip()) :]
        if ending in _UNITS_BY_ENDING:
            segment.ends_sentence, segment.ends_paragraph = _UNITS_BY_ENDING[ending]
    has_endings = any(
        segment.ends_sentence or segment.ends_paragraph for segment in segments
    )
    last_words = [
        str(word) for word in _number_last_words(segment.text for segment in segments)
    ]
    for unit in ("sentence", "paragraph"):
        signal = document.find(f".//signal[@type='{SIGNAL_TYPE}'][@subtype='{unit}']")
        if signal is None:
            continue
        ends = set(signal.get("tokens", "").split(","))
        # The last unit ends with the text, unless words have been added or removed.
        highest_end = max(ends, key=lambda digits: (len(digits), digits))
        if last_words and last_words[-1] == highest_end:
            for segment, last_word in zip(segments, last_words, strict=True):
                setattr(segment, f"ends_{unit}", last_word in ends)
        elif not has_endings:
            message = f"{file_name}: its words have changed, so its {unit}s are lost."
            warnings.warn(message, stacklevel=1)


def _number_last_words(texts: Iterable[str]) -> list[int]:
    """Give the number of each text's last word, counting through them all from 1."""
    return list(accumulate(len(text.split()) for text in texts))
