"""The discourse_parser component: training and scoring."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy
import torch
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from thinc.api import ArgsKwargs, Optimizer, set_dropout_rate

from ..annotation import attributes
from ..annotation.storage import LINKS
from ..layers.inputs import docs_to_encode, make_training_input, normalize
from ..layers.shims import flush_denormals
from ..layers.words import WordVectors
from ..models.parsers.base import ParserInput
from ..pretrained import weights
from ..pretrained.file import WeightsFile
from ..pretrained.shared import SharedModel
from ..trees import ROOT, Tree
from .component import DiscourseComponent
from .licences import declare_licence

# About how many documents a new encoder fits its statistics to.
_SAMPLE_SIZE = 20


@dataclass
class Prediction:
    """What the parser predicts for a Doc. It has the vectors so that `get_loss` takes it."""

    words: WordVectors
    tree: Tree


class ParserTraining(DiscourseComponent):
    """The methods of DiscourseParser that train and score it.

    epoch_size: the number of examples that it was initialised with, to count epochs by.
    """

    shared: SharedModel
    scores_likelihood: Callable[[], bool] | None
    epoch_size = 1

    def add_label(self, label: str) -> int:
        """Add a relation, and give 1, or 0 if the parser has it already.

        A trained parser keeps its weights, and can then learn the new relation.
        """
        if not isinstance(label, str) or not label:
            raise ValueError(f"A relation needs a name, not {label!r}.")
        if label in self.shared.labels:
            return 0
        self.shared.add_label(label)
        self.vocab.strings.add(label)
        return 1

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        pretrained: str | None = None,
    ) -> None:
        """Set the relations and the first weights.

        labels: the relations. Otherwise they are those of the examples, those of the
            model that training starts from, and those that were added.
        pretrained: a shipped model to train on from. Its relations keep their weights.
        """
        validate_get_examples(get_examples, "DiscourseParser.initialize")
        shared = self.shared
        examples = list(get_examples())
        pretrained = pretrained or shared.pretrained
        start = None if pretrained is None else WeightsFile.read(pretrained)
        if start and any(example.reference.spans.get(LINKS) for example in examples):
            start.allow_links()
        relations = _list_relations(examples)
        if not labels:
            inherited = start.labels if start else []
            labels = [*relations, *inherited, *shared.added_labels]
        labels = [ROOT, *sorted(set(labels) - {ROOT})]
        shared.initialize(labels, start, [] if start else self._sample(examples))

        counts = Counter(relation for relation in relations if relation != ROOT)
        if start and sum(counts[label] for label in start.labels) < counts.total() / 2:
            # These trees have another set of labels, which a short run must get to.
            weights.handicap_relations(
                shared.model, [not counts[label] for label in labels]
            )
        shared.module.epochs = 0.0
        self.epoch_size = len(examples)
        if nlp is not None:
            declare_licence(nlp.meta, shared.licence)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Learn from a batch of examples, and give `losses` with this batch's loss added.

        drop: the dropout of a Thinc tok2vec layer. Torch modules have their own setting.
        sgd: the optimiser. Without one, the gradients wait for `finish_update`.
        """
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        validate_examples(examples, "DiscourseParser.update")
        examples = list(examples)
        docs = [example.predicted for example in examples]
        if not any(map(len, docs)):
            return losses
        shared = self.shared
        set_dropout_rate(shared.tok2vec, drop)
        if unknown := set(_list_relations(examples)) - set(shared.labels):
            raise ValueError(
                f"The relations {sorted(unknown)} were not among the examples that "
                "the parser was initialised with. Call add_label(), or list all relations "
                f"as `labels` in [initialize.components.{self.name}]."
            )
        with flush_denormals():
            encoded, backprop = shared.model.begin_update(docs)
            loss, loss_tensor = self.get_loss(examples, encoded)
            backprop(loss_tensor)
        shared.module.epochs += len(examples) / self.epoch_size
        shared.note_training([example.reference for example in examples])
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def get_loss(
        self, examples: Iterable[Example], scores: Iterable[WordVectors | Prediction]
    ) -> tuple[float, torch.Tensor]:
        """Give the loss per EDU, and the same as a tensor for the model's backward pass.

        scores: what the model or `predict` gave for the examples' predicted Docs.
        """
        encoded = [
            score.words if isinstance(score, Prediction) else score for score in scores
        ]
        loss = torch.zeros(())
        if inputs := self._make_inputs(examples, encoded):
            shim = weights.parser_shim(self.shared.model)
            loss, _ = shim.begin_update(ArgsKwargs((inputs,), {}))
        return loss.item(), loss

    def finish_update(self, sgd: Optimizer) -> None:
        """Change the weights by the gradients that have been collected."""
        with flush_denormals():
            self.shared.load().finish_update(sgd)

    def use_params(self, params: dict) -> Iterator[None]:
        """Use other parameters for a while, such as an optimiser's averages."""
        with self.shared.load().use_params(params):
            yield

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Give the scorer's scores, and disc_likelihood if the config gives it a weight."""
        examples = list(examples)
        scores = dict(Pipe.score(self, examples, **kwargs))  # type: ignore[arg-type]
        # It takes a second pass of the encoder, so only a config that uses it gets it.
        if self.scores_likelihood is not None and self.scores_likelihood():
            losses = [self._evaluate_loss(example) for example in examples]
            sizes = [len(example.predicted._.edus) for example in examples]
            scores["disc_likelihood"] = math.exp(-numpy.average(losses, weights=sizes))
        return scores

    def _sample(self, examples: Sequence[Example]) -> list[Doc]:
        """Pick Docs from all over the corpus, for a new tok2vec layer to initialise on."""
        docs = [example.predicted for example in examples if len(example.predicted)]
        if not docs:
            return [Doc(self.vocab, words=["A", "sample", "."])]
        step = max(1, len(docs) // _SAMPLE_SIZE)
        tok2vec, options = self.shared.tok2vec, self.shared.options
        sample = docs[::step]
        return docs_to_encode(tok2vec, sample, normalize(tok2vec, sample, options))

    @torch.no_grad()
    def _evaluate_loss(self, example: Example) -> float:
        encoded = self.shared.encode([example.predicted], self.shared.options)
        inputs = self._make_inputs([example], encoded)
        return self.shared.module(inputs).item() if inputs else 0.0

    def _make_inputs(
        self, examples: Iterable[Example], encoded: Sequence[WordVectors]
    ) -> list[ParserInput]:
        """Make the module's input for each example that has EDUs."""
        inputs = (
            make_training_input(
                example,
                words,
                labels=self.shared.labels,
                n_clusters=self.shared.model.attrs["n_clusters"],
                options=self.shared.options,
            )
            for example, words in zip(examples, encoded, strict=True)
        )
        return [document for document in inputs if document is not None]


def _list_relations(examples: Iterable[Example]) -> list[str]:
    """List the relation of every annotated arc."""
    return [
        relation
        for example in examples
        for relation in attributes.get_relations(example.reference)
        if relation
    ]
