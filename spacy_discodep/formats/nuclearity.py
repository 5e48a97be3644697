"""What GUM's formats add to an arc, so that constituents can be rebuilt from it."""

import re

from ..trees import ROOT, Tree, TreeError

BLANK = "_"


def read_label(label: str) -> tuple[str | None, bool | None]:
    """The relation, and whether it is multinuclear if the suffix _m or _r says."""
    if label in ("", BLANK):
        return None, None
    if match := re.fullmatch(r"(.+)_([rm])", label, re.IGNORECASE):
        return match[1], match[2].lower() == "m"
    return label, None


def read_height(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else None


def write_label(tree: Tree, edu: int, *, separators: str = "") -> str:
    """An EDU's relation, with _m for a further nucleus or _r for a satellite."""
    assert tree.multinuclear is not None
    head, relation = tree.heads[edu], tree.relations[edu]
    if head == edu:
        return ROOT
    if head is None or not relation:
        return BLANK
    if set(relation) & set(separators + "\t\r\n"):
        raise TreeError(
            f"EDU {edu + 1} has the relation {relation!r}, in which this format would "
            "see a separator. Rename the relation, or write JSONL."
        )
    return relation + ("_m" if tree.multinuclear[edu] else "_r")


def write_height(tree: Tree, edu: int) -> str:
    """How many constituents lie between an EDU's head and the place where it attaches."""
    assert tree.attachments is not None
    return str(max(tree.attachments[edu] - 1, 0))
