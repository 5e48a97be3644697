"""GUM's table of dependencies: one EDU to a line, in ten columns."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ..trees import Tree, TreeError
from ..trees.brackets import complete
from .nuclearity import BLANK, read_height, read_label, write_height, write_label
from .segments import Segment, assemble, resolve_head
from .source import Source

_NUMBER_COLUMNS = (0, 2, 6)
# Other tools need heights, so this feature tells stand-ins from annotated ones.
_NO_HEIGHT = "height=rule"


def read(source: Source) -> Tree:
    segments, features = [], []
    for number, line in source.lines():
        columns = [column.strip() for column in line.split("\t")]
        for i in _NUMBER_COLUMNS:
            if i < len(columns):
                # pandas writes whole numbers as floats, in a column that has a gap.
                columns[i] = columns[i].removesuffix(".0")
        if len(columns) < 10 or any(columns[10:]) or not columns[0].isdigit():
            raise TreeError(
                f"line {number} is cut off, or is not an EDU's number and nine more "
                "columns separated by tabs."
            )
        id, text, height, _, _, row_features, head, label = columns[:8]
        head_id = None if head in (BLANK, "", "-1") else resolve_head(id, head)
        known = None if _NO_HEIGHT in row_features.split("|") else read_height(height)
        segments.append(Segment(id, text, head_id, *read_label(label), known))
        features.append(row_features)
    for edu in _unit_ends(features, "sid"):
        segments[edu].ends_sentence = True
    for edu in _unit_ends(features, "pid"):
        segments[edu].ends_paragraph = True
    return assemble(segments)


def write(tree: Tree) -> str:
    units = {"sid": tree.sentences, "pid": tree.paragraphs}
    has_order, tree = tree.attachments is not None, complete(tree)
    lines = []
    for i, (text, head) in enumerate(zip(tree.edu_texts, tree.heads, strict=True)):
        features = [f"{key}={unit[i] + 1}" for key, unit in units.items() if unit]
        if not has_order and head not in (None, i):
            features.append(_NO_HEIGHT)
        columns = [
            str(i + 1),
            " ".join(text.split()),
            write_height(tree, i),
            BLANK,
            BLANK,
            "|".join(features) or BLANK,
            BLANK if head is None else "0" if head == i else str(head + 1),
            write_label(tree, i),
            BLANK,
            BLANK,
        ]
        lines.append("\t".join(columns) + "\n")
    return "".join(lines)


def _unit_ends(features: Sequence[str], key: str) -> list[int]:
    """The rows after which the value of a feature changes."""
    matches = [re.search(rf"(?:^|\|){key}=([^|]*)", row) for row in features]
    values = [match and match[1] for match in matches]
    return [i for i, (a, b) in enumerate(pairwise([*values, None])) if a != b]
