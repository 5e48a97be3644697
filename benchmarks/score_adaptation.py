"""Run `discodep train` on a few of SciDTB's trees, for the table of docs/training.md."""

import argparse
import os
import random
import subprocess
import sys
from pathlib import Path

from tables import format_table, read_split, with_interval

from spacy_discodep.corpus import write_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.training.evaluation import evaluate, predict
from spacy_discodep.trees import Tree


def make_row(
    n_trees: int, seconds: float, recipe: Recipe, gold: list[Tree]
) -> dict[str, object]:
    scores = evaluate(predict(recipe.load(), gold))
    return {
        "Trees": n_trees,
        "Minutes": f"{seconds / 60:.1f}",
        "UAS": with_interval(scores["gold_edus"], "disc_uas"),
        "Fine LAS": with_interval(scores["gold_edus"], "disc_las"),
        "Segmentation F1": with_interval(scores["raw_text"], "edu_f"),
        "UAS, raw text": with_interval(scores["raw_text"], "disc_uas"),
    }


def time_training(trees: list[Tree], pipeline: Path) -> float:
    """Train a pipeline on the trees, and give the CPU seconds that it took."""
    treebank = pipeline.with_suffix(".spacy")
    write_trees(trees, treebank)
    command = [sys.executable, "-m", "spacy_discodep", "train", treebank]
    command += ["-o", pipeline, "--overwrite"]
    start = os.times().children_user
    subprocess.run(command, check=True, stdout=sys.stderr)
    return os.times().children_user - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="A folder for the pipelines.")
    parser.add_argument("--sizes", nargs="+", type=int, default=[10, 50, 200])
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    args = parser.parse_args()
    # One annotation of each abstract.
    trees = list({tree.text: tree for tree in read_split("scidtb", "train")}.values())
    random.Random(0).shuffle(trees)
    gold = read_split("scidtb", args.split)
    rows = [make_row(0, 0, Recipe("general"), gold)]
    for size in args.sizes:
        pipeline = args.output / str(size)
        seconds = time_training(trees[:size], pipeline)
        rows.append(make_row(size, seconds, Recipe(pipeline=str(pipeline)), gold))
    print(format_table(rows))


if __name__ == "__main__":
    main()
