"""Train a student on a treebank, and on the passages that label.py wrote into OUTPUT.

The run is a row of stages: those of the config's [distil.main], and then those of its
[distil.finish]. Each stage trains on a few labelled files, saves the whole state, and prints
its dev scores. Run this again to go on. At the end, the mean of the last stages' weights is
written to OUTPUT/finished.safetensors, which is a value for `pretrained`.
"""

import random
import time
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import safetensors.torch
import spacy
import torch
from batches import make_batches
from dev_scores import print_scores
from label import describe_labelling, labelled_file, labelled_folder
from settings import claim_folder, make_parser, read_config
from spacy.util import minibatch
from student import Student, cut_encoder
from targets import Targets, read_targets
from thinc.api import Config
from trainer import Trainer, count_finished_stages, save_tensors, schedule

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.files import atomic_write, digest_files
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.pretrained.file import WeightsFile

# A new student fits its guess at the teacher's word vectors on about this many documents.
DOCUMENTS_TO_COPY_ON = 12
# A student that is to learn those vectors does so on this many labelled passages.
PASSAGES_TO_GUESS_ON = 40


class Stage(NamedTuple):
    number: int  # In the whole run, from 1.
    phase: dict[str, Any]  # [distil.main] or [distil.finish]
    index: int  # In its phase, from 0.
    n_stages: int  # In its phase.
    files: list[int]  # The labelled files that it reads.


class Run:
    """One run of distillation, which is kept in a folder."""

    def __init__(self, config: Config, folder: Path) -> None:
        self.config, self.folder = config, folder
        self.settings, self.paths = config["distil"], config["paths"]
        self.state = folder / "stages" / "state.safetensors"
        model = {"model": config["components"]["discourse_parser"]["model"]}
        self.architecture = spacy.registry.fill(model)["model"]
        self.teacher = WeightsFile.read(self.settings["teacher"])
        reads_words = self.teacher.tensors["parser.boundaries.layers.0.weight"]
        self.teacher_width = reads_words.shape[1]
        self.trees = [
            Targets.from_tree(tree, self.teacher.labels)
            for tree in read_trees([Path(self.paths["train"])])
        ]

    def check_inputs(self) -> None:
        """Refuse to mix labels or stages that were made from other inputs into this run."""
        teacher, start = Recipe(self.settings["teacher"]), self.settings["start"]
        labelling = describe_labelling([teacher], Path(self.paths["texts"]))
        claim_folder(labelled_folder(self.folder), labelling)
        inputs = labelling | {
            "start": digest_files(Recipe(start).files()) if start else None,
            "treebank": digest_files([Path(self.paths["train"])]),
            "seed": self.config["system"]["seed"],
            "model": self.architecture,
            "distil": self.settings,
        }
        claim_folder(self.state.parent, inputs)

    def plan_stages(self) -> list[Stage]:
        stages: list[Stage] = []
        for phase in self.settings["main"], self.settings["finish"]:
            files = [number for n_files in phase["passes"] for number in range(n_files)]
            groups = list(minibatch(files, phase["files_per_stage"]))
            for index, group in enumerate(groups):
                stages.append(Stage(len(stages) + 1, phase, index, len(groups), group))
        return stages

    def build_student(self, phase: dict[str, Any]) -> Student:
        """Build the student as it is at the start of the run, but for a copied parser."""
        start = self.read_start()
        if start is None:
            name = self.architecture["tok2vec"]["name"]
            encoder = cut_encoder(name, self.settings["encoder_layers"])
        else:
            encoder = start.base
        student = Student(
            encoder,
            self.architecture,
            self.teacher.labels,
            teacher_width=self.teacher_width,
            encoder_dropout=phase["encoder_dropout"],
            parser_dropout=phase["parser_dropout"],
        )
        if start is not None:
            student.go_on_from(start)
        return student

    def read_start(self) -> WeightsFile | None:
        """Read the earlier student that this run goes on from, if there is one."""
        if (name := self.settings["start"]) is None:
            return None
        start = WeightsFile.read(name)
        adapters = [
            tensor for key, tensor in start.tensors.items() if key.endswith(".up")
        ]
        if start.base is None or any(adapter.any() for adapter in adapters):
            raise SystemExit(
                f"Error: `start` must be a student of this script: {name} isn't."
            )
        if start.labels != self.teacher.labels:
            raise SystemExit(
                f"Error: {name} and the teacher must have the same relations."
            )
        return start

    def resume(self, stage: Stage) -> Trainer:
        """Give a trainer in the state that the stage before this one left."""
        student = self.build_student(stage.phase)
        rates = self.settings["encoder_rate"], self.settings["parser_rate"]
        trainer = Trainer(student, *rates)
        if self.state.exists():
            trainer.load(self.state)
            return trainer
        if self.settings["start"] is None:
            recipe = Recipe(self.settings["teacher"])
            sample = self.trees[:: max(1, len(self.trees) // DOCUMENTS_TO_COPY_ON)]
            texts = [targets.text for targets in sample]
            student.copy_parser(recipe.find_parser(recipe.load()), texts)
        if stage.phase["word_weight"]:
            student.fit_guess(self.read_passages(stage)[:PASSAGES_TO_GUESS_ON])
        return trainer

    def read_passages(self, stage: Stage) -> list[Targets]:
        """Read a stage's labelled files."""
        passages = []
        for number in stage.files:
            path = labelled_file(self.folder, number)
            if not path.exists():
                raise SystemExit(
                    f"Error: stage {stage.number} needs {path}. "
                    "Run this again when label.py has written it."
                )
            passages += read_targets(path)
        return passages

    def train(self, stage: Stage, *, keep_weights: bool) -> Student:
        """Train for one stage, and save the state.

        keep_weights: whether this stage's weights are among those to average.
        """
        started, phase = time.process_time(), stage.phase
        seed = self.config["system"]["seed"] + stage.number
        torch.manual_seed(seed)
        rng = random.Random(seed)
        passages = self.read_passages(stage)
        trees = rng.sample(self.trees, min(len(self.trees), phase["trees_per_stage"]))
        batches = make_batches(passages, trees, self.settings, rng)
        trainer, losses = self.resume(stage), []
        for step, batch in enumerate(batches):
            progress = (stage.index + (step + 0.5) / len(batches)) / stage.n_stages
            rate_share = phase["rate_scale"] * schedule(progress, phase["warm_up"])
            losses.append(trainer.update(batch, rate_share, phase))
        if keep_weights:
            save_tensors(trainer.student.state_dict(), self.checkpoint(stage))
        trainer.save(self.state, stage.number)
        words = sum(len(targets.text.split()) for batch in batches for targets in batch)
        seconds = time.process_time() - started
        print(
            f"Stage {stage.number}: {words:,} words in {seconds:.0f} s, "
            f"loss {fmean(losses):.2f}"
        )
        return trainer.student

    def checkpoint(self, stage: Stage) -> Path:
        return self.state.with_name(f"weights-{stage.number}.safetensors")

    def average(self, stages: list[Stage]) -> Student:
        """Give the student with the mean of some stages' weights."""
        checkpoints = [
            safetensors.torch.load_file(self.checkpoint(stage)) for stage in stages
        ]
        student = self.build_student(stages[-1].phase)
        student.load_state_dict(
            {
                name: sum(weights[name] for weights in checkpoints) / len(checkpoints)
                for name in checkpoints[0]
            }
        )
        return student

    def write_and_score(self, student: Student, name: str) -> None:
        """Export the student under its teacher's licence, and print its dev scores."""
        # The new adapters are random, and a run that was interrupted is to get the same.
        torch.manual_seed(self.config["system"]["seed"])
        path = self.folder / f"{name}.safetensors"
        with atomic_write(path) as temporary:
            student.export(self.teacher.license).write(temporary, quantize=True)
        nlp = Recipe(str(path)).load()
        print_scores(nlp, Path(self.paths["dev"]), Path(self.paths["all_genres"]))


def main() -> None:
    config, args = read_config(make_parser(__doc__, output="The run's folder."))
    # Tiny gradients are slow to compute with, and make no difference.
    torch.set_flush_denormal(True)
    run = Run(config, args.output)
    run.check_inputs()
    stages = run.plan_stages()
    averaged = stages[-config["distil"]["average_last"] :]
    for stage in stages[count_finished_stages(run.state) :]:
        student = run.train(stage, keep_weights=stage in averaged)
        run.write_and_score(student, "latest")
    print(f"The mean of stages {averaged[0].number} to {averaged[-1].number}:")
    run.write_and_score(run.average(averaged), "finished")


if __name__ == "__main__":
    main()
