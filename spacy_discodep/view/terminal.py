"""Trees and progress as terminal text."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from ..trees import Tree
from ..trees.measures import find_depths

# Deeper EDUs are indented no further, so that their text stays on the screen.
_MAX_INDENT = 16
_UNPRINTABLE = re.compile(
    r"""
      [\x00-\x1f\x7f-\x9f]          # control characters, such as Escape
    | [\u202a-\u202e\u2066-\u2069]  # those that change the direction of what follows
    | [\ud800-\udfff\ufffe\uffff]   # code points that are no characters
    """,
    re.VERBOSE,
)


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def plain(text: str) -> str:
    """Put a text on one line, and spell out what a terminal or XML would not show."""
    return printable(" ".join(text.split()))


def tree_lines(tree: Tree) -> Iterator[str]:
    """Give a line for each EDU, indented by its depth, with its relation and head."""
    if tree.id is not None:
        yield printable(f"# {tree.id}")
    width = len(str(len(tree) - 1))
    depths = find_depths(tree.heads)
    for edu, (text, head) in enumerate(zip(tree.edu_texts, tree.heads, strict=True)):
        arc = tree.relations[edu] or "?"
        if head not in (None, edu):
            arc += f" -> {head}"
        indent = "  " * min(depths[edu], _MAX_INDENT)
        yield printable(f"{edu:>{width}} {indent}[{arc}] ") + plain(text)


@contextmanager
def progress_bar(count: Callable[[], int | None]) -> Iterator[Callable[[int], None]]:
    """Show a progress bar in a terminal, and yield a function that takes the number done.

    count: gives the total, if it is known. It may be slow, so only a bar calls it.
    """
    console = Console(stderr=True, highlight=False, soft_wrap=True)
    if not console.is_terminal:
        yield lambda done: None
        return
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console) as progress:
        task = progress.add_task("Parsing", total=count())
        yield lambda done: progress.update(task, completed=done)
