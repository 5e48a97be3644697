"""Run the train-raw workflow on SciDTB with 0 and 10 trees, and score it on dev.

It prints the table of docs/few-trees.md, and skips the cases that are done.
"""

import argparse
import random
import subprocess
import sys
from pathlib import Path

import spacy
from run import distinct_abstracts, read_split
from spacy.language import Language

from spacy_discodep.annotation.convert import parse_trees
from spacy_discodep.corpus import write_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.training.scoring import score_trees

TEXTS = 250
RATE = "--training.optimizer.learn_rate"
STEPS = f" {RATE}.total_steps 200 {RATE}.warmup_steps 20"
# The number of trees, and the variable that sets what the teacher starts from.
CASES = [
    (10, "pretrained", "general"),
    (0, "pretrained", "general"),
    (0, "syntax", "en_core_web_sm"),
]


def score(nlp: Language) -> str:
    gold = read_split("scidtb", "dev")
    scores = score_trees([*zip(parse_trees(gold, nlp), gold, strict=True)])
    return f"{100 * scores['disc_uas']:.1f} | {100 * scores['disc_las']:.1f}"


def run_case(folder: Path, size: int, variable: str, value: str) -> str:
    abstracts = distinct_abstracts(read_split("scidtb", "train"))
    random.Random(0).shuffle(abstracts)
    (folder / "texts").mkdir(parents=True, exist_ok=True)
    for tree in abstracts[-TEXTS:]:
        (folder / "texts" / f"{tree.id}.txt").write_text(tree.text, "utf-8")
    variables = {
        "texts": folder / "texts",
        "runs": folder,
        "overrides": STEPS,
        variable: value,
    }
    if size:
        write_trees(abstracts[:size], folder / "trees.spacy")
        variables["trees"] = folder / "trees.spacy"
    options = [x for k, v in variables.items() for x in (f"--vars.{k}", str(v))]
    command = [sys.executable, "-m", "spacy", "project", "run", "train-raw", "."]
    with (folder / "log.txt").open("w") as log:
        subprocess.run([*command, *options], stdout=log, check=True)
    teacher = " | "
    if size:
        teacher = score(spacy.load(folder / "teacher/model-last"))
    elif variable == "pretrained":
        teacher = score(Recipe(value).load())
    student = score(spacy.load(folder / "raw/model-best"))
    return f"| {size} | {variable} = {value} | {teacher} | {student} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    output = parser.parse_args().output
    print("| Trees | Start | Teacher's UAS | LAS | Student's UAS | LAS |")
    print("|--:|---|--:|--:|--:|--:|")
    for size, variable, value in CASES:
        row = output / f"{size}-{value}" / "row.md"
        if not row.exists():
            row.write_text(run_case(row.parent, size, variable, value))
        print(row.read_text(), flush=True)


if __name__ == "__main__":
    main()
