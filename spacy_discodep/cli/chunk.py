"""discodep chunk"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from ..corpus.files import visible_files
from ..corpus.reader import MAX_LENGTH
from ..corpus.recipe import Recipe, blank
from ..corpus.tables import FlatRecord
from ..extracts import chunking
from ..extracts.salience import count_words
from ..extracts.turns import Turns
from ..extracts.typography import Range
from ..formats.reading import STANDARD_STREAM
from ..trees import Tree
from ..trees.blocks import headings_at
from ..trees.tree import trim_range
from . import options
from .corpus import Corpus

if TYPE_CHECKING:
    from spacy.language import Language


def chunk(
    inputs: options.Documents,
    max_size: Annotated[
        int, options.count("Put at most so many words, or tokens, in a chunk.")
    ],
    tokenizer: Annotated[
        str | None,
        options.name(
            "Count the tokens of this Hugging Face model or folder, not words."
        ),
    ] = None,
    output: Annotated[
        Path, options.output("Write this JSONL file, or standard output if it is -.")
    ] = STANDARD_STREAM,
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
    """Cut documents into chunks for retrieval, as JSONL.

    A document that has no tree is parsed first.
    """
    settings = options.given(line_paragraphs=line_paragraphs)
    recipe = Recipe(pretrained, pipeline, settings=settings, lang=lang)
    corpus = Corpus(
        inputs,
        output,
        overwrite,
        recipe,
        source,
        markup,
        text_field,
        max_length,
        other_inputs=visible_files(Path(tokenizer)) if tokenizer else [],
    )
    corpus.guard.check(output)
    size = count_words if tokenizer is None else _token_counter(tokenizer)
    # spaCy takes seconds to start, and stored trees seldom need its tokeniser.
    load_blank = cache(partial(blank, lang or "en"))
    if lang is not None:
        load_blank()  # A wrong language is refused before the work.

    def make_records(trees: Iterable[Tree]) -> Iterator[FlatRecord]:
        for tree in trees:
            pieces = [trim_range(tree.text, *edu) for edu in tree.edus]
            if any(size(tree.text[start:end]) > max_size for start, end in pieces):
                pieces = _find_tokens(tree, load_blank())
            yield from _chunk_records(tree, pieces, max_size, size)

    corpus.write_records(make_records)


def _find_tokens(tree: Tree, nlp: "Language") -> list[Range]:
    """Give the characters of each token that is not whitespace."""
    from ..annotation.convert import tree_to_doc

    # Outside the zone, the vocabulary would keep every word of the corpus.
    with nlp.memory_zone():
        words = (token for token in tree_to_doc(tree, nlp) if not token.is_space)
        return [(token.idx, token.idx + len(token)) for token in words]


def _chunk_records(
    tree: Tree, pieces: Sequence[Range], max_size: int, size: Callable[[str], int]
) -> Iterator[FlatRecord]:
    """Give the record of each chunk, which is made of whole pieces if they fit."""
    chunks = chunking.chunk_text(tree, pieces, max_size, size)
    turns = Turns(tree)
    headings = headings_at(tree.blocks, [start for start, _ in chunks])
    columns = chunking.column_names(tree, chunks)
    for number, (start, end) in enumerate(chunks):
        text = tree.text[start:end]
        record = {
            "id": tree.id,
            "chunk": number,
            "start": start,
            "end": end,
            "size": size(text),
            "headings": headings[number],
            **turns.describe(start),
        }
        if number in columns:
            record["columns"] = columns[number]
        fields = {key: value for key, value in tree.fields.items() if key != "id"}
        yield {**record, "text": text, "fields": fields}


def _token_counter(name: str) -> Callable[[str], int]:
    """Make a function that counts a text's tokens, with the special ones as a model does."""
    from transformers import AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(name)
    except (ImportError, OSError, ValueError) as error:
        raise OSError(
            f"Can't load the tokeniser {name}. Give the name of a model on "
            "huggingface.co, or a folder that holds its files."
        ) from error
    return lambda text: len(tokenizer.encode(text, verbose=False))
