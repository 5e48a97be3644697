"""What .rs4 adds to .rs3: the elements of signals and secondary edges."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement

from ..trees import Tree, TreeError
from ..trees.constituents import Constituent, find_heads
from ..trees.signals import SecondaryEdge, TreebankSignal
from .enhanced import WRITTEN_AS, find_words, read_spans, with_signals
from .nuclearity import read_label, write_name
from .rs3_units import SIGNAL_TYPE


def read_enhancements(
    tree: Tree, document: Element, ids: Sequence[str], nodes: Sequence[Constituent]
) -> Tree:
    heads, _ = find_heads(nodes)
    places = {ids[i]: place for i, place in heads.items()}
    # What a signal belongs to, by the id of its node or edge.
    owners: dict[str, dict[str, int | None]] = {id: {} for id in ids}
    for i, (edu, height) in heads.items():
        has_arc = (parent := nodes[i].parent) is None or heads[parent][0] != edu
        owners[ids[i]] = {"edu": edu, "height": None if has_arc else height}
    edges: list[SecondaryEdge] = []
    for element in document.iter("secedge"):
        source, target = element.get("source", ""), element.get("target", "")
        id = f"{source}-{target}"
        if source not in places or target not in places:
            raise TreeError(f"secedge {id} has an end that is missing or empty.")
        relation, _ = read_label(element.get("relname", "").strip())
        edus, heights = zip(places[source], places[target], strict=True)
        owners[element.get("id") or id] = {"edge": len(edges)}
        edges.append(SecondaryEdge(relation, *edus, *heights))
    words, signals = find_words(tree), []
    for element in document.iter("signal"):
        id, type = element.get("source", ""), element.get("type", "")
        if type == SIGNAL_TYPE:
            continue
        if id not in owners:
            raise TreeError(f"a signal's source {id!r} is not in the file.")
        spans = read_spans(element.get("tokens", ""), words, f"node {id}")
        subtype, status = element.get("subtype", ""), element.get("status")
        signals.append(TreebankSignal(type, subtype, spans, status, **owners[id]))
    return with_signals(replace(tree, secondary_edges=tuple(edges)), signals)


def write_enhancements(
    body: Element,
    spines: Sequence[Sequence[Element]],
    edges: Sequence[SecondaryEdge],
    signals: Sequence[TreebankSignal],
) -> None:
    """spines: the nodes that each EDU heads, from the lowest."""

    def node(edu: int | None, height: int | None) -> str:
        spine = spines[edu or 0]
        return spine[-1 if height is None else min(height, len(spine) - 1)].attrib["id"]

    secedges, listed = Element("secedges"), Element("signals")
    repeats: Counter[str] = Counter()
    for edge in edges:
        source = node(edge.source, edge.source_height)
        target = node(edge.target, edge.target_height)
        # Signals name their edge by its id, so two edges with the same ends need two.
        id = f"{source}-{target}"
        repeats[id] += 1
        id += f".{repeats[id]}" if repeats[id] > 1 else ""
        ends = {"id": id, "source": source, "target": target}
        SubElement(secedges, "secedge", ends, relname=write_name(edge.relation))
    for type, subtype, spans, status, edu, i, height in signals:
        source = node(edu, height) if i is None else secedges[i].attrib["id"]
        tokens = ",".join(str(word) for span in spans for word in range(*span))
        values = {"source": source, "type": type, "subtype": subtype, "tokens": tokens}
        SubElement(listed, "signal", values | ({"status": status} if status else {}))
    body.extend([element for element in (secedges, listed) if len(element)])


def declare_signals(header: Element, signals: Sequence[TreebankSignal]) -> None:
    """Those in use, and our own kinds, since an editor offers only these."""
    subtypes: dict[str, set[str]] = {}
    for type, subtype in [*WRITTEN_AS.values(), *(own[:2] for own in signals)]:
        subtypes.setdefault(type, set()).add(subtype)
    declarations = SubElement(header, "sigtypes")
    for type, own in sorted(subtypes.items()):
        SubElement(declarations, "sig", type=type, subtypes=";".join(sorted(own)))
