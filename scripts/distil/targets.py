"""What a student learns of one text: a teacher's probabilities, or a treebank's tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import spacy
import srsly
import torch
from spacy.training import Example
from torch import Tensor
from torch.nn.functional import one_hot

from spacy_discodep.annotation.convert import tree_to_doc
from spacy_discodep.annotation.normalized import NormalizedText, read_normalized
from spacy_discodep.corpus.files import atomic_write
from spacy_discodep.decoding import TreeDistribution
from spacy_discodep.decoding.documents import find_gaps
from spacy_discodep.decoding.spans import span_marginals
from spacy_discodep.layers.inputs import make_input, make_training_input
from spacy_discodep.layers.options import ReadingOptions
from spacy_discodep.layers.words import WordVectors
from spacy_discodep.models.parsers.base import opens_unit
from spacy_discodep.models.parsers.signals import spell_tags
from spacy_discodep.pipeline.parser import DiscourseParser
from spacy_discodep.pipeline.segmenting import segment
from spacy_discodep.trees import Tree

NLP = spacy.blank("en")


def normalize(text: str) -> NormalizedText:
    return read_normalized(NLP.make_doc(text), line_paragraphs=False)


def mean(tensors: Iterable[Tensor]) -> Tensor:
    return torch.stack(list(tensors)).mean(0)


@dataclass
class Targets:
    """The first four tensors are as in ParserInput, and all but `states` of the others
    are probabilities.
    """

    text: str
    edus: Tensor
    positions: Tensor
    heads: Tensor
    signals: Tensor
    boundaries: Tensor  # [words, 2]
    tags: Tensor  # [words, kinds, 3]
    arcs: Tensor  # [dependent, head]
    relations: Tensor  # [edus, relations], for `heads`.
    spans: Tensor  # [first, last]
    states: Tensor | None = None  # [edus, width]: what the teacher's scorers read.

    @classmethod
    @torch.no_grad()
    def of_teachers(cls, teachers: Sequence[DiscourseParser], text: str) -> Self:
        """From the mean of their calibrated logits. Signals and states are the first's."""
        modules, options = [own.module for own in teachers], ReadingOptions()
        if any(getattr(own, "spans", None) is None for own in modules):
            raise ValueError("A teacher must be a BiaffineParser with spans.")
        if (signals := modules[0].signals) is None:
            raise ValueError("The first teacher must find signals.")
        if any(own.labels != teachers[0].labels for own in teachers):
            raise ValueError("The teachers must have the same relations.")
        doc = NLP.make_doc(text)
        encoded = [own.encode([doc])[0] for own in teachers]
        words = replace(encoded[0], boundaries=mean(own.boundaries for own in encoded))
        edus = segment(doc, words, options)
        starts = words.overlapping([(e.start_char, e.end_char) for e in edus])[:, 0]
        sentences = (words.boundaries[starts, 1] > 0).tolist()
        document = make_input(
            doc, edus, words, sentences, n_clusters=0, options=options
        )
        positions = document.positions
        states = {
            module: module.edus([replace(document, words=own.vectors)])[0]
            for module, own in zip(modules, encoded, strict=True)
        }
        scores = {m: m.score([own], [positions])[0] for m, own in states.items()}
        arcs = mean(own.arcs / m.temperature for m, own in scores.items())
        spans = mean(own.spans / m.temperature for m, own in scores.items())
        gaps = find_gaps(positions[None], modules[0].levels)
        trees = TreeDistribution(arcs[None], gaps=gaps)
        [heads] = TreeDistribution(trees.marginals, gaps=gaps).argmax
        relations = mean(
            m.relations(own, positions, heads) / m.relation_temperature
            for m, own in states.items()
        )
        return cls(
            text,
            document.edus,
            positions,
            heads,
            signals(document, states[modules[0]], heads, *signals.find([document])),
            words.boundaries.sigmoid(),
            signals.tag(words.vectors).softmax(2),
            trees.marginals[0],
            relations.softmax(1),
            span_marginals(spans),
            states[modules[0]],
        )

    @classmethod
    def of_tree(cls, tree: Tree, labels: list[str]) -> Self:
        text = normalize(tree.text)
        document = make_training_input(
            Example(NLP.make_doc(tree.text), tree_to_doc(tree, NLP)),
            WordVectors.of(text, torch.zeros(len(text.doc), 1)),
            labels=labels,
            n_clusters=0,
            options=ReadingOptions(),
        )
        size, starts = len(document), document.edus[:, 0]
        boundaries, spans = torch.zeros(len(text.rows), 2), torch.zeros(size, size)
        boundaries[starts, 0] = 1
        boundaries[starts, 1] = opens_unit(document.positions)[:, 1].float()
        spans[*document.spans.T] = 1
        signals = document.signals if tree.signals else starts.new_zeros(0, 4)
        return cls(
            tree.text,
            document.edus,
            document.positions,
            document.heads,
            signals,
            boundaries,
            one_hot(spell_tags(signals, len(text.rows)), 3).float(),
            one_hot(document.heads, size).float(),
            one_hot(document.relations, len(labels)).float(),
            spans,
        )


def write_targets(texts: list[Targets], path: Path) -> None:
    def store(value: str | Tensor) -> object:
        if isinstance(value, str):
            return value
        return (value.half() if value.is_floating_point() else value).numpy()

    with atomic_write(path) as temporary:
        records = [list(map(store, vars(own).values())) for own in texts]
        srsly.write_msgpack(temporary, records)


def read_targets(path: Path) -> list[Targets]:
    def load(array: object) -> Tensor:
        tensor = torch.tensor(array)
        return tensor.float() if tensor.is_floating_point() else tensor

    return [Targets(text, *map(load, rest)) for text, *rest in srsly.read_msgpack(path)]
