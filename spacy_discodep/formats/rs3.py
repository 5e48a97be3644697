"""The XML of rstWeb and RSTTool: .rs3, and its superset .rs4."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

from defusedxml import DefusedXmlException, ElementTree

from ..trees import Tree, TreeError
from ..trees.constituents import Constituent, to_dependencies
from .nuclearity import read_label
from .segments import Segment, assemble, attach, index_parents
from .source import Source

_SPAN = "span"


def read(source: Source) -> Tree:
    document = _parse(source.data)
    elements = [e for e in document.iter() if e.tag in ("segment", "group")]
    parents = _read_parents(elements)
    nuclei = _find_nuclei(document, elements, parents)
    segments: list[Segment] = []
    nodes = []
    # A segment that nothing is linked with, such as a title, was not annotated.
    linked = {0} if len(elements) == 1 else set(parents)
    for i, (element, parent) in enumerate(zip(elements, parents, strict=True)):
        edu = None
        if element.tag == "segment":
            text = "".join(element.itertext())
            if text.strip() and (parent is not None or i in linked):
                edu = len(segments)
            segments.append(Segment(element.attrib["id"], text))
        relation, _ = read_label(element.get("relname", "").strip())
        if _name(element) == _SPAN:
            relation = None
        nodes.append(Constituent(parent, relation, i in nuclei, edu))
    attach(segments, to_dependencies(nodes, source.convention))
    return assemble(segments)


def _parse(data: bytes) -> Element:
    # XML allows nothing before its declaration. Moving blank lines keeps line numbers.
    data = re.sub(rb"^(\xef\xbb\xbf)?(\s+)(<\?xml.*?>)", rb"\1\3\2", data, count=1)
    try:
        return ElementTree.fromstring(data)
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


def _read_parents(elements: Sequence[Element]) -> list[int | None]:
    ids = [element.get("id", "") for element in elements]
    if not all(ids):
        position = ids.index("")
        place = f"after the id {ids[position - 1]}" if position else "at the start"
        raise TreeError(f"the {elements[position].tag} {place} has no id.")
    no_parent = {""} if "0" in ids else {"", "0"}
    parents = [element.get("parent", "") for element in elements]
    for element, id, parent in zip(elements, ids, parents, strict=True):
        if parent == id:
            raise TreeError(f"{element.tag} {id} is its own parent, which is a cycle.")
    return index_parents(
        ids,
        [None if parent in no_parent else parent for parent in parents],
        [element.tag for element in elements],
    )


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
        names = {_SPAN}
        if _name(elements[group], "type") != _SPAN:
            names |= _nuclear_relations(list(children.values()), types)
        nuclei |= {child for child, name in children.items() if name in names}
    return nuclei


def _nuclear_relations(names: Sequence[str], types: Mapping[str, set[str]]) -> set[str]:
    """Which relations of a multinuclear group's children are those of its nuclei."""
    if declared := {name for name in names if types[name] == {"multinuc"}}:
        return declared
    # If a name is undeclared, or has both types, the nuclei are the majority.
    counts = Counter([name for name in names if types[name] != {"rst"}] or names)
    return {counts.most_common(1)[0][0]}


def _name(element: Element, attribute: str = "relname") -> str:
    return element.get(attribute, "").strip().lower()
