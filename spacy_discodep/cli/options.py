"""The options that several commands share, and the pipeline that they describe."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..view.terminal import printable

if TYPE_CHECKING:
    from spacy.language import Language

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
        metavar="NAME", help="A shipped model (general, science), or an exported file."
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
SkipInvalid = Annotated[
    bool, typer.Option("--skip-invalid", help="List bad documents, and go on.")
]
GpuId = Annotated[int, typer.Option("--gpu-id", "-g", help="A GPU, or -1 for the CPU.")]


def report_skipped(error: Exception) -> None:
    typer.echo(f"Skipped {printable(str(error))}", err=True)


def load_pipeline(
    pretrained: str | None, pipeline: str | None, gpu_id: int, **settings: object
) -> "Language":
    """settings: those of the parser to change, where they are not None."""
    if pretrained is not None and pipeline is not None:
        raise ValueError("Pass --pretrained or --pipeline, not both.")

    import spacy

    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    settings = {key: value for key, value in settings.items() if value is not None}
    if pipeline is None:
        nlp = spacy.blank("en")
        nlp.add_pipe("discourse_parser", config={"pretrained": pretrained, **settings})
        return nlp
    nlp = spacy.load(pipeline)
    parser = nlp.get_pipe(parser_name(nlp, pipeline))
    for key, value in settings.items():
        setattr(parser, key, value)
    return nlp


def parser_name(nlp: "Language", pipeline: str) -> str:
    for name in nlp.pipe_names:
        if nlp.get_pipe_meta(name).factory == "discourse_parser":
            return name
    raise ValueError(
        f"{pipeline} has no discourse_parser. Add one with nlp.add_pipe, and save it."
    )
