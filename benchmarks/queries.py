"""How often a summary of half a paragraph keeps the answer to a question.

    python benchmarks/queries.py FOLDER [--model NAME]

FOLDER is as for chunks.py. Each passage that answers a question is one case, if it is at
most half of a paragraph of up to 400 words. It is kept if 80% of its characters are.
"""

import argparse
import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, stdev

import spacy
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Doc, Span

from spacy_discodep import summarize


def read_cases(folder: Path) -> Iterator[tuple[str, str, range, bool]]:
    """A question, a paragraph, the answer in it, and whether it has no other answer."""
    corpora = {p.stem: p.read_text("utf-8") for p in folder.rglob("corpora/*.md")}
    path = next(folder.rglob("questions_df.csv"))
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["corpus_id"] in corpora]
    for row in rows:
        text, answers = corpora[row["corpus_id"]] + "\n", json.loads(row["references"])
        for answer in answers:
            start, end = answer["start_index"], answer["end_index"]
            first = text.rfind("\n", 0, start) + 1
            paragraph = text[first : text.find("\n", end - 1)]
            if 2 * len(text[start:end].split()) <= len(paragraph.split()) <= 400:
                place = range(start - first, end - first)
                yield row["question"], paragraph, place, len(answers) == 1


def most_alike(doc: Doc, budget: int, query: str) -> Iterator[Span]:
    """The sentences that share most words with the query, for as long as any fits."""
    wanted = set(re.findall(r"\w+", query.lower())) - STOP_WORDS
    sentences = summarize(doc, len(doc.text), sentences=True)
    sentences.sort(key=lambda s: -len(wanted & set(re.findall(r"\w+", s.text.lower()))))
    for sentence in sentences:
        if (size := len(sentence.text.split())) <= budget:
            budget -= size
            yield sentence


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="general")
    args = parser.parse_args()
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": args.model})
    cases = list(read_cases(args.folder))
    docs = {doc.text: doc for doc in nlp.pipe(sorted({case[1] for case in cases}))}
    print(f"| Summary | All {len(cases)} | {sum(c[3] for c in cases)} sole answers |")
    for name, method in {
        "Sentences that share most words": most_alike,
        "With `query`": summarize,
        "Without": lambda doc, budget, query: summarize(doc, budget),
    }.items():
        kept = []
        for query, paragraph, answer, _ in cases:
            spans = method(docs[paragraph], len(paragraph.split()) // 2, query=query)
            found = {i for span in spans for i in range(span.start_char, span.end_char)}
            kept.append(100 * (len(found.intersection(answer)) >= 0.8 * len(answer)))
        sole = [own for own, case in zip(kept, cases, strict=True) if case[3]]
        cells = (
            f"{mean(s):.1f}% ± {stdev(s) / len(s) ** 0.5:.1f}" for s in (kept, sole)
        )
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
