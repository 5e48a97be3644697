"""discodep show"""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from ..corpus.files import write_parts
from ..corpus.parsed import pair_trees
from ..corpus.recipe import Recipe
from ..corpus.records import Reader
from ..corpus.treebanks import protect_inputs
from ..formats.reading import STANDARD_STREAM
from ..view.terminal import printable
from .options import (
    DocumentFormat,
    Documents,
    Lang,
    Markup,
    Pipeline,
    Pretrained,
    TextField,
    report_skipped,
)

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
    markup: Markup = None,
    lang: Lang = None,
    text_field: TextField = None,
) -> None:
    """Write a page on which to read, fold and prune trees. Text is parsed first.

    For a treebank, --pretrained or --pipeline sets predicted trees beside the gold ones.
    """
    from ..view.page import make_page
    from ..view.svg import draw

    recipe = Recipe(pretrained, pipeline, lang=lang)
    reader = Reader(source, markup, text_field, on_skip=report_skipped)
    files = reader.find(inputs)
    protect_inputs(files).protect(output)
    documents, characters = [], 0
    for document in islice(reader.trees(files), first):
        documents.append(document)
        if (characters := characters + len(document[0].text)) > MAX_CHARACTERS:
            raise ValueError(
                f"A page holds {MAX_CHARACTERS:,} characters of text, which is "
                f"{len(documents) - 1:,} of these documents. Pass --first with at most that."
            )
    is_svg = output.suffix.lower() == ".svg"
    if is_svg and len(documents) != 1:
        raise ValueError(f"{output}: an SVG holds one document. Pass --first 1.")
    trees = list(pair_trees(documents, recipe))
    page = draw(trees[0][1] or trees[0][0], 800) if is_svg else make_page(trees, lang)
    if output == STANDARD_STREAM:
        typer.echo(page.encode())
    else:
        write_parts(output, [page.encode()])
        typer.echo(printable(f"Wrote {output}."))
