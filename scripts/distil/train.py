"""Train a student on a treebank, and on what label.py wrote.

The run is a row of stages, each on a few of those files. A stage saves the whole state,
writes weights for `pretrained`, and prints their dev scores. Run it again to go on.
"""

import argparse
import random
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import safetensors.torch
import torch
from spacy.util import minibatch
from student import ENCODER, LAYERS, Student
from targets import Targets, normalize, read_targets
from variants import shorten, vary

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.files import atomic_write
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.pretrained.file import WeightsFile
from spacy_discodep.training.evaluation import predict
from spacy_discodep.training.scoring import score_edus, score_trees

ENCODER_RATE, PARSER_RATE, WARM_UP = 2.5e-4, 5e-4, 0.02
WORDS_PER_STEP, SHORT_TEXTS_PER_STEP = 550, 16
# For each labelled passage: documents of the treebank, and short texts cut from either.
TREES, SHORT_TEXTS = 0.12, 1.3


def make_batches(
    passages: list[Targets], trees: list[Targets], labels: list[str], rng: random.Random
) -> list[list[Targets]]:
    size, whole = len(passages), passages + trees
    drawn = rng.choices(whole, [len(own.edus) for own in whole], k=round(20 * size))
    short = filter(None, (shorten(own, labels, rng) for own in drawn))
    short = [
        own for _, own in zip(range(round(SHORT_TEXTS * size)), short, strict=False)
    ]
    rng.shuffle(whole)
    batches = batch_by_words(varied(whole, labels, rng, 0.04), WORDS_PER_STEP)
    batches += minibatch(varied(short, labels, rng, 0.2), SHORT_TEXTS_PER_STEP)
    return rng.sample(batches, len(batches))


def batch_by_words(texts: Iterable[Targets], words: int) -> list[list[Targets]]:
    """Each batch but the last has at least that many words."""
    batches: list[list[Targets]] = [[]]
    for own in texts:
        if sum(len(other.tags) for other in batches[-1]) >= words:
            batches.append([])
        batches[-1].append(own)
    return batches


def varied(
    texts: list[Targets], labels: list[str], rng: random.Random, rate: float
) -> Iterator[Targets]:
    for own in texts:
        variant = vary(own, labels, rng, rate)
        # In a few scripts, lower case changes where words end.
        yield variant if len(normalize(variant.text).rows) == len(variant.tags) else own


class Run:
    def __init__(self, student: Student) -> None:
        self.student = student
        table = student.transformer.embeddings.word_embeddings.weight
        encoder = [w for w in student.transformer.parameters() if w is not table]
        parser = [student.mix, *student.parser.parameters()]
        self.dense = encoder + parser
        groups = [
            {"params": encoder, "top": ENCODER_RATE},
            {"params": parser, "top": PARSER_RATE},
        ]
        self.optimizers = [
            torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True),
            torch.optim.SparseAdam([{"params": [table], "top": ENCODER_RATE}]),
        ]

    def step(self, batch: list[Targets], progress: float) -> float:
        loss = self.student.train()(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.dense, 1.0, foreach=True)
        for optimizer in self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group["top"] * min(progress / WARM_UP, 1 - progress)
            optimizer.step()
            optimizer.zero_grad()
        return loss.item()

    def save(self, path: Path, stage: int, words: int) -> None:
        tensors = {f"weights/{k}": v for k, v in self.student.state_dict().items()}
        for i, optimizer in enumerate(self.optimizers):
            for number, state in optimizer.state_dict()["state"].items():
                tensors |= {
                    f"{i}/{number}/{k}": torch.as_tensor(v) for k, v in state.items()
                }
        tensors = {name: tensor.contiguous() for name, tensor in tensors.items()}
        with atomic_write(path) as temporary:
            safetensors.torch.save_file(
                tensors | {"at": torch.tensor([stage, words])}, temporary
            )

    def load(self, path: Path) -> list[int]:
        """Gives the number of stages and of words that are done."""
        tensors = safetensors.torch.load_file(path)
        at, weights = tensors.pop("at"), {}
        states = [optimizer.state_dict() for optimizer in self.optimizers]
        for name, tensor in tensors.items():
            match name.split("/"):
                case "weights", key:
                    weights[key] = tensor
                case i, number, key:
                    value = int(tensor) if tensor.dtype == torch.long else tensor
                    states[int(i)]["state"].setdefault(int(number), {})[key] = value
        self.student.load_state_dict(weights)
        for optimizer, state in zip(self.optimizers, states, strict=True):
            optimizer.load_state_dict(state)
        return at.tolist()


def score(weights: Path, dev: Path) -> str:
    found = predict(Recipe(str(weights)).load(), list(read_trees([dev])))
    scores = score_trees(found.raw_text) | score_edus(found.raw_text)
    scores |= {k: v for k, v in score_trees(found.gold_edus).items() if "disc" in k}
    keys = "disc_uas", "disc_las", "edu_f", "parseval_s", "parseval_fine"
    return ", ".join(f"{key} {100 * (scores[key] or 0):.1f}" for key in keys)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", help="A value for `pretrained`.")
    parser.add_argument("labelled", type=Path, help="The folder that label.py wrote.")
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("output", type=Path, help="A folder.")
    parser.add_argument("--files", type=int, required=True, help="How many to use.")
    parser.add_argument("--stages", type=int, required=True)
    parser.add_argument("--files-per-stage", type=int, default=5)
    parser.add_argument("--score-every", type=int, default=2, help="In stages.")
    parser.add_argument("--encoder", default=ENCODER)
    parser.add_argument("--layers", type=int, default=LAYERS)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    student = Student(
        WeightsFile.read(args.teacher, tensors=False), args.encoder, args.layers
    )
    trees = [Targets.of_tree(tree, student.labels) for tree in read_trees([args.train])]
    run, state, done, words = Run(student), args.output / "state.safetensors", 0, 0
    if state.exists():
        done, words = run.load(state)
    else:
        recipe = Recipe(args.teacher)
        sample = [own.text for own in trees[:: max(1, len(trees) // 12)]]
        student.copy_parser(recipe.find_parser(recipe.load()), sample)
    for stage in range(done, args.stages):
        torch.manual_seed(stage)
        start, size = time.process_time(), args.files_per_stage
        numbers = [n % args.files for n in range(stage * size, (stage + 1) * size)]
        paths = [args.labelled / f"{number:03}.msgpack" for number in numbers]
        passages = [own for path in paths for own in read_targets(path)]
        rng = random.Random(stage)
        drawn = rng.sample(trees, min(len(trees), round(TREES * len(passages))))
        batches = make_batches(passages, drawn, student.labels, rng)
        losses = [
            run.step(batch, (stage + (i + 0.5) / len(batches)) / args.stages)
            for i, batch in enumerate(batches)
        ]
        words += sum(len(own.text.split()) for batch in batches for own in batch)
        run.save(state, stage + 1, words)
        student.export().write(
            weights := args.output / "student.safetensors", quantize=True
        )
        line = (
            f"Stage {stage + 1}, {time.process_time() - start:.0f} s: {words:,} words"
        )
        line += f", loss {sum(losses) / len(losses):.2f}"
        if (args.stages - stage - 1) % args.score_every == 0:
            line += ", " + score(weights, args.dev)
        print(line, flush=True)


if __name__ == "__main__":
    main()
