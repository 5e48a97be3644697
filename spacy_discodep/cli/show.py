"""discodep show"""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ..corpus.files import Inputs, write_parts
from ..corpus.parsed import with_trees
from ..corpus.records import find_documents, read_texts
from ..formats.reading import STANDARD_STREAM
from .options import DocumentFormat, Documents, Pipeline, Pretrained, make_recipe

MAX_CHARACTERS = 2_000_000


def show(
    inputs: Documents,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", help="The .html page, - for stdout, or an .svg."
        ),
    ] = Path("trees.html"),
    pretrained: Pretrained = None,
    pipeline: Pipeline = None,
    source: DocumentFormat = None,
    first: Annotated[
        int | None, typer.Option(min=1, help="Show only this many documents.")
    ] = None,
) -> None:
    """Write a page on which to read, fold and prune trees. Text is parsed first.

    For a treebank, --pretrained or --pipeline sets predicted trees beside the gold ones.
    """
    from ..view.page import make_page
    from ..view.svg import draw

    recipe = make_recipe(pretrained, pipeline, -1)
    files = find_documents(inputs, source)
    Inputs(files).protect(output)
    documents, characters = [], 0
    for document in islice(read_texts(files, source), first):
        documents.append(document)
        if (characters := characters + len(document.text)) > MAX_CHARACTERS:
            raise ValueError(
                f"A page holds {MAX_CHARACTERS:,} characters of text, which is "
                f"{len(documents) - 1:,} of these documents. Pass --first with at most that."
            )
    is_svg = output.suffix.lower() == ".svg"
    if is_svg and len(documents) != 1:
        raise ValueError(f"{output}: an SVG holds one document. Pass --first 1.")
    trees = list(with_trees(documents, recipe, always=bool(pretrained or pipeline)))
    markup = draw(trees[0][1] or trees[0][0], 800) if is_svg else make_page(trees)
    if output == STANDARD_STREAM:
        typer.echo(markup.encode())
    else:
        write_parts(output, [markup.encode()])
        typer.echo(f"Wrote {output}.")
