"""One loaded copy of a model, which a pipeline's components share."""

import warnings
from collections.abc import Sequence
from threading import RLock
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model, get_current_ops, set_current_ops

from ..layers.architectures import encode
from ..layers.encoder import find_encoder_shim
from ..layers.options import ReadingOptions
from ..layers.shims import skip_random_init
from ..layers.words import WordVectors
from ..models.parsers.base import Parser
from ..trees import ROOT
from . import weights
from .architecture import build_model
from .file import WeightsFile
from .names import DEFAULT, MULTILINGUAL, is_english, locate
from .waiting import WaitingVectors

# Loading is rare, so one lock serves all models, and none has to be pickled.
LOADING = RLock()
# The settings that calibration fits, and that further training makes stale.
_CALIBRATION = {"temperature", "relation_temperature", "odds_power", "odds_scale"}
# The size of `training_sample`: a few thousand EDUs, which is plenty for 50 centroids.
_SAMPLE_TOKENS = 25_000


class SharedModel:
    """A parser's Thinc model, and what is saved with it.

    It is made from a `model` of a config, or else from `pretrained` weights. Those load
    on first use, so that loading a saved pipeline, which brings its own, never reads them.

    cfg: the labels, the licence, the language that it was last trained on and, for a model
        from a weights file, its architecture. The parser saves this.
    digest: identifies the weights that were restored from a saved component, or is None.
    encoder_updates: how many times training has changed a pretrained model's encoder.
    training_sample: some Docs of that training, by their text. A cluster tagger fits its
        centroids to them again.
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
        self.digest: str | None = None
        self.encoder_updates = 0
        self.training_sample: dict[str, Doc] = {}
        self.waiting = WaitingVectors()
        # It stays None while `pretrained` is a missing file, as a saved config's may be.
        self.model: Any = None
        self._ops = get_current_ops()
        self._is_loaded = self.pretrained is None
        self._checked_languages = {"en", "xx", ""}
        if model is not None:
            self._set_model(model)
        elif self.pretrained and locate(self.pretrained).exists():
            self._build_for(WeightsFile.read(self.pretrained, tensors=False))

    @property
    def labels(self) -> list[str]:
        return self.cfg["labels"]

    @property
    def licence(self) -> str | None:
        return self.cfg.get("license")

    @property
    def finds_edus(self) -> bool:
        """Whether it has a boundary head. A model of clusters needs EDUs before it runs."""
        return self.pretrained is not None or not self.model.attrs["n_clusters"]

    @property
    def can_be_clustered(self) -> bool:
        """Whether it is pretrained, and so has centroids, or else has a frozen encoder."""
        return self.pretrained is not None or "frozen" in self.tok2vec.attrs

    @property
    def is_built(self) -> bool:
        """Whether it has weights. A model from a config has none until it is initialised."""
        return weights.parser_shim(self.load()).is_built

    @property
    def tok2vec(self) -> Model:
        return self.load().get_ref("tok2vec")

    @property
    def module(self) -> Parser:
        return weights.parser_shim(self.load()).module

    def load(self) -> Model:
        """Give the Thinc model, after loading its pretrained weights if it has none yet."""
        if not self._is_loaded:
            with LOADING:
                if not self._is_loaded and self.pretrained is not None:
                    file = WeightsFile.read(self.pretrained)
                    self._rebuild_if_different(file)
                    self._fill(file)
        return self.model

    # Predicting

    def encode(
        self, docs: Sequence[Doc], options: ReadingOptions, *, hand_on: bool = False
    ) -> list[WordVectors]:
        """Give the Docs' word vectors, reusing those that an earlier component handed on.

        hand_on: whether a later component will ask for the same.
        """
        weights.parser_shim(self.load()).require_built()
        self._check_precision(options.precision)
        if docs:
            self._check_language(docs[0].lang_)
        vectors = {}
        for doc in docs:
            if (words := self.waiting.take(doc, options)) is not None:
                vectors[doc] = words
        new_docs = [doc for doc in docs if doc not in vectors]
        encoded = encode(self.tok2vec, new_docs, options)
        vectors.update(zip(new_docs, encoded, strict=True))
        if hand_on:
            self.waiting.put(vectors, options)
        return [vectors[doc] for doc in docs]

    def _check_precision(self, precision: str) -> None:
        if precision in ("int8", "bfloat16") and not find_encoder_shim(self.tok2vec):
            raise ValueError(
                f'precision "{precision}" needs the encoder '
                'spacy-discodep.AdaptedTransformer.v1. Use "auto" with this one.'
            )

    def _check_language(self, lang: str) -> None:
        """Warn, once, if an English model is given another language."""
        if lang in self._checked_languages or lang == self.cfg.get("lang"):
            return
        self._checked_languages.add(lang)
        if is_english(self.pretrained):
            warnings.warn(
                f'The model "{self.pretrained}" knows only English, but the pipeline\'s '
                f'language is "{lang}". Set `pretrained` to "{MULTILINGUAL}".',
                stacklevel=1,
            )

    # Training

    def initialize(
        self, labels: list[str], start: WeightsFile | None, sample: list[Doc]
    ) -> None:
        """Set the first weights for training: those of `start`, or else random ones.

        sample: Docs from which a new tok2vec layer learns its sizes and statistics.
        """
        if start is None:
            weights.initialize(self.model, labels, sample)
        else:
            if self.pretrained is not None:
                self._rebuild_if_different(start)
            weights.fill(self.model, labels, start, to_train=True)
            self.cfg["license"] = start.license
        if self.encoder_updates:
            # Starting again changes a trained encoder, as an update does.
            self.encoder_updates += 1
        self.cfg["labels"] = labels
        self._is_loaded = True
        self.waiting.clear()

    def add_label(self, label: str) -> None:
        """Add a relation, and keep the weights of the others."""
        labels = list(dict.fromkeys([ROOT, *self.labels, label]))
        if self.is_built:
            weights.resize(self.model, self.labels, labels)
        self.added_labels.append(label)
        self.cfg["labels"] = labels

    def set_calibration(self, settings: dict[str, float]) -> None:
        """Set the temperatures and the odds' settings, so that they are saved and exported."""
        self.cfg["temperatures"] = settings
        for name, value in settings.items():
            setattr(self.module, name, value)
        if architecture := weights.parser_shim(self.model).architecture:
            architecture.update(settings)

    def note_training(self, docs: Sequence[Doc]) -> None:
        """Drop the vectors, calibration and centroids that an update has made stale.

        docs: the reference Docs of that update.
        """
        if docs:
            self.cfg["lang"] = docs[0].lang_
        self.waiting.clear()
        settings = self.cfg.get("architecture", {}) | self.cfg.get("temperatures", {})
        if stale := _CALIBRATION & settings.keys():
            self.set_calibration(dict.fromkeys(stale, 1.0))
        encoder = find_encoder_shim(self.tok2vec)
        if self.pretrained is not None and encoder and encoder.learns:
            self.model.attrs.pop("centroids", None)
            self.encoder_updates += 1
            for doc in docs:
                if sum(map(len, self.training_sample.values())) < _SAMPLE_TOKENS:
                    self.training_sample[doc.text] = doc

    # Restoring what was saved

    def restore_cfg(self, cfg: dict[str, Any]) -> None:
        """Take a saved parser's `cfg`. Call this before `restore_weights`."""
        self.cfg.pop("temperatures", None)
        self.cfg.update({"license": None, **cfg})

    def restore_weights(self, data: bytes) -> None:
        """Load the bytes of a saved parser's Thinc model."""
        # The saved architecture, since a later release may ship another under this name.
        if "architecture" in self.cfg:
            self._build(self.cfg["architecture"])
        self.model.from_bytes(data)
        self._mark_restored()
        if "temperatures" in self.cfg:
            self.set_calibration(self.cfg["temperatures"])

    def new_from(self, file: WeightsFile, options: ReadingOptions) -> "SharedModel":
        """Make another model with a file's weights, and this one's name and device."""
        other = SharedModel(options, pretrained=self.pretrained)
        other._ops = self._ops
        other._build_for(file)
        other._fill(file)
        other._mark_restored()
        return other

    def _mark_restored(self) -> None:
        self._is_loaded = True
        self.waiting.clear()
        if self.is_built:
            self.digest = weights.digest(weights.trained_tensors(self.model))
        else:
            self.digest = None

    # Building the Thinc model

    def _rebuild_if_different(self, file: WeightsFile) -> None:
        """Build the file's architecture, unless the model already has just that one."""
        is_same = file.architecture == self.cfg.get("architecture")
        if self.model is None or not is_same or "temperatures" in self.cfg:
            self._build_for(file)

    def _build_for(self, file: WeightsFile) -> None:
        """Take the file's architecture, labels and licence, but not yet its weights."""
        self._build(file.architecture)
        self.cfg.pop("temperatures", None)
        self.cfg["architecture"] = file.architecture
        self.cfg.update(labels=file.labels, license=file.license)

    def _fill(self, file: WeightsFile) -> None:
        with skip_random_init():
            weights.fill(self.model, file.labels, file)
        self.cfg["labels"] = file.labels
        self._is_loaded = True

    def _build(self, architecture: dict[str, Any]) -> None:
        # This may be a worker thread, in which Thinc has forgotten the device.
        thread_ops = get_current_ops()
        set_current_ops(self._ops)
        try:
            self._set_model(build_model(architecture))
        finally:
            set_current_ops(thread_ops)

    def _set_model(self, model: Model) -> None:
        self.model = model
        model.attrs["options"] = self.options
