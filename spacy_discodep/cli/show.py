"""discodep show"""

from itertools import islice
from pathlib import Path
from typing import Annotated

from ..corpus.files import guard_output, write_parts
from ..corpus.predictions import pair_trees
from ..corpus.recipe import Recipe
from ..corpus.records import Reader
from ..formats.reading import STANDARD_STREAM
from ..view.terminal import printable
from . import options

MAX_CHARACTERS = 2_000_000
_PAGE = Path("trees.html")


def show(
    inputs: options.Documents,
    output: Annotated[Path, options.output("An .html page, an .svg, or -.")] = _PAGE,
    pretrained: options.Pretrained = None,
    pipeline: options.Pipeline = None,
    source: options.DocumentFormat = None,
    first: Annotated[int | None, options.count("Show only so many documents.")] = None,
    markup: options.Markup = None,
    lang: options.Lang = None,
    text_field: options.TextField = None,
) -> None:
    """Write a page on which to read, fold and prune trees. Text is parsed first.

    For a treebank, --pretrained or --pipeline sets predicted trees beside the gold ones.
    """
    from ..view.page import make_page
    from ..view.svg import draw

    recipe = Recipe(pretrained, pipeline, lang=lang)
    reader = Reader(source, markup, text_field, on_skip=options.report_skipped)
    guard_output(output, files := reader.find(inputs), ".html", ".htm", ".svg")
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
    write_parts(output, [page.encode()])
    if output != STANDARD_STREAM:
        print(printable(f"Wrote {output}."))
