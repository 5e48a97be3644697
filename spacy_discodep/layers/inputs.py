"""From a Doc to the tensors that a parser reads and trains on."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

import torch
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Model

from ..annotation import boundaries, storage
from ..annotation.convert import doc_to_tree
from ..annotation.normalized import NormalizedText, read_normalized, read_tokens
from ..models.parsers.base import UNKNOWN, GoldLinks, ParserInput
from ..trees.blocks import Block
from ..trees.brackets import attachment_spans, complete
from ..trees.links import LINK_KINDS, Link
from ..trees.nesting import find_nesting
from ..trees.signals import SIGNAL_KINDS, Signal
from .options import ReadingOptions
from .words import WordVectors


def listens(tok2vec: Model) -> bool:
    """Whether a tok2vec layer is a listener, which reads another component's output."""
    return any(hasattr(node, "upstream_name") for node in tok2vec.walk())


def normalize(
    tok2vec: Model, docs: Sequence[Doc], options: ReadingOptions
) -> list[NormalizedText]:
    """Give the texts as this layer is to read them. A listener reads them as they are."""
    if listens(tok2vec):
        return list(map(read_tokens, docs))
    line_paragraphs, markup = options.line_paragraphs, options.markup
    return [
        read_normalized(doc, line_paragraphs=line_paragraphs, markup=markup)
        for doc in docs
    ]


def docs_to_encode(
    tok2vec: Model, docs: Sequence[Doc], texts: Sequence[NormalizedText]
) -> list[Doc]:
    """Give Docs of the texts that `normalize` gave, to call the layer with."""
    if listens(tok2vec):
        return list(docs)
    return [
        Doc(doc.vocab, text.tokens, text.spaces)
        for doc, text in zip(docs, texts, strict=True)
    ]


def make_input(
    doc: Doc,
    edus: Sequence[Span],
    words: WordVectors,
    opens_sentence: Sequence[bool] | None,
    *,
    n_clusters: int,
    options: ReadingOptions,
    blocks: Sequence[Block] = (),
) -> ParserInput:
    """Give a document with no known arcs. The EDUs may be of another Doc of this text.

    opens_sentence: whether each EDU opens one, or None to go by the punctuation.
    """
    opens_sentence = opens_sentence or boundaries.guess_sentences(edus)
    positions = boundaries.number_positions(
        words.text, edus, opens_sentence, options.line_paragraphs, blocks
    )
    offsets = [(edu.start_char, edu.end_char) for edu in edus]
    ranges = words.overlapping(offsets)
    unknown = ranges.new_full([len(edus)], UNKNOWN)
    nesting = find_nesting(blocks, offsets) if blocks else None
    clusters = _clusters(doc, edus, n_clusters) if n_clusters else None
    return ParserInput(
        words=words.vectors,
        edus=ranges,
        positions=ranges.new_tensor(positions),
        clusters=ranges.new_tensor(clusters) if clusters else unknown,
        heads=unknown,
        relations=unknown,
        units=ranges.new_tensor(nesting.units) if nesting else None,
        scopes=ranges.new_tensor(nesting.scopes) if nesting else None,
    )


def make_training_input(
    example: Example,
    words: WordVectors,
    *,
    labels: Sequence[str],
    n_clusters: int,
    options: ReadingOptions,
) -> ParserInput | None:
    """Give the reference's EDUs and arcs or, for a raw text, the predicted EDUs, if any."""
    reference = example.reference
    if example.predicted.text != reference.text:
        raise ValueError(
            f"The two Docs of the example {reference.text[:40]!r} differ in their text. "
            "EDUs are aligned by character, so the texts must be the same."
        )
    edus = storage.read_edus(reference) or storage.read_edus(example.predicted)
    if not edus or not words:
        return None
    document = make_input(
        example.predicted,
        edus,
        words,
        boundaries.known_sentences(edus),
        n_clusters=n_clusters,
        options=options,
    ).to(words.vectors.device)
    if edus[0].doc is not reference:
        return document
    tree = doc_to_tree(reference)
    numbers = {label: number for number, label in enumerate(labels)}
    relations = [
        UNKNOWN if head is None or relation is None else numbers.get(relation, UNKNOWN)
        for head, relation in zip(tree.heads, tree.relations, strict=True)
    ]
    if tree.attachments is None and None not in tree.heads:
        # Span scores that nothing trained would go stale, and mislead the decoder.
        _, sentences, paragraphs = document.positions.T.tolist()
        tree = complete(replace(tree, sentences=sentences, paragraphs=paragraphs))
    spans = attachment_spans(tree)
    as_tensor = document.heads.new_tensor
    return replace(
        document,
        heads=as_tensor([UNKNOWN if head is None else head for head in tree.heads]),
        relations=as_tensor(relations),
        spans=as_tensor(spans) if spans else None,
        signals=_number_signals(tree.signals, words) if tree.signals else None,
        links=None if tree.links is None else number_links(tree.links, words),
    )


def number_links(links: Sequence[Link], words: WordVectors) -> GoldLinks:
    """Turn links' ranges of characters into ranges of words."""
    sides = [side for link in links for side in (link.antecedent, link.consequent)]
    markers = words.overlapping([link.marker or (0, 0) for link in links])
    is_marked = markers.new_tensor([link.marker is not None for link in links])
    weights = [1.0 if link.probability is None else link.probability for link in links]
    fields = (
        markers.new_tensor([LINK_KINDS.index(link.kind) for link in links]),
        words.overlapping(sides).reshape(-1, 2, 2),
        markers * is_marked[:, None],
        torch.tensor(weights),
    )
    return GoldLinks(*(field.to(words.vectors.device) for field in fields))


def _number_signals(signals: Sequence[Signal], words: WordVectors) -> torch.Tensor:
    """Turn signals' ranges of characters into ranges of words, as ParserInput has them."""
    ranges = words.overlapping([(signal.start, signal.end) for signal in signals])
    kinds_and_owners = [
        (SIGNAL_KINDS.index(s.kind), -1 if s.edu is None else s.edu) for s in signals
    ]
    return torch.cat([ranges, ranges.new_tensor(kinds_and_owners)], dim=1).to(
        words.vectors.device
    )


def _clusters(doc: Doc, edus: Sequence[Span], n_clusters: int) -> list[int]:
    """Give the cluster of the Doc's own EDU in which each of these starts."""
    tagged = doc.spans.get(storage.CLUSTERS, ())
    clusters = [int(span.label_) for span in tagged]
    if not clusters:
        raise ValueError(
            "This parser reads clusters. Put edu_cluster_tagger before it and, to "
            "train, list that in `annotating_components`."
        )
    if max(clusters) >= n_clusters:
        raise ValueError(
            f"An EDU is in cluster {max(clusters)}, but the parser has {n_clusters} "
            "clusters. Give it the same `n_clusters` as edu_cluster_tagger."
        )
    starts = [span.start_char for span in tagged]
    return [clusters[bisect_right(starts, edu.start_char, lo=1) - 1] for edu in edus]
