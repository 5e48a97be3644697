"""Print the table of docs/training.md: `discodep train` on a few of SciDTB's trees."""

import argparse
import random
import subprocess
import sys
import time
from pathlib import Path

from score_models import cell

from spacy_discodep.corpus import read_trees, write_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.training.evaluation import evaluate, predict
from spacy_discodep.trees import Tree


def read_split(split: str) -> list[Tree]:
    return list(read_trees([Path("corpus", "scidtb", f"{split}.spacy")]))


def print_row(size: int, seconds: float, recipe: Recipe, gold: list[Tree]) -> None:
    scores = evaluate(predict(recipe.load(), gold))
    cells = [cell(scores["gold_edus"], key) for key in ("disc_uas", "disc_las")]
    cells += [cell(scores["raw_text"], key) for key in ("edu_f", "disc_uas")]
    print(f"| {size} | {seconds / 60:.1f} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--sizes", nargs="+", type=int, default=[10, 50, 200])
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    args = parser.parse_args()
    # One annotation of each abstract.
    trees = list({tree.text: tree for tree in read_split("train")}.values())
    random.Random(0).shuffle(trees)
    gold = read_split(args.split)
    print("| Trees | Minutes | UAS | Fine LAS | Segmentation F1 | UAS, raw text |")
    print("|--:" * 6 + "|")
    print_row(0, 0, Recipe("general"), gold)
    for size in args.sizes:
        treebank, folder = args.output / f"{size}.spacy", args.output / str(size)
        write_trees(trees[:size], treebank)
        command = [sys.executable, "-m", "spacy_discodep", "train", str(treebank)]
        start = time.monotonic()
        subprocess.run([*command, "-o", str(folder)], check=True, stdout=sys.stderr)
        print_row(size, time.monotonic() - start, Recipe(pipeline=str(folder)), gold)


if __name__ == "__main__":
    main()
