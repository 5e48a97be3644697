"""The bracketed trees of the RST Discourse Treebank."""

import re
from dataclasses import replace
from typing import NamedTuple

from ..trees import Tree, TreeError
from ..trees.brackets import Bracket
from ..trees.constituents import Constituent
from .marks import marked_texts, read_marks
from .nuclearity import SPAN, writable_brackets
from .segments import Segment, assemble, attach
from .source import Source

_TOKEN = re.compile(
    r"""
      \(\s*(?P<role>Root|Nucleus|Satellite)\s*                      # ( Nucleus
        \(\s*(?:leaf\s+(?P<leaf>\d+)|span\s+\d+\s+\d+)\s*\)         # (leaf 2)
        (?:\s*\(\s*rel2par\s+(?P<relation>[^()]*)\))?               # (rel2par span)
        (?:\s*\(\s*text\s+_!(?P<text>(?:(?!\(text\ _!).)*?)_!\s*\))?  # (text _!Go._!)
    | (?P<close>\))
    | //TT_ERR                      # a mark that RST-DT's files have here and there
    | (?P<stray>\S[^\n]{0,30})      # anything else, with enough after it for an error
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_TEXT_MARK = re.compile(r"_!\s*\)|\(text _!", re.IGNORECASE)
# Indenting every level would make a deep tree's file quadratic in size.
_MAX_INDENT = 50


class _OpenNode(NamedTuple):
    """A node that is being read: its index in the list of nodes, and its opening token."""

    number: int
    token: re.Match[str]


class _PendingNode(NamedTuple):
    """A node that is still to be written. Only the root has no relation."""

    bracket: Bracket
    depth: int
    role: str
    relation: str | None = None


def read(source: Source) -> Tree:
    """Read a .dis file, and turn its constituents into arcs."""
    text = source.text()
    segments: list[Segment] = []
    nodes: list[Constituent] = []
    open_nodes: list[_OpenNode] = []

    def error(token: re.Match[str], problem: str) -> TreeError:
        line = text.count("\n", 0, token.start()) + 1
        return TreeError(f"line {line} {problem}.")

    for token in _TOKEN.finditer(text):
        if token["stray"] or (token["close"] and not open_nodes):
            raise error(token, f"is damaged or cut off at {token[0]!r}")
        if token["close"]:
            open_nodes.pop()
        elif token["role"]:
            role = token["role"].lower()
            parent = open_nodes[-1] if open_nodes else None
            if (token["leaf"] is None) != (token["text"] is None):
                raise error(token, "needs both (leaf N) and (text _!..._!), or neither")
            if parent and parent.token["leaf"]:
                raise error(parent.token, "has a leaf whose bracket is not closed")
            if segments and not parent and role != "root":
                raise error(token, "has a node outside the root: a bracket too many")
            edu = None
            if token["leaf"]:
                segment = read_marks(token["leaf"], token["text"])
                edu = len(segments) if segment.text else None
                segments.append(segment)
            relation = (token["relation"] or SPAN).strip()
            open_nodes.append(_OpenNode(len(nodes), token))
            nodes.append(
                Constituent(
                    parent=parent.number if parent else None,
                    relation=None if relation == SPAN else relation,
                    is_nucleus=role != "satellite",
                    edu=edu,
                )
            )
    if open_nodes:
        raise error(
            open_nodes[-1].token, "opens a node that the file ends before closing"
        )
    attach(segments, nodes, source.convention)
    return assemble(segments)


def write(tree: Tree) -> str:
    """Give the text of a .dis file. The arcs must be one projective tree."""
    tops = [edu + 1 for edu, head in enumerate(tree.heads) if head in (None, edu)]
    if len(tops) > 1:
        raise TreeError(
            f"a .dis file holds one whole tree, but EDUs {tops[0]} and {tops[1]} both "
            "have no head above them. Write .rs3 or JSONL."
        )
    brackets = writable_brackets(tree, separators="()")
    texts = _leaf_texts(tree)
    lines = []
    # Nodes and closing lines, last first. A tree may be too deep for recursion.
    stack: list[_PendingNode | str] = [_PendingNode(brackets[-1], 0, "Root")]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            lines.append(node)
            continue
        indent = "  " * min(node.depth, _MAX_INDENT)
        opening = f"{indent}( {node.role}"
        link = f" (rel2par {node.relation})" if node.relation else ""
        first, last = node.bracket.first, node.bracket.last
        if node.bracket.children:
            lines.append(f"{opening} (span {first + 1} {last + 1}){link}")
            stack.append(f"{indent})")
            stack.extend(reversed(_list_children(node, brackets)))
        else:
            lines.append(
                f"{opening} (leaf {first + 1}){link} (text _!{texts[first]}_!) )"
            )
    return "\n".join(lines) + "\n"


def _list_children(node: _PendingNode, brackets: list[Bracket]) -> list[_PendingNode]:
    _, _, children, nuclearity, relation = node.bracket
    satellite = {"SN": children[0], "NS": children[-1]}.get(nuclearity or "")
    pending = []
    for child in children:
        role = "Satellite" if child == satellite else "Nucleus"
        # The relation is on the satellite, or if there is none, on every nucleus.
        label = relation if satellite in (None, child) else None
        pending.append(
            _PendingNode(brackets[child], node.depth + 1, role, label or SPAN)
        )
    return pending


def _leaf_texts(tree: Tree) -> list[str]:
    """Give the text of each EDU on one line, with <P> where another paragraph follows."""
    # Other tools know RST-DT's <P> between paragraphs, but would take <S> for a word.
    marked = marked_texts(replace(tree, sentences=None))
    texts = [" ".join(text.split()) for text in marked]
    texts[-1] = texts[-1].removesuffix(" <P>")
    for number, text in enumerate(texts, 1):
        if mark := _TEXT_MARK.search(text):
            raise TreeError(
                f"EDU {number} holds {mark[0]!r}, which would be read back as the edge "
                "of a text. Write .rs3 or JSONL."
            )
    return texts
