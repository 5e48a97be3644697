"""Retrieval from our chunks, beside LangChain's recursive splitter at the same sizes.

    python benchmarks/chunks.py FOLDER

FOLDER is a copy of github.com/brandonstarxel/chunking_evaluation, or any folder below
which lie its questions_df.csv and some of its corpora. Each question takes the five
chunks of its corpus that all-MiniLM-L6-v2 puts nearest.
"""

import argparse
import csv
import json
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy
import spacy
import torch
from langchain_text_splitters import RecursiveCharacterTextSplitter
from transformers import AutoModel, AutoTokenizer

from spacy_discodep import chunk
from spacy_discodep.extracts.salience import count_words

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
NEAREST = 5

load_tokenizer = cache(AutoTokenizer.from_pretrained)
load_model = cache(AutoModel.from_pretrained)


@cache
@torch.inference_mode()
def embed(text: str) -> numpy.ndarray:
    """The mean vector of the first 256 pieces, as sentence-transformers makes it."""
    options = {"truncation": True, "max_length": 256, "return_tensors": "pt"}
    pieces = load_tokenizer(ENCODER)(text, **options)
    vector = load_model(ENCODER)(**pieces).last_hidden_state[0].mean(0)
    return (vector / vector.norm()).numpy()


def split(text: str, size: int) -> list[tuple[int, int]]:
    splitter = RecursiveCharacterTextSplitter(
        chunk_size=size, chunk_overlap=0, length_function=count_words
    )
    ranges, end = [], 0
    for piece in splitter.split_text(text):
        start = text.index(piece, end)
        ranges.append((start, end := start + len(piece)))
    return ranges


def score(text, ranges, questions) -> tuple[list[float], list[float], list[bool]]:
    """Each question's recall and precision, and whether each of its answers is cut."""
    recalls, precisions, cut = [], [], []
    vectors = numpy.stack([embed(text[start:end]) for start, end in ranges])
    for question, answers in questions:
        nearest = (vectors @ embed(question)).argsort()[-NEAREST:]
        found = {i for chosen in nearest for i in range(*ranges[chosen])}
        wanted = {i for answer in answers for i in range(*answer)}
        recalls.append(len(found & wanted) / len(wanted))
        precisions.append(len(found & wanted) / len(found))
        cut += [
            sum(a < end and start < b for a, b in ranges) > 1 for start, end in answers
        ]
    return recalls, precisions, cut


def read_questions(path: Path) -> dict[str, list]:
    questions = defaultdict(list)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            answers = json.loads(row["references"])
            ranges = [(own["start_index"], own["end_index"]) for own in answers]
            questions[row["corpus_id"]].append((row["question"], ranges))
    return questions


def report(docs, questions, size: int) -> None:
    results = defaultdict(lambda: ([], [], []))
    for name, doc in docs.items():
        for method, ranges in {
            "LangChain's recursive splitter": split(doc.text, size),
            "`chunk`": [(c.start_char, c.end_char) for c in chunk(doc, size)],
        }.items():
            scores = score(doc.text, ranges, questions[name])
            for values, own in zip(results[method], scores, strict=True):
                values += own
    baseline = numpy.array(next(iter(results.values()))[0])
    for method, columns in results.items():
        recall, precision, cut = (100 * numpy.mean(values) for values in columns)
        gains = 100 * (columns[0] - baseline)
        gain = f"{gains.mean():+.1f} ± {gains.std(ddof=1) / len(gains) ** 0.5:.1f}"
        row = f"{recall:.1f} | {gain if gains.any() else ''} | {precision:.1f} | {cut:.1f}%"
        print(f"| {size} | {method} | {row} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[75, 150])
    args = parser.parse_args()
    questions = read_questions(next(args.folder.rglob("questions_df.csv")))
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser")
    docs = {
        path.stem: nlp(path.read_text("utf-8"))
        for path in sorted(args.folder.rglob("corpora/*.md"))
        if path.stem in questions
    }
    print("| Words | Chunks | Recall | Gain in recall | Precision | Answers cut |")
    for size in args.sizes:
        report(docs, questions, size)


if __name__ == "__main__":
    main()
