"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option
from typer.models import OptionInfo

from ..corpus.treebanks import WRITABLE


def name(help: str, metavar: str = "NAME", *flags: str) -> OptionInfo:
    """Declare an option whose value is a name."""
    return Option(*flags, metavar=metavar, help=help)


def count(help: str, *flags: str) -> OptionInfo:
    """Declare an option whose value is 1 or more."""
    return Option(*flags, min=1, help=help)


def probability(help: str) -> OptionInfo:
    """Declare an option whose value lies between 0 and 1."""
    return Option(min=0, max=1, help=help)


def flag(flag: str, help: str) -> OptionInfo:
    """Declare an option that takes no value."""
    return Option(flag, help=help)


def output(help: str) -> OptionInfo:
    """Declare -o."""
    return Option("--output", "-o", help=help)


def given(**settings: str | bool | None) -> dict[str, str | bool]:
    """Keep those of the parser's settings that the user has changed."""
    return {key: value for key, value in settings.items() if value}


Documents = Annotated[
    list[Path],
    Argument(
        metavar="INPUT...",
        help="Files of texts or trees, folders of them, or - for standard input.",
    ),
]
Treebanks = Annotated[
    list[Path],
    Argument(
        metavar="TREEBANK...",
        help="Files of trees, folders of them, or - for standard input.",
    ),
]

DocumentFormat = Annotated[
    str | None,
    name(
        "Read the inputs in this format, whatever their extensions: text, html, eml, "
        "vtt, srt, csv, tsv, jsonl, or a format that convert reads.",
        "FORMAT",
        "--from",
    ),
]
TreebankFormat = Annotated[
    str | None,
    name(
        "Read the inputs in this format, whatever their extensions.", "FORMAT", "--from"
    ),
]
Markup = Annotated[
    str | None,
    name(
        "Read each text as text, markdown, email or transcript, whatever its extension."
    ),
]
TextField = Annotated[
    str | None, name('Take the text from this column or JSONL key, instead of "text".')
]
MaxLength = Annotated[
    int, count("Reject a document that has more characters than this.")
]
SkipInvalid = Annotated[
    bool,
    flag("--skip-invalid", "List the bad documents and go on, instead of stopping."),
]

Pretrained = Annotated[
    str | None,
    name("Parse with this shipped model or exported file. The default is general."),
]
Pipeline = Annotated[
    str | None, name("Parse with this spaCy pipeline instead.", "NAME_OR_PATH")
]
Lang = Annotated[
    str | None, name("Use the tokeniser of this language. The default is en.", "CODE")
]
LineParagraphs = Annotated[
    bool, flag("--line-paragraphs", "Make every line of a text a paragraph.")
]
Decoder = Annotated[
    str | None,
    name("Find trees with this decoder: hierarchical, eisner, mst or right-branching."),
]
Precision = Annotated[
    str | None,
    name("Run the encoder in this precision: auto, float32, bfloat16 or int8."),
]
GpuId = Annotated[
    int, Option("--gpu-id", "-g", help="Use this GPU, or the CPU if it is -1.")
]

Target = Annotated[
    str | None, name(f"Write this format: {', '.join(WRITABLE)}.", "FORMAT", "--to")
]
RecordsOutput = Annotated[
    Path,
    output("Write this .csv or .jsonl file, or JSONL to standard output if it is -."),
]
Overwrite = Annotated[
    bool, flag("--overwrite", "Replace outputs that exist. An input is never replaced.")
]
