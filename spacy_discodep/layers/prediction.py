"""From the vectors of one Doc to its EDUs and its tree."""

from collections.abc import Mapping, Sequence

import torch
from spacy.tokens import Doc, Span

from ..annotation import boundaries, storage
from ..markup.marks import find_marks
from ..models.base import UNKNOWN, Parser
from ..models.inference import EXACT_EDUS
from ..trees import ROOT, Tree
from .inputs import make_input
from .words import WordVectors


def segment(
    module: Parser, doc: Doc, words: WordVectors, line_paragraphs: bool
) -> list[Span]:
    if not words:
        return []
    if module.boundaries is None:
        raise ValueError("This parser doesn't find EDUs. Put edu_segmenter before it.")
    opens_edu = _boundaries(module, words)[:, 0].cpu() > 0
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
    words: WordVectors,
    *,
    labels: Sequence[str],
    decoder: str,
    n_clusters: int,
    line_paragraphs: bool,
    keep_heads: bool,
) -> Tree:
    """Link the EDUs. `labels` starts with ROOT."""
    if not edus:
        return Tree("", [], [], [])
    doc = edus[0].doc
    offsets = [(edu.start_char, edu.end_char) for edu in edus]
    opens_sentence = boundaries.known_sentences(edus)
    if opens_sentence is None and module.boundaries is not None:
        starts = words.overlapping(offsets)[:, 0]
        opens_sentence = (_boundaries(module, words)[starts, 1] > 0).tolist()
    document = make_input(
        doc,
        edus,
        words,
        opens_sentence,
        n_clusters=n_clusters,
        line_paragraphs=line_paragraphs,
    )
    stored = enumerate(edus) if keep_heads else ()
    fixed = {i: storage.head_of(edu, i) for i, edu in stored if edu.kb_id_}
    if fixed:
        _check_fixed(fixed, len(edus))
        known = [fixed.get(i, UNKNOWN) for i in range(len(edus))]
        document.heads = document.heads.new_tensor(known)
    found, probabilities, logits = module.parse(document, decoder)
    heads = found.tolist()
    if lost := [i for i, head in fixed.items() if heads[i] != head]:
        raise ValueError(
            f"EDU {lost[0]} can't keep the head {fixed[lost[0]]}: the {decoder} decoder "
            "has no tree with all the fixed heads. Arcs may cross, or a sentence or "
            'paragraph may have two outside heads. Free a head, or use decoder "mst".'
        )
    # Only the root is ROOT. A parser that was shown no other relation names none.
    logits[:, 0] = -torch.inf
    names = [None, *labels[1:]]
    relations = [names[label] for label in logits.argmax(1).tolist()]
    for i in fixed:
        relations[i] = edus[i].label_ or relations[i]
    return Tree(
        text=doc.text,
        edus=offsets,
        heads=heads,
        relations=[ROOT if head == i else relations[i] for i, head in enumerate(heads)],
        sentences=document.positions[:, 1].tolist(),
        paragraphs=document.positions[:, 2].tolist(),
        probabilities=probabilities.tolist(),
    )


def _boundaries(module: Parser, words: WordVectors) -> torch.Tensor:
    if words.boundaries is None:
        assert module.boundaries is not None
        words.boundaries = module.boundaries(words.vectors)
    return words.boundaries


def _check_fixed(fixed: Mapping[int, int | None], size: int) -> None:
    if len(roots := [edu for edu, head in fixed.items() if edu == head]) > 1:
        raise ValueError(
            f"EDUs {roots[0]} and {roots[1]} are both fixed as the root, but a tree has "
            "one. Set the head of one of them to None."
        )
    if size > EXACT_EDUS:
        raise ValueError(
            f"Heads can be kept in a document of up to {EXACT_EDUS:,} EDUs, and this has "
            f"{size:,}. Split it, or set its heads to None."
        )
