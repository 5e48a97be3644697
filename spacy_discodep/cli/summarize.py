"""discodep summarize"""

from typing import Annotated

import typer

from ..corpus.recipe import Recipe, blank
from ..view.layout import plain
from . import options


def summarize(
    inputs: options.Documents,
    max_words: Annotated[
        int, typer.Option(min=1, help="The most words in each summary.")
    ] = 100,
    pretrained: options.Pretrained = None,
    pipeline: options.Pipeline = None,
    source: options.DocumentFormat = None,
    sentences: Annotated[
        bool, typer.Option("--sentences", help="Keep only whole sentences.")
    ] = False,
    query: Annotated[
        str | None, typer.Option(help="Keep what bears on this question first.")
    ] = None,
    markup: options.Markup = None,
    lang: options.Lang = None,
    text_field: options.TextField = None,
) -> None:
    """Print the core of each document, on one line. Text is parsed first."""
    from ..extracts import summaries
    from ..extracts.statements import join_edus

    stop_words = blank(lang or "en").Defaults.stop_words
    recipe = Recipe(pretrained, pipeline, lang=lang)
    for tree in options.parsed_trees(inputs, recipe, source, markup, text_field):
        kept = summaries.summarize(
            tree, max_words, stop_words, sentences=sentences, query=query
        )
        if tree.edus and not kept:
            name = plain(tree.id or "The text")
            typer.echo(f"{name}: no whole statement fits in --max-words.", err=True)
        print(plain(join_edus(tree, kept)))
