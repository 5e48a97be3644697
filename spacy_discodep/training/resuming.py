"""Letting a run of the stock `spacy train` go on after it was killed.

That loop can't be entered in the middle. So a resumed run *replays* its first steps, with
its components disabled and a stand-in for them, which brings the order of the data, the
schedules and the best score to where they were. Then the weights, the optimiser's moments
and the random numbers are put back.
"""

import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, cast

import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Config, Optimizer

from . import snapshots

# The folder, inside a run's, that has the files below.
_FOLDER = "checkpoints"
# The newest snapshot of the whole run. Each scored step also has a file, "step-N".
_LAST = "last"
_STAND_IN = "discodep_resuming"


def make_resume_v1(
    path: str | None, every: int = 50
) -> Callable[[Language, dict[str, Any]], None]:
    """Make a callback for `[training.before_update]` that saves a run, and resumes it.

    path: a folder for this run alone. With None, nothing is saved.
    every: the number of steps between checkpoints.
    """
    if path is None:
        return lambda nlp, progress: None
    return _ResumableRun(Path(path, _FOLDER), every)


def average_checkpoints(nlp: Language, path: Path, after: int) -> None:
    """Average a run's last weights, in `nlp`, with those that it scored after a step.

    path: the run's folder, as it was given to `spacy-discodep.resume.v1`.
    """
    training = nlp.config.interpolate()["training"]
    scored_steps = range(0, training["max_steps"], training["eval_frequency"])
    checkpoints = [
        _read_scored(path / _FOLDER, step)["weights"]
        for step in scored_steps
        if step > after
    ]
    last = snapshots.get_weights(nlp)
    checkpoints.append(last)
    mean = {
        name: sum(weights[name] for weights in checkpoints) / len(checkpoints)
        for name in last
    }
    snapshots.set_weights(nlp, mean)
    # Those were the scores of the last weights.
    nlp.meta.pop("performance", None)


class _ResumableRun:
    """The callback, which spaCy calls before each step."""

    # These are known from the first step on.
    optimizer: Optimizer
    eval_frequency: int
    identity: str

    def __init__(self, folder: Path, every: int) -> None:
        self.folder = folder
        self.every = every
        # What an earlier process saved of this run. A new run has nothing to replay.
        self.snapshot: dict[str, Any] = {"step": 0}

    def __call__(self, nlp: Language, progress: dict[str, Any]) -> None:
        step = progress["step"]
        if step == 0:
            self._begin(nlp)
        resume_at = self.snapshot["step"]
        if step == 0 or step < resume_at:
            stand_in = cast(_StandIn, nlp.add_pipe(_STAND_IN))
            stand_in.enter(self, step, is_replay=step < resume_at)
        elif step == resume_at:
            snapshots.restore(nlp, self.optimizer, self.snapshot)
        else:
            self._save(nlp, step)

    def is_scored(self, step: int) -> bool:
        """Whether spaCy scores the pipeline after this step."""
        return step % self.eval_frequency == 0

    def _begin(self, nlp: Language) -> None:
        """Read the folder's snapshot, if it has one of this very run."""
        config = nlp.config.interpolate()
        self.eval_frequency = config["training"]["eval_frequency"]
        self.identity = _identify(config)
        self.folder.mkdir(parents=True, exist_ok=True)
        last = self.folder / _LAST
        if not last.exists():
            return
        snapshot = cast(dict[str, Any], srsly.read_msgpack(last))
        if snapshot["run"] == self.identity:
            print(f"Going on from step {snapshot['step']}.")
            self.snapshot = snapshot
        else:
            print(
                f"{self.folder} is of another config or corpus, so this run starts anew."
            )
            last.unlink()

    def _save(self, nlp: Language, step: int) -> None:
        """Save the last step's scores if it had any, and a snapshot if one is due."""
        if self.is_scored(step - 1):
            scores, weights = nlp.meta["performance"], snapshots.get_weights(nlp)
            self._write(f"step-{step - 1}", {"scores": scores, "weights": weights})
        if step % self.every == 0:
            snapshot = snapshots.capture(nlp, self.optimizer)
            self._write(_LAST, {**snapshot, "step": step, "run": self.identity})

    def _write(self, name: str, data: dict[str, Any]) -> None:
        # Under another name until it is whole, since the run may be killed at any time.
        srsly.write_msgpack(self.folder / "unfinished", data)
        (self.folder / "unfinished").replace(self.folder / name)


@Language.factory(_STAND_IN)
class _StandIn:
    """A component that is in the pipeline for one step, and then removes itself.

    It fetches the optimiser, which spaCy shows to no callback but hands to each component.
    In a replayed step, it also gives the losses and the scores of the disabled components.
    """

    # spaCy finishes the update only of a trainable component that has a model.
    is_trainable = True
    model = object()

    def __init__(self, nlp: Language, name: str) -> None:
        self.nlp = nlp

    def enter(self, run: _ResumableRun, step: int, *, is_replay: bool) -> None:
        self.run = run
        self.step = step
        self.is_replay = is_replay
        others = [name for name in self.nlp.pipe_names if name != _STAND_IN]
        self.disabled = self.nlp.select_pipes(disable=others if is_replay else [])

    def __call__(self, doc: Doc) -> Doc:
        return doc

    def update(
        self, examples: Iterable[Example], *, losses: dict[str, float], **kwargs: Any
    ) -> None:
        losses.update(dict.fromkeys(self.disabled, 0.0))

    def finish_update(self, optimizer: Optimizer) -> None:
        self.run.optimizer = optimizer
        stays_to_score = self.is_replay and self.run.is_scored(self.step)
        if not stays_to_score:
            self._leave()

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        self._leave()
        # With the weights too, since spaCy may now save them as model-best.
        scored = _read_scored(self.run.folder, self.step)
        snapshots.set_weights(self.nlp, scored["weights"])
        return scored["scores"]

    def _leave(self) -> None:
        self.disabled.restore()
        self.nlp.remove_pipe(_STAND_IN)


def _read_scored(folder: Path, step: int) -> dict[str, Any]:
    """Read the "scores" and the "weights" that a run had after a step."""
    return cast(dict[str, Any], srsly.read_msgpack(folder / f"step-{step}"))


def _identify(config: Config) -> str:
    """Give a digest of a run's config and its corpora."""
    digest = hashlib.sha256(config.to_bytes())
    for split in ("train", "dev"):
        if corpus := config["paths"].get(split):
            for path in [Path(corpus), *sorted(Path(corpus).rglob("*"))]:
                if path.is_file():
                    digest.update(path.read_bytes())
    return digest.hexdigest()
