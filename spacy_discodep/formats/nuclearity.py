"""How formats hold nuclearity and the order of attachment."""

import re

from ..trees import ROOT, Tree, TreeError
from ..trees.brackets import Bracket, bracket, find_crossing

BLANK = "_"
# What the formats of constituents call the relation of a satellite's nucleus.
SPAN = "span"


def read_label(label: str) -> tuple[str | None, bool | None]:
    """Give a label's relation, and whether it is multinuclear if a suffix _m or _r says."""
    if label in ("", BLANK):
        return None, None
    if match := re.fullmatch(r"(.+)_([rm])", label, re.IGNORECASE):
        return match[1], match[2].lower() == "m"
    return label, None


def read_height(text: str) -> int | None:
    """Give the height that a column holds, or None if it holds anything else."""
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else None


def write_name(relation: str | None, suffix: str = "") -> str:
    """Give the label that `read_label` reads as this relation, with any suffix."""
    if not relation:
        return BLANK
    looks_suffixed = read_label(relation)[1] is not None
    if looks_suffixed and not suffix:
        # Otherwise the end of a relation such as "x_m" would be taken off as a suffix.
        suffix = "_r"
    return relation + suffix


def write_label(tree: Tree, edu: int, *, separators: str, satellite_suffix: str) -> str:
    """Give the label of an EDU's arc, with the suffix _m if it is a further nucleus.

    Args:
        tree: A tree that has been through `complete`.
        separators: The characters that the format can't have in a label.
    """
    assert tree.multinuclear is not None
    if tree.heads[edu] is None:
        return BLANK
    if tree.heads[edu] == edu:
        return ROOT
    check_label(tree.relations[edu], edu, separators)
    suffix = "_m" if tree.multinuclear[edu] else satellite_suffix
    return write_name(tree.relations[edu], suffix)


def writable_brackets(tree: Tree, *, separators: str = "") -> list[Bracket]:
    """Give a tree's constituents, or raise a TreeError if no such format can hold them."""
    for edu, relation in enumerate(tree.relations):
        if relation and relation.strip().lower() == SPAN:
            raise _misread_label_error(relation, edu, "its word for a nucleus")
        check_label(relation, edu, separators)
    nodes = bracket(tree)
    if node := find_crossing(nodes):
        raise TreeError(
            f"arcs cross among EDUs {node.first + 1} to {node.last + 1}, so the tree is "
            "not projective and has no constituents. Write .rsd, CoNLL-U or JSONL."
        )
    return nodes


def check_label(label: str | None, edu: int, separators: str) -> None:
    """Refuse a label that has a tab, a line break, or one of a format's separators."""
    if label and any(separator in label for separator in separators + "\t\r\n"):
        raise _misread_label_error(label, edu, "a separator")


def _misread_label_error(label: str, edu: int, reading: str) -> TreeError:
    return TreeError(
        f"EDU {edu + 1} has the relation {label!r}, in which this format would see "
        f"{reading}. Rename the relation, or write JSONL."
    )


def write_height(tree: Tree, edu: int) -> str:
    """Give the number of constituents between an EDU's head and where the EDU attaches."""
    assert tree.attachments is not None
    return str(max(tree.attachments[edu] - 1, 0))
