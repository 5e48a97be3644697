"""Letting a run of the stock `spacy train` go on after it was killed.

That loop can't be entered in the middle. So a resumed run goes through its first steps
again with its components disabled and a stand-in for them, which brings the order of the
data, the schedules and the best score to where they were. Then the weights, the
optimiser's moments and the random numbers are put back.
"""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy
import srsly
import torch
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, Optimizer, PyTorchShim, to_numpy

from ..pipeline.parser import DiscourseParser

_FOLDER = "checkpoints"
_MOMENTS = ("mom1", "mom2", "nr_update", "averages")
_STAND_IN = "discodep_resuming"


def make_resume_v1(
    path: str | None, every: int = 50
) -> Callable[[Language, dict[str, Any]], None]:
    """For `[training.before_update]`: save the run's state, and go on from a saved one.

    path: a folder for this run alone. With None, nothing is saved.
    every: the number of steps between checkpoints.
    """
    return _Checkpoints(None if path is None else Path(path, _FOLDER), every)


def average_checkpoints(nlp: Language, path: Path, after: int) -> None:
    """Average a run's last weights, in `nlp`, with those that it scored after a step."""
    training = nlp.config.interpolate()["training"]
    every, last = training["eval_frequency"], _get_weights(nlp)
    read = _Checkpoints(path / _FOLDER, every).read_scored
    steps = (step for step in range(0, training["max_steps"], every) if step > after)
    scored = [*(read(step)["weights"] for step in steps), last]
    _set_weights(nlp, {k: sum(own[k] for own in scored) / len(scored) for k in last})
    # Those were the scores of the last weights.
    nlp.meta.pop("performance", None)


@Language.factory(_STAND_IN)
class _StandIn:
    """A component for one step, which is given its methods when it is added."""

    is_trainable, model = True, object()

    def __init__(self, nlp: Language, name: str) -> None:
        pass

    def __call__(self, doc: Doc) -> Doc:
        return doc


class _Checkpoints:
    def __init__(self, folder: Path | None, every: int) -> None:
        self.folder: Any = folder
        self.every = every
        self.saved: dict[str, Any] = {"step": 0}
        self.optimizer: Optimizer

    def __call__(self, nlp: Language, progress: dict[str, Any]) -> None:
        if self.folder is None:
            return
        self.step = step = progress["step"]
        if step == 0:
            self._begin(nlp)
        elif step == self.saved["step"]:
            _restore(nlp, self.optimizer, self.saved)
        elif step > self.saved["step"]:
            if (step - 1) % self.settings["eval_frequency"] == 0:
                scores, weights = nlp.meta["performance"], _get_weights(nlp)
                self._write(f"step-{step - 1}", {"scores": scores, "weights": weights})
            if step % self.every == 0:
                state = _capture(nlp, self.optimizer)
                self._write("last", {**state, "step": step, "run": self.run})
        if step == 0 or step < self.saved["step"]:
            self._add_stand_in(nlp)

    def read_scored(self, step: int) -> dict[str, Any]:
        return self._read(f"step-{step}")

    def _add_stand_in(self, nlp: Language) -> None:
        replays = self.step < self.saved["step"]
        disabled = nlp.select_pipes(disable=nlp.pipe_names if replays else [])

        def leave() -> None:
            disabled.restore()
            nlp.remove_pipe(_STAND_IN)

        def finish_update(optimizer: Optimizer) -> None:
            # spaCy shows the optimiser to no callback, but hands it to each component.
            self.optimizer = optimizer
            if not replays or self.step % self.settings["eval_frequency"]:
                leave()

        def score(examples: Any, **kwargs: Any) -> dict[str, Any]:
            leave()
            # With the weights too, since spaCy may now save them as model-best.
            scored = self.read_scored(self.step)
            _set_weights(nlp, scored["weights"])
            return scored["scores"]

        def update(examples: Any, *, losses: dict[str, float], **kwargs: Any) -> None:
            losses.update(dict.fromkeys(disabled, 0.0))

        stand_in = nlp.add_pipe(_STAND_IN)
        vars(stand_in).update(update=update, finish_update=finish_update, score=score)

    def _begin(self, nlp: Language) -> None:
        config = nlp.config.interpolate()
        self.settings, self.run = config["training"], _identify(config)
        self.folder.mkdir(parents=True, exist_ok=True)
        if not (self.folder / "last").exists():
            return
        if (saved := self._read("last"))["run"] != self.run:
            print(
                f"{self.folder} is of another config or corpus, so this run starts anew."
            )
            (self.folder / "last").unlink()
            return
        print(f"Going on from step {saved['step']}.")
        self.saved = saved

    def _read(self, name: str) -> Any:
        return srsly.read_msgpack(self.folder / name)

    def _write(self, name: str, data: dict[str, Any]) -> None:
        srsly.write_msgpack(self.folder / "unfinished", data)
        (self.folder / "unfinished").replace(self.folder / name)


def _identify(config: Any) -> str:
    """A digest of a run's config and its corpora."""
    digest = hashlib.sha256(config.to_bytes())
    for path in filter(None, map(config["paths"].get, ("train", "dev"))):
        for file in filter(Path.is_file, [Path(path), *sorted(Path(path).rglob("*"))]):
            digest.update(file.read_bytes())
    return digest.hexdigest()


def _capture(nlp: Language, optimizer: Optimizer) -> dict[str, Any]:
    cuda = torch.cuda.get_rng_state_all() if torch.cuda.is_initialized() else []
    return {
        "weights": _get_weights(nlp),
        "epochs": [parser.module.epochs for parser in _parsers(nlp)],
        "moments": {
            kind: {
                name: value if isinstance(value, int) else to_numpy(value)
                for name, key, *_ in _parameters(nlp)
                if (value := (getattr(optimizer, kind) or {}).get(key)) is not None
            }
            for kind in _MOMENTS
        },
        "numpy": numpy.random.get_state(),
        "torch": torch.get_rng_state().numpy(),
        "cuda": [state.numpy() for state in cuda],
    }


def _restore(nlp: Language, optimizer: Optimizer, saved: dict[str, Any]) -> None:
    _set_weights(nlp, saved["weights"])
    for parser, epochs in zip(_parsers(nlp), saved["epochs"], strict=True):
        parser.module.epochs = epochs
    for name, key, node, _ in _parameters(nlp):
        for kind, values in saved["moments"].items():
            if (value := values.get(name)) is not None:
                if not isinstance(value, int):
                    value = node.ops.asarray(value.copy())
                getattr(optimizer, kind)[key] = value
    numpy.random.set_state(tuple(saved["numpy"]))
    torch.set_rng_state(torch.tensor(saved["torch"]))
    if saved["cuda"] and torch.cuda.is_initialized():
        torch.cuda.set_rng_state_all(map(torch.tensor, saved["cuda"]))


def _parameters(nlp: Language) -> Iterator[tuple[str, tuple[int, str], Model, Any]]:
    """Each trained weight, under a name that the config alone decides, and under the
    optimiser's key, which differs from process to process. Its array is the model's own.
    """
    for pipe_name, pipe in nlp.pipeline:
        model = getattr(pipe, "model", None)
        for number, node in enumerate(model.walk() if isinstance(model, Model) else ()):
            place = f"{pipe_name}/{number}/"
            for name in filter(node.has_param, node.param_names):
                yield place + name, (node.id, name), node, node.get_param(name)
            for shim in node.shims:
                if isinstance(shim, PyTorchShim) and shim._model is not None:
                    for name, tensor in shim._model.named_parameters():
                        if tensor.requires_grad:
                            yield place + name, (shim.id, name), node, tensor.detach()


def _get_weights(nlp: Language) -> dict[str, Any]:
    weights = ((name, torch.as_tensor(own)) for name, *_, own in _parameters(nlp))
    return {name: own.numpy(force=True) for name, own in weights}


def _set_weights(nlp: Language, weights: dict[str, Any]) -> None:
    for name, *_, own in _parameters(nlp):
        torch.as_tensor(own).copy_(torch.tensor(weights[name]))
    for parser in _parsers(nlp):
        parser.shared.note_training([])


def _parsers(nlp: Language) -> Iterator[DiscourseParser]:
    frozen = nlp.config["training"]["frozen_components"]
    for name, pipe in nlp.pipeline:
        if isinstance(pipe, DiscourseParser) and name not in frozen:
            yield pipe
