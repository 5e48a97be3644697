"""The discourse_parser component."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self, cast

import numpy
import srsly
import torch
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_examples, validate_get_examples
from spacy.util import registry
from thinc.api import Model, Optimizer, set_dropout_rate

from ..annotation import attributes, storage
from ..annotation.convert import set_tree
from ..layers import prediction
from ..layers.architectures import Batch
from ..layers.encoder import set_precision
from ..layers.inputs import make_training_input
from ..layers.shims import ModuleShim
from ..layers.words import WordVectors
from ..models.base import Parser
from ..models.inference import check_decoder
from ..pretrained import shipped, weights
from ..trees import ROOT, Tree
from . import sharing

PRECISIONS = ("float32", "int8")


class DiscourseParser(TrainablePipe):
    """Sets heads, relations and probabilities, and EDUs where a Doc has none."""

    model: Model

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        pretrained: str | None = None,
        model: Model | None = None,
        decoder: str = "hierarchical",
        precision: str = "float32",
        line_paragraphs: bool = False,
        keep_heads: bool = False,
        scorer: Callable | None = None,
    ) -> None:
        if model is not None and pretrained is not None:
            raise ValueError(
                f"{name} has both `pretrained` and `model`: set one. To train on from a "
                f"shipped model, set `pretrained` in [initialize.components.{name}]."
            )
        super().__init__(nlp.vocab, cast(Model, model), name, labels=[])
        self.nlp = nlp
        self.decoder = decoder
        self.precision = precision
        self.line_paragraphs = line_paragraphs
        self.keep_heads = keep_heads
        self.check_settings()
        self.scorer = scorer
        self.epoch_size = 1
        self.pretrained = None
        if model is None:
            # Loading waits for the first use: a saved pipeline brings its own weights.
            self.pretrained = pretrained or shipped.DEFAULT
            if shipped.locate(self.pretrained).exists():
                self.cfg["labels"] = shipped.Shipped.read(self.pretrained).labels

    def check_settings(self) -> None:
        check_decoder(self.decoder)
        if self.precision not in PRECISIONS:
            raise ValueError(
                f"There is no precision {self.precision!r}. "
                f"Choose from: {', '.join(PRECISIONS)}."
            )

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def host(self) -> Self:
        """The parser whose encoder this component reads."""
        return self

    @property
    def lends_boundaries(self) -> bool:
        """Whether it has a boundary head. A model of clusters needs EDUs before it runs."""
        return self.pretrained is not None or not self.model.attrs["n_clusters"]

    @property
    def lends_vectors(self) -> bool:
        """Whether its vectors stay fit for clusters: it is shipped, or they are frozen."""
        return self.pretrained is not None or "frozen" in self.tok2vec.attrs

    @property
    def tok2vec(self) -> Model:
        self.load()
        return self.model.get_ref("tok2vec")

    @property
    def module(self) -> Parser:
        self.load()
        return cast(ModuleShim, self.model.shims[0]).module

    @property
    def centroids(self) -> numpy.ndarray | None:
        """The clusters that came with the shipped weights."""
        self.load()
        return self.model.attrs.get("centroids")

    def encode(self, docs: Sequence[Doc]) -> list[WordVectors]:
        self.module.eval()
        set_precision(self.tok2vec, self.precision)
        return sharing.encode(self.tok2vec, docs, line_paragraphs=self.line_paragraphs)

    @torch.no_grad()
    def segment(self, doc: Doc, words: WordVectors) -> list[Span]:
        return prediction.segment(self.module, doc, words, self.line_paragraphs)

    @torch.no_grad()
    def parse(self, doc: Doc, words: WordVectors) -> Tree:
        return prediction.parse(
            self.module,
            storage.read_edus(doc) or self.segment(doc, words),
            words,
            labels=self.labels,
            decoder=self.decoder,
            n_clusters=self.model.attrs["n_clusters"],
            line_paragraphs=self.line_paragraphs,
            keep_heads=self.keep_heads,
        )

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        return sharing.annotate(self, stream, batch_size)

    def predict(self, docs: Iterable[Doc]) -> list[Tree]:
        docs = list(docs)
        encoded = self.encode(docs)
        sharing.release(self, docs)
        return list(map(self.parse, docs, encoded))

    def set_annotations(self, docs: Iterable[Doc], scores: Iterable[Tree]) -> None:
        for doc, tree in zip(docs, scores, strict=True):
            set_tree(doc, tree)

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
        pretrained: str | None = None,
    ) -> None:
        """Set the relations and the first weights.

        labels: the relations, if not those of the examples.
        pretrained: a shipped model to train on from. Relations that it has keep their
            weights, and new ones start from nothing.
        """
        validate_get_examples(get_examples, "DiscourseParser.initialize")
        if labels is None:
            labels = list(_relations(get_examples()))
        start = pretrained or self.pretrained
        source = None if start is None else shipped.Shipped.read(start)
        if source is not None and self.pretrained is not None:
            self._build(source.architecture)
        if source is not None and not labels:
            labels = source.labels
        self.cfg["labels"] = [ROOT, *sorted(set(labels) - {ROOT})]
        weights.initialize(self.model, self.vocab, self.labels, source)
        self.module.epochs = 0.0
        self.epoch_size = sum(1 for _ in get_examples())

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
        if not any(len(example.predicted) for example in examples):
            return losses
        set_dropout_rate(self.tok2vec, drop)
        if unknown := _relations(examples) - set(self.labels):
            raise ValueError(
                f"The relations {sorted(unknown)} were not among the examples that "
                "the parser was initialised with. List all relations as `labels` in "
                f"[initialize.components.{self.name}]."
            )
        batch = self._batch(examples)
        loss, backprop = self.model.begin_update(batch)
        backprop(1.0)
        self.module.epochs += len(batch) / self.epoch_size
        sharing.release(self, (example.predicted for example in examples))
        if sgd not in (None, False):
            self.finish_update(sgd)
        losses[self.name] += loss
        return losses

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        examples = list(examples)
        scores = dict(super().score(examples, **kwargs))
        # It takes a second pass of the encoder, so only a config that uses it gets it.
        if self.nlp.config["training"]["score_weights"].get("disc_likelihood"):
            losses = [self.model.predict(self._batch([eg])) for eg in examples]
            sizes = [len(eg.predicted._.edus) for eg in examples]
            scores["disc_likelihood"] = math.exp(-numpy.average(losses, weights=sizes))
        return scores

    def use_params(self, params: dict) -> Iterator[None]:
        self.load()
        yield from super().use_params(params)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self.load()
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self.load()
        super().to_disk(Path(path), exclude=exclude)

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._rebuild(srsly.json_loads(srsly.msgpack_loads(bytes_data)["cfg"]))
        return super().from_bytes(bytes_data, exclude=exclude)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self._rebuild(srsly.read_json(Path(path) / "cfg"))
        return super().from_disk(Path(path), exclude=exclude)

    def _batch(self, examples: Iterable[Example]) -> Batch:
        lines = self.line_paragraphs
        make = partial(
            make_training_input,
            labels=self.labels,
            n_clusters=self.model.attrs["n_clusters"],
            line_paragraphs=lines,
        )
        batch: Batch = []
        for example in examples:
            doc, reference = example.predicted, example.reference
            if doc.text != reference.text:
                raise ValueError(
                    f"The two Docs of the example {doc.text[:40]!r} differ in their text. "
                    "EDUs are aligned by character, so the texts must be the same."
                )
            reading = sharing.read(self.tok2vec, doc, line_paragraphs=lines)
            has_edus = reference.spans.get(storage.EDUS) or doc.spans.get(storage.EDUS)
            usable = reading.rows and has_edus
            batch.append((reading, partial(make, example) if usable else None))
        return batch

    def load(self) -> None:
        """Load the shipped weights, unless the model is already there."""
        if self.model is None and self.pretrained is not None:
            source = shipped.Shipped.read(self.pretrained)
            model = _resolve(source.architecture)
            weights.initialize(model, self.vocab, source.labels, source)
            self.model = model
            self.cfg.update(labels=source.labels, architecture=source.architecture)

    def _build(self, architecture: dict[str, Any]) -> None:
        self.model = _resolve(architecture)
        self.cfg["architecture"] = architecture

    def _rebuild(self, cfg: dict[str, Any]) -> None:
        # The saved architecture, since a later release may ship another under this name.
        if "architecture" in cfg:
            self._build(cfg["architecture"])


def _relations(examples: Iterable[Example]) -> set[str]:
    found = (attributes.get_relations(example.reference) for example in examples)
    return {relation for relations in found for relation in relations if relation}


def _resolve(architecture: dict[str, Any]) -> Model:
    return registry.resolve({"model": architecture})["model"]
