"""Go on from the run of train.py with a few passes over the treebank, and more dropout."""

import argparse
import random
from pathlib import Path

import torch
from student import Student
from targets import Targets, read_targets
from train import Run, make_batches, score

from spacy_discodep.corpus import read_trees
from spacy_discodep.pretrained.file import WeightsFile

# The share of train.py's highest learning rate at which this starts.
RATE = 0.4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher", help="A value for `pretrained`.")
    parser.add_argument("labelled", type=Path, help="Each pass adds one of its files.")
    parser.add_argument("train", type=Path)
    parser.add_argument("dev", type=Path)
    parser.add_argument("run", type=Path, help="The folder that train.py wrote.")
    parser.add_argument("--passes", type=int, default=2)
    parser.add_argument("--dropout", type=float, default=3, help="Times train.py's.")
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    teacher = WeightsFile.read(args.teacher, tensors=False)
    run = Run(student := Student(teacher, dropout=args.dropout, hint=0))
    run.load(args.run / "state.safetensors")
    trees = [Targets.of_tree(tree, student.labels) for tree in read_trees([args.train])]
    batches, rng = [], random.Random(0)
    for path in sorted(args.labelled.glob("*.msgpack"))[: args.passes]:
        batches += make_batches(read_targets(path), trees, student.labels, rng)
    for i, batch in enumerate(batches):
        run.step(batch, 1 - RATE * (1 - (i + 0.5) / len(batches)))
    student.export().write(weights := args.run / "finished.safetensors", quantize=True)
    print(score(weights, args.dev))


if __name__ == "__main__":
    main()
