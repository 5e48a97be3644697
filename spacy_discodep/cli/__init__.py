"""The `discodep` command. Each subcommand imports spaCy only once it runs."""

import gc
import io
import sys
import warnings
from importlib.metadata import version
from typing import Annotated

import typer

from ..view.terminal import printable
from .arcs import arcs
from .chunk import chunk
from .convert import convert
from .evaluate import evaluate
from .export import export
from .links import links
from .parse import parse
from .show import show
from .stats import stats
from .summarize import summarize
from .train import train

_OBJECTS_PER_COLLECTION = 50_000

app = typer.Typer(
    name="discodep",
    help="Find how the statements of a text depend on each other, and use those trees.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
_COMMANDS = (
    parse,
    links,
    show,
    summarize,
    arcs,
    chunk,
    convert,
    evaluate,
    stats,
    train,
    export,
)
for command in _COMMANDS:
    app.command(no_args_is_help=True)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"discodep {version('spacy-discodep')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool,
        typer.Option(
            "--version",
            callback=_print_version,
            is_eager=True,
            help="Print the version and exit.",
        ),
    ] = False,
) -> None:
    """Take the options that come before a command."""


def _format_warning(message: Warning | str, *args: object, **kwargs: object) -> str:
    return f"Warning: {printable(str(message))}\n"


def main() -> None:
    """Run the command line, and turn an error into one message and exit status 1."""
    for stream in (sys.stdout, sys.stderr):
        # On Windows, a pipe would get the old code page, which lacks most characters.
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A user of the command needs the message, and not the line of ours that gave it.
    warnings.formatwarning = _format_warning
    # Importing spaCy and torch makes about a million objects, and all of them last.
    # Searching them for garbage as often as usual takes a tenth of a short command's time.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        app(prog_name="discodep")
    except MemoryError:
        raise SystemExit("Error: the machine is out of memory.") from None
    except (OSError, ValueError) as error:
        lines = map(printable, str(error).strip().splitlines())
        raise SystemExit("Error: " + "\n".join(lines)) from None
