"""discodep summarize"""

from typing import Annotated

import typer

from ..corpus.parsed import with_trees
from ..corpus.records import find_documents, read_texts
from ..trees import pruning
from ..view.layout import plain
from .options import DocumentFormat, Documents, Pipeline, Pretrained, make_recipe


def summarize(
    inputs: Documents,
    max_words: Annotated[
        int, typer.Option(min=1, help="The most words in each summary.")
    ] = 100,
    pretrained: Pretrained = None,
    pipeline: Pipeline = None,
    source: DocumentFormat = None,
) -> None:
    """Print the core of each document, on one line. Text is parsed first."""
    recipe = make_recipe(pretrained, pipeline, -1)
    documents = read_texts(find_documents(inputs, source), source)
    for given, predicted in with_trees(
        documents, recipe, always=bool(pretrained or pipeline)
    ):
        from spacy.lang.en.stop_words import STOP_WORDS

        tree = predicted or given
        kept = pruning.summarize(tree, max_words, STOP_WORDS)
        if tree.edus and not kept:
            name = plain(tree.id or "The text")
            typer.echo(f"{name}: the root alone is over --max-words.", err=True)
        texts = tree.edu_texts
        print(plain(" ".join(texts[edu] for edu in kept)))
