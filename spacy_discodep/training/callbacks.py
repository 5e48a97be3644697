"""Callbacks for a training config."""

from collections.abc import Callable
from pathlib import Path

from spacy.language import Language
from thinc.api import Config, Model

from ..layers.cache import VectorCache
from ..layers.encoder import find_encoder_shim


def make_warm_start_v1(path: str | None) -> Callable[[Language], Language]:
    """For `[initialize.after_init]`: take the weights of a checkpoint, if one is given.

    path: a pipeline that the same config saved, such as its model-last.
    """

    def warm_start(nlp: Language) -> Language:
        for name, pipe in nlp.pipeline:
            if path is not None and hasattr(pipe, "from_disk"):
                if not Path(path, name).exists():
                    raise ValueError(
                        f"{path} has no saved {name}. Give the model-last or model-best "
                        "folder of a run of this config."
                    )
                pipe.from_disk(Path(path, name), exclude=["vocab"])
        return nlp

    return warm_start


def make_cache_vectors_v1(path: str | None) -> Callable[[Language], Language]:
    """For `[initialize.before_init]`: have frozen layers read each text just once.

    path: the folder for the vectors, which any number of runs may share, or None.
    """

    def cache_vectors(nlp: Language) -> Language:
        models = (getattr(pipe, "model", None) for _, pipe in nlp.components)
        for node in (n for own in models if isinstance(own, Model) for n in own.walk()):
            if path is not None and (shim := find_encoder_shim(node)):
                shim.use_cache(VectorCache(Path(path)))
        return nlp

    return cache_vectors


def make_fill_defaults_v1() -> Callable[[Language], Language]:
    """For `[nlp.after_pipeline_creation]`: let a config leave out spaCy's defaults.

    `spacy train` fills them in by itself, but `spacy debug` doesn't.
    """
    return _fill_defaults


def _fill_defaults(nlp: Language) -> Language:
    nlp.config = Config(nlp.default_config).merge(nlp.config)
    return nlp
