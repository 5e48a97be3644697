"""The `._` attributes: getters and setters over the stored span groups."""

from collections.abc import Iterable
from numbers import Integral

from spacy.tokens import Doc, Span, Token

from ..trees import ROOT, Tree
from ..trees.tree import check_heads
from . import storage


def install() -> None:
    Doc.set_extension("edus", getter=storage.read_edus, setter=set_edus, force=True)
    Doc.set_extension("disc_heads", getter=get_heads, setter=set_heads, force=True)
    Doc.set_extension(
        "disc_rels", getter=get_relations, setter=set_relations, force=True
    )
    Doc.set_extension("disc_probs", getter=get_probabilities, force=True)
    Doc.set_extension("edu_clusters", getter=get_clusters, force=True)
    Span.set_extension("disc_head", getter=get_head, force=True)
    Span.set_extension("disc_rel", getter=get_relation, force=True)
    Span.set_extension("disc_children", getter=get_children, force=True)
    Span.set_extension("disc_subtree", getter=get_subtree, force=True)
    Span.set_extension("disc_depth", getter=get_depth, force=True)
    Token.set_extension("edu", getter=get_edu, force=True)


def set_edus(doc: Doc, edus: Iterable[Span]) -> None:
    edus = list(edus)
    for i, edu in enumerate(edus):
        if not isinstance(edu, Span) or edu.doc is not doc:
            raise ValueError(f"EDU {i} is not a Span of this Doc: {edu!r}.")
    # Making a Tree checks that the EDUs are in order and cover the text.
    offsets = [(edu.start_char, edu.end_char) for edu in edus]
    Tree(doc.text, offsets, [None] * len(edus), [None] * len(edus))
    storage.write_edus(doc, [(edu.start, edu.end) for edu in edus])


def get_heads(doc: Doc) -> list[int | None]:
    return [storage.head_of(edu, i) for i, edu in enumerate(storage.read_edus(doc))]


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
    """An EDU's arc once it has a new head: a root, and no other, is ROOT."""
    return head, ROOT if head == edu else None if relation == ROOT else relation


def get_relations(doc: Doc) -> list[str | None]:
    return [edu.label_ or None for edu in storage.read_edus(doc)]


def set_relations(doc: Doc, relations: Iterable[str | None]) -> None:
    relations = list(relations)
    _check_length(doc, "disc_rels", len(relations))
    for i, relation in enumerate(relations):
        if relation is not None and not (isinstance(relation, str) and relation):
            raise ValueError(f"Relation {i} is {relation!r}: give a name, or None.")
    storage.change_arcs(
        doc, dict(enumerate(zip(get_heads(doc), relations, strict=True)))
    )


def get_probabilities(doc: Doc) -> list[float | None]:
    return storage.read_numbers(doc, storage.PROBABILITIES, float)


def get_clusters(doc: Doc) -> list[int | None]:
    return storage.read_numbers(doc, storage.CLUSTERS, int)


def get_edu(token: Token) -> Span | None:
    found = storage.find_edu(token.doc, token.idx)
    return None if found is None else storage.read_edu(token.doc, found)


def get_head(span: Span) -> Span | None:
    i = _index_of(span)
    head = storage.head_of(storage.read_edu(span.doc, i), i)
    return None if head is None else storage.read_edu(span.doc, head)


def get_relation(span: Span) -> str | None:
    return storage.read_edu(span.doc, _index_of(span)).label_ or None


def get_children(span: Span) -> list[Span]:
    children = _children(span.doc)[_index_of(span)]
    return [storage.read_edu(span.doc, child) for child in children]


def get_subtree(span: Span) -> list[Span]:
    children = _children(span.doc)
    subtree = [_index_of(span)]
    for edu in subtree:
        subtree.extend(children[edu])
    return [storage.read_edu(span.doc, edu) for edu in sorted(subtree)]


def get_depth(span: Span) -> int | None:
    edu, depth = _index_of(span), 0
    while (head := storage.head_of(storage.read_edu(span.doc, edu), edu)) != edu:
        if head is None:
            return None
        edu, depth = head, depth + 1
    return depth


def _children(doc: Doc) -> list[list[int]]:
    heads = get_heads(doc)
    children: list[list[int]] = [[] for _ in heads]
    for edu, head in enumerate(heads):
        if head is not None and head != edu:
            children[head].append(edu)
    return children


def _index_of(span: Span) -> int:
    found = storage.find_edu(span.doc, span.start_char)
    if found is not None:
        edu = storage.read_edu(span.doc, found)
        if (edu.start, edu.end) == (span.start, span.end):
            return found
    raise ValueError(
        f"The span of tokens {span.start} to {span.end} is not an EDU. "
        "Take one from doc._.edus, or from token._.edu."
    )


def _check_length(doc: Doc, name: str, length: int) -> None:
    if length != (expected := len(storage.read_edus(doc))):
        raise ValueError(
            f"{name} needs one value per EDU, but got {length} for {expected} EDUs. "
            "Assign doc._.edus first."
        )
