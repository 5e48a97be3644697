"""A tree's arcs as flat records."""

from collections.abc import Collection, Iterator
from typing import Any

from .relations import is_kind_of
from .statements import Statements, join_edus
from .tree import Tree


def arc_records(
    tree: Tree,
    document: int,
    relations: Collection[str],
    min_probability: float,
    min_relation_probability: float = 0.0,
) -> Iterator[dict[str, Any]]:
    """With no `relations`, every arc between two EDUs. A root has one only if asked for."""
    texts, statements = tree.edu_texts, Statements(tree)
    for edu, (head, relation) in enumerate(
        zip(tree.heads, tree.relations, strict=True)
    ):
        wanted = any(is_kind_of(relation or "", name) for name in relations)
        if head is None or not (wanted if relations else head != edu):
            continue
        of_head, of_both = (
            values[edu] if values else None
            for values in (tree.probabilities, tree.relation_probabilities)
        )
        if _is_below(of_head, min_probability) or _is_below(
            of_both, min_relation_probability
        ):
            continue
        yield {
            "doc": document,
            "id": tree.id,
            "edu": edu,
            "head": head,
            "relation": relation,
            "probability": of_head,
            "text": texts[edu],
            "head_text": texts[head],
            "start": tree.edus[edu][0],
            "end": tree.edus[edu][1],
            "head_start": tree.edus[head][0],
            "head_end": tree.edus[head][1],
            "full_text": join_edus(tree, statements.around(edu, without=head)),
            "head_full_text": join_edus(tree, statements.around(head, without=edu)),
            "relation_probability": of_both,
        }


def _is_below(probability: float | None, bound: float) -> bool:
    """An arc that a person annotated has no probability, and passes."""
    return probability is not None and probability < bound
