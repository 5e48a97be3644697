"""The discourse_parser component: its settings, and predicting."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotation import storage
from ..annotation.convert import set_sentences, set_tree
from ..decoding.documents import check_decoder
from ..layers.options import ReadingOptions
from ..layers.words import WordVectors
from ..models.parsers.base import Parser
from ..pretrained.shared import SharedModel
from ..trees import Tree
from ..trees.tree import unit_starts
from . import parsing
from .parser_saving import ParserSaving
from .parser_training import ParserTraining, Prediction
from .segmenting import segment
from .sharing import Choice, State


def _model_option(name: str) -> Any:
    """Make a property for a setting that lives with the model, where others follow it."""
    return property(
        lambda self: getattr(self.shared.options, name),
        lambda self, value: setattr(self.shared.options, name, value),
    )


class DiscourseParser(ParserTraining, ParserSaving, TrainablePipe):
    """Sets heads, relations and probabilities, and EDUs where a Doc has none.

    docs/api.md describes its settings.

    scores_likelihood: tells whether `score` is to give disc_likelihood.
    """

    choice: Choice
    precision = _model_option("precision")
    line_paragraphs = _model_option("line_paragraphs")
    markup = _model_option("markup")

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
        scores_likelihood: Callable[[], bool] | None = None,
    ) -> None:
        if model is not None and pretrained is not None:
            raise ValueError(
                f"{name} has both `pretrained` and `model`: set one. To train on from a "
                f"shipped model, set `pretrained` in [initialize.components.{name}]."
            )
        check_decoder(decoder)
        options = ReadingOptions(precision, line_paragraphs, markup)
        shared = SharedModel(options, pretrained=pretrained, model=model)
        self.choice = Choice(shared, State.PARSER)
        super().__init__(vocab, shared.model, name)
        self.cfg = shared.cfg
        self.listener_map = {}
        self.decoder = decoder
        self.keep_heads = keep_heads
        self.scorer = scorer
        self.scores_likelihood = scores_likelihood

    @property
    def shared(self) -> SharedModel:  # type: ignore[override]
        """Its model, which the segmenter and the cluster tagger may use too."""
        return self.choice.model

    @property
    def model(self) -> Model:  # type: ignore[override]
        """The Thinc model. Pretrained weights are in it only after the first use."""
        return self.shared.model

    @property
    def module(self) -> Parser:
        """The torch module that scores EDU boundaries, arcs and relations."""
        return self.shared.module

    @property
    def tok2vec(self) -> Model:
        """The layer that gives a vector for each word."""
        return self.shared.tok2vec

    @property
    def labels(self) -> tuple[str, ...]:
        """The relations, starting with ROOT."""
        return tuple(self.shared.labels)

    @property
    def label_data(self) -> list[str]:
        """The relations, as `spacy init labels` saves them."""
        return list(self.labels)

    def check_settings(self) -> None:
        """Raise a ValueError if a setting has been assigned a wrong value."""
        check_decoder(self.decoder)
        self.shared.options.check()

    def encode(self, docs: Sequence[Doc]) -> list[WordVectors]:
        """Give the word vectors of each Doc."""
        return self.shared.encode(docs, self.shared.options)

    def parse(self, docs: Sequence[Doc], encoded: Sequence[WordVectors]) -> list[Tree]:
        """Give each Doc's tree, from its word vectors. The Docs are not changed."""
        options = self.shared.options
        edus = [storage.read_edus(doc) for doc in docs]
        uncut = [i for i, given in enumerate(edus) if not given]
        found = segment(
            self.module, [docs[i] for i in uncut], [encoded[i] for i in uncut], options
        )
        for i, spans in zip(uncut, found, strict=True):
            edus[i] = spans
        return parsing.parse(
            self.module,
            list(zip(edus, encoded, strict=True)),
            labels=self.labels,
            decoder=self.decoder,
            n_clusters=self.model.attrs["n_clusters"],
            options=options,
            keep_heads=self.keep_heads,
        )

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        """Give each Doc's word vectors and its tree, for `set_annotations`."""
        docs = list(docs)
        encoded = self.shared.encode(
            docs, self.shared.options, hand_on=self.has_later_reader
        )
        return list(map(Prediction, encoded, self.parse(docs, encoded)))

    def set_annotations(
        self, docs: Iterable[Doc], scores: Iterable[Prediction]
    ) -> None:
        """Write the trees to the Docs, and their sentences to any Doc that has none."""
        for doc, prediction in zip(docs, scores, strict=True):
            tree = prediction.tree
            set_tree(doc, tree)
            if not doc.has_annotation("SENT_START"):
                opening_edus = unit_starts(tree.sentences) - {0}
                set_sentences(doc, [tree.edus[edu][0] for edu in opening_edus])
