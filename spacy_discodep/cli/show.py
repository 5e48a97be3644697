"""discodep show"""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated

from ..corpus.outputs import is_page
from ..corpus.predictions import pair_trees
from ..corpus.recipe import Recipe
from ..formats.reading import STANDARD_STREAM
from ..trees import Tree
from ..view.terminal import printable
from . import options
from .corpus import Corpus

# A browser is slow to open a page with more text than this.
MAX_CHARACTERS = 2_000_000
# In pixels, as `render` draws by default.
_SVG_WIDTH = 800
_DEFAULT_PAGE = Path("trees.html")


def show(
    inputs: options.Documents,
    output: Annotated[
        Path,
        options.output("Write this .html page or .svg, or standard output if it is -."),
    ] = _DEFAULT_PAGE,
    pretrained: options.Pretrained = None,
    pipeline: options.Pipeline = None,
    source: options.DocumentFormat = None,
    first: Annotated[int | None, options.count("Show only so many documents.")] = None,
    markup: options.Markup = None,
    lang: options.Lang = None,
    text_field: options.TextField = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a web page on which you can read, fold and prune trees.

    A document that has no tree is parsed first. If you name a model, its prediction is
    shown beside each tree that was given.
    """
    from ..view.page import make_page
    from ..view.svg import draw

    recipe = Recipe(pretrained, pipeline, lang=lang)
    # A page that this command wrote holds nobody's work.
    overwrite = overwrite or is_page(output)
    corpus = Corpus(inputs, output, overwrite, recipe, source, markup, text_field)
    corpus.guard.check(output)
    documents = _fit_on_a_page(islice(corpus.reader.trees(corpus.files), first))
    if output.suffix.lower() == ".svg":
        if len(documents) != 1:
            raise ValueError(f"{output}: an SVG holds one document. Pass --first 1.")
        [(tree, predicted)] = pair_trees(documents, recipe)
        content = draw(predicted or tree, _SVG_WIDTH)
    else:
        content = make_page(list(pair_trees(documents, recipe)), lang)
    corpus.guard.write(output, [content.encode()])
    if output != STANDARD_STREAM:
        print(printable(f"Wrote {output}."))


def _fit_on_a_page(
    documents: Iterable[tuple[Tree, str | None]],
) -> list[tuple[Tree, str | None]]:
    """List the documents, or refuse as soon as they are too much for a page."""
    taken: list[tuple[Tree, str | None]] = []
    characters = 0
    for tree, markup in documents:
        characters += len(tree.text)
        if characters > MAX_CHARACTERS:
            raise ValueError(
                f"A page holds {MAX_CHARACTERS:,} characters of text, which is "
                f"{len(taken):,} of these documents. Pass --first with at most that."
            )
        taken.append((tree, markup))
    return taken
