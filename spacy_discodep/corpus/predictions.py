"""The trees of any input: those that it has, or else a parser's."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from ..trees import Tree
from .recipe import Recipe
from .screening import LanguageCheck

if TYPE_CHECKING:
    from spacy.language import Language


def pair_trees(
    documents: Iterable[tuple[Tree, str | None]], recipe: Recipe
) -> Iterator[tuple[Tree, Tree | None]]:
    """Each tree, and beside a given one a prediction, if the recipe names a model.

    documents: each with its markup, as `Reader.trees` gives them.
    """
    load, check = cache(lambda: recipe.load()), LanguageCheck(recipe)
    for document, markup in documents:
        if document.has_arcs and not (recipe.pretrained or recipe.pipeline):
            yield document, None
            continue

        from ..annotation.convert import parse_trees

        check(document.id, document.text)
        with using_markup(load(), markup):
            [predicted] = parse_trees([document], load())
        yield (document, predicted) if document.has_arcs else (predicted, None)


@contextmanager
def using_markup(nlp: "Language", markup: str | None) -> Iterator[None]:
    """Change the setting of the parser and any segmenter for a while, unless it is None."""
    pipes = [pipe for _, pipe in nlp.pipeline if markup and hasattr(pipe, "markup")]
    before = [pipe.markup for pipe in pipes]
    try:
        for pipe in pipes:
            pipe.markup = markup
        yield
    finally:
        for pipe, own in zip(pipes, before, strict=True):
            pipe.markup = own
