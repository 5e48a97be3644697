"""Linking the EDUs of Docs into trees, by running the parser's module on their vectors."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from spacy.tokens import Span
from torch import Tensor

from ..annotation import boundaries
from ..annotation.blocks import read_outline
from ..extracts.links import make_links
from ..extracts.saying import find_verb_edus, is_denial
from ..extracts.sides import Candidate
from ..layers.inputs import make_input
from ..layers.options import ReadingOptions
from ..layers.words import WordVectors, find_boundaries, plan_head_batches
from ..markup.outline import HIDDEN
from ..models.inference import without_gradients
from ..models.parsers.base import UNKNOWN, Parser, ParserInput, ParserOutput
from ..trees import ROOT, Tree
from ..trees.blocks import LEAVES, Block, edu_kinds
from ..trees.leaves import ProseTree, add_leaves
from ..trees.links import LINK_KINDS
from ..trees.signals import SIGNAL_KINDS, Signal
from . import fixed_heads

_SAID = "attribution-positive"
_DENIED = "attribution-negative"


# A link that is less likely than this is left out. F1 is best near here on GUM's dev set.
MIN_LINK_PROBABILITY = 0.3


class _Document(NamedTuple):
    """A document to parse. The module reads only its prose, and a rule adds the rest.

    prose: the indices of the EDUs that are not code, tables or the like.
    opens_sentence: whether each of those does, if the Doc says.
    fixed: the heads to keep, by the index of their dependents.
    """

    words: WordVectors
    edus: Sequence[Span]
    blocks: Sequence[Block]
    prose: list[int]
    opens_sentence: list[bool] | None
    fixed: dict[int, int]


def parse(
    module: Parser,
    segmented: Sequence[tuple[Sequence[Span], WordVectors]],
    *,
    labels: Sequence[str],
    decoder: str,
    n_clusters: int,
    options: ReadingOptions,
    keep_heads: bool,
) -> list[Tree]:
    """Give the tree of each document, from its EDUs and its word vectors.

    labels: the relations, starting with ROOT.
    """
    documents = [
        _read_document(edus, words, options.markup, keep_heads)
        for edus, words in segmented
    ]
    with_prose = [document for document in documents if document.prose]
    find_boundaries(module, [d.words for d in with_prose if d.opens_sentence is None])
    inputs = [_make_input(document, n_clusters, options) for document in with_prose]
    results = zip(inputs, _run_module(module, inputs, decoder), strict=True)
    trees = []
    for document in documents:
        if document.prose:
            parser_input, output = next(results)
            prose_tree = _read_output(document, output, parser_input.positions, labels)
            tree = _make_tree(document, prose_tree, labels, decoder)
            trees.append(_add_links(tree, output.links, document.words, document.prose))
        else:
            trees.append(_make_tree(document, ProseTree(), labels, decoder))
    return trees


def _add_links(
    tree: Tree, found: Tensor | None, words: WordVectors, prose: Sequence[int]
) -> Tree:
    """Add the module's likely links to a tree. A model that finds no links changes nothing.

    found: as `ParserOutput.links`.
    prose: the tree's EDU for each of the module's.
    """
    if found is None:
        return tree
    candidates = []
    for *numbers, probability in found.tolist():
        if probability < MIN_LINK_PROBABILITY:
            continue
        first, stop, edu, other, kind, role = map(int, numbers)
        marker = (words.starts[first], words.ends[stop - 1]) if first < stop else None
        is_antecedent = role == 0
        candidates.append(
            Candidate(
                LINK_KINDS[kind],
                prose[edu],
                prose[other],
                is_antecedent,
                marker,
                probability,
            )
        )
    return replace(tree, links=make_links(tree, candidates))


def _read_document(
    edus: Sequence[Span], words: WordVectors, markup: str, keep_heads: bool
) -> _Document:
    fixed = fixed_heads.read_fixed_heads(edus) if keep_heads else {}
    outline = read_outline(edus[0].doc, markup) if edus else None
    prose = list(range(len(edus)))
    if outline is not None:
        offsets = [(edu.start_char, edu.end_char) for edu in edus]
        # An EDU that was given may start in a leaf, and run on into prose.
        prose = [
            i
            for i, kind in enumerate(edu_kinds(outline.blocks, offsets))
            if kind not in LEAVES
            or outline.visible[slice(*offsets[i])].replace(HIDDEN, "").strip()
        ]
    opens = boundaries.known_sentences([edus[i] for i in prose]) if prose else None
    return _Document(
        words, edus, outline.blocks if outline else (), prose, opens, fixed
    )


def _make_input(
    document: _Document, n_clusters: int, options: ReadingOptions
) -> ParserInput:
    """Give what the module reads of a document, with its sentences predicted if need be."""
    words, fixed = document.words, document.fixed
    edus = [document.edus[i] for i in document.prose]
    opens_sentence = document.opens_sentence or words.opens_sentence(
        [edu.start_char for edu in edus]
    )
    parser_input = make_input(
        edus[0].doc,
        edus,
        words,
        opens_sentence,
        n_clusters=n_clusters,
        options=options,
        blocks=document.blocks,
    )
    if fixed:
        rows = {edu: row for row, edu in enumerate(document.prose)}
        fixed_heads.check_fixed_heads(fixed, rows)
        heads = [rows[fixed[edu]] if edu in fixed else UNKNOWN for edu in rows]
        parser_input.heads = parser_input.heads.new_tensor(heads)
    return parser_input


def _run_module(
    module: Parser, inputs: Sequence[ParserInput], decoder: str
) -> list[ParserOutput]:
    """Give each document's output, from batches of documents of similar length."""
    outputs: dict[int, ParserOutput] = {}
    for batch in plan_head_batches([document.words for document in inputs]):
        documents = [inputs[i] for i in batch]
        with without_gradients(documents[0].words.device):
            found = module.parse(documents, decoder)
        outputs.update(zip(batch, found, strict=True))
    return [outputs[i] for i in range(len(inputs))]


def _read_output(
    document: _Document, output: ParserOutput, positions: Tensor, labels: Sequence[str]
) -> ProseTree:
    """Turn the module's tensors into heads, named relations and probabilities."""
    heads, attachments = output.heads.tolist(), output.attachments
    # Only the root is ROOT. A parser that was shown no other relation names none.
    names: Sequence[str | None] = labels[1:] or [None]
    logits = output.relations[:, 1:] if labels[1:] else output.relations
    shares, choices = (part.tolist() for part in logits.softmax(1).max(1))
    relations = [names[choice] for choice in choices]
    for i, head in enumerate(heads):
        if head == i:
            relations[i], shares[i] = ROOT, 1.0
    # Only the default was taught denials. The others miss most, so the wording decides.
    if _DENIED in labels:
        texts = [document.edus[i].text for i in document.prose]
        for i, verb_edu in enumerate(find_verb_edus(texts, heads, relations)):
            if relations[i] == _SAID and is_denial(texts[verb_edu]):
                relations[i] = _DENIED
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
        signals=_place_signals(output.signals, document.words),
    )


def _place_signals(signals: Tensor | None, words: WordVectors) -> list[Signal]:
    """Turn the module's ranges of words into ranges of characters."""
    if signals is None:
        return []
    starts, ends = words.starts, words.ends
    return [
        Signal(starts[first], ends[stop - 1], SIGNAL_KINDS[kind], None if i < 0 else i)
        for first, stop, kind, i in sorted(signals.tolist())
    ]


def _make_tree(
    document: _Document, prose_tree: ProseTree, labels: Sequence[str], decoder: str
) -> Tree:
    """Give the tree of all of a document's EDUs, from that of its prose."""
    words, edus, blocks, prose, _, fixed = document
    if not edus:
        return Tree("", [], [], [])
    offsets = [(edu.start_char, edu.end_char) for edu in edus]
    tree = add_leaves(words.text, offsets, blocks, prose, prose_tree, labels)
    if not fixed:
        return tree
    fixed_heads.check_heads_kept(tree, fixed, prose, decoder)
    return fixed_heads.restore_fixed_arcs(tree, fixed, edus)
