"""Parsing documents, to set a prediction beside a given tree."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from ..trees import Tree
from .recipe import Recipe
from .screening import LanguageCheck

if TYPE_CHECKING:
    from spacy.language import Language


def needs_parsing(document: Tree, recipe: Recipe) -> bool:
    """Tell whether to parse a document: if a model is named, or its text has no tree."""
    if recipe.pretrained or recipe.pipeline:
        return True
    return not document.has_arcs and bool(document.text.strip())


def pair_trees(
    documents: Iterable[tuple[Tree, str | None]], recipe: Recipe
) -> Iterator[tuple[Tree, Tree | None]]:
    """Yield each document's tree, and a prediction to compare it with or None.

    A document without a tree is parsed, and has nothing to compare. One with a tree is
    parsed only if the recipe names a model.

    documents: each with its markup, as `Reader.trees` gives them.
    """
    load = cache(lambda: recipe.load())
    check_language = LanguageCheck(recipe)

    def how_to_parse(document: tuple[Tree, str | None]) -> tuple[bool, str | None]:
        """Give whether a document is parsed, and with which markup."""
        tree, markup = document
        return needs_parsing(tree, recipe), markup

    for (is_parsed, markup), run in groupby(documents, how_to_parse):
        trees = [tree for tree, _ in run]
        if not is_parsed:
            yield from ((tree, None) for tree in trees)
            continue

        from ..annotation.convert import parse_trees

        for tree in trees:
            check_language(tree.id, tree.text)
        with using_markup(load(), markup):
            predictions = list(parse_trees(trees, load()))
        for tree, predicted in zip(trees, predictions, strict=True):
            yield (tree, predicted) if tree.has_arcs else (predicted, None)


@contextmanager
def using_markup(nlp: "Language", markup: str | None) -> Iterator[None]:
    """Set the markup of the parser and any segmenter for a while. None changes nothing."""
    pipes = [pipe for _, pipe in nlp.pipeline if markup and hasattr(pipe, "markup")]
    settings = [pipe.markup for pipe in pipes]
    try:
        for pipe in pipes:
            pipe.markup = markup
        yield
    finally:
        for pipe, setting in zip(pipes, settings, strict=True):
            pipe.markup = setting
