"""What GUM's formats add to an arc, so that constituents can be rebuilt from it."""

import re
from collections import defaultdict

from ..trees import ROOT, Tree, TreeError
from ..trees.relations import is_multinuclear

BLANK = "_"


def read_label(label: str) -> tuple[str | None, bool | None]:
    """The relation, and whether it is multinuclear if the suffix _m or _r says."""
    if label in ("", BLANK):
        return None, None
    if match := re.fullmatch(r"(.+)_([rm])", label, re.IGNORECASE):
        return match[1], match[2].lower() == "m"
    return label, None


def write_label(tree: Tree, edu: int, *, separators: str = "") -> str:
    """An EDU's relation, with _m for a further nucleus or _r for a satellite."""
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
    return relation + ("_m" if _is_nucleus(tree, edu) else "_r")


def attachment_heights(tree: Tree) -> list[int]:
    """How many constituents lie between each EDU's head and the place it attaches.

    A Tree doesn't hold that, so pick an order in which constituents are contiguous and
    respect sentences and paragraphs: outwards from the head, the right side first.
    """
    levels = [units for units in (tree.paragraphs, tree.sentences) if units]
    dependents = defaultdict(list)
    for edu, head in enumerate(tree.heads):
        if head is not None and head != edu:
            crossings = [units[edu] != units[head] for units in levels]
            dependents[head].append((crossings, edu < head, abs(edu - head), edu))
    heights = [0] * len(tree)
    for siblings in dependents.values():
        height, open_group = -1, None
        for *_, edu in sorted(siblings):
            group = tree.relations[edu] if _is_nucleus(tree, edu) else None
            if group is None or group != open_group:
                height += 1
            heights[edu], open_group = height, group
    return heights


def _is_nucleus(tree: Tree, edu: int) -> bool:
    if tree.multinuclear is not None:
        return tree.multinuclear[edu]
    head, relation = tree.heads[edu], tree.relations[edu]
    # Only a later nucleus depends on its sister.
    return head is not None and head < edu and is_multinuclear(relation or "")
