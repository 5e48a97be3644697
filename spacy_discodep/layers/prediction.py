"""From the vectors of Docs to their EDUs and their trees."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex
import torch
from spacy.tokens import Doc, Span
from torch import Tensor

from ..annotation import boundaries, storage
from ..annotation.blocks import read_outline
from ..decoding.documents import EXACT_EDUS, plan_batches
from ..markup.marks import find_marks
from ..markup.outline import HIDDEN
from ..models.parsers.base import UNKNOWN, Parser, ParserInput, ParserOutput, fetch
from ..trees import ROOT, Tree
from ..trees.blocks import LEAVES, Block, edu_kinds
from ..trees.leaves import ProseTree, add_leaves
from ..trees.signals import SIGNAL_KINDS, Signal
from .inputs import make_input
from .options import ReadingOptions
from .words import WordVectors

# The treebank has so few denials that a model misses some. "was denied" is not one.
_SAID, _DENIED = "attribution-positive", "attribution-negative"
_DENIAL = regex.compile(r"(?i)(?<!(?:not|n['’]t|was|were|been|are)\s+)\bden(?:y|ie)")


@torch.no_grad()
def find_boundaries(module: Parser, encoded: Sequence[WordVectors]) -> None:
    if module.boundaries is not None:
        encoded = [words for words in encoded if words]
        logits = fetch([module.boundaries(words.vectors) for words in encoded])
        for words, own in zip(encoded, logits, strict=True):
            words.boundaries = own


def segment(doc: Doc, words: WordVectors, options: ReadingOptions) -> list[Span]:
    if not words:
        return []
    if words.boundaries is None:
        raise ValueError("This parser doesn't find EDUs. Put edu_segmenter before it.")
    opens_edu = words.boundaries[:, 0] > 0
    # The first word opens the first EDU, which takes in any byte-order mark before it.
    characters = set(words.starts[1:][opens_edu[1:]].tolist())
    known = boundaries.paragraph_starts(doc, line_paragraphs=options.line_paragraphs)
    known += boundaries.sentence_starts(doc)
    if (outline := read_outline(doc, options.markup)) is not None:
        characters.update(doc[i].idx for i in known)
        return boundaries.cut(doc, boundaries.fit_to_outline(doc, outline, characters))
    for mark, content in find_marks(words.text):
        characters.difference_update(range(mark, content + 1))
        if mark > words.starts[0]:
            characters.add(mark)
    return boundaries.cut(doc, boundaries.snap(doc, characters, words.text) + known)


class _Text(NamedTuple):
    """A document to parse. The module reads only its prose, and a rule adds the leaves."""

    text: str
    edus: Sequence[Span]
    blocks: Sequence[Block]
    prose: list[int]
    fixed: dict[int, int]  # The heads to keep.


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
    texts = [_read(*document, options.markup, keep_heads) for document in documents]
    numbers = [i for i, text in enumerate(texts) if text.prose]
    inputs = [_prepare(texts[i], documents[i][1], n_clusters, options) for i in numbers]
    found = [ProseTree()] * len(texts)
    for batch in _batches(inputs):
        outputs = module.parse([inputs[i] for i in batch], decoder)
        fetched = map(ParserOutput, *map(fetch, zip(*outputs, strict=True)))
        positions = fetch([inputs[i].positions for i in batch])
        for i, output, own in zip(batch, fetched, positions, strict=True):
            signals = _place_signals(output.signals, documents[numbers[i]][1])
            tree = _name_relations(own, output, labels, texts[numbers[i]])
            found[numbers[i]] = tree._replace(signals=signals)
    return [
        _make_tree(text, tree, labels, decoder)
        for text, tree in zip(texts, found, strict=True)
    ]


def _read(edus: Sequence[Span], words: WordVectors, markup: str, keeps: bool) -> _Text:
    stored = enumerate(edus) if keeps else ()
    fixed = {i: h for i, edu in stored if (h := storage.head_of(edu, i)) is not None}
    outline = read_outline(edus[0].doc, markup) if edus else None
    if outline is None:
        return _Text(words.text, edus, (), list(range(len(edus))), fixed)
    offsets = [(edu.start_char, edu.end_char) for edu in edus]
    # An EDU that was given may start in a leaf, and run on into prose.
    prose = [
        i
        for i, kind in enumerate(edu_kinds(outline.blocks, offsets))
        if kind not in LEAVES
        or outline.visible[slice(*offsets[i])].replace(HIDDEN, "").strip()
    ]
    return _Text(words.text, edus, outline.blocks, prose, fixed)


def _prepare(
    text: _Text, words: WordVectors, n_clusters: int, options: ReadingOptions
) -> ParserInput:
    """What the module reads of a document, with its sentences predicted if need be."""
    edus = [text.edus[i] for i in text.prose]
    opens_sentence = boundaries.known_sentences(edus)
    if opens_sentence is None and words.boundaries is not None:
        starts = words.overlapping([(e.start_char, e.end_char) for e in edus])[:, 0]
        opens_sentence = (words.boundaries[starts, 1] > 0).tolist()
    document = make_input(
        edus[0].doc,
        edus,
        words,
        opens_sentence,
        n_clusters=n_clusters,
        options=options,
        blocks=text.blocks,
    )
    if text.fixed:
        rows = {edu: row for row, edu in enumerate(text.prose)}
        _check_fixed(text.fixed, rows)
        known = [rows[text.fixed[i]] if i in text.fixed else UNKNOWN for i in rows]
        document.heads = document.heads.new_tensor(known)
    return document


def _batches(inputs: Sequence[ParserInput]) -> list[list[int]]:
    if inputs and inputs[0].words.is_cuda:
        return plan_batches([len(document) for document in inputs])
    # A CPU gains little from batches, and they would change the last bits of a score.
    return [[i] for i in range(len(inputs))]


def _name_relations(
    positions: Tensor, output: ParserOutput, labels: Sequence[str], text: _Text
) -> ProseTree:
    heads, attachments = output.heads.tolist(), output.attachments
    # Only the root is ROOT. A parser that was shown no other relation names none.
    names: Sequence[str | None] = labels[1:] or [None]
    logits = output.relations[:, 1:] if labels[1:] else output.relations
    shares, choices = (part.tolist() for part in logits.softmax(1).max(1))
    relations = [names[choice] for choice in choices]
    for i, head in enumerate(heads):
        if head == i:
            relations[i], shares[i] = ROOT, 1.0
        elif relations[i] == _SAID and _DENIED in labels:
            is_denied = _DENIAL.search(text.edus[text.prose[i]].text)
            relations[i] = _DENIED if is_denied else _SAID
    probabilities = output.probabilities.tolist()
    return ProseTree(
        heads=heads,
        relations=relations,
        sentences=positions[:, 1].tolist(),
        paragraphs=positions[:, 2].tolist(),
        probabilities=probabilities,
        relation_probabilities=[
            None if relation is None else probabilities[edu] * shares[edu]
            for edu, relation in enumerate(relations)
        ],
        attachments=None if attachments is None else attachments.tolist(),
    )


def _place_signals(signals: Tensor | None, words: WordVectors) -> list[Signal]:
    if signals is None:
        return []
    starts, ends = words.starts.tolist(), words.ends.tolist()
    return [
        Signal(starts[first], ends[stop - 1], SIGNAL_KINDS[kind], None if i < 0 else i)
        for first, stop, kind, i in sorted(signals.tolist())
    ]


def _make_tree(
    text: _Text, prose: ProseTree, labels: Sequence[str], decoder: str
) -> Tree:
    if not text.edus:
        return Tree("", [], [], [])
    offsets = [(edu.start_char, edu.end_char) for edu in text.edus]
    tree = add_leaves(text.text, offsets, text.blocks, text.prose, prose, labels)
    if lost := [
        i for i in text.prose if text.fixed.get(i) not in (None, tree.heads[i])
    ]:
        raise ValueError(
            f"EDU {lost[0]} can't keep the head {text.fixed[lost[0]]}: the {decoder} "
            "decoder has no tree with all the fixed heads. Arcs may cross, or a sentence, "
            "paragraph, list or section may have two outside heads. Free a head, or use "
            'decoder "mst".'
        )
    return _keep_fixed(tree, text) if text.fixed else tree


def _keep_fixed(tree: Tree, text: _Text) -> Tree:
    """Put back the relations of the fixed arcs, and the heads of fixed leaves."""
    heads = [text.fixed.get(i, head) for i, head in enumerate(tree.heads)]
    relations, both = list(tree.relations), list(tree.relation_probabilities or ())
    for i, head in text.fixed.items():
        if tree.probabilities and (head == i or text.edus[i].label_):
            relations[i] = ROOT if head == i else text.edus[i].label_
            both[i] = tree.probabilities[i]
    return replace(
        tree,
        heads=heads,
        relations=relations,
        relation_probabilities=both,
        attachments=tree.attachments if heads == tree.heads else None,
    )


def _check_fixed(fixed: Mapping[int, int], prose: Collection[int]) -> None:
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
