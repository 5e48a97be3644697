"""What the scripts of the `reproduce` workflow share: their options, corpora and results."""

import argparse
import json
from pathlib import Path

from experiments import EXPERIMENTS

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.files import atomic_write
from spacy_discodep.trees import Tree


def read_options(description: str | None) -> argparse.Namespace:
    """Read the command line. The workflow gives the same one to each of its scripts."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("output", type=Path, help="The folder for the results.")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=EXPERIMENTS,
        default=list(EXPERIMENTS),
        metavar="NAME",
        help="The experiments to run, from experiments.py.",
    )
    parser.add_argument("--seeds", type=int, default=10, help="The most seeds to run.")
    parser.add_argument(
        "--splits", nargs="+", default=["dev", "test"], help="The sets to score on."
    )
    parser.add_argument(
        "--jobs", type=int, default=1, help="How many runs to train at a time."
    )
    parser.add_argument(
        "--dtype", default="float32", help="The precision of the frozen encoder."
    )
    parser.add_argument(
        "--vectors", default="en_core_web_md", help="A pipeline with static vectors."
    )
    parser.add_argument("--overrides", default="{}", help="Config overrides, as JSON.")
    args = parser.parse_args()
    (args.output / "runs").mkdir(parents=True, exist_ok=True)
    return args


def read_split(corpus: str, split: str) -> list[Tree]:
    return list(read_trees([Path("corpus", corpus, f"{split}.spacy")]))


def find_result(output: Path, name: str, seed: int) -> Path:
    """Give the file of a run's scores. A run is done once that exists."""
    return output / "runs" / f"{name}.{seed}.json"


def write_result(path: Path, scores: dict) -> None:
    with atomic_write(path) as temporary:
        temporary.write_text(json.dumps(scores))
