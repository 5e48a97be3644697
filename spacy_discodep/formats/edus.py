"""Text with one EDU to a line, and no tree."""

from ..trees import Tree
from .marks import read_marks
from .segments import assemble
from .source import Source


def read(source: Source) -> Tree:
    """Read each line as an EDU that has no head."""
    return assemble([read_marks(str(number), line) for number, line in source.lines()])
