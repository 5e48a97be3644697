"""From a Doc to the tensors that a parser reads and trains on."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from spacy.tokens import Doc, Span
from spacy.training import Example

from ..annotation import boundaries, storage
from ..models.base import UNKNOWN, ParserInput
from .words import WordVectors


def make_input(
    doc: Doc,
    edus: Sequence[Span],
    words: WordVectors,
    opens_sentence: Sequence[bool] | None,
    *,
    n_clusters: int,
    line_paragraphs: bool,
) -> ParserInput:
    """A document with no known arcs. The EDUs may be those of another Doc of this text."""
    opens_sentence = opens_sentence or boundaries.guess_sentences(edus)
    positions = boundaries.number_positions(
        edus, opens_sentence, line_paragraphs=line_paragraphs
    )
    ranges = words.overlapping([(edu.start_char, edu.end_char) for edu in edus])
    unknown = ranges.new_full([len(edus)], UNKNOWN)
    return ParserInput(
        words=words.vectors,
        edus=ranges,
        positions=ranges.new_tensor(positions),
        clusters=(
            ranges.new_tensor(_clusters(doc, edus, n_clusters))
            if n_clusters
            else unknown
        ),
        heads=unknown,
        relations=unknown,
    )


def make_training_input(
    example: Example,
    words: WordVectors,
    *,
    labels: Sequence[str],
    n_clusters: int,
    line_paragraphs: bool,
) -> ParserInput:
    """The reference's EDUs and arcs or, for a raw text, the predicted EDUs."""
    reference = example.reference
    edus = storage.read_edus(reference) or storage.read_edus(example.predicted)
    document = make_input(
        example.predicted,
        edus,
        words,
        boundaries.known_sentences(edus),
        n_clusters=n_clusters,
        line_paragraphs=line_paragraphs,
    )
    if edus[0].doc is not reference:
        return document
    heads = [storage.head_of(edu, i) for i, edu in enumerate(edus)]
    relations = [
        UNKNOWN
        if head is None or edu.label_ not in labels
        else labels.index(edu.label_)
        for head, edu in zip(heads, edus, strict=True)
    ]
    return replace(
        document,
        heads=document.heads.new_tensor([UNKNOWN if h is None else h for h in heads]),
        relations=document.heads.new_tensor(relations),
    )


def _clusters(doc: Doc, edus: Sequence[Span], n_clusters: int) -> list[int]:
    """The cluster of the Doc's own EDU in which each of these starts."""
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
