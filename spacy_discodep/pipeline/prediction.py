"""From the vectors of one Doc to its EDUs and its tree."""

from collections.abc import Collection, Sequence

import torch
from spacy.tokens import Doc, Span

from ..models.biaffine import BiaffineParser
from ..models.inference import find_tree
from ..trees import ROOT, Tree
from . import boundaries
from .words import Words


def segment(
    module: BiaffineParser, doc: Doc, words: Words, line_paragraphs: bool
) -> list[Span]:
    if not words:
        return []
    opens_edu = module.boundaries(words.vectors)[:, 0].cpu() > 0
    # The first word opens the first EDU, which takes in any byte-order mark before it.
    predicted = boundaries.snap(doc, words.starts[1:][opens_edu[1:]].tolist())
    paragraphs = boundaries.paragraph_starts(doc, line_paragraphs=line_paragraphs)
    return boundaries.cut(doc, predicted + paragraphs + boundaries.sentence_starts(doc))


def parse(
    module: BiaffineParser,
    edus: Sequence[Span],
    words: Words,
    *,
    labels: Sequence[str],
    decoder: str,
    levels: Collection[str],
    line_paragraphs: bool,
) -> Tree:
    """Link the EDUs. `labels` starts with ROOT."""
    if not edus:
        return Tree("", [], [], [])
    offsets = [(edu.start_char, edu.end_char) for edu in edus]
    ranges = words.overlapping(offsets)
    opens_sentence = boundaries.known_sentences(edus)
    if opens_sentence is None:
        opens_sentence = (
            module.boundaries(words.vectors)[ranges[:, 0], 1] > 0
        ).tolist()
    numbers = boundaries.place(edus, opens_sentence, line_paragraphs=line_paragraphs)
    places = torch.tensor(numbers, device=ranges.device)
    states = module.edus(words.vectors, ranges, places)
    heads, probabilities = find_tree(
        module.arcs, states, places, decoder=decoder, levels=levels
    )
    logits = module.relations(states, places, heads)
    # Only the root is ROOT. A parser that was shown no other relation names none.
    logits[:, 0] = -torch.inf
    names = [None, *labels[1:]]
    arcs = enumerate(zip(heads.tolist(), logits.argmax(1).tolist(), strict=True))
    return Tree(
        text=edus[0].doc.text,
        edus=offsets,
        heads=heads.tolist(),
        relations=[ROOT if head == i else names[label] for i, (head, label) in arcs],
        sentences=[sentence for _, sentence, _ in numbers],
        paragraphs=[paragraph for _, _, paragraph in numbers],
        probabilities=probabilities.tolist(),
    )
