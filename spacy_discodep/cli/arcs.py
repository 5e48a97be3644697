"""discodep arcs"""

from typing import Annotated

from ..corpus.reader import MAX_LENGTH
from ..corpus.recipe import Recipe
from ..extracts.arcs import KEYS, arc_records
from ..formats.reading import STANDARD_STREAM
from . import options
from .corpus import Corpus


def arcs(
    inputs: options.Documents,
    relation: Annotated[
        list[str] | None,
        options.name("List only this relation, such as cause. You can repeat it."),
    ] = None,
    min_probability: Annotated[
        float, options.probability("Leave out arcs whose head is less probable.")
    ] = 0.0,
    min_relation_probability: Annotated[
        float,
        options.probability(
            "Leave out arcs whose head and relation together are less probable."
        ),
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
    """List pairs of statements with their relations, as JSONL or CSV.

    A document that has no tree is parsed first.
    """
    settings = options.given(line_paragraphs=line_paragraphs)
    recipe = Recipe(pretrained, pipeline, settings=settings, lang=lang)
    corpus = Corpus(
        inputs, output, overwrite, recipe, source, markup, text_field, max_length
    )
    corpus.write_records(
        lambda trees: arc_records(
            trees, relation or (), min_probability, min_relation_probability
        ),
        KEYS,
    )
