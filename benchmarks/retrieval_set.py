"""Reads Chroma's chunking evaluation, for chunks.py and queries.py."""

import csv
import json
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

Range = tuple[int, int]


class Question(NamedTuple):
    """A question, and the character ranges of its corpus that answer it."""

    text: str
    answers: list[Range]


def read_evaluation(folder: Path) -> tuple[dict[str, str], dict[str, list[Question]]]:
    """Give the text of each corpus below a folder, and its questions, both by its name."""
    corpora = {
        path.stem: path.read_text("utf-8") for path in folder.rglob("corpora/*.md")
    }
    questions = defaultdict(list)
    table = next(folder.rglob("questions_df.csv"))
    with table.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if row["corpus_id"] in corpora:
                references = json.loads(row["references"])
                answers = [(ref["start_index"], ref["end_index"]) for ref in references]
                questions[row["corpus_id"]].append(Question(row["question"], answers))
    return corpora, questions
