"""Keeping the heads that a user set before parsing, for the setting `keep_heads`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from spacy.tokens import Span

from ..annotation import storage
from ..decoding.documents import EXACT_EDUS
from ..trees import ROOT, Tree


def read_fixed_heads(edus: Sequence[Span]) -> dict[int, int]:
    """Give the head of each EDU that has one already."""
    heads = (storage.head_of(edu, i) for i, edu in enumerate(edus))
    return {edu: head for edu, head in enumerate(heads) if head is not None}


def check_fixed_heads(fixed: Mapping[int, int], prose: Collection[int]) -> None:
    """Refuse heads that no tree can have, before any work is done.

    prose: the EDUs that the model reads. The others are leaves, such as code.
    """
    if len(roots := [edu for edu, head in fixed.items() if edu == head]) > 1:
        raise ValueError(
            f"EDUs {roots[0]} and {roots[1]} are both fixed as the root, but a tree has "
            "one. Set the head of one of them to None."
        )
    if lost := [edu for edu, head in fixed.items() if head not in prose]:
        raise ValueError(
            f"EDU {lost[0]} has the fixed head {fixed[lost[0]]}, which is code, a table or "
            'the like, and can\'t be a head. Free that head, or use the markup "text".'
        )
    if (size := len(prose)) > EXACT_EDUS:
        raise ValueError(
            f"Heads can be kept in a document of up to {EXACT_EDUS:,} EDUs, and this has "
            f"{size:,}. Split it, or set its heads to None."
        )


def check_heads_kept(
    tree: Tree, fixed: Mapping[int, int], prose: Sequence[int], decoder: str
) -> None:
    """Refuse a tree in which the decoder had to move a fixed head."""
    for edu in prose:
        if edu in fixed and fixed[edu] != tree.heads[edu]:
            raise ValueError(
                f"EDU {edu} can't keep the head {fixed[edu]}: the {decoder} decoder has "
                "no tree with all the fixed heads. Arcs may cross, or a sentence, "
                "paragraph, list or section may have two outside heads. Free a head, or "
                'use decoder "mst".'
            )


def restore_fixed_arcs(
    tree: Tree, fixed: Mapping[int, int], edus: Sequence[Span]
) -> Tree:
    """Put back the relations of the fixed arcs, and the heads of fixed leaves."""
    heads = [fixed.get(edu, head) for edu, head in enumerate(tree.heads)]
    relations = list(tree.relations)
    relation_probabilities = list(tree.relation_probabilities or ())
    for edu, head in fixed.items():
        if tree.probabilities and (head == edu or edus[edu].label_):
            relations[edu] = ROOT if head == edu else edus[edu].label_
            relation_probabilities[edu] = tree.probabilities[edu]
    return replace(
        tree,
        heads=heads,
        relations=relations,
        relation_probabilities=relation_probabilities,
        attachments=tree.attachments if heads == tree.heads else None,
    )
