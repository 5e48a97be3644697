"""Callbacks for a training config."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from spacy.language import Language
from thinc.api import Config, Model

from ..layers.cache import VectorCache
from ..layers.encoder import find_encoder_shim


def make_warm_start_v1(path: str | None) -> Callable[[Language], Language]:
    """For `[initialize.after_init]`: take the weights of a checkpoint, if one is given.

    path: a pipeline that the same config saved, such as its model-last.
    """
    return partial(_warm_start, path=path)


def _warm_start(nlp: Language, *, path: str | None) -> Language:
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


def make_cache_vectors_v1(path: str) -> Callable[[Language], Language]:
    """For `[initialize.before_init]`: have frozen layers read each text just once.

    path: the folder for the vectors, which any number of runs may share.
    """
    return partial(_cache_vectors, path=path)


def _cache_vectors(nlp: Language, *, path: str) -> Language:
    for _, pipe in nlp.components:
        if isinstance(model := getattr(pipe, "model", None), Model):
            for node in model.walk():
                if shim := find_encoder_shim(node):
                    shim.use_cache(VectorCache(Path(path)))
    return nlp


def make_fill_defaults_v1() -> Callable[[Language], Language]:
    """For `[nlp.after_pipeline_creation]`: let a config leave out spaCy's defaults.

    `spacy train` fills them in by itself, but `spacy debug` doesn't.
    """
    return _fill_defaults


def _fill_defaults(nlp: Language) -> Language:
    nlp.config = Config(nlp.default_config).merge(nlp.config)
    return nlp
