"""The `discodep` command. Each subcommand imports spaCy only once it runs."""

import typer

from ..view.terminal import printable
from .convert import convert
from .evaluate import evaluate
from .export import export
from .parse import parse
from .show import show
from .stats import stats
from .summarize import summarize

app = typer.Typer(
    name="discodep",
    help="Discourse dependency parsing for spaCy.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
for command in (parse, show, summarize, convert, evaluate, stats, export):
    app.command(no_args_is_help=True)(command)


def main() -> None:
    try:
        app(prog_name="discodep")
    except (OSError, ValueError) as error:
        lines = map(printable, str(error).strip().splitlines())
        raise SystemExit("Error: " + "\n".join(lines)) from None
