"""From an annotated Doc to the tensors that a parser trains on."""

from collections.abc import Sequence

import torch
from spacy.tokens import Doc

from ..models.biaffine import UNKNOWN, Gold
from . import attributes, boundaries, storage
from .words import Words


def make_gold(
    reference: Doc, words: Words, *, labels: Sequence[str], line_paragraphs: bool
) -> Gold:
    edus = storage.read_edus(reference)
    heads = attributes.get_heads(reference)
    relations = attributes.get_relations(reference)
    if unknown := set(relations) - {None, *labels}:
        raise ValueError(
            f"The relations {sorted(map(str, unknown))} were not among the examples that "
            "the parser was initialised with. List all relations as `labels` in "
            "[initialize.components.discourse_parser]."
        )
    opens = boundaries.known_sentences(edus) or boundaries.guess_sentences(edus)
    places = boundaries.place(edus, opens, line_paragraphs=line_paragraphs)
    label_ids = [
        UNKNOWN if head is None or relation is None else labels.index(relation)
        for head, relation in zip(heads, relations, strict=True)
    ]
    device = words.vectors.device
    return Gold(
        edus=words.overlapping([(edu.start_char, edu.end_char) for edu in edus]),
        places=torch.tensor(places, device=device),
        heads=torch.tensor([UNKNOWN if h is None else h for h in heads], device=device),
        relations=torch.tensor(label_ids, device=device),
    )
