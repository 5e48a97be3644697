"""What the commands say on standard error."""

import sys

from ..view.terminal import printable


def tell(message: str) -> None:
    """Print a line on standard error, with any control characters spelled out."""
    # Not typer.echo, which would write past the progress bar.
    print(printable(message), file=sys.stderr)


def report_skipped(reason: Exception | str) -> None:
    """Say that a file or document was not read, and why."""
    tell(f"Skipped {reason}")
