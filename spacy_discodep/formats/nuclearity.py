"""The suffixes with which GUM's formats tell satellites (_r) from nuclei (_m)."""

import re

from ..trees import ROOT, Tree, TreeError
from ..trees.relations import is_multinuclear

BLANK = "_"


def read_label(label: str) -> tuple[str | None, bool | None]:
    """The relation, and whether it is multinuclear if a suffix says."""
    if label in ("", BLANK):
        return None, None
    if match := re.fullmatch(r"(.+)_([rm])", label, re.IGNORECASE):
        return match[1], match[2].lower() == "m"
    return label, None


def write_label(tree: Tree, edu: int, *, forbidden: str) -> str:
    """An EDU's relation with its suffix. `forbidden` holds the format's separators."""
    head, relation = tree.heads[edu], tree.relations[edu]
    if head == edu:
        return ROOT
    if head is None or not relation:
        return BLANK
    if set(relation) & set(forbidden + "\t\r\n"):
        raise TreeError(
            f"EDU {edu + 1} has the relation {relation!r}, in which this format would "
            "see a separator. Rename the relation, or write JSONL."
        )
    if tree.multinuclear is not None:
        multinuclear = tree.multinuclear[edu]
    else:
        # Only a later nucleus depends on its sister.
        multinuclear = head < edu and is_multinuclear(relation)
    return relation + ("_m" if multinuclear else "_r")
