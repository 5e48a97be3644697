"""A tree's arcs as flat records."""

from collections.abc import Collection, Iterator
from typing import Any

from .relations import is_kind_of
from .tree import Tree


def arc_records(
    tree: Tree, document: int, relations: Collection[str], min_probability: float
) -> Iterator[dict[str, Any]]:
    """With no `relations`, every arc between two EDUs. A root has one only if asked for."""
    texts = tree.edu_texts
    probabilities = tree.probabilities or [None] * len(tree)
    for edu, (head, relation, probability) in enumerate(
        zip(tree.heads, tree.relations, probabilities, strict=True)
    ):
        wanted = any(is_kind_of(relation or "", name) for name in relations)
        if head is None or not (wanted if relations else head != edu):
            continue
        if probability is None or probability >= min_probability:
            yield {
                "doc": document,
                "id": tree.id,
                "edu": edu,
                "head": head,
                "relation": relation,
                "probability": probability,
                "text": texts[edu],
                "head_text": texts[head],
                "start": tree.edus[edu][0],
                "end": tree.edus[edu][1],
            }
