"""Callbacks for a training config."""

from collections.abc import Callable
from pathlib import Path

from spacy.language import Language
from thinc.api import Config

from ..layers.cache import VectorCache
from ..layers.encoder import find_encoder_shim
from .snapshots import list_layers


def make_warm_start_v1(path: str | None) -> Callable[[Language], Language]:
    """Make a callback for `[initialize.after_init]` that loads a checkpoint's weights.

    path: a pipeline that the same config saved, such as its model-last, or None.
    """

    def warm_start(nlp: Language) -> Language:
        if path is None:
            return nlp
        for name, pipe in nlp.pipeline:
            if hasattr(pipe, "from_disk"):
                if not Path(path, name).exists():
                    raise ValueError(
                        f"{path} has no saved {name}. Give the model-last or model-best "
                        "folder of a run of this config."
                    )
                pipe.from_disk(Path(path, name), exclude=["vocab"])
        return nlp

    return warm_start


def make_cache_vectors_v1(path: str | None) -> Callable[[Language], Language]:
    """Make a callback for `[initialize.before_init]` that caches frozen layers' vectors.

    path: the folder for the vectors, which any number of runs may share, or None.
    """

    def cache_vectors(nlp: Language) -> Language:
        if path is None:
            return nlp
        for _, pipe in nlp.components:
            for layer in list_layers(pipe):
                if shim := find_encoder_shim(layer):
                    shim.use_cache(VectorCache(Path(path)))
        return nlp

    return cache_vectors


def make_fill_defaults_v1() -> Callable[[Language], Language]:
    """Make a callback for `[nlp.after_pipeline_creation]` that fills in spaCy's defaults.

    `spacy train` does that by itself, but `spacy debug` refuses a config without them.
    """
    return _fill_defaults


def _fill_defaults(nlp: Language) -> Language:
    nlp.config = Config(nlp.default_config).merge(nlp.config)
    return nlp
