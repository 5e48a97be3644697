"""The bracketed trees of the RST Discourse Treebank."""

import re

from ..trees import Tree, TreeError
from ..trees.constituents import Constituent, to_dependencies
from .marks import read_marks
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
            relation = (token["relation"] or "span").strip()
            is_nucleus = token["open"].lower() != "satellite"
            open_nodes.append((len(nodes), token))
            nodes.append(
                Constituent(
                    parent, None if relation == "span" else relation, is_nucleus, edu
                )
            )
    if open_nodes:
        raise error(open_nodes[-1][1], "opens a node that the file ends before closing")
    attach(segments, to_dependencies(nodes, source.convention))
    return assemble(segments)
