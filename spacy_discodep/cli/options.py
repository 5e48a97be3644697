"""The options that several commands share, and the pipeline that they describe."""

from pathlib import Path
from typing import Annotated

import typer

from ..corpus.recipe import Recipe
from ..view.terminal import printable

Documents = Annotated[
    list[Path],
    typer.Argument(
        metavar="INPUT...",
        help="Text, JSONL, DocBin or treebank files, folders of them, or - for stdin.",
    ),
]
DocumentFormat = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FORMAT",
        help="text, jsonl, or a format that convert reads.",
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
    typer.Option(metavar="NAME", help="float32, or int8 for speed on a CPU."),
]
SkipInvalid = Annotated[
    bool, typer.Option("--skip-invalid", help="List bad documents, and go on.")
]
GpuId = Annotated[int, typer.Option("--gpu-id", "-g", help="A GPU, or -1 for the CPU.")]


def report_skipped(error: Exception) -> None:
    typer.echo(f"Skipped {printable(str(error))}", err=True)


def make_recipe(
    pretrained: str | None, pipeline: str | None, gpu_id: int, **settings: object
) -> Recipe:
    """settings: those of the parser to change, where they are not None."""
    given = {key: value for key, value in settings.items() if value is not None}
    return Recipe(pretrained, pipeline, gpu_id, given)
