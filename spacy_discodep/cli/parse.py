"""discodep parse"""

import sys
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import typer

from ..corpus.texts import find_documents, read_documents
from ..corpus.treebanks import write_trees
from ..view.terminal import tree_lines
from .options import Decoder, GpuId, Pipeline, Pretrained, load_pipeline


def parse(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            help="Text, JSONL or treebank files, folders of them, or - for stdin.",
        ),
    ],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A file or folder, instead of stdout."),
    ] = None,
    pretrained: Pretrained = None,
    pipeline: Pipeline = None,
    source: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="FORMAT",
            help="text, jsonl, or a format that convert reads.",
        ),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(
            "--to", metavar="FORMAT", help="jsonl, or a format that convert writes."
        ),
    ] = None,
    decoder: Decoder = None,
    line_paragraphs: Annotated[
        bool, typer.Option("--line-paragraphs", help="Make every line a paragraph.")
    ] = False,
    max_length: Annotated[
        int, typer.Option(min=1, help="The most characters that a document may have.")
    ] = 1_000_000,
    gpu_id: GpuId = -1,
) -> None:
    """Parse texts, and print each as an indented tree or write them to a file."""
    files = find_documents(inputs, source)
    documents = read_documents(files, format=source, max_length=max_length)
    # Bad input is refused before the seconds that loading a pipeline takes.
    documents = chain(list(islice(documents, 1)), documents)
    nlp = load_pipeline(
        pretrained,
        pipeline,
        gpu_id,
        decoder=decoder,
        line_paragraphs=line_paragraphs or None,
    )
    nlp.max_length = max_length

    from ..pipeline.convert import parse_trees

    trees = parse_trees(documents, nlp)
    if output is not None or target is not None:
        write_trees(
            trees, output or Path("-"), format=target, lang=str(nlp.lang), inputs=files
        )
        return
    for number, tree in enumerate(trees):
        if number:
            print()
        sys.stdout.writelines(line + "\n" for line in tree_lines(tree))
