"""SciDTB's JSON: a list of nodes under "root", of which node 0 is artificial."""

import json

from ..trees import ROOT, Tree, TreeError
from .marks import marked_texts, read_marks
from .segments import Segment, assemble, resolve_head
from .source import Source, int_if_whole

_NO_HEAD = -1
_NO_RELATION = "null"


def read(source: Source) -> Tree:
    """Read a .dep file."""
    document = source.json()
    nodes = document.get("root") if isinstance(document, dict) else None
    if not isinstance(nodes, list):
        raise TreeError('there is no list of EDUs under "root", as SciDTB has.')
    segments = [_read_node(node, position) for position, node in enumerate(nodes)]
    return assemble([segment for segment in segments if segment is not None])


def write(tree: Tree) -> str:
    """Give the text of a .dep file, in which a root's parent is node 0."""
    nodes = [{"id": 0, "parent": _NO_HEAD, "text": ROOT, "relation": _NO_RELATION}]
    for i, text in enumerate(marked_texts(tree)):
        head = tree.heads[i]
        if head is None:
            parent = _NO_HEAD
        elif head == i:
            parent = 0
        else:
            parent = head + 1
        label = tree.relations[i] or _NO_RELATION
        nodes.append({"id": i + 1, "parent": parent, "text": text, "relation": label})
    return json.dumps({"root": nodes}, ensure_ascii=False, indent="\t") + "\n"


def _read_node(node: object, position: int) -> Segment | None:
    """Give a node's segment, or None for the artificial node."""
    if isinstance(node, dict):
        node = {key: int_if_whole(value) for key, value in node.items()}
    match node:
        case {"id": 0 | "0", "parent": -1 | "-1" | None}:
            return None
        case {"id": 0 | "0"}:
            raise TreeError("node 0 has a parent, but EDUs must be numbered from 1.")
        case {
            "id": int() | str() as id,
            "parent": int() | str() | None as parent,
            "text": str(text),
            "relation": str() | None as relation,
        }:
            segment = read_marks(str(id), text)
            if parent not in (None, _NO_HEAD, str(_NO_HEAD)):
                segment.head = resolve_head(str(id), str(parent))
            if relation and relation != _NO_RELATION:
                segment.relation = relation
            return segment
    raise TreeError(
        f'node {position} needs the whole numbers "id" and "parent", and the strings '
        '"text" and "relation".'
    )
