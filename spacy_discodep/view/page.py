"""Trees as one page that a reader can fold and prune, and that needs no network."""

from collections.abc import Iterable
from typing import Any

from ..trees import Tree
from ..trees.pruning import count_words, levels
from .layout import lay_out, plain
from .markup import fill


def make_page(documents: Iterable[tuple[Tree, Tree | None]]) -> str:
    """Each document is a tree, and perhaps a prediction on its EDUs to set beside it."""
    return fill("page.html", documents=[_describe(*pair) for pair in documents])


def _describe(tree: Tree, predicted: Tree | None) -> dict[str, Any]:
    zeros = [0] * len(tree)
    units = predicted if predicted and tree.sentences is None else tree
    rows = [
        {
            "text": plain(text),
            "words": count_words(text),
            "level": level,
            "sentence": sentence,
            "paragraph": paragraph,
            "differs": predicted and _difference(tree, predicted, edu),
        }
        for edu, (text, level, sentence, paragraph) in enumerate(
            zip(
                tree.edu_texts,
                levels(tree),
                units.sentences or zeros,
                units.paragraphs or zeros,
                strict=True,
            )
        )
    ]
    return {
        "name": plain(tree.id or tree.text[:50]),
        "rows": rows,
        "arcs": lay_out(tree),
        "predicted": predicted and lay_out(predicted),
        "heads": {head for edu, head in enumerate(tree.heads) if head != edu},
    }


def _difference(gold: Tree, predicted: Tree, edu: int) -> str | None:
    if gold.heads[edu] not in (None, predicted.heads[edu]):
        return "head"
    if gold.relations[edu] not in (None, predicted.relations[edu]):
        return "relation"
    return None
