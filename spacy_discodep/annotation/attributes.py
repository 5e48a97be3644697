"""The `._` attributes: getters and setters over the stored span groups."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from numbers import Integral
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..extracts.links import links_of
from ..trees import ROOT, Tree
from ..trees.links import Link
from ..trees.tree import check_heads
from . import blocks, links, nodes, signals, storage
from .convert import doc_to_tree
from .packing import remember_extensions


def install() -> None:
    """Register the attributes with spaCy. docs/api.md says what each one gives."""
    _add(Doc, "edus", storage.read_edus, set_edus)
    _add(Doc, "disc_heads", storage.read_heads, set_heads)
    _add(Doc, "disc_rels", get_relations, set_relations)
    _add(Doc, "disc_probs", _numbers(storage.PROBABILITIES, float))
    _add(Doc, "disc_rel_probs", _numbers(storage.RELATION_PROBABILITIES, float))
    _add(Doc, "disc_tree", nodes.get_tree)
    _add(Doc, "disc_links", get_links)
    _add(Doc, "edu_clusters", _numbers(storage.CLUSTERS, int))
    _add(Span, "disc_head", get_head, set_head)
    _add(Span, "disc_rel", get_relation, set_relation)
    _add(Span, "disc_prob", get_probability)
    _add(Span, "disc_signals", get_signals)
    _add(Span, "disc_children", get_children)
    _add(Span, "disc_subtree", get_subtree)
    _add(Span, "disc_depth", get_depth)
    _add(Span, "disc_root", get_root)
    _add(Span, "edus", get_touched_edus)
    _add(Span, "disc_block", blocks.get_kind)
    _add(Span, "disc_headings", blocks.get_headings)
    _add(Span, "disc_speaker", blocks.get_speaker)
    _add(Token, "edu", get_edu)
    _add(Token, "disc_rel", get_token_relation)
    remember_extensions()


def _add(
    owner: type[Doc | Span | Token],
    name: str,
    getter: Callable[[Any], Any],
    setter: Callable[[Any, Any], None] | None = None,
) -> None:
    # Without a setter, spaCy would put an assigned value in user_data and never read it.
    setter = setter or partial(_refuse, name)
    owner.set_extension(name, getter=getter, setter=setter, force=True)


def _refuse(name: str, owner: Doc | Span | Token, value: Any) -> None:
    """Refuse to set an attribute that is read-only."""
    # Doc.from_json assigns what to_json(underscore=...) wrote, which the Doc has by then.
    is_plain = isinstance(owner, Doc) and isinstance(value, list)
    if not (is_plain and owner._.get(name) == value):
        raise AttributeError(
            f"{type(owner).__name__}._.{name} is read-only. To change a tree, assign "
            "edus, disc_heads or disc_rels of the Doc, or disc_head or disc_rel of an EDU."
        )


def set_edus(doc: Doc, edus: Iterable[Span]) -> None:
    edus = list(edus)
    for i, edu in enumerate(edus):
        if not isinstance(edu, Span) or edu.doc is not doc:
            raise ValueError(f"EDU {i} is not a Span of this Doc: {edu!r}.")
    # Making a Tree checks that the EDUs are in order and cover the text.
    offsets = [(edu.start_char, edu.end_char) for edu in edus]
    Tree(doc.text, offsets, [None] * len(edus), [None] * len(edus))
    storage.write_edus(doc, [(edu.start, edu.end) for edu in edus])


def set_heads(doc: Doc, heads: Iterable[int | None]) -> None:
    heads = list(heads)
    for i, head in enumerate(heads):
        if head is not None and not isinstance(head, Integral):
            raise ValueError(
                f"Head {i} is {head!r}: give the index of an EDU, or None."
            )
    _check_length(doc, "disc_heads", len(heads))
    check_heads(heads)
    arcs = enumerate(zip(heads, get_relations(doc), strict=True))
    storage.change_arcs(doc, {i: _new_arc(i, *arc) for i, arc in arcs})


def _new_arc(
    edu: int, head: int | None, relation: str | None
) -> tuple[int | None, str | None]:
    """Give an EDU's arc once it has a new head: a root, and no other, is ROOT."""
    if head == edu:
        return head, ROOT
    return head, None if relation == ROOT else relation


def get_relations(doc: Doc) -> list[str | None]:
    return [edu.label_ or None for edu in storage.read_edus(doc)]


def set_relations(doc: Doc, relations: Iterable[str | None]) -> None:
    relations = list(relations)
    _check_length(doc, "disc_rels", len(relations))
    for i, relation in enumerate(relations):
        _check_relation(i, relation)
    arcs = zip(storage.read_heads(doc), relations, strict=True)
    storage.change_arcs(doc, dict(enumerate(arcs)))


def get_links(doc: Doc) -> list[links.DiscourseLink]:
    """Give a Doc's stored links, or else those that its arcs imply."""
    found: Sequence[Link] | None = links.read_links(doc)
    if found is None:
        found = links_of(doc_to_tree(doc))
    else:
        storage.read_edus(doc)  # This refuses a Doc that was retokenized.
    return links.to_spans(doc, found)


def _numbers(key: str, kind: type) -> Callable[[Doc], list]:
    """Make a getter for the numbers that a span group has for the EDUs."""
    return partial(storage.read_numbers, key=key, kind=kind)


def get_edu(token: Token) -> Span | None:
    found = storage.find_edu(token.doc, token.idx)
    return None if found is None else storage.read_edu(token.doc, found)


def get_token_relation(token: Token) -> str:
    # As with token.dep_, "" stands for none: spaCy's Matcher fails on None.
    edu = get_edu(token)
    return "" if edu is None else edu.label_


def get_touched_edus(span: Span) -> list[Span]:
    return [storage.read_edu(span.doc, i) for i in _touched(span)]


def get_root(span: Span) -> Span | None:
    """Give the EDU nearest the root among those that a Span touches."""
    if not (touched := _touched(span)):
        return None
    depths = storage.read_arc_index(span.doc).depths
    ranked = [(depths[i], i) for i in touched if depths[i] is not None]
    return storage.read_edu(span.doc, min(ranked)[1]) if ranked else None


def get_head(span: Span) -> Span | None:
    i = _index_of(span)
    head = storage.head_of(storage.read_edu(span.doc, i), i)
    return None if head is None else storage.read_edu(span.doc, head)


def set_head(span: Span, head: Span | None) -> None:
    doc, i = span.doc, _index_of(span)
    if head is not None and not (isinstance(head, Span) and head.doc is doc):
        raise ValueError(
            f"The head is {head!r}: give an EDU of the same Doc, as a Span, or None."
        )
    index = None if head is None else _index_of(head)
    heads = storage.read_heads(doc)
    heads[i] = index
    check_heads(heads)
    storage.change_arcs(doc, {i: _new_arc(i, index, get_relation(span))})


def get_relation(span: Span) -> str | None:
    return storage.read_edu(span.doc, _index_of(span)).label_ or None


def set_relation(span: Span, relation: str | None) -> None:
    i = _index_of(span)
    _check_relation(i, relation)
    head = storage.head_of(storage.read_edu(span.doc, i), i)
    storage.change_arcs(span.doc, {i: (head, relation)})


def get_probability(span: Span) -> float | None:
    edu = storage.read_edu(span.doc, _index_of(span))
    value = storage.read_value(edu, storage.PROBABILITIES)
    return None if value is None else float(value)


def get_signals(span: Span) -> list[Span]:
    return signals.find_signals(span.doc, _index_of(span))


def get_children(span: Span) -> list[Span]:
    i = _index_of(span)
    children = storage.read_arc_index(span.doc).children[i]
    return [storage.read_edu(span.doc, child) for child in children]


def get_subtree(span: Span) -> list[Span]:
    subtree = [_index_of(span)]
    children = storage.read_arc_index(span.doc).children
    for edu in subtree:  # It grows as it is read.
        subtree.extend(children[edu])
    return [storage.read_edu(span.doc, edu) for edu in sorted(subtree)]


def get_depth(span: Span) -> int | None:
    i = _index_of(span)
    return storage.read_arc_index(span.doc).depths[i]


def _touched(span: Span) -> range:
    return storage.find_edus(span.doc, span.start_char, span.end_char)


def _index_of(span: Span) -> int:
    """Give the index of the EDU that a Span is, and refuse any other Span."""
    found = storage.find_edu(span.doc, span.start_char)
    if found is not None:
        edu = storage.read_edu(span.doc, found)
        if (edu.start, edu.end) == (span.start, span.end):
            return found
    raise ValueError(
        f"The span of tokens {span.start} to {span.end} is not an EDU. "
        "Take one from doc._.edus, or from token._.edu."
    )


def _check_relation(edu: int, relation: object) -> None:
    if relation is not None and not (isinstance(relation, str) and relation):
        raise ValueError(f"Relation {edu} is {relation!r}: give a name, or None.")


def _check_length(doc: Doc, name: str, length: int) -> None:
    if length != (expected := len(storage.read_edus(doc))):
        raise ValueError(
            f"{name} needs one value per EDU, but got {length} for {expected} EDUs. "
            "Assign doc._.edus first."
        )
