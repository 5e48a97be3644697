"""The XML of rstWeb and RSTTool: .rs3, and its superset .rs4."""

import re
import warnings
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from defusedxml import DefusedXmlException, ElementTree

from ..trees import Tree, TreeError
from ..trees.brackets import Bracket
from ..trees.constituents import Constituent
from ..trees.meanings import label_set_of
from ..trees.relations import is_multinuclear
from . import rs3_units, rs4
from .enhanced import numbered_signals
from .nuclearity import BLANK, SPAN, read_label, writable_brackets, write_name
from .segments import Segment, assemble, attach, index_parents
from .source import Source

_MULTINUC = "multinuc"
_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# Where an ampersand is right as it stands.
_ESCAPED = (
    r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9A-Fa-f]+);"
)


def read(source: Source) -> Tree:
    document = _parse(source)
    elements = [e for e in document.iter() if e.tag in ("segment", "group")]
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
        relation, _ = read_label(element.get("relname", "").strip())
        relation = None if _name(element) == SPAN else relation
        nodes.append(Constituent(parents[i], relation, i in nuclei, edu))
    attach(segments, nodes, source.convention)
    # A segment that nothing is linked with, such as a title, was not annotated.
    linked = {0} if len(elements) == 1 else set(parents)
    for i, node in enumerate(nodes):
        if node.edu is not None and node.parent is None and i not in linked:
            segments[node.edu].head = segments[node.edu].multinuclear = None
    rs3_units.read_units(segments, document, source.name or "An .rs3 file")
    return rs4.read_enhancements(assemble(segments), document, ids, nodes)


def write(tree: Tree, *, enhanced: bool = False) -> str:
    """enhanced: write .rs4, which has the signals and secondary edges."""
    if not enhanced:
        tree = replace(tree, signals=(), treebank_signals=(), secondary_edges=())
    nodes = writable_brackets(tree)
    document = Element("rst")
    declarations = SubElement(header := SubElement(document, "header"), "relations")
    types = _relation_types(tree, nodes[len(tree) :])
    for name, type in sorted(types):
        SubElement(declarations, "rel", name=name, type=type)
    nuclear_names = {name.lower() for name, type in types if type == _MULTINUC}
    body = SubElement(document, "body")

    def add(tag: str, **attributes: str) -> Element:
        return SubElement(body, tag, {"id": str(len(body) + 1), **attributes})

    def link(child: Element, parent: Element, name: str) -> None:
        child.attrib.update(parent=parent.attrib["id"], relname=name)

    texts, signals = rs3_units.mark_units(tree)
    # The nodes that each EDU heads, from the lowest. `heads` is the way to them.
    spines = [[add("segment")] for _ in texts]
    for [element], text in zip(spines, texts, strict=True):
        element.text = text
    heads = list(range(len(tree)))
    for node in nodes[len(tree) :]:
        heads.append(heads[node.children[node.nuclearity == "SN"]])
        spine, name = spines[heads[-1]], write_name(node.relation)
        children = [spines[heads[i]][-1] for i in node.children]
        if node.nuclearity == "NN":
            spine.append(add("group", type=_MULTINUC))
            for child in children:
                link(child, spine[-1], name)
            continue
        nucleus, satellite = children if node.nuclearity == "NS" else children[::-1]
        if nucleus.get("type") == _MULTINUC and name.lower() in nuclear_names:
            # Linked to the group itself, this satellite would pass for a nucleus.
            group, nucleus = nucleus, add("group", type=SPAN)
            link(group, nucleus, SPAN)
        spine.append(add("group", type=SPAN))
        link(nucleus, spine[-1], SPAN)
        link(satellite, nucleus, name)
    signals += numbered_signals(tree)
    rs4.write_enhancements(body, spines, tree.secondary_edges, signals)
    if enhanced:
        rs4.declare_signals(header, signals)
    indent(document, "\t")
    xml = tostring(document, encoding="unicode")
    if found := _NOT_XML.search(xml):
        raise TreeError(
            f"the text holds the character {found[0]!a}, which XML can't. Write JSONL."
        )
    return xml + "\n"


def _relation_types(tree: Tree, nodes: Sequence[Bracket]) -> set[tuple[str, str]]:
    """Those in use, and the rest of their set, since an editor offers only these."""
    used = {(write_name(node.relation), node.nuclearity == "NN") for node in nodes}
    names = {name for name, _ in used}
    others = {write_name(edge.relation) for edge in tree.secondary_edges} - names
    others.update(label_set_of(names - {BLANK}) or ())
    used |= {(name, is_multinuclear(name)) for name in others}
    return {(name, _MULTINUC if is_nuclear else "rst") for name, is_nuclear in used}


def _parse(source: Source) -> Element:
    try:
        try:
            return ElementTree.fromstring(source.data)
        except ElementTree.ParseError:
            return ElementTree.fromstring(_mend(source))
    except DefusedXmlException:
        raise TreeError(
            "the XML declares an entity, and we never expand one."
        ) from None
    except ElementTree.ParseError as error:
        raise TreeError(
            "the XML is damaged, cut off, or not in the encoding that it declares "
            f"({error})."
        ) from None
    except (LookupError, ValueError) as error:
        raise TreeError(
            f"the XML declares an encoding that can't be read ({error}); UTF-8 can."
        ) from None


def _mend(source: Source) -> bytes:
    """Put right what annotation tools and their users get wrong, keeping line numbers."""
    # Latin-1 leaves the bytes of UTF-8, and of any one-byte encoding, as they are.
    is_wide = source.data.startswith((BOM_UTF16_BE, BOM_UTF16_LE))
    codec = "utf-16" if is_wide else "latin-1"
    xml = source.data.decode(codec)
    # XML allows nothing before its declaration.
    xml = re.sub(r"^(\xef\xbb\xbf)?(\s+)(<\?xml.*?>)", r"\1\3\2", xml, count=1)
    # With a DOCTYPE, an unknown name may be an entity that is declared elsewhere.
    spared = r"&[A-Za-z_][\w.-]*;|" if "<!DOCTYPE" in xml else ""
    xml = re.sub(
        rf"({spared}{_ESCAPED})|&", lambda found: found[1] or "&amp;", xml, flags=re.S
    )
    head, end, tail = xml.partition("</rst>")
    if tail.strip() and "<segment" not in tail:
        line = len(re.findall(r"\r\n?|\n", xml[: -len(tail.lstrip())])) + 1
        warnings.warn(
            f"{source.name or 'An .rs3 file'}: line {line} has text after </rst>, which "
            "is left out.",
            stacklevel=1,
        )
        xml = head + end
    return xml.encode(codec)


def _read_parents(elements: Sequence[Element], ids: Sequence[str]) -> list[int | None]:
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
) -> set[int]:
    types = defaultdict(set)
    for declaration in document.iter("rel"):
        types[_name(declaration, "name")].add(declaration.get("type", "").lower())
    groups: dict[int, dict[int, str]] = defaultdict(dict)
    for i, parent in enumerate(parents):
        if parent is not None and elements[parent].tag == "group":
            groups[parent][i] = _name(elements[i])
    nuclei = set()
    for group, children in groups.items():
        names = {SPAN}
        if _name(elements[group], "type") != SPAN:
            names |= _nuclear_relations(list(children.values()), types)
        nuclei |= {child for child, name in children.items() if name in names}
    return nuclei


def _nuclear_relations(names: Sequence[str], types: Mapping[str, set[str]]) -> set[str]:
    """Which relations of a multinuclear group's children are those of its nuclei."""
    if declared := {name for name in names if types[name] == {_MULTINUC}}:
        return declared
    # If a name is undeclared, or has both types, the nuclei are the majority.
    counts = Counter([name for name in names if types[name] != {"rst"}] or names)
    return {counts.most_common(1)[0][0]}


def _name(element: Element, attribute: str = "relname") -> str:
    return element.get(attribute, "").strip().lower()
