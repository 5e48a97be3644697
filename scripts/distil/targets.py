"""What a student learns of one text: teachers' probabilities, or a treebank's tree."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Self

import numpy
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
from spacy_discodep.layers.words import WordVectors, find_boundaries
from spacy_discodep.models.parsers.base import ParserInput, opens_unit
from spacy_discodep.models.parsers.signals import spell_tags
from spacy_discodep.pipeline.parser import DiscourseParser
from spacy_discodep.pipeline.segmenting import segment
from spacy_discodep.trees import Tree

NLP = spacy.blank("en")


# Each variant of a text reads it again, and most leave it as it is.
@lru_cache(maxsize=256)
def normalize(text: str) -> NormalizedText:
    """Find the words that a model reads in a text. A mark of punctuation is a word too."""
    return read_normalized(NLP.make_doc(text), line_paragraphs=False)


@dataclass
class Targets:
    """A text and its labels."""

    text: str
    labels: list[str]  # The names of the relations.

    # The best analysis, as ParserInput has it:
    edus: Tensor  # [edus, 2]: the first word, and the word after the last.
    positions: (
        Tensor  # [edus, 3]: the numbers of the EDU, its sentence and its paragraph.
    )
    heads: Tensor  # [edus]. The root is its own head.
    signals: Tensor  # [signals, 4]: a range of words, the kind, and the EDU or -1.

    # The probabilities to learn:
    boundaries: Tensor  # [words, 2]: that a word opens an EDU, and if so a sentence.
    tags: Tensor  # [words, kinds, 3]: outside a signal, its first word, or a later one.
    arcs: Tensor  # [dependent, head]
    relations: Tensor  # [edus, labels], for the arcs of `heads`.
    spans: Tensor  # [first EDU, last EDU]: that they bound a constituent.

    states: Tensor | None = None  # [edus, width]: the teacher's vector for each EDU.
    # [words, width]: its vector for each word, with zeros for a word that it didn't read.
    vectors: Tensor | None = None

    def relation(self, edu: int) -> str:
        """Give an EDU's likeliest relation."""
        return self.labels[self.relations[edu].argmax()]

    @classmethod
    @torch.no_grad()
    def from_teachers(
        cls,
        teachers: Sequence[DiscourseParser],
        encoded: Sequence[WordVectors],
        span_scale: float = 1.0,
    ) -> Self:
        """Label a text with the mean of some teachers' calibrated scores.

        The signals and the vectors are the first teacher's alone.
        encoded: each teacher's word vectors for the text.
        span_scale: multiplies the spans' scores. Only the arcs' scores are calibrated, and
            their temperature may leave the spans far less sure than they should be.
        """
        check_teachers(teachers)
        document, words = _segment(teachers, encoded)
        positions = document.positions
        modules = [teacher.module for teacher in teachers]
        states, arcs, spans = [], [], []
        for module, teachers_words in zip(modules, encoded, strict=True):
            edu_states = module.edus(replace(document, words=teachers_words.vectors))
            batch = edu_states[None], positions[None]
            states.append(edu_states)
            arcs.append(module.arcs(*batch)[0] / module.temperature)
            spans.append(module.spans(*batch)[0] / module.temperature)
        gaps = find_gaps(positions[None], modules[0].levels)
        marginals = TreeDistribution(_mean(arcs)[None], gaps=gaps).marginals
        [heads] = TreeDistribution(marginals, gaps=gaps).argmax
        relations = _mean(
            module.relations(edu_states, positions, heads) / module.relation_temperature
            for module, edu_states in zip(modules, states, strict=True)
        )
        finder = modules[0].signals
        runs = finder.find(document)
        return cls(
            text=words.text,
            labels=list(teachers[0].labels),
            edus=document.edus,
            positions=positions,
            heads=heads,
            signals=finder(document, states[0], heads, runs),
            boundaries=words.boundaries.sigmoid(),
            tags=finder.tag(document).softmax(2),
            arcs=marginals[0],
            relations=relations.softmax(1),
            spans=span_marginals(span_scale * _mean(spans)),
            states=states[0],
            vectors=words.vectors,
        )

    @classmethod
    def from_tree(cls, tree: Tree, labels: list[str]) -> Self:
        """Give an annotated tree's labels, each with a probability of 1."""
        text = normalize(tree.text)
        document = make_training_input(
            Example(NLP.make_doc(tree.text), tree_to_doc(tree, NLP)),
            WordVectors.of(text, torch.zeros(len(text.tokens), 1)),
            labels=labels,
            n_clusters=0,
            options=ReadingOptions(),
        )
        n_words, n_edus = len(text.rows), len(document)
        starts = document.edus[:, 0]
        boundaries = torch.zeros(n_words, 2)
        boundaries[starts, 0] = 1
        boundaries[starts, 1] = opens_unit(document.positions)[:, 1].float()
        spans = torch.zeros(n_edus, n_edus)
        if document.spans is not None:
            spans[*document.spans.T] = 1
        signals = document.signals if tree.signals else starts.new_zeros(0, 4)
        return cls(
            text=tree.text,
            labels=labels,
            edus=document.edus,
            positions=document.positions,
            heads=document.heads,
            signals=signals,
            boundaries=boundaries,
            tags=one_hot(spell_tags(signals, n_words), 3).float(),
            arcs=one_hot(document.heads, n_edus).float(),
            relations=one_hot(document.relations, len(labels)).float(),
            spans=spans,
        )


def check_teachers(teachers: Sequence[DiscourseParser]) -> None:
    """Refuse teachers that can't give all of the labels."""
    if any(getattr(teacher.module, "spans", None) is None for teacher in teachers):
        raise ValueError("A teacher must be a BiaffineParser with spans.")
    if teachers[0].module.signals is None:
        raise ValueError("The first teacher must find signals.")
    if any(teacher.labels != teachers[0].labels for teacher in teachers):
        raise ValueError("The teachers must have the same relations.")


def _segment(
    teachers: Sequence[DiscourseParser], encoded: Sequence[WordVectors]
) -> tuple[ParserInput, WordVectors]:
    """Cut a text into EDUs by the mean of the teachers' boundary scores.

    This gives the document, and the first teacher's word vectors with those mean scores.
    """
    doc, options = NLP.make_doc(encoded[0].text), ReadingOptions()
    for teacher, words in zip(teachers, encoded, strict=True):
        find_boundaries(teacher.module, [words])
    boundaries = _mean(words.boundaries for words in encoded)
    words = replace(encoded[0], boundaries=boundaries)
    [edus] = segment(teachers[0].module, [doc], [words], options)
    opens_sentence = words.opens_sentence([edu.start_char for edu in edus])
    document = make_input(
        doc, edus, words, opens_sentence, n_clusters=0, options=options
    )
    return document, words


def _mean(tensors: Iterable[Tensor]) -> Tensor:
    return torch.stack(list(tensors)).mean(0)


def write_targets(texts: Iterable[Targets], path: Path) -> None:
    """Write labelled texts as one file, with their probabilities in 16 bits."""

    def store(value: object) -> object:
        if not isinstance(value, Tensor):
            return value
        return (value.half() if value.is_floating_point() else value).numpy()

    records = [
        {name: store(value) for name, value in vars(targets).items()}
        for targets in texts
    ]
    with atomic_write(path) as temporary:
        srsly.write_msgpack(temporary, records)


def read_targets(path: Path) -> list[Targets]:
    def load(value: object) -> object:
        if not isinstance(value, numpy.ndarray):
            return value
        tensor = torch.tensor(value)
        return tensor.float() if tensor.is_floating_point() else tensor

    return [
        Targets(**{name: load(value) for name, value in record.items()})
        for record in srsly.read_msgpack(path)
    ]


def labels_fit(targets: Targets) -> bool:
    """Tell whether a text still has as many words as there are labels for."""
    return len(normalize(targets.text).rows) == len(targets.tags)
