"""discodep chunk"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

from ..corpus.files import write_parts
from ..corpus.recipe import Recipe, blank
from ..extracts import chunking
from ..extracts.salience import count_words
from ..formats.reading import STANDARD_STREAM
from ..trees import Tree
from ..trees.blocks import headings_at
from . import options


def chunk(
    inputs: options.Documents,
    max_size: Annotated[int, options.count("The most words, or tokens, in a chunk.")],
    tokenizer: Annotated[
        str | None,
        options.name("Count the tokens of this Hugging Face model or folder."),
    ] = None,
    output: Annotated[Path, options.output("A JSONL file, or -.")] = STANDARD_STREAM,
    pretrained: options.Pretrained = None,
    pipeline: options.Pipeline = None,
    source: options.DocumentFormat = None,
    markup: options.Markup = None,
    lang: options.Lang = None,
    text_field: options.TextField = None,
) -> None:
    """Cut documents into chunks for retrieval, as JSONL. Text is parsed first."""
    recipe = Recipe(pretrained, pipeline, lang=lang)
    trees = options.parsed_trees(
        inputs, recipe, source, markup, text_field, output, [".jsonl", ".ndjson"]
    )
    size = count_words if tokenizer is None else _token_counter(tokenizer)
    nlp = blank(lang or "en")
    records = (own for tree in trees for own in _records(tree, nlp, max_size, size))
    lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    write_parts(output, map(str.encode, lines))


def _records(
    tree: Tree, nlp: Any, max_size: int, size: Callable[[str], int]
) -> Iterator[dict[str, Any]]:
    from ..annotation.convert import tree_to_doc

    words = (token for token in tree_to_doc(tree, nlp) if not token.is_space)
    tokens = [(token.idx, token.idx + len(token)) for token in words]
    chunks = chunking.chunk_text(tree, tokens, max_size, size)
    headings = headings_at(tree.blocks, [start for start, _ in chunks])
    columns = chunking.column_names(tree, chunks)
    for number, (start, end) in enumerate(chunks):
        yield {
            "id": tree.id,
            "chunk": number,
            "start": start,
            "end": end,
            "size": size(tree.text[start:end]),
            "headings": headings[number],
            **({"columns": columns[number]} if number in columns else {}),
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
