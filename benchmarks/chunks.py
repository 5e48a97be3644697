"""Retrieval from our chunks, beside LangChain's recursive splitter at the same sizes.

    python benchmarks/chunks.py FOLDER

FOLDER is a copy of github.com/brandonstarxel/chunking_evaluation, or any folder below
which lie its questions_df.csv and some of its corpora. Each question takes the five
chunks of its corpus that all-MiniLM-L6-v2 puts nearest.
"""

import argparse
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy
import spacy
import torch
from langchain_text_splitters import RecursiveCharacterTextSplitter
from retrieval_set import Question, Range, read_evaluation
from spacy.tokens import Doc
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
    """Give the mean vector of the first 256 pieces, as sentence-transformers makes it."""
    options = {"truncation": True, "max_length": 256, "return_tensors": "pt"}
    pieces = load_tokenizer(ENCODER)(text, **options)
    vector = load_model(ENCODER)(**pieces).last_hidden_state[0].mean(0)
    return (vector / vector.norm()).numpy()


def split_recursively(text: str, size: int) -> list[Range]:
    """Give the chunks of LangChain's splitter."""
    splitter = RecursiveCharacterTextSplitter(
        chunk_size=size, chunk_overlap=0, length_function=count_words
    )
    chunks = []
    end = 0
    for piece in splitter.split_text(text):
        start = text.index(piece, end)
        end = start + len(piece)
        chunks.append((start, end))
    return chunks


@dataclass
class Scores:
    """Each question's recall and precision in characters, and whether each answer is cut."""

    recalls: list[float] = field(default_factory=list)
    precisions: list[float] = field(default_factory=list)
    is_cut: list[bool] = field(default_factory=list)

    def add(self, text: str, chunks: list[Range], questions: list[Question]) -> None:
        """Score the questions on one corpus."""
        vectors = numpy.stack([embed(text[start:end]) for start, end in chunks])
        for question in questions:
            nearest = (vectors @ embed(question.text)).argsort()[-NEAREST:]
            found = {i for number in nearest for i in range(*chunks[number])}
            wanted = {i for answer in question.answers for i in range(*answer)}
            self.recalls.append(len(found & wanted) / len(wanted))
            self.precisions.append(len(found & wanted) / len(found))
            for start, end in question.answers:
                touched = sum(first < end and start < last for first, last in chunks)
                self.is_cut.append(touched > 1)


def report(
    docs: dict[str, Doc], questions: dict[str, list[Question]], size: int
) -> None:
    """Print the table's two rows for one size."""
    baseline, ours = Scores(), Scores()
    for name, doc in docs.items():
        baseline.add(doc.text, split_recursively(doc.text, size), questions[name])
        chunks = [(span.start_char, span.end_char) for span in chunk(doc, size)]
        ours.add(doc.text, chunks, questions[name])
    gains = 100 * (numpy.array(ours.recalls) - baseline.recalls)
    error = gains.std(ddof=1) / len(gains) ** 0.5
    for method, scores, gain in [
        ("LangChain's recursive splitter", baseline, ""),
        ("`chunk`", ours, f"{gains.mean():+.1f} ± {error:.1f}"),
    ]:
        recall = 100 * numpy.mean(scores.recalls)
        precision = 100 * numpy.mean(scores.precisions)
        cut = numpy.mean(scores.is_cut)
        row = f"{recall:.1f} | {gain} | {precision:.1f} | {cut:.1%}"
        print(f"| {size} | {method} | {row} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[75, 150])
    args = parser.parse_args()
    corpora, questions = read_evaluation(args.folder)
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser")
    docs = {name: nlp(corpora[name]) for name in sorted(questions)}
    print("| Words | Chunks | Recall | Gain in recall | Precision | Answers cut |")
    for size in args.sizes:
        report(docs, questions, size)


if __name__ == "__main__":
    main()
