"""discodep links"""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from ..corpus.reader import MAX_LENGTH
from ..corpus.recipe import Recipe
from ..extracts.links import KEYS, check_kinds, link_records
from ..formats.reading import STANDARD_STREAM
from ..trees import Tree
from . import options
from .corpus import Corpus


def links(
    inputs: options.Documents,
    kind: Annotated[
        list[str] | None,
        options.name(
            "List only this kind: cause, condition, contrast or purpose. You can repeat it."
        ),
    ] = None,
    min_probability: Annotated[
        float, options.probability("Leave out links that are less probable.")
    ] = 0.0,
    output: options.RecordsOutput = STANDARD_STREAM,
    pretrained: options.Pretrained = None,
    pipeline: options.Pipeline = None,
    source: options.DocumentFormat = None,
    markup: options.Markup = None,
    lang: options.Lang = None,
    text_field: options.TextField = None,
    line_paragraphs: options.LineParagraphs = False,
    max_length: options.MaxLength = MAX_LENGTH,
    overwrite: options.Overwrite = False,
) -> None:
    """List causes, conditions, contrasts and purposes, as JSONL or CSV.

    A document that has no tree is parsed first.
    """
    kinds = [name.lower() for name in kind or ()]
    check_kinds(kinds)

    def make_records(trees: Iterable[Tree]) -> Iterator[dict[str, Any]]:
        for number, tree in enumerate(trees):
            for record in link_records(tree, kinds, min_probability):
                yield {"doc": number, **record}

    settings = options.given(line_paragraphs=line_paragraphs)
    recipe = Recipe(pretrained, pipeline, settings=settings, lang=lang)
    corpus = Corpus(
        inputs, output, overwrite, recipe, source, markup, text_field, max_length
    )
    corpus.write_records(make_records, KEYS)
