"""How formats hold nuclearity and the order of attachment."""

import re

from ..trees import ROOT, Tree, TreeError
from ..trees.brackets import Bracket, bracket, find_crossing

BLANK = "_"
# What the formats of constituents call the relation of a satellite's nucleus.
SPAN = "span"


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
        raise _misread(tree, edu, "see a separator")
    return relation + ("_m" if tree.multinuclear[edu] else "_r")


def writable_brackets(tree: Tree, *, separators: str = "") -> list[Bracket]:
    """The constituents, unless a format of constituents can't hold them."""
    for edu, relation in enumerate(tree.relations):
        if set(relation or "") & set(separators + "\t\r\n"):
            raise _misread(tree, edu, "see a separator")
        if relation and relation.strip().lower() == SPAN:
            raise _misread(tree, edu, "see its word for a nucleus")
    nodes = bracket(tree)
    if node := find_crossing(nodes):
        raise TreeError(
            f"arcs cross among EDUs {node.first + 1} to {node.last + 1}, so the tree is "
            "not projective and has no constituents. Write .rsd, CoNLL-U or JSONL."
        )
    return nodes


def _misread(tree: Tree, edu: int, problem: str) -> TreeError:
    return TreeError(
        f"EDU {edu + 1} has the relation {tree.relations[edu]!r}, in which this format "
        f"would {problem}. Rename the relation, or write JSONL."
    )


def write_height(tree: Tree, edu: int) -> str:
    """How many constituents lie between an EDU's head and the place where it attaches."""
    assert tree.attachments is not None
    return str(max(tree.attachments[edu] - 1, 0))
