"""The memory of a service that parses one long document after another, on Linux.

    python benchmarks/memory.py corpus/all-texts.jsonl

No text comes twice, so the vocabulary grows as it would in use. en_core_web_sm reads the
same documents, in a process of its own.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import srsly
from spacy.util import minibatch

# About 3,000 words.
PASSAGES_PER_DOCUMENT = 5
READINGS = 5


def resident_megabytes() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def serve(name: str, texts: list[str]) -> list[float]:
    """Give the memory after each of some equal shares of the texts."""
    import spacy
    import torch

    torch.set_num_threads(1)
    if name == "discourse_parser":
        nlp = spacy.blank("en")
        nlp.add_pipe(name)
    else:
        nlp = spacy.load(name)
    readings = []
    for share in minibatch(texts, len(texts) // READINGS):
        for text in share:
            nlp(text)
        readings.append(resident_megabytes())
    return readings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passages", type=Path, help="From scripts/data/get_texts.py.")
    parser.add_argument("--documents", type=int, default=200)
    parser.add_argument(
        "--only", nargs="+", default=["discourse_parser", "en_core_web_sm"]
    )
    args = parser.parse_args()
    passages = (record["text"] for record in srsly.read_jsonl(args.passages))
    groups = list(minibatch(passages, PASSAGES_PER_DOCUMENT))[: args.documents]
    texts = ["\n\n".join(group) for group in groups]
    counts = [str(len(texts) // READINGS * n) for n in range(1, READINGS + 1)]
    print("| MB after so many documents |", " | ".join(counts), "|")
    print("|---" + "|--:" * READINGS + "|")
    for name in args.only:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            readings = pool.submit(serve, name, texts).result()
        print(f"| `{name}` |", " | ".join(f"{mb:.0f}" for mb in readings), "|")


if __name__ == "__main__":
    main()
