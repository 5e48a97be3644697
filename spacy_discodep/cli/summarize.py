"""discodep summarize"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from ..corpus.reader import MAX_LENGTH
from ..corpus.recipe import Recipe, blank
from ..corpus.stop_words import read_stop_words
from ..corpus.tables import FlatRecord
from ..extracts import summaries
from ..formats.reading import STANDARD_STREAM
from ..trees import Tree
from ..view.terminal import plain
from . import options
from .corpus import Corpus
from .messages import tell

_COLUMNS = ("id", "summary")


def summarize(
    inputs: options.Documents,
    max_words: Annotated[
        int, options.count("Keep at most so many words of each document.")
    ] = 100,
    pretrained: options.Pretrained = None,
    pipeline: options.Pipeline = None,
    source: options.DocumentFormat = None,
    sentences: Annotated[
        bool, options.flag("--sentences", "Keep only whole sentences.")
    ] = False,
    query: Annotated[
        str | None, options.name("Keep what bears on this question first.", "TEXT")
    ] = None,
    markup: options.Markup = None,
    lang: options.Lang = None,
    text_field: options.TextField = None,
    line_paragraphs: options.LineParagraphs = False,
    max_length: options.MaxLength = MAX_LENGTH,
    output: Annotated[
        Path | None,
        options.output(
            "Write each summary with its id and path to this .csv or .jsonl file, or as "
            "JSONL to standard output if it is -."
        ),
    ] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Print the core of each document, on one line.

    A document that has no tree is parsed first.
    """
    settings = options.given(line_paragraphs=line_paragraphs)
    recipe = Recipe(pretrained, pipeline, settings=settings, lang=lang)
    target = output or STANDARD_STREAM
    corpus = Corpus(
        inputs, target, overwrite, recipe, source, markup, text_field, max_length
    )

    def make_records(trees: Iterable[Tree]) -> Iterator[FlatRecord]:
        stop_words = blank(lang).Defaults.stop_words if lang else read_stop_words("en")
        for tree in trees:
            kept = summaries.summarize(
                tree, max_words, stop_words, sentences=sentences, query=query
            )
            if tree.edus and not kept:
                reason = summaries.why_empty(tree, max_words, sentences=sentences)
                tell(f"The summary of {tree.id or 'the text'} is empty: {reason}")
            yield {"id": tree.id, "summary": summaries.summary_text(tree, kept)}

    def make_lines(trees: Iterable[Tree]) -> Iterator[bytes]:
        for record in make_records(trees):
            yield f"{plain(record['summary'])}\n".encode()

    if output is None:
        corpus.write(make_lines)
    else:
        corpus.write_records(make_records, _COLUMNS)
