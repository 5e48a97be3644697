"""What a student learns of one text: a teacher's probabilities, or a treebank's tree."""

from dataclasses import dataclass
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
from spacy_discodep.layers import prediction
from spacy_discodep.layers.inputs import make_input, make_training_input
from spacy_discodep.layers.options import ReadingOptions
from spacy_discodep.layers.words import WordVectors
from spacy_discodep.models.parsers.base import opens_unit
from spacy_discodep.models.parsers.signals import spell_tags
from spacy_discodep.pipeline.parser import DiscourseParser
from spacy_discodep.trees import Tree

NLP = spacy.blank("en")


def normalize(text: str) -> NormalizedText:
    return read_normalized(NLP.make_doc(text), line_paragraphs=False)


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
    def of_teacher(cls, teacher: DiscourseParser, text: str) -> Self:
        module, options, doc = teacher.module, ReadingOptions(), NLP.make_doc(text)
        if getattr(module, "spans", None) is None or module.signals is None:
            raise ValueError(
                "A teacher must be a BiaffineParser with spans and signals."
            )
        [words] = teacher.encode([doc])
        edus = prediction.segment(doc, words, options)
        starts = words.overlapping([(e.start_char, e.end_char) for e in edus])[:, 0]
        sentences = (words.boundaries[starts, 1] > 0).tolist()
        document = make_input(
            doc, edus, words, sentences, n_clusters=0, options=options
        )
        [states], positions = module.edus([document]), document.positions
        [scores] = module.score([states], [positions])
        gaps = find_gaps(positions[None], module.levels)
        trees = TreeDistribution(scores.arcs[None] / module.temperature, gaps=gaps)
        [heads] = TreeDistribution(trees.marginals, gaps=gaps).argmax
        relations = module.relations(states, positions, heads)
        return cls(
            text,
            document.edus,
            positions,
            heads,
            module.signals(document, states, heads, *module.signals.find([document])),
            words.boundaries.sigmoid(),
            module.signals.tag(words.vectors).softmax(2),
            trees.marginals[0],
            (relations / module.relation_temperature).softmax(1),
            span_marginals(scores.spans / module.temperature),
            states,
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
