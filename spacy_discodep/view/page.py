"""Trees as one page that a reader can fold and prune, and that needs no network."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

from ..extracts.summaries import count_words, levels
from ..trees import ROOT, Tree
from ..trees.blocks import GROUPS, LEAVES, edu_ranges
from ..trees.meanings import meaning_of
from ..trees.signals import Signal
from .comparison import differences, foreign_labels, totals
from .layout import TEMPLATES, colour_of, direction_of, lay_out, plain
from .terminal import printable

# The groups of blocks that indent what they hold.
_INDENTING = ("entry", "quotation", "message")
_BAR = re.compile(r"(?<!\\)\|")


def make_page(
    documents: Iterable[tuple[Tree, Tree | None]], lang: str | None = None
) -> str:
    """Each document is a tree, and perhaps a prediction on its EDUs to set beside it.

    lang: the language of the texts, if it is known. The page's own words are English.
    """
    pairs = list(documents)
    compared = [(gold, predicted) for gold, predicted in pairs if predicted]
    ids = Counter(tree.id for tree, _ in pairs)
    trees = [tree for pair in pairs for tree in pair if tree]
    labels = {label for tree in trees for label in tree.relations if label}
    return TEMPLATES.get_template("page.html").render(
        documents=[
            _describe(tree, predicted, _name(tree, ids[tree.id] > 1))
            for tree, predicted in pairs
        ],
        key={
            plain(label): {"colour": colour_of(label), "meaning": meaning_of(label)}
            for label in sorted(labels, key=lambda own: (own != ROOT, own.lower()))
        },
        compared=len(compared),
        totals=totals(compared),
        foreign=list(map(plain, foreign_labels(compared))),
        lang=lang,
    )


def _name(tree: Tree, is_ambiguous: bool) -> str:
    name = tree.fields.get("path", tree.id) if is_ambiguous else tree.id
    return plain(str(name or tree.text[:50])) or "Untitled"


def _describe(tree: Tree, predicted: Tree | None, name: str) -> dict[str, Any]:
    texts = tree.edu_texts
    units = predicted if predicted and tree.sentences is None else tree
    rows: list[dict[str, Any]] = [
        {
            "direction": direction_of(text),
            "words": count_words(text),
            "level": level,
            "sentence": units.sentences[edu] if units.sentences else 0,
            "paragraph": units.paragraphs[edu] if units.paragraphs else 0,
            "differs": differences(tree, predicted, edu) if predicted else [],
            "pieces": pieces,
            "block": "paragraph",
            "indent": 0,
            "depth": 0,
        }
        for edu, (text, level, pieces) in enumerate(
            zip(texts, levels(tree), _split_at_signals(tree), strict=True)
        )
    ]
    for block, edus in edu_ranges(tree.blocks, tree.edus):
        if block.kind == "section":
            rows[edus.start] |= {"title": plain(block.title), "end": edus.stop}
        for edu in edus:
            row = rows[edu]
            row["indent"] += block.kind in _INDENTING
            row["depth"] += block.kind == "section"
            if block.kind not in GROUPS:
                row["block"] = block.kind
            if block.kind in LEAVES:
                lines = list(map(printable, texts[edu].expandtabs(4).splitlines()))
                row["pieces"] = [("\n".join(lines), None)]
                row["cells"] = _cells(lines) if block.kind == "table" else None
    return {
        "name": name,
        "rows": rows,
        "arcs": lay_out(tree),
        "predicted": predicted and lay_out(predicted),
        "totals": predicted and totals([(tree, predicted)]),
        "heads": {head for edu, head in enumerate(tree.heads) if head != edu},
    }


def _split_at_signals(tree: Tree) -> Iterator[list[tuple[str, Signal | None]]]:
    """Each EDU's text in pieces. Where signals overlap, the shorter shows."""
    signals: list[Signal | None] = [None] * len(tree.text)
    for signal in sorted(tree.signals, key=lambda own: own.start - own.end):
        if signal.edu is not None:
            signals[signal.start : signal.end] = [signal] * (signal.end - signal.start)
    for edu in tree.edus:
        runs = groupby(range(*edu), signals.__getitem__)
        texts = (("".join(tree.text[i] for i in run), signal) for signal, run in runs)
        yield [(printable(re.sub(r"\s+", " ", text)), signal) for text, signal in texts]


def _cells(lines: Sequence[str]) -> list[list[str]] | None:
    """The rows of a Markdown table, less the rule below its header."""
    if len(lines) < 2 or lines[1].strip("> |:-"):
        return None
    return [
        _BAR.split(line.lstrip("> ").rstrip().removeprefix("|").removesuffix("|"))
        for line in [lines[0], *lines[2:]]
    ]
