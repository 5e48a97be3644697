"""How often a summary of half a paragraph keeps the answer to a question.

    python benchmarks/queries.py FOLDER [--model NAME]

FOLDER is as for chunks.py. Each passage that answers a question is one case, if it is at
most half of a paragraph of up to 400 words. It is kept if 80% of its characters are.
"""

import argparse
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, stdev
from typing import NamedTuple

import spacy
from retrieval_set import read_evaluation
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Doc, Span

from spacy_discodep import summarize


class Case(NamedTuple):
    """A question, and the characters of a paragraph that answer it.

    is_sole: whether the question has no other answer.
    """

    question: str
    paragraph: str
    answer: range
    is_sole: bool


def read_cases(folder: Path) -> Iterator[Case]:
    corpora, questions = read_evaluation(folder)
    for name in questions:
        text = corpora[name] + "\n"
        for question, answers in questions[name]:
            for start, end in answers:
                first = text.rfind("\n", 0, start) + 1
                paragraph = text[first : text.find("\n", end - 1)]
                if 2 * len(text[start:end].split()) <= len(paragraph.split()) <= 400:
                    answer = range(start - first, end - first)
                    yield Case(question, paragraph, answer, is_sole=len(answers) == 1)


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower())) - STOP_WORDS


def most_alike(doc: Doc, budget: int, query: str) -> Iterator[Span]:
    """Take the sentences that share most words with the query, for as long as any fits."""
    wanted = words_of(query)
    all_sentences = summarize(doc, len(doc.text), sentences=True)
    for sentence in sorted(
        all_sentences, key=lambda s: -len(wanted & words_of(s.text))
    ):
        length = len(sentence.text.split())
        if length <= budget:
            budget -= length
            yield sentence


def as_percentage(outcomes: list[bool]) -> str:
    """Give the share that is true, with its standard error."""
    error = stdev(outcomes) / len(outcomes) ** 0.5
    return f"{mean(outcomes):.1%} ± {100 * error:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="general")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "The summary is empty")
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": args.model})
    cases = list(read_cases(args.folder))
    paragraphs = sorted({case.paragraph for case in cases})
    docs = {doc.text: doc for doc in nlp.pipe(paragraphs)}
    methods = {
        "Sentences that share most words": most_alike,
        "With `query`": summarize,
        "Without": lambda doc, budget, query: summarize(doc, budget),
    }
    sole_answers = sum(case.is_sole for case in cases)
    print(f"| Summary | All {len(cases)} | {sole_answers} sole answers |")
    for name, method in methods.items():
        outcomes, sole_outcomes = [], []
        for case in cases:
            budget = len(case.paragraph.split()) // 2
            spans = method(docs[case.paragraph], budget, query=case.question)
            kept = {i for span in spans for i in range(span.start_char, span.end_char)}
            is_kept = len(kept.intersection(case.answer)) >= 0.8 * len(case.answer)
            outcomes.append(is_kept)
            if case.is_sole:
                sole_outcomes.append(is_kept)
        print(
            f"| {name} | {as_percentage(outcomes)} | {as_percentage(sole_outcomes)} |"
        )


if __name__ == "__main__":
    main()
