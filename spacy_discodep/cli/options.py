"""The options that several commands share, and the documents that they describe."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, echo

from ..corpus.files import guard_output
from ..corpus.predictions import pair_trees
from ..corpus.recipe import Recipe
from ..corpus.records import Reader
from ..corpus.treebanks import WRITABLE
from ..formats.reading import STANDARD_STREAM
from ..trees import Tree
from ..view.terminal import printable


def name(help: str, metavar: str = "NAME", *flags: str) -> Any:
    return Option(*flags, metavar=metavar, help=help)


def count(help: str, *flags: str) -> Any:
    return Option(*flags, min=1, help=help)


def output(help: str) -> Any:
    return Option("--output", "-o", help=help)


_INPUTS = "Files, folders of them, or - for stdin."
_FORMATS = "text, html, eml, csv, tsv, jsonl, or a format that convert reads."

Documents = Annotated[list[Path], Argument(metavar="INPUT...", help=_INPUTS)]
Treebanks = Annotated[list[Path], Argument(metavar="TREEBANK...", help=_INPUTS)]
DocumentFormat = Annotated[str | None, name(_FORMATS, "FORMAT", "--from")]
TreebankFormat = Annotated[
    str | None, name("Override the inputs' extensions.", "FORMAT", "--from")
]
Target = Annotated[str | None, name(", ".join(WRITABLE) + ".", "FORMAT", "--to")]
Markup = Annotated[str | None, name("text, markdown or email, whatever the extension.")]
Lang = Annotated[str | None, name("The tokeniser's language, en by default.", "CODE")]
TextField = Annotated[str | None, name("The column or JSONL key that holds the text.")]
Pretrained = Annotated[str | None, name("A shipped model, or an exported file.")]
Pipeline = Annotated[str | None, name("A spaCy pipeline.", "NAME_OR_PATH")]
Decoder = Annotated[str | None, name("hierarchical, eisner, mst or right-branching.")]
Precision = Annotated[str | None, name("auto, float32, bfloat16 or int8.")]
GpuId = Annotated[int, Option("--gpu-id", "-g", help="A GPU, or -1 for the CPU.")]
SkipInvalid = Annotated[
    bool, Option("--skip-invalid", help="List bad documents, and go on.")
]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace treebank files that differ.")
]


def report_skipped(error: Exception | str) -> None:
    echo(f"Skipped {printable(str(error))}", err=True)


def given(**settings: Any) -> dict[str, Any]:
    """Those of the parser's settings that the user has changed."""
    return {key: value for key, value in settings.items() if value not in (None, False)}


def parsed_trees(
    inputs: list[Path],
    recipe: Recipe,
    source: str | None,
    markup: str | None,
    text_field: str | None,
    output: Path = STANDARD_STREAM,
    extensions: Sequence[str] = (),
) -> Iterator[Tree]:
    """The tree of each document: the one that it has, unless a model is named.

    A bad document is an error, and what a folder holds that isn't read is reported.
    output, extensions: where and what the command writes, for `guard_output`.
    """
    reader = Reader(source, markup, text_field, on_skip=report_skipped)
    guard_output(output, files := reader.find(inputs), *extensions)
    pairs = pair_trees(reader.trees(files), recipe)
    return (own if predicted is None else predicted for own, predicted in pairs)
