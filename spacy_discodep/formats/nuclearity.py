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


def write_name(relation: str | None, suffix: str = "") -> str:
    """A relation as `read_label` gives it back, even if it ends in _r or _m itself."""
    if not relation:
        return BLANK
    return relation + (suffix or ("" if read_label(relation)[1] is None else "_r"))


def write_label(tree: Tree, edu: int, *, separators: str, satellite: str) -> str:
    """An EDU's relation, with _m for a further nucleus, or the suffix for a satellite."""
    assert tree.multinuclear is not None
    if tree.heads[edu] in (None, edu):
        return BLANK if tree.heads[edu] is None else ROOT
    check_label(tree.relations[edu], edu, separators)
    return write_name(
        tree.relations[edu], "_m" if tree.multinuclear[edu] else satellite
    )


def writable_brackets(tree: Tree, *, separators: str = "") -> list[Bracket]:
    """The constituents, unless a format of constituents can't hold them."""
    for edu, relation in enumerate(tree.relations):
        check_label(relation, edu, separators, reserved=SPAN)
    nodes = bracket(tree)
    if node := find_crossing(nodes):
        raise TreeError(
            f"arcs cross among EDUs {node.first + 1} to {node.last + 1}, so the tree is "
            "not projective and has no constituents. Write .rsd, CoNLL-U or JSONL."
        )
    return nodes


def check_label(
    label: str | None, edu: int, separators: str, reserved: str = ""
) -> None:
    is_reserved = reserved and (label or "").strip().lower() == reserved
    if is_reserved or set(label or "") & set(separators + "\t\r\n"):
        raise TreeError(
            f"EDU {edu + 1} has the relation {label!r}, in which this format would see "
            f"{'its word for a nucleus' if is_reserved else 'a separator'}. "
            "Rename the relation, or write JSONL."
        )


def write_height(tree: Tree, edu: int) -> str:
    """How many constituents lie between an EDU's head and the place where it attaches."""
    assert tree.attachments is not None
    return str(max(tree.attachments[edu] - 1, 0))
