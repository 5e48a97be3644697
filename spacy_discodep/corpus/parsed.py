"""The trees of any input: those that it has, or else a parser's."""

from collections.abc import Iterable, Iterator
from functools import cache

from ..trees import Tree
from .recipe import Recipe


def with_trees(
    documents: Iterable[Tree], recipe: Recipe, *, always: bool = False
) -> Iterator[tuple[Tree, Tree | None]]:
    """Each tree, and beside a given one a prediction, if that is `always` wanted."""
    load = cache(lambda: recipe.load())
    for document in documents:
        if document.has_arcs and not always:
            yield document, None
            continue

        from ..annotation.convert import parse_trees

        [predicted] = parse_trees([document], load())
        yield (document, predicted) if document.has_arcs else (predicted, None)
