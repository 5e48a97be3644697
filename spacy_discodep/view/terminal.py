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
_CONTROLS = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey instead of showing."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)


def tree_lines(tree: Tree) -> Iterator[str]:
    """The EDUs in text order, each indented by its depth, with its relation and head."""
    if tree.id is not None:
        yield printable(f"# {tree.id}")
    width = len(str(len(tree) - 1))
    depths = find_depths(tree.heads)
    for i, (text, head) in enumerate(zip(tree.edu_texts, tree.heads, strict=True)):
        arc = (tree.relations[i] or "?") + ("" if head in (None, i) else f" -> {head}")
        indent = "  " * min(depths[i], _MAX_INDENT)
        yield printable(f"{i:>{width}} {indent}[{arc}] {' '.join(text.split())}")


@contextmanager
def progress_bar(count: Callable[[], int | None]) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with the number done. Only a terminal gets a bar."""
    console = Console(stderr=True, highlight=False, soft_wrap=True)
    if not console.is_terminal:
        yield lambda done: None
        return
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=console) as progress:
        task = progress.add_task("Parsing", total=count())
        yield lambda done: progress.update(task, completed=done)
