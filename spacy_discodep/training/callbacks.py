"""Callbacks for a training config."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from spacy.language import Language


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
