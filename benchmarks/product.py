"""The time of each feature through each interface, on small and large inputs.

    python benchmarks/product.py corpus/all-texts.jsonl

The inputs are one sentence, many sentences of reviews and mail, and a book. Each figure is
CPU time on one thread, as a multiple of the time that en_core_web_sm takes for the same
texts. For a command, both times include starting Python and loading any model.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from itertools import islice
from pathlib import Path

import spacy
import srsly
import torch
from spacy.language import Language
from spacy.tokens import Doc, DocBin

import spacy_discodep

PEER_PROGRAM = """
import spacy, srsly
texts = [record["text"] for record in srsly.read_jsonl("texts.jsonl")]
for doc in spacy.load("en_core_web_sm").pipe(texts):
    pass
"""
# In this order, since the first two write the trees that later ones read.
COMMANDS = [
    "parse texts.jsonl -o trees.jsonl",
    "convert trees.jsonl -o trees.spacy",
    "parse trees.spacy -o again.spacy",
    "links texts.jsonl -o links.csv",
    "show texts.jsonl -o texts.html",
    "links trees.jsonl -o links.jsonl",
    "links trees.spacy -o links.jsonl",
    "arcs trees.jsonl -o arcs.jsonl",
    "chunk trees.jsonl --max-size 200 -o chunks.jsonl",
    "summarize trees.jsonl -o summaries.jsonl",
    "show trees.jsonl -o trees.html",
    "convert trees.spacy -o back.jsonl",
    "evaluate trees.jsonl --predicted back.jsonl",
    "evaluate trees.jsonl",
]
SENTENCE = re.compile(r"[A-Z][^.!?\n]{20,200}[.!?]")
PARAGRAPHS_PER_SECTION = 20


def make_inputs(passages: Path, n_short: int, n_words: int) -> dict[str, list[str]]:
    """Give the texts of each input, by its name."""

    def texts_of(*sources: str) -> Iterator[str]:
        for record in srsly.read_jsonl(passages):
            if record["id"].split("/")[0] in sources:
                yield record["text"]

    sentences = SENTENCE.findall("\n".join(texts_of("reviews", "ewt")))
    words = re.finditer(r"\S+\s+", "\n\n".join(texts_of("novels")))
    return {
        "One sentence": sentences[:1],
        f"{min(n_short, len(sentences)):,} sentences": sentences[:n_short],
        f"A book of {n_words:,} words": ["".join(w[0] for w in islice(words, n_words))],
    }


def as_markdown(text: str) -> str:
    blocks = []
    for number, paragraph in enumerate(text.split("\n\n")):
        if number % PARAGRAPHS_PER_SECTION == 1:
            blocks += [f"## Part {number}", "```\nprint(1)\n```"]
        blocks.append(f"- {paragraph}" if number % 5 == 4 else paragraph)
    return "\n\n".join(blocks)


def as_mail(text: str) -> str:
    return (
        f"Hello,\n\n{text}\n\nBest wishes,\nAnn\n\nOn Monday, Bob wrote:\n> Any news?"
    )


def as_transcript(text: str) -> str:
    turns = (" ".join(paragraph.split()) for paragraph in text.split("\n\n"))
    return "\n".join(f"{('Ann', 'Bob')[i % 2]}: {turn}" for i, turn in enumerate(turns))


def read_edu_attributes(doc: Doc) -> None:
    for edu in doc._.edus:
        for name in "head", "rel", "prob", "children", "signals", "depth":
            edu._.get(f"disc_{name}")


def seconds_of_program(*arguments: str) -> float:
    """Give the CPU time of a Python program, which must succeed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    run = [sys.executable, *arguments]
    subprocess.run(run, check=True, capture_output=True, env=environment)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def seconds(function: Callable[[], object], repeats: int) -> float:
    start = time.process_time()
    for _ in range(repeats):
        function()
    return time.process_time() - start


def time_commands(texts: list[str], only: str) -> Iterator[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        srsly.write_jsonl("texts.jsonl", ({"text": text} for text in texts))
        peer = seconds_of_program("-c", PEER_PROGRAM)
        for number, command in enumerate(COMMANDS):
            if number < 2 or re.search(only, command):
                overwrite = ["--overwrite"] if " -o " in command else []
                arguments = "-m", "spacy_discodep", *command.split(), *overwrite
                yield f"`discodep {command}`", seconds_of_program(*arguments) / peer


def time_python(
    texts: list[str], only: str, nlp: Language, peer: Language
) -> Iterator[tuple[str, float]]:
    # So both pipelines have met the texts' words before they are timed.
    docs, _ = list(nlp.pipe(texts)), list(peer.pipe(texts))
    stored = DocBin(docs=docs).to_bytes()

    def parse(markup: str, write: Callable[[str], str]) -> None:
        nlp.get_pipe("discourse_parser").markup = markup
        list(nlp.pipe(map(write, texts)))
        nlp.get_pipe("discourse_parser").markup = "text"

    features = {
        "`nlp.pipe`": partial(parse, "text", str),
        "The same, as Markdown": partial(parse, "markdown", as_markdown),
        "The same, as mail": partial(parse, "email", as_mail),
        "The same, as a transcript": partial(parse, "transcript", as_transcript),
        "Writing a DocBin": lambda: DocBin(docs=docs).to_bytes(),
        "Reading a DocBin": lambda: list(
            DocBin().from_bytes(stored).get_docs(nlp.vocab)
        ),
        "Six attributes of each EDU": lambda: list(map(read_edu_attributes, docs)),
        "`token._.edu`": lambda: [token._.edu for doc in docs for token in doc],
        "`doc._.disc_links`": lambda: [doc._.disc_links for doc in docs],
        "`doc._.disc_tree`": lambda: [doc._.disc_tree for doc in docs],
        "`find_links`": lambda: spacy_discodep.find_links(docs),
        "`find_arcs`": lambda: spacy_discodep.find_arcs(docs),
        "`chunk`": lambda: [spacy_discodep.chunk(doc, 200) for doc in docs],
        "`summarize`": lambda: [spacy_discodep.summarize(doc) for doc in docs],
        "`render`": lambda: [spacy_discodep.render(doc) for doc in docs],
    }
    # One sentence takes too little time to measure just once.
    repeats = 20 if sum(map(len, texts)) < 1000 else 1
    peers = seconds(lambda: list(peer.pipe(texts)), repeats)
    for name, feature in features.items():
        if re.search(only, name):
            yield name, seconds(feature, repeats) / peers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passages", type=Path, help="From scripts/data/get_texts.py.")
    parser.add_argument("--sentences", type=int, default=10_000)
    parser.add_argument("--words", type=int, default=100_000, help="Those of the book.")
    parser.add_argument("--only", default="", help="A pattern for the rows to time.")
    args = parser.parse_args()
    torch.set_num_threads(1)
    inputs = make_inputs(args.passages, args.sentences, args.words)
    nlp, peer = spacy.blank("en"), spacy.load("en_core_web_sm")
    nlp.add_pipe("discourse_parser")
    # This loads the models, and is long enough to wait for the kernels.
    warm_up = "It rained all day, so we stayed in. " * 300
    spacy_discodep.find_links([nlp(warm_up)]), peer(warm_up)

    rows: dict[str, list[str]] = {}
    for texts in inputs.values():
        timed = (
            *time_python(texts, args.only, nlp, peer),
            *time_commands(texts, args.only),
        )
        for name, ratio in timed:
            rows.setdefault(name, []).append(f"{ratio:.2f}")
    print("| Feature |", " | ".join(inputs), "|")
    print("|---" + "|--:" * len(inputs) + "|")
    for name, ratios in rows.items():
        print(f"| {name} |", " | ".join(ratios), "|")


if __name__ == "__main__":
    main()
