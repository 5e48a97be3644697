"""discodep summarize"""

from typing import Annotated

import typer

from ..corpus.recipe import Recipe, blank
from ..view.layout import plain
from .options import (
    DocumentFormat,
    Documents,
    Lang,
    Markup,
    Pipeline,
    Pretrained,
    TextField,
    parsed_trees,
)


def summarize(
    inputs: Documents,
    max_words: Annotated[
        int, typer.Option(min=1, help="The most words in each summary.")
    ] = 100,
    pretrained: Pretrained = None,
    pipeline: Pipeline = None,
    source: DocumentFormat = None,
    sentences: Annotated[
        bool, typer.Option("--sentences", help="Keep only whole sentences.")
    ] = False,
    markup: Markup = None,
    lang: Lang = None,
    text_field: TextField = None,
) -> None:
    """Print the core of each document, on one line. Text is parsed first."""
    from ..trees import pruning
    from ..trees.statements import join_edus

    stop_words = blank(lang or "en").Defaults.stop_words
    recipe = Recipe(pretrained, pipeline, lang=lang)
    for tree in parsed_trees(inputs, recipe, source, markup, text_field):
        kept = pruning.summarize(tree, max_words, stop_words, sentences=sentences)
        if tree.edus and not kept:
            name = plain(tree.id or "The text")
            typer.echo(f"{name}: no whole statement fits in --max-words.", err=True)
        print(plain(join_edus(tree, kept)))
