"""From the vectors of one Doc to its EDUs and its tree."""

from collections.abc import Sequence

import torch
from spacy.tokens import Doc, Span

from ..models.base import Parser
from ..trees import ROOT, Tree
from . import boundaries
from .documents import make_document
from .markup import find_marks
from .words import Words


def segment(
    module: Parser, doc: Doc, words: Words, line_paragraphs: bool
) -> list[Span]:
    if not words:
        return []
    if module.boundaries is None:
        raise ValueError("This parser doesn't find EDUs. Put edu_segmenter before it.")
    opens_edu = module.boundaries(words.vectors)[:, 0].cpu() > 0
    # The first word opens the first EDU, which takes in any byte-order mark before it.
    characters = set(words.starts[1:][opens_edu[1:]].tolist())
    for mark, content in find_marks(doc.text):
        characters.difference_update(range(mark, content + 1))
        if mark > words.starts[0]:
            characters.add(mark)
    predicted = boundaries.snap(doc, characters)
    paragraphs = boundaries.paragraph_starts(doc, line_paragraphs=line_paragraphs)
    return boundaries.cut(doc, predicted + paragraphs + boundaries.sentence_starts(doc))


def parse(
    module: Parser,
    edus: Sequence[Span],
    words: Words,
    *,
    labels: Sequence[str],
    decoder: str,
    n_clusters: int,
    line_paragraphs: bool,
) -> Tree:
    """Link the EDUs. `labels` starts with ROOT."""
    if not edus:
        return Tree("", [], [], [])
    doc = edus[0].doc
    offsets = [(edu.start_char, edu.end_char) for edu in edus]
    opens_sentence = boundaries.known_sentences(edus)
    if opens_sentence is None and module.boundaries is not None:
        starts = words.overlapping(offsets)[:, 0]
        opens_sentence = (module.boundaries(words.vectors)[starts, 1] > 0).tolist()
    document = make_document(
        doc,
        edus,
        words,
        opens_sentence,
        n_clusters=n_clusters,
        line_paragraphs=line_paragraphs,
    )
    heads, probabilities, logits = module.parse(document, decoder)
    # Only the root is ROOT. A parser that was shown no other relation names none.
    logits[:, 0] = -torch.inf
    names = [None, *labels[1:]]
    arcs = enumerate(zip(heads.tolist(), logits.argmax(1).tolist(), strict=True))
    return Tree(
        text=doc.text,
        edus=offsets,
        heads=heads.tolist(),
        relations=[ROOT if head == i else names[label] for i, (head, label) in arcs],
        sentences=document.places[:, 1].tolist(),
        paragraphs=document.places[:, 2].tolist(),
        probabilities=probabilities.tolist(),
    )
