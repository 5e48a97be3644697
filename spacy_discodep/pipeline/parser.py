"""The discourse_parser component."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy
import srsly
import torch
from spacy import util
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.vocab import Vocab
from thinc.api import ArgsKwargs, Model, Optimizer, set_dropout_rate

from ..annotation import attributes, storage
from ..annotation.convert import set_sentences, set_tree
from ..decoding.documents import check_decoder
from ..layers.inputs import make_training_input, normalize
from ..layers.options import ReadingOptions
from ..layers.shims import flush_denormals
from ..layers.words import WordVectors
from ..models.parsers.base import Parser, ParserInput
from ..pretrained import weights
from ..pretrained.file import WeightsFile
from ..pretrained.shared import SharedModel
from ..trees import ROOT, Tree
from ..trees.tree import unit_starts
from . import parsing
from .component import DiscourseComponent
from .licences import declare_licence
from .segmenting import segment

# The documents that an encoder may fit its statistics to.
_SAMPLE = 20


@dataclass
class Prediction:
    words: WordVectors
    tree: Tree


def _option(name: str) -> Any:
    """A setting that lives with the model, so that the other components follow it."""
    return property(
        lambda self: getattr(self.shared.options, name),
        lambda self, value: setattr(self.shared.options, name, value),
    )


class DiscourseParser(DiscourseComponent, TrainablePipe):
    """Sets heads, relations and probabilities, and EDUs where a Doc has none."""

    shared: SharedModel
    _shared: SharedModel
    precision = _option("precision")
    line_paragraphs = _option("line_paragraphs")
    markup = _option("markup")

    def __init__(
        self,
        vocab: Vocab,
        name: str,
        *,
        pretrained: str | None = None,
        model: Model | None = None,
        decoder: str = "hierarchical",
        precision: str = "auto",
        line_paragraphs: bool = False,
        markup: str = "text",
        keep_heads: bool = False,
        scorer: Callable | None = None,
        scores_likelihood: Callable[[], bool] = bool,
    ) -> None:
        """scores_likelihood: tells whether `score` is to give disc_likelihood."""
        if model is not None and pretrained is not None:
            raise ValueError(
                f"{name} has both `pretrained` and `model`: set one. To train on from a "
                f"shipped model, set `pretrained` in [initialize.components.{name}]."
            )
        check_decoder(decoder)
        options = ReadingOptions(precision, line_paragraphs, markup)
        self._shared = SharedModel(options, pretrained=pretrained, model=model)
        super().__init__(vocab, self._shared.model, name)
        self.cfg = self._shared.cfg
        self.listener_map = {}
        self.decoder = decoder
        self.keep_heads = keep_heads
        self.scorer = scorer
        self.scores_likelihood = scores_likelihood
        self.epoch_size = 1

    @property
    def model(self) -> Model:  # type: ignore[override]
        """Shipped weights are in it only after the first use."""
        return self.shared.model

    @property
    def module(self) -> Parser:
        return self.shared.module

    @property
    def tok2vec(self) -> Model:
        return self.shared.tok2vec

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.shared.labels)

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def check_settings(self) -> None:
        check_decoder(self.decoder)
        self.shared.options.check()

    def encode(self, docs: Sequence[Doc]) -> list[WordVectors]:
        return self.shared.encode(docs, self.shared.options)

    def parse(self, docs: Sequence[Doc], encoded: Sequence[WordVectors]) -> list[Tree]:
        options = self.shared.options
        documents = [
            (storage.read_edus(doc) or segment(doc, words, options), words)
            for doc, words in zip(docs, encoded, strict=True)
        ]
        return parsing.parse(
            self.module,
            documents,
            labels=self.labels,
            decoder=self.decoder,
            n_clusters=self.model.attrs["n_clusters"],
            options=options,
            keep_heads=self.keep_heads,
        )

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        docs = list(docs)
        encoded = self.shared.encode(
            docs, self.shared.options, hand_on=self.is_followed
        )
        return list(map(Prediction, encoded, self.parse(docs, encoded)))

    def set_annotations(
        self, docs: Iterable[Doc], scores: Iterable[Prediction]
    ) -> None:
        for doc, predicted in zip(docs, scores, strict=True):
            set_tree(doc, tree := predicted.tree)
            if not doc.has_annotation("SENT_START"):
                later = unit_starts(tree.sentences) - {0}
                set_sentences(doc, [tree.edus[edu][0] for edu in later])

    def add_label(self, label: str) -> int:
        """Add a relation. A trained parser keeps its weights, and can then learn it."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"A relation needs a name, not {label!r}.")
        if label in self.labels:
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
        start = pretrained or self.shared.pretrained
        source = None if start is None else WeightsFile.read(start)
        examples = list(get_examples())
        if not labels:
            inherited = source.labels if source else []
            labels = [*_relations(examples), *inherited, *self.shared.added_labels]
        docs = [example.predicted for example in examples if len(example.predicted)]
        spread = islice(docs, 0, None, max(1, len(docs) // _SAMPLE))
        tok2vec = self.model and self.model.get_ref("tok2vec")
        options = self.shared.options
        sample = [normalize(tok2vec, doc, options).doc for doc in spread if not source]
        self.shared.initialize(
            [ROOT, *sorted(set(labels) - {ROOT})],
            source,
            sample or [Doc(self.vocab, words=["A", "sample", "."])],
        )
        used = Counter(label for label in _relations(examples) if label != ROOT)
        if source and sum(used[label] for label in source.labels) < used.total() / 2:
            # These trees have another set of labels, which a short run must get to.
            weights.discourage(self.model, [not used[name] for name in self.labels])
        self.module.epochs = 0.0
        self.epoch_size = len(examples)
        if nlp is not None:
            declare_licence(nlp.meta, self.cfg.get("license"))

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        validate_examples(examples, "DiscourseParser.update")
        examples = list(examples)
        if not any(len(example.predicted) for example in examples):
            return losses
        set_dropout_rate(self.tok2vec, drop)
        if unknown := set(_relations(examples)) - set(self.labels):
            raise ValueError(
                f"The relations {sorted(unknown)} were not among the examples that "
                "the parser was initialised with. Call add_label(), or list all relations "
                f"as `labels` in [initialize.components.{self.name}]."
            )
        with flush_denormals():
            scores, backprop = self.model.begin_update(
                [eg.predicted for eg in examples]
            )
            loss, d_scores = self.get_loss(examples, scores)
            backprop(d_scores)
        self.module.epochs += len(examples) / self.epoch_size
        self.shared.note_training([example.reference for example in examples])
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def get_loss(self, examples: Iterable[Example], scores: Any) -> tuple[float, Any]:
        """The loss per EDU, and the same as a tensor for the model's backward pass.

        scores: what the model or `predict` gave for the examples' predicted Docs.
        """
        encoded = [s.words if isinstance(s, Prediction) else s for s in scores]
        loss = torch.zeros(())
        if inputs := self._training_inputs(examples, encoded):
            shim = weights.parser_shim(self.model)
            loss, _ = shim.begin_update(ArgsKwargs((inputs,), {}))
        return loss.item(), loss

    def finish_update(self, sgd: Optimizer) -> None:
        with flush_denormals():
            self.shared.load().finish_update(sgd)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        scores = dict(super().score(examples, **kwargs))
        # It takes a second pass of the encoder, so only a config that uses it gets it.
        if self.scores_likelihood():
            losses = [self._evaluate_loss(example) for example in examples]
            sizes = [len(example.predicted._.edus) for example in examples]
            scores["disc_likelihood"] = math.exp(-numpy.average(losses, weights=sizes))
        return scores

    def use_params(self, params: dict) -> Iterator[None]:
        with self.shared.load().use_params(params):
            yield

    # TrainablePipe's own would save the model that the component was made with.
    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        model = self.shared.load()
        getters: dict[str, Callable] = {
            "cfg": lambda: srsly.json_dumps(self.cfg),
            "vocab": lambda: self.vocab.to_bytes(exclude=exclude),
            "model": model.to_bytes,
        }
        return util.to_bytes(getters, exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        setters: dict[str, Callable] = {
            "cfg": lambda data: self.shared.restore_cfg(srsly.json_loads(data)),
            "vocab": lambda data: self.vocab.from_bytes(data, exclude=exclude),
            "model": self.shared.restore,
        }
        util.from_bytes(bytes_data, setters, exclude)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        writers: dict[str, Callable] = {
            "model": self.shared.load().to_disk,
            "cfg": lambda path: srsly.write_json(path, self.cfg),
            "vocab": lambda path: self.vocab.to_disk(path, exclude=exclude),
        }
        util.to_disk(path, writers, exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        readers: dict[str, Callable] = {
            "cfg": lambda path: self.shared.restore_cfg(srsly.read_json(path)),
            "vocab": lambda path: self.vocab.from_disk(path, exclude=exclude),
            "model": lambda path: self.shared.restore(path.read_bytes()),
        }
        util.from_disk(path, readers, exclude)
        return self

    @torch.no_grad()
    def _evaluate_loss(self, example: Example) -> float:
        inputs = self._training_inputs([example], self.encode([example.predicted]))
        return self.module(inputs).item() if inputs else 0.0

    def _training_inputs(
        self, examples: Iterable[Example], encoded: Sequence[WordVectors]
    ) -> list[ParserInput]:
        inputs = (
            make_training_input(
                example,
                words,
                labels=self.labels,
                n_clusters=self.model.attrs["n_clusters"],
                options=self.shared.options,
            )
            for example, words in zip(examples, encoded, strict=True)
        )
        return [document for document in inputs if document is not None]


def _relations(examples: Iterable[Example]) -> list[str]:
    found = (attributes.get_relations(example.reference) for example in examples)
    return [relation for relations in found for relation in relations if relation]
