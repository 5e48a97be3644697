"""Reading and writing what .rs4 adds to .rs3: signals and secondary edges."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

from ..trees import Tree, TreeError
from ..trees.constituents import Constituent, NodeHead, find_heads
from ..trees.signals import SecondaryEdge, TreebankSignal
from .enhanced import WRITTEN_AS, find_words, read_spans, with_signals
from .nuclearity import read_label, write_name
from .rs3_units import SIGNAL_TYPE

# rstWeb takes an edge's id for the ids of its two nodes, as in "1-3", so two edges with
# the same ends have the same id. A signal of the later one has this attribute too, with
# that edge's place among all the edges. rstWeb ignores it.
_EDGE_NUMBER = "secedge"


class _Owner(NamedTuple):
    """What a signal belongs to. The fields are those of TreebankSignal."""

    edu: int | None = None
    edge: int | None = None
    height: int | None = None


def read_enhancements(
    tree: Tree, document: Element, ids: Sequence[str], nodes: Sequence[Constituent]
) -> Tree:
    """Give the tree with the secondary edges and the signals that its file has.

    Args:
        document: The file's root element.
        ids: The id of each of `nodes` in the file.
        nodes: The file's segments and groups.
    """
    heads, _ = find_heads(nodes)
    places = {ids[node]: place for node, place in heads.items()}
    edges = [_read_edge(element, places) for element in document.iter("secedge")]
    edge_ids = [_edge_id(element) for element in document.iter("secedge")]
    owners = dict.fromkeys(ids, _Owner())
    for node, (edu, height) in heads.items():
        parent = nodes[node].parent
        has_arc = parent is None or heads[parent].edu != edu
        owners[ids[node]] = _Owner(edu=edu, height=None if has_arc else height)
    for number, edge_id in enumerate(edge_ids):
        owners.setdefault(edge_id, _Owner(edge=number))
    owners_by_number = {
        (edge_id, str(number)): _Owner(edge=number)
        for number, edge_id in enumerate(edge_ids)
    }

    words, signals = find_words(tree), []
    for element in document.iter("signal"):
        source, signal_type = element.get("source", ""), element.get("type", "")
        if signal_type == SIGNAL_TYPE:
            continue
        if source not in owners:
            raise TreeError(f"a signal's source {source!r} is not in the file.")
        numbered = source, element.get(_EDGE_NUMBER, "")
        owner = owners_by_number.get(numbered, owners[source])
        spans = read_spans(element.get("tokens", ""), words, f"node {source}")
        subtype, status = element.get("subtype", ""), element.get("status")
        signals.append(TreebankSignal(signal_type, subtype, spans, status, *owner))
    return with_signals(replace(tree, secondary_edges=tuple(edges)), signals)


def _edge_id(element: Element) -> str:
    return element.get("id") or f"{element.get('source')}-{element.get('target')}"


def _read_edge(element: Element, places: dict[str, NodeHead]) -> SecondaryEdge:
    """Read a <secedge>, given the head EDU and the height of each node, by its id."""
    source, target = element.get("source", ""), element.get("target", "")
    if source not in places or target not in places:
        raise TreeError(
            f"secedge {source}-{target} has an end that is missing or empty."
        )
    relation, _ = read_label(element.get("relname", "").strip())
    source_edu, source_height = places[source]
    target_edu, target_height = places[target]
    return SecondaryEdge(relation, source_edu, target_edu, source_height, target_height)


def write_enhancements(
    body: Element,
    spines: Sequence[Sequence[Element]],
    edges: Sequence[SecondaryEdge],
    signals: Sequence[TreebankSignal],
) -> None:
    """Add <secedges> and <signals> to a file's body, unless they would be empty.

    Args:
        spines: For each EDU, the nodes that it heads, from the lowest.
    """

    def node_id(edu: int | None, height: int | None) -> str:
        """Give the id of the EDU's node at that height, or else of its highest."""
        spine = spines[edu or 0]
        if height is None or height >= len(spine):
            return spine[-1].attrib["id"]
        return spine[height].attrib["id"]

    edge_list, edge_ids = Element("secedges"), []
    for edge in edges:
        source = node_id(edge.source, edge.source_height)
        target = node_id(edge.target, edge.target_height)
        edge_ids.append(f"{source}-{target}")
        ends = {"id": edge_ids[-1], "source": source, "target": target}
        SubElement(edge_list, "secedge", ends, relname=write_name(edge.relation))

    signal_list = Element("signals")
    for signal in signals:
        if signal.edge is None:
            source = node_id(signal.edu, signal.height)
        else:
            source = edge_ids[signal.edge]
        tokens = ",".join(str(word) for span in signal.spans for word in range(*span))
        element = SubElement(
            signal_list,
            "signal",
            source=source,
            type=signal.type,
            subtype=signal.subtype,
            tokens=tokens,
        )
        if signal.status:
            element.set("status", signal.status)
        if signal.edge is not None and signal.edge != edge_ids.index(source):
            element.set(_EDGE_NUMBER, str(signal.edge))
    body.extend([element for element in (edge_list, signal_list) if len(element)])


def declare_signals(header: Element, signals: Sequence[TreebankSignal]) -> None:
    """Add <sigtypes> to a file's header, with the types in use and those that we predict.

    An editor offers only the types that are declared.
    """
    in_use = [(signal.type, signal.subtype) for signal in signals]
    subtypes_by_type = defaultdict(set)
    for signal_type, subtype in [*WRITTEN_AS.values(), *in_use]:
        subtypes_by_type[signal_type].add(subtype)
    declarations = SubElement(header, "sigtypes")
    for signal_type, subtypes in sorted(subtypes_by_type.items()):
        listed = ";".join(sorted(subtypes))
        SubElement(declarations, "sig", type=signal_type, subtypes=listed)
