"""The options that several commands share, and the pipeline that they describe."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ..corpus.parsed import pair_trees
from ..corpus.recipe import Recipe
from ..corpus.records import Reader
from ..trees import Tree
from ..view.terminal import printable

Documents = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...",
        help="Files of text, Markdown, HTML, mail, JSONL, CSV, Docs or trees, folders "
        "of them, or - for stdin.",
    ),
]
DocumentFormat = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FORMAT",
        help="text, html, eml, csv, tsv, jsonl, or a format that convert reads.",
    ),
]
Markup = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="text, markdown or email. By default, each file's extension decides.",
    ),
]
Lang = Annotated[
    str | None,
    typer.Option(
        metavar="CODE",
        help="The texts' language, for the tokeniser and stop words. By default, en.",
    ),
]
TextField = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="The column of CSV or TSV, or the key of JSONL, that holds the text.",
    ),
]
Treebanks = Annotated[
    list[Path],
    typer.Argument(metavar="GOLD...", help="Treebank files, folders, or - for stdin."),
]
TreebankFormat = Annotated[
    str | None,
    typer.Option("--from", metavar="FORMAT", help="Override the inputs' extensions."),
]
Pretrained = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="A shipped model, such as science, or an exported file."
    ),
]
Pipeline = Annotated[
    str | None,
    typer.Option(
        metavar="NAME_OR_PATH", help="A spaCy pipeline with a discourse parser."
    ),
]
Decoder = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="hierarchical, eisner, mst or right-branching."),
]
Precision = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="auto, float32, bfloat16 or int8."),
]
SkipInvalid = Annotated[
    bool, typer.Option("--skip-invalid", help="List bad documents, and go on.")
]
GpuId = Annotated[int, typer.Option("--gpu-id", "-g", help="A GPU, or -1 for the CPU.")]


def report_skipped(error: Exception | str) -> None:
    typer.echo(f"Skipped {printable(str(error))}", err=True)


def make_recipe(
    pretrained: str | None,
    pipeline: str | None,
    gpu_id: int,
    *,
    lang: str | None = None,
    **settings: object,
) -> Recipe:
    """settings: those of the parser to change, where they are not None."""
    given = {key: value for key, value in settings.items() if value is not None}
    return Recipe(pretrained, pipeline, gpu_id, given, lang)


def parsed_trees(
    inputs: list[Path],
    recipe: Recipe,
    source: str | None,
    markup: str | None,
    text_field: str | None,
) -> Iterator[Tree]:
    """The tree of each document: the one that it has, unless a model is named.

    A bad document is an error, and what a folder holds that isn't read is reported.
    """
    reader = Reader(source, markup, text_field, on_skip=report_skipped)
    for given, predicted in pair_trees(reader.trees(reader.find(inputs)), recipe):
        yield given if predicted is None else predicted
