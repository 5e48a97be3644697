"""From the vectors of Docs to their EDUs and their trees."""

from collections.abc import Mapping, Sequence

import torch
from spacy.tokens import Doc, Span

from ..annotation import boundaries, storage
from ..markup.marks import find_marks
from ..models.base import UNKNOWN, Parser, ParserInput, ParserOutput
from ..models.inference import EXACT_EDUS, plan_batches
from ..trees import ROOT, Tree
from .inputs import make_input
from .options import ReadingOptions
from .words import WordVectors


@torch.no_grad()
def segment(
    module: Parser, doc: Doc, words: WordVectors, options: ReadingOptions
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
    paragraphs = boundaries.paragraph_starts(
        doc, line_paragraphs=options.line_paragraphs
    )
    return boundaries.cut(doc, predicted + paragraphs + boundaries.sentence_starts(doc))


@torch.no_grad()
def parse(
    module: Parser,
    documents: Sequence[tuple[Sequence[Span], WordVectors]],
    *,
    labels: Sequence[str],
    decoder: str,
    n_clusters: int,
    options: ReadingOptions,
    keep_heads: bool,
) -> list[Tree]:
    """Link the EDUs of each document. `labels` starts with ROOT."""
    trees = [Tree("", [], [], [])] * len(documents)
    numbers = [i for i, (edus, _) in enumerate(documents) if edus]
    inputs = [
        prepare(module, *documents[i], n_clusters, options, keep_heads) for i in numbers
    ]
    for batch in _batches(inputs):
        outputs = module.parse_together([inputs[i] for i in batch], decoder)
        for i, output in zip(batch, outputs, strict=True):
            edus, _ = documents[numbers[i]]
            trees[numbers[i]] = _make_tree(edus, inputs[i], output, labels, decoder)
    return trees


def prepare(
    module: Parser,
    edus: Sequence[Span],
    words: WordVectors,
    n_clusters: int,
    options: ReadingOptions,
    keep_heads: bool,
) -> ParserInput:
    """What the module reads of a document, with its sentences predicted if need be."""
    opens_sentence = boundaries.known_sentences(edus)
    if opens_sentence is None and module.boundaries is not None:
        starts = words.overlapping([(e.start_char, e.end_char) for e in edus])[:, 0]
        opens_sentence = (_boundaries(module, words)[starts, 1] > 0).tolist()
    document = make_input(
        edus[0].doc, edus, words, opens_sentence, n_clusters=n_clusters, options=options
    )
    stored = enumerate(edus) if keep_heads else ()
    if fixed := {i: storage.head_of(edu, i) for i, edu in stored if edu.kb_id_}:
        _check_fixed(fixed, len(edus))
        known = [fixed.get(i, UNKNOWN) for i in range(len(edus))]
        document.heads = document.heads.new_tensor(known)
    return document


def _batches(inputs: Sequence[ParserInput]) -> list[list[int]]:
    if inputs and inputs[0].words.is_cuda:
        return plan_batches([len(document) for document in inputs])
    # A CPU gains little from batches, and they would change the last bits of a score.
    return [[i] for i in range(len(inputs))]


def _make_tree(
    edus: Sequence[Span],
    document: ParserInput,
    output: ParserOutput,
    labels: Sequence[str],
    decoder: str,
) -> Tree:
    heads, attachments = output.tree.heads.tolist(), output.tree.attachments
    fixed = {i: h for i, h in enumerate(document.heads.tolist()) if h != UNKNOWN}
    if lost := [i for i, head in fixed.items() if heads[i] != head]:
        raise ValueError(
            f"EDU {lost[0]} can't keep the head {fixed[lost[0]]}: the {decoder} decoder "
            "has no tree with all the fixed heads. Arcs may cross, or a sentence or "
            'paragraph may have two outside heads. Free a head, or use decoder "mst".'
        )
    # Only the root is ROOT. A parser that was shown no other relation names none.
    names: Sequence[str | None] = labels[1:] or [None]
    logits = output.relations[:, 1:] if labels[1:] else output.relations
    shares, choices = (part.tolist() for part in logits.softmax(1).max(1))
    relations = [names[choice] for choice in choices]
    for i, head in enumerate(heads):
        if head == i:
            relations[i], shares[i] = ROOT, 1.0
        elif i in fixed and edus[i].label_:
            relations[i], shares[i] = edus[i].label_, 1.0
    probabilities = output.tree.probabilities.tolist()
    return Tree(
        text=edus[0].doc.text,
        edus=[(edu.start_char, edu.end_char) for edu in edus],
        heads=heads,
        relations=relations,
        sentences=document.positions[:, 1].tolist(),
        paragraphs=document.positions[:, 2].tolist(),
        probabilities=probabilities,
        attachments=None if attachments is None else attachments.tolist(),
        relation_probabilities=[
            None if relation is None else probability * share
            for relation, probability, share in zip(
                relations, probabilities, shares, strict=True
            )
        ],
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
