"""The XML of rstWeb and RSTTool: .rs3, and its superset .rs4.

A file lists <segment>s, which are EDUs, and <group>s. Each names its parent, and its
relation to that. The nuclei of a "multinuc" group have the group's relation. The one
nucleus of a "span" group has the relation "span", and is the parent of the satellite.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ..trees import Tree, TreeError
from ..trees.brackets import Bracket
from ..trees.constituents import Constituent
from ..trees.meanings import label_set_of
from ..trees.relations import is_multinuclear
from . import rs3_units, rs3_xml, rs4
from .enhanced import signals_to_write
from .nuclearity import BLANK, SPAN, read_label, writable_brackets, write_name
from .segments import Segment, assemble, attach, index_parents
from .source import Source

# The types that the header declares relations with. The first is a type of group too.
_MULTINUC = "multinuc"
_SATELLITE = "rst"
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(source: Source) -> Tree:
    """Read an .rs3 or .rs4 file, and turn its constituents into arcs."""
    file_name = source.name or "An .rs3 file"
    document = rs3_xml.parse(source.data, file_name)
    elements = [node for node in document.iter() if node.tag in ("segment", "group")]
    ids = [element.get("id", "") for element in elements]
    parents = _read_parents(elements, ids)
    nuclei = _find_nuclei(document, elements, parents)

    segments: list[Segment] = []
    nodes = []
    for i, element in enumerate(elements):
        edu = None
        if element.tag == "segment" and (text := "".join(element.itertext())).strip():
            edu = len(segments)
            segments.append(Segment(ids[i], text))
        relation = nuclei[i] if i in nuclei else _read_relation(element)
        nodes.append(Constituent(parents[i], relation, i in nuclei, edu))
    attach(segments, nodes, source.convention)

    # A segment that nothing is linked with, such as a title, was not annotated.
    has_children = set(parents)
    for i, node in enumerate(nodes):
        is_unlinked = node.parent is None and i not in has_children
        if node.edu is not None and is_unlinked and len(nodes) > 1:
            segments[node.edu].head = segments[node.edu].multinuclear = None
    rs3_units.read_units(segments, document, file_name)
    return rs4.read_enhancements(assemble(segments), document, ids, nodes)


def _read_parents(elements: Sequence[Element], ids: Sequence[str]) -> list[int | None]:
    """Give the index of each segment's and group's parent, or None if it has none."""
    if not all(ids):
        position = ids.index("")
        place = f"after the id {ids[position - 1]}" if position else "at the start"
        raise TreeError(f"the {elements[position].tag} {place} has no id.")
    no_parent = {""} if "0" in ids else {"", "0"}
    parents = []
    for element, id in zip(elements, ids, strict=True):
        if (parent := element.get("parent", "")) == id:
            raise TreeError(f"{element.tag} {id} is its own parent, which is a cycle.")
        parents.append(None if parent in no_parent else parent)
    return index_parents(ids, parents, [element.tag for element in elements])


def _find_nuclei(
    document: Element, elements: Sequence[Element], parents: Sequence[int | None]
) -> dict[int, str | None]:
    """Give the relation of each element that is a nucleus of its parent, by its index."""
    declared_types = defaultdict(set)
    for declaration in document.iter("rel"):
        declared_types[_lower(declaration, "name")].add(_lower(declaration, "type"))
    children_by_parent = defaultdict(list)
    for child, parent in enumerate(parents):
        if parent is None:
            continue
        # A segment heads all its children, so only a later one can be a further nucleus.
        is_later_segment = elements[child].tag == "segment" and child > parent
        if elements[parent].tag == "group" or is_later_segment:
            children_by_parent[parent].append(child)

    nuclei = {}
    for parent, children in children_by_parent.items():
        names = [_lower(elements[child], "relname") for child in children]
        nuclear_names = _nuclear_names(elements[parent], names, declared_types)
        relations = {
            child: _read_relation(elements[child])
            for child, name in zip(children, names, strict=True)
            if name in nuclear_names
        }
        # A "span" among the members of a list is one more member.
        shared_relation = next(filter(None, relations.values()), None)
        for child, relation in relations.items():
            nuclei[child] = relation or shared_relation
    return nuclei


def _nuclear_names(
    parent: Element, names: Sequence[str], declared_types: Mapping[str, set[str]]
) -> set[str]:
    """Tell which of the relations of an element's children are those of nuclei."""
    # These are nuclei whatever the parent is, since a group's type may be mistyped.
    nuclear = {name for name in names if declared_types[name] == {_MULTINUC}}
    if parent.tag == "segment":
        return nuclear
    if not nuclear and _lower(parent, "type") != SPAN:
        # Where names are undeclared, or have both types, the nuclei are the majority.
        possible = [name for name in names if declared_types[name] != {_SATELLITE}]
        [(commonest, _)] = Counter(possible or names).most_common(1)
        nuclear = {commonest}
    return nuclear | {SPAN}


def _read_relation(element: Element) -> str | None:
    if _lower(element, "relname") == SPAN:
        return None
    relation, _ = read_label(element.get("relname", "").strip())
    return relation


def _lower(element: Element, attribute: str) -> str:
    return element.get(attribute, "").strip().lower()


def write(tree: Tree, *, enhanced: bool = False) -> str:
    """Give the text of an .rs3 file. The tree's arcs must not cross.

    Args:
        enhanced: Whether to write .rs4, which adds the signals and secondary edges.
    """
    if not enhanced:
        tree = replace(tree, signals=(), treebank_signals=(), secondary_edges=())
    inner_nodes = writable_brackets(tree)[len(tree) :]
    texts, signals = rs3_units.mark_units(tree)
    signals += signals_to_write(tree)
    declared = _list_relation_types(tree, inner_nodes)

    document = Element("rst")
    header = SubElement(document, "header")
    declarations = SubElement(header, "relations")
    for name, type in sorted(declared):
        SubElement(declarations, "rel", name=name, type=type)
    if enhanced:
        rs4.declare_signals(header, signals)
    body = SubElement(document, "body")
    nuclear_names = {name.lower() for name, type in declared if type == _MULTINUC}
    spines = _write_nodes(body, texts, inner_nodes, nuclear_names)
    rs4.write_enhancements(body, spines, tree.secondary_edges, signals)

    indent(document, "\t")
    xml = tostring(document, encoding="unicode")
    if found := _NOT_XML.search(xml):
        raise TreeError(
            f"the text holds the character {found[0]!a}, which XML can't. Write JSONL."
        )
    return xml + "\n"


def _write_nodes(
    body: Element,
    texts: Sequence[str],
    inner_nodes: Sequence[Bracket],
    nuclear_names: set[str],
) -> list[list[Element]]:
    """Add the segments and groups to a file's body.

    Args:
        nuclear_names: The relations that are declared as multinuclear, in lower case.

    Returns:
        Each EDU's spine: the elements that it heads, from its segment upwards.
    """

    def add(tag: str, **attributes: str) -> Element:
        return SubElement(body, tag, {"id": str(len(body) + 1), **attributes})

    def link(child: Element, parent: Element, name: str) -> None:
        child.attrib.update(parent=parent.attrib["id"], relname=name)

    spines = []
    for text in texts:
        segment = add("segment")
        segment.text = text
        spines.append([segment])
    # The EDU that heads each bracket so far. The first brackets are the EDUs themselves.
    head_edus = list(range(len(texts)))
    for node in inner_nodes:
        first_nucleus = node.children[1 if node.nuclearity == "SN" else 0]
        head_edus.append(head_edus[first_nucleus])
        children = [spines[head_edus[child]][-1] for child in node.children]
        name = write_name(node.relation)
        if node.nuclearity == "NN":
            group = add("group", type=_MULTINUC)
            for child in children:
                link(child, group, name)
        else:
            nucleus, satellite = children if node.nuclearity == "NS" else children[::-1]
            if nucleus.get("type") == _MULTINUC and name.lower() in nuclear_names:
                # Linked to the group itself, this satellite would pass for a nucleus.
                wrapper = add("group", type=SPAN)
                link(nucleus, wrapper, SPAN)
                nucleus = wrapper
            group = add("group", type=SPAN)
            link(nucleus, group, SPAN)
            link(satellite, nucleus, name)
        spines[head_edus[-1]].append(group)
    return spines


def _list_relation_types(
    tree: Tree, inner_nodes: Sequence[Bracket]
) -> set[tuple[str, str]]:
    """Give the name and type of each relation to declare.

    An editor offers only the declared ones, so if the tree has GUM's or SciDTB's labels,
    the rest of that set is declared too.
    """
    declared = {
        (
            write_name(node.relation),
            _MULTINUC if node.nuclearity == "NN" else _SATELLITE,
        )
        for node in inner_nodes
    }
    in_tree = {name for name, _ in declared}
    others = {write_name(edge.relation) for edge in tree.secondary_edges} - in_tree
    others.update(label_set_of(in_tree - {BLANK}) or ())
    for name in others:
        declared.add((name, _MULTINUC if is_multinuclear(name) else _SATELLITE))
    return declared
