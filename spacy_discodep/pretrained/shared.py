"""One loaded copy of a model, which a pipeline's components share."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from threading import RLock
from typing import Any
from weakref import WeakKeyDictionary

from spacy.tokens import Doc
from thinc.api import Model, get_current_ops, set_current_ops

from ..layers.architectures import encode
from ..layers.encoder import find_encoder_shim
from ..layers.options import ReadingOptions
from ..layers.shims import skip_random_init
from ..layers.words import WordVectors, find_boundaries
from ..models.parsers.base import Parser
from ..trees import ROOT
from . import weights
from .architecture import build_model
from .file import WeightsFile
from .names import DEFAULT, MULTILINGUAL, is_english, locate

# Loading is rare, so one lock serves all models, and none has to be pickled.
LOADING = RLock()
_TEMPERATURES = {"temperature", "relation_temperature"}
_SAMPLE_TOKENS = 25_000
# A later component never takes its vectors if it is disabled, so their number is capped.
_MOST_WAITING_TOKENS = 200_000


class SharedModel:
    """A parser's Thinc model, and what is saved with it.

    Shipped weights load on first use, since a saved pipeline brings its own.

    cfg: the labels, the licence, the language that it was last trained on here and, for
        a model from a file, its architecture.
    digest: that of the weights as they were restored, if they were.
    updates, sample: how often a shipped encoder was trained on, and some of the Docs that
        it saw, to which a cluster tagger fits its centroids again.
    waiting: word vectors on their way from one component to the next.
    """

    def __init__(
        self,
        options: ReadingOptions,
        *,
        pretrained: str | None = None,
        model: Model | None = None,
    ) -> None:
        options.check()
        self.options = options
        self.pretrained = (pretrained or DEFAULT) if model is None else None
        self.cfg: dict[str, Any] = {"labels": []}
        self.added_labels: list[str] = []
        self.updates = 0
        self.sample: dict[str, Doc] = {}
        self._ops = get_current_ops()
        self.digest: str | None = None
        self.model: Any = None
        self._is_loaded = self.pretrained is None
        self._languages = {"en", "xx", ""}  # Those that need no warning.
        self.waiting: WeakKeyDictionary[Doc, tuple[ReadingOptions, WordVectors]]
        self.waiting = WeakKeyDictionary()
        if model is not None:
            self._use(model)
        elif self.pretrained and locate(self.pretrained).exists():
            self._describe(WeightsFile.read(self.pretrained, tensors=False))

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "waiting"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, waiting=WeakKeyDictionary())

    @property
    def labels(self) -> list[str]:
        return self.cfg["labels"]

    @property
    def finds_edus(self) -> bool:
        """Whether it has a boundary head. A model of clusters needs EDUs before it runs."""
        return self.pretrained is not None or not self.model.attrs["n_clusters"]

    @property
    def suits_clusters(self) -> bool:
        """Whether it is shipped, and so has centroids, or else has a frozen encoder."""
        return self.pretrained is not None or "frozen" in self.tok2vec.attrs

    @property
    def is_built(self) -> bool:
        return weights.parser_shim(self.load()).is_built

    @property
    def tok2vec(self) -> Model:
        return self.load().get_ref("tok2vec")

    @property
    def module(self) -> Parser:
        return weights.parser_shim(self.load()).module

    def load(self) -> Model:
        if not self._is_loaded:
            with LOADING:
                if not self._is_loaded and self.pretrained is not None:
                    source = WeightsFile.read(self.pretrained)
                    self._follow(source)
                    self._fill(source)
        return self.model

    def encode(
        self, docs: Sequence[Doc], options: ReadingOptions, *, hand_on: bool = False
    ) -> list[WordVectors]:
        """Encode the Docs, except those whose vectors an earlier component handed on.

        hand_on: whether a later component will ask for the same.
        """
        weights.parser_shim(self.load()).require_built()
        self.check_precision(options.precision)
        if docs:
            self._check_language(docs[0].lang_)
        waiting = {doc: self.waiting.pop(doc, (None, None)) for doc in docs}
        found: dict[Doc, Any] = {
            doc: words for doc, (used, words) in waiting.items() if used == options
        }
        new = [doc for doc in docs if doc not in found]
        encoded = encode(self.tok2vec, new, options)
        find_boundaries(self.module, encoded)
        found.update(zip(new, encoded, strict=True))
        if hand_on:
            entries = [ref() for ref in self.waiting.keyrefs()]
            if sum(len(doc or ()) for doc in entries) > _MOST_WAITING_TOKENS:
                self.waiting.clear()
            self.waiting.update({doc: (replace(options), found[doc]) for doc in docs})
        return [found[doc] for doc in docs]

    def check_precision(self, precision: str) -> None:
        if precision in ("int8", "bfloat16") and not find_encoder_shim(self.tok2vec):
            raise ValueError(
                f'precision "{precision}" needs the encoder '
                'spacy-discodep.AdaptedTransformer.v1. Use "auto" with this one.'
            )

    def initialize(
        self, labels: list[str], source: WeightsFile | None, sample: list[Doc]
    ) -> None:
        """Set the first weights for training: those of a file, or else random ones."""
        if source is None:
            weights.initialize(self.model, labels, sample)
        else:
            if self.pretrained is not None:
                self._follow(source)
            weights.fill(self.model, labels, source, to_train=True)
            self.cfg["license"] = source.license
        if self.updates:
            self.updates += 1
        self.cfg["labels"] = labels
        self._is_loaded = True
        self.waiting.clear()

    def add_label(self, label: str) -> None:
        old, new = self.labels, list(dict.fromkeys([ROOT, *self.labels, label]))
        if self.is_built:
            shim, epochs = weights.parser_shim(self.model), self.module.epochs
            trained = shim.get_trained()
            trained |= weights.relabel(shim, trained, old, new)
            with skip_random_init():
                shim.build(**{**shim.cfg, "n_relations": len(new)})
            shim.set_trained(trained)
            self.module.epochs = epochs
        self.added_labels.append(label)
        self.cfg["labels"] = new

    def set_temperatures(self, temperatures: dict[str, float]) -> None:
        """Calibrate the model, in a way that is saved and exported with it."""
        self.cfg["temperatures"] = temperatures
        vars(self.module).update(temperatures)
        if architecture := weights.parser_shim(self.model).architecture:
            architecture.update(temperatures)

    def note_training(self, docs: Sequence[Doc]) -> None:
        """Drop what was fitted to the weights as they were, now that these Docs move them."""
        if docs:
            self.cfg["lang"] = docs[0].lang_
        self.waiting.clear()
        fitted = self.cfg.get("architecture", {}) | self.cfg.get("temperatures", {})
        if stale := _TEMPERATURES & fitted.keys():
            self.set_temperatures(dict.fromkeys(stale, 1.0))
        encoder = find_encoder_shim(self.tok2vec)
        if self.pretrained is not None and encoder and encoder.learns:
            self.model.attrs.pop("centroids", None)
            self.updates += 1
            for doc in docs:
                if sum(map(len, self.sample.values())) < _SAMPLE_TOKENS:
                    self.sample[doc.text] = doc

    def blank(self) -> "SharedModel":
        """A model to restore another into, on the same device."""
        other = SharedModel(ReadingOptions(), pretrained=self.pretrained)
        other._ops = self._ops
        return other

    def restore_cfg(self, cfg: dict[str, Any]) -> None:
        self.cfg.pop("temperatures", None)
        self.cfg.update({"license": None, **cfg})

    def restore(self, data: bytes) -> None:
        """Load a Thinc model's bytes, once `cfg` is the one that was saved with them."""
        # The saved architecture, since a later release may ship another under this name.
        if "architecture" in self.cfg:
            self._build(self.cfg["architecture"])
        self.model.from_bytes(data)
        self._restored()
        if "temperatures" in self.cfg:
            self.set_temperatures(self.cfg["temperatures"])

    def restore_file(self, source: WeightsFile, options: dict[str, Any]) -> None:
        self._describe(source)
        self._fill(source)
        vars(self.options).update(options)
        self._restored()

    def _check_language(self, lang: str) -> None:
        if lang in self._languages or lang == self.cfg.get("lang"):
            return
        self._languages.add(lang)
        if is_english(self.pretrained):
            warnings.warn(
                f'The model "{self.pretrained}" knows only English, but the pipeline\'s '
                f'language is "{lang}". Set `pretrained` to "{MULTILINGUAL}".',
                stacklevel=1,
            )

    def _restored(self) -> None:
        self._is_loaded = True
        self.waiting.clear()
        self.digest = weights.digest(self.model) if self.is_built else None

    def _follow(self, source: WeightsFile) -> None:
        """Keep the model that was made with the component, and so its device, if it fits."""
        is_same = source.architecture == self.cfg.get("architecture")
        if self.model is None or not is_same or "temperatures" in self.cfg:
            self._describe(source)

    def _describe(self, source: WeightsFile) -> None:
        self._build(source.architecture)
        self.cfg.pop("temperatures", None)
        self.cfg["architecture"] = source.architecture
        self.cfg.update(labels=source.labels, license=source.license)

    def _fill(self, source: WeightsFile) -> None:
        with skip_random_init():
            weights.fill(self.model, source.labels, source)
        self.cfg["labels"] = source.labels
        self._is_loaded = True

    def _build(self, architecture: dict[str, Any]) -> None:
        # This may be a worker thread, in which Thinc has forgotten the device.
        current = get_current_ops()
        set_current_ops(self._ops)
        try:
            self._use(build_model(architecture))
        finally:
            set_current_ops(current)

    def _use(self, model: Model) -> None:
        self.model = model
        model.attrs["options"] = self.options
