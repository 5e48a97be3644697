"""discodep chunk"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..corpus.files import write_parts
from ..corpus.parsed import pair_trees
from ..corpus.recipe import Recipe, blank
from ..corpus.records import Reader
from ..corpus.treebanks import protect_inputs
from ..formats.reading import STANDARD_STREAM
from ..trees import Tree, chunking
from ..trees.blocks import headings_at
from ..trees.salience import count_words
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

if TYPE_CHECKING:
    from spacy.language import Language


def chunk(
    inputs: Documents,
    max_size: Annotated[
        int, typer.Option(min=1, help="The most words, or tokens, in a chunk.")
    ],
    tokenizer: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Count the tokens of this Hugging Face model or folder, not words.",
        ),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A JSONL file, or - for stdout.")
    ] = STANDARD_STREAM,
    pretrained: Pretrained = None,
    pipeline: Pipeline = None,
    source: DocumentFormat = None,
    markup: Markup = None,
    lang: Lang = None,
    text_field: TextField = None,
) -> None:
    """Cut documents into chunks for retrieval, as JSONL. Text is parsed first."""
    recipe = Recipe(pretrained, pipeline, lang=lang)
    reader = Reader(source, markup, text_field, on_skip=report_skipped)
    files = reader.find(inputs)
    protect_inputs(files).protect(output)
    size = count_words if tokenizer is None else _token_counter(tokenizer)
    nlp = blank(lang or "en")
    lines = (
        (json.dumps(record, ensure_ascii=False) + "\n").encode()
        for given, predicted in pair_trees(reader.trees(files), recipe)
        for record in _records(
            given if predicted is None else predicted, nlp, max_size, size
        )
    )
    if output == STANDARD_STREAM:
        for line in lines:
            typer.echo(line, nl=False)
    else:
        write_parts(output, lines)


def _records(
    tree: Tree, nlp: "Language", max_size: int, size: Callable[[str], int]
) -> Iterator[dict[str, Any]]:
    from ..annotation.convert import tree_to_doc

    words = (token for token in tree_to_doc(tree, nlp) if not token.is_space)
    tokens = [(token.idx, token.idx + len(token)) for token in words]
    chunks = chunking.chunk(tree, tokens, max_size, size)
    headings = headings_at(tree.blocks, [tokens[own[0]][0] for own in chunks])
    for number, own in enumerate(chunks):
        start, end = tokens[own[0]][0], tokens[own[-1]][1]
        yield {
            "id": tree.id,
            "chunk": number,
            "start": start,
            "end": end,
            "size": size(tree.text[start:end]),
            "headings": headings[number],
            "text": tree.text[start:end],
            "fields": {key: v for key, v in tree.fields.items() if key != "id"},
        }


def _token_counter(name: str) -> Callable[[str], int]:
    """The count includes the special tokens, as a model's limit does."""
    from transformers import AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(name)
    except (ImportError, OSError, ValueError) as error:
        raise OSError(
            f"Can't load the tokeniser {name}. Give the name of a model on "
            "huggingface.co, or a folder that holds its files."
        ) from error
    return lambda text: len(tokenizer.encode(text, verbose=False))
