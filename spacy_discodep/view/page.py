"""Trees as one page that a reader can fold and prune, and that needs no network."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..trees import ROOT, Tree
from ..trees.blocks import LEAVES, edu_kinds, edu_ranges
from ..trees.pruning import count_words, levels
from .comparison import differences, foreign_labels, totals
from .layout import colour_of, direction_of, lay_out, plain
from .markup import fill
from .meanings import meaning_of
from .terminal import printable

# The groups of blocks that indent what they hold.
_INDENTING = ("entry", "quotation", "message")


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
    return fill(
        "page.html",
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
    zeros = [0] * len(tree)
    units = predicted if predicted and tree.sentences is None else tree
    sentences, paragraphs = units.sentences or zeros, units.paragraphs or zeros
    blocks = tree.blocks
    indents, depths, sections = list(zeros), list(zeros), []
    for block, edus in edu_ranges(blocks, tree.edus):
        for edu in edus:
            indents[edu] += block.kind in _INDENTING
            depths[edu] += block.kind == "section"
        if block.title:
            sections.append((edus.start, depths[edus.start], plain(block.title)))
    rows = [
        {
            "text": _keep_lines(text) if kind in LEAVES else plain(text),
            "direction": direction_of(text),
            "words": count_words(text),
            "level": level,
            "sentence": sentences[edu],
            "paragraph": paragraphs[edu],
            "block": kind,
            "indent": indents[edu],
            "depth": depths[edu],
            "differs": differences(tree, predicted, edu) if predicted else [],
        }
        for edu, (text, level, kind) in enumerate(
            zip(tree.edu_texts, levels(tree), edu_kinds(blocks, tree.edus), strict=True)
        )
    ]
    return {
        "name": name,
        "rows": rows,
        "sections": sections,
        "arcs": lay_out(tree),
        "predicted": predicted and lay_out(predicted),
        "totals": predicted and totals([(tree, predicted)]),
        "heads": {head for edu, head in enumerate(tree.heads) if head != edu},
    }


def _keep_lines(text: str) -> str:
    return "\n".join(map(printable, text.expandtabs(4).splitlines()))
