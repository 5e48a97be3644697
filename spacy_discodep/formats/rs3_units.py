"""Sentences and paragraphs, which the XML has no place for, in forms that outlast editors.

RSTTool keeps the whitespace around a segment's text, and drops signals. rstWeb does the
opposite. Neither keeps comments or unknown attributes, so we write both forms.
"""

import warnings
from collections.abc import Sequence
from itertools import accumulate
from xml.etree.ElementTree import Element

from ..trees import Tree
from ..trees.signals import TreebankSignal
from ..trees.tree import unit_starts
from .segments import Segment

SIGNAL_TYPE = "text_layout"
# By whether a segment ends a sentence and a paragraph. The tab tells ours from others.
_ENDINGS = {(True, False): " \t", (False, True): "\t\n\n", (True, True): " \t\n\n"}


def mark_units(tree: Tree) -> tuple[list[str], list[TreebankSignal]]:
    """Each segment's text, and signals at the last words of sentences and paragraphs."""
    sentences, paragraphs = (
        {(start - 1) % len(tree) for start in unit_starts(units)}
        for units in (tree.sentences, tree.paragraphs)
    )
    texts = [
        " ".join(text.split()) + _ENDINGS.get((edu in sentences, edu in paragraphs), "")
        for edu, text in enumerate(tree.edu_texts)
    ]
    counts = list(accumulate(len(text.split()) for text in texts))
    signals = []
    for unit, ends in ("sentence", sentences), ("paragraph", paragraphs):
        if spans := tuple((counts[edu], counts[edu] + 1) for edu in sorted(ends)):
            signals.append(TreebankSignal(SIGNAL_TYPE, unit, spans, edu=0, height=0))
    return texts, signals


def read_units(segments: Sequence[Segment], document: Element, name: str) -> None:
    for segment in segments:
        ending = segment.text[len(segment.text.rstrip()) :]
        found = (ends for ends, own in _ENDINGS.items() if own == ending)
        segment.ends_sentence, segment.ends_paragraph = next(found, (False, False))
    is_spaced = any(s.ends_sentence or s.ends_paragraph for s in segments)
    counts = [str(n) for n in accumulate(len(s.text.split()) for s in segments)]
    for unit in ("sentence", "paragraph"):
        path = f".//signal[@type='{SIGNAL_TYPE}'][@subtype='{unit}']"
        for signal in document.findall(path)[:1]:
            ends = set(signal.get("tokens", "").split(","))
            if counts and counts[-1] == max(ends, key=lambda n: (len(n), n)):
                for segment, count in zip(segments, counts, strict=True):
                    setattr(segment, f"ends_{unit}", count in ends)
            elif not is_spaced:
                message = f"{name}: its words have changed, so its {unit}s are lost."
                warnings.warn(message, stacklevel=1)
