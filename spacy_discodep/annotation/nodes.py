"""`doc._.disc_tree`: a Doc's RST constituents, as Spans."""

from dataclasses import dataclass, replace

from spacy.tokens import Doc, Span

from ..trees.brackets import whole_brackets
from ..trees.tree import number_units
from . import boundaries, storage
from .convert import doc_to_tree

# The most tokens that a node's repr shows.
_SHOWN = 10


# Comparing by value would recurse, and a book's tree may be thousands of levels deep.
@dataclass(frozen=True, eq=False, slots=True)
class DiscourseNode:
    """A constituent. An EDU has no children, nuclearity or relation.

    children: in text order.
    nuclearity: "NS" or "SN", with two children, or "NN", with two or more.
    """

    span: Span
    children: list["DiscourseNode"]
    nuclearity: str | None
    relation: str | None

    def __repr__(self) -> str:
        span, half = self.span, _SHOWN // 2
        text = span.text if len(span) <= _SHOWN else f"{span[:half]} … {span[-half:]}"
        kind = f"{self.nuclearity} {self.relation}" if self.children else "EDU"
        return f"<{kind}: {text!r}>"


def get_tree(doc: Doc) -> DiscourseNode | None:
    """Give the top node, or None if a head is missing, arcs cross, or roots are several."""
    tree, edus = doc_to_tree(doc), storage.read_edus(doc)
    if edus and tree.sentences is None and (opens := boundaries.known_sentences(edus)):
        tree = replace(tree, sentences=number_units(opens))
    nodes: list[DiscourseNode] = []
    for first, last, children, nuclearity, relation in whole_brackets(tree) or ():
        span = edus[first] if first == last else doc[edus[first].start : edus[last].end]
        below = [nodes[child] for child in children]
        nodes.append(DiscourseNode(span, below, nuclearity, relation))
    return nodes[-1] if nodes else None
