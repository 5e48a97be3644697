"""The bracketed trees of the RST Discourse Treebank."""

import re
from dataclasses import replace

from ..trees import Tree, TreeError
from ..trees.constituents import Constituent
from .marks import marked_texts, read_marks
from .nuclearity import SPAN, writable_brackets
from .segments import Segment, assemble, attach
from .source import Source

_TOKEN = re.compile(
    r"""
      \(\s*(?P<open>Root|Nucleus|Satellite)\s*
        \(\s*(?:leaf\s+(?P<leaf>\d+)|span\s+\d+\s+\d+)\s*\)
        (?:\s*\(\s*rel2par\s+(?P<relation>[^()]*)\))?
        (?:\s*\(\s*text\s+_!(?P<text>(?:(?!\(text\ _!).)*?)_!\s*\))?
    | (?P<close>\))
    | //TT_ERR
    | (?P<stray>\S[^\n]{0,30})
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_TEXT_MARK = re.compile(r"_!\s*\)|\(text _!", re.IGNORECASE)
# Indenting every level would make a deep tree's file quadratic in size.
_MAX_INDENT = 50


def read(source: Source) -> Tree:
    text = source.text()
    segments: list[Segment] = []
    nodes: list[Constituent] = []
    open_nodes: list[tuple[int, re.Match[str]]] = []

    def error(token: re.Match[str], problem: str) -> TreeError:
        line = text.count("\n", 0, token.start()) + 1
        return TreeError(f"line {line} {problem}.")

    for token in _TOKEN.finditer(text):
        if token["stray"] or (token["close"] and not open_nodes):
            raise error(token, f"is damaged or cut off at {token[0]!r}")
        if token["close"]:
            open_nodes.pop()
        elif token["open"]:
            if (token["leaf"] is None) != (token["text"] is None):
                raise error(token, "needs both (leaf N) and (text _!..._!), or neither")
            if open_nodes and open_nodes[-1][1]["leaf"]:
                raise error(open_nodes[-1][1], "has a leaf whose bracket is not closed")
            if segments and not open_nodes and token["open"].lower() != "root":
                raise error(token, "has a node outside the root: a bracket too many")
            edu = None
            if token["leaf"]:
                segments.append(read_marks(token["leaf"], token["text"]))
                edu = len(segments) - 1 if segments[-1].text else None
            parent = open_nodes[-1][0] if open_nodes else None
            relation = (token["relation"] or SPAN).strip()
            is_nucleus = token["open"].lower() != "satellite"
            open_nodes.append((len(nodes), token))
            label = None if relation == SPAN else relation
            nodes.append(Constituent(parent, label, is_nucleus, edu))
    if open_nodes:
        raise error(open_nodes[-1][1], "opens a node that the file ends before closing")
    attach(segments, nodes, source.convention)
    return assemble(segments)


def write(tree: Tree) -> str:
    tops = [edu + 1 for edu, head in enumerate(tree.heads) if head in (None, edu)]
    if len(tops) > 1:
        raise TreeError(
            f"a .dis file holds one whole tree, but EDUs {tops[0]} and {tops[1]} both "
            "have no head above them. Write .rs3 or JSONL."
        )
    nodes, texts = writable_brackets(tree, separators="()"), _leaf_texts(tree)
    lines = []
    # Nodes still to write, with their depth, role and relation. None closes one.
    stack: list[tuple[int | None, int, str, str]] = [(len(nodes) - 1, 0, "Root", "")]
    while stack:
        i, depth, role, link = stack.pop()
        indent = "  " * min(depth, _MAX_INDENT)
        if i is None:
            lines.append(f"{indent})")
            continue
        first, last, children, nuclearity, relation = nodes[i]
        if not children:
            leaf = f"(leaf {i + 1}){link} (text _!{texts[i]}_!)"
            lines.append(f"{indent}( {role} {leaf} )")
            continue
        lines.append(f"{indent}( {role} (span {first + 1} {last + 1}){link}")
        stack.append((None, depth, "", ""))
        satellite = {"SN": children[0], "NS": children[-1]}.get(nuclearity or "")
        for child in reversed(children):
            name = relation if satellite in (None, child) else None
            role = "Satellite" if child == satellite else "Nucleus"
            stack.append((child, depth + 1, role, f" (rel2par {name or SPAN})"))
    return "\n".join(lines) + "\n"


def _leaf_texts(tree: Tree) -> list[str]:
    # Other tools know RST-DT's <P> between paragraphs, but would take <S> for a word.
    texts = [" ".join(t.split()) for t in marked_texts(replace(tree, sentences=None))]
    texts[-1] = texts[-1].removesuffix(" <P>")
    for number, text in enumerate(texts, 1):
        if mark := _TEXT_MARK.search(text):
            raise TreeError(
                f"EDU {number} holds {mark[0]!r}, which would be read back as the edge "
                "of a text. Write .rs3 or JSONL."
            )
    return texts
