"""Run the train-raw workflow on SciDTB's abstracts, for the table of docs/few-trees.md.

The teachers and the students are scored on dev. A case that is done is skipped.
"""

import argparse
import random
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import spacy
import srsly
from spacy.language import Language
from tables import format_table, percent, read_split

from spacy_discodep.annotation.convert import parse_trees
from spacy_discodep.corpus import write_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.training.scoring import score_trees

N_TEXTS = 250
SHORT_SCHEDULE = (
    " --training.optimizer.learn_rate.total_steps 200"
    " --training.optimizer.learn_rate.warmup_steps 20"
)


class Case(NamedTuple):
    n_trees: int
    variable: str  # The workflow's variable that says what the teacher starts from.
    start: str  # Its value.


CASES = [
    Case(10, "pretrained", "general"),
    Case(0, "pretrained", "general"),
    Case(0, "syntax", "en_core_web_sm"),
]


def run_workflow(case: Case, folder: Path) -> None:
    """Write the case's texts and trees into the folder, and train on them there."""
    abstracts = [
        tree
        for tree in read_split("scidtb", "train")
        if not re.search("_anno[2-9]", str(tree.id))
    ]
    random.Random(0).shuffle(abstracts)
    (folder / "texts").mkdir(parents=True, exist_ok=True)
    for tree in abstracts[-N_TEXTS:]:
        (folder / "texts" / f"{tree.id}.txt").write_text(tree.text, "utf-8")
    command = [sys.executable, "-m", "spacy", "project", "run", "train-raw", "."]
    command += ["--vars.texts", folder / "texts", "--vars.runs", folder]
    command += ["--vars.overrides", SHORT_SCHEDULE]
    command += [f"--vars.{case.variable}", case.start]
    if case.n_trees:
        write_trees(abstracts[: case.n_trees], folder / "trees.spacy")
        command += ["--vars.trees", folder / "trees.spacy"]
    with (folder / "log.txt").open("w") as log:
        subprocess.run(command, stdout=log, check=True)


def score(nlp: Language, role: str) -> dict[str, str]:
    gold = read_split("scidtb", "dev")
    scores = score_trees(list(zip(parse_trees(gold, nlp), gold, strict=True)))
    return {
        f"{role}'s UAS": percent(scores["disc_uas"]),
        f"{role}'s LAS": percent(scores["disc_las"]),
    }


def make_row(case: Case, folder: Path) -> dict[str, object]:
    if case.n_trees:
        teacher = score(spacy.load(folder / "teacher" / "model-last"), "Teacher")
    elif case.variable == "pretrained":
        teacher = score(Recipe(case.start).load(), "Teacher")
    else:
        teacher = {"Teacher's UAS": "", "Teacher's LAS": ""}
    student = score(spacy.load(folder / "raw" / "model-best"), "Student")
    return {"Trees": case.n_trees, "Start": case.start, **teacher, **student}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="A folder for the runs.")
    output = parser.parse_args().output
    rows = []
    for case in CASES:
        folder = output / f"{case.n_trees}-{case.start}"
        if not (folder / "row.json").exists():
            run_workflow(case, folder)
            srsly.write_json(folder / "row.json", make_row(case, folder))
        rows.append(srsly.read_json(folder / "row.json"))
    print(format_table(rows))


if __name__ == "__main__":
    main()
