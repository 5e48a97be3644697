"""Speed and peak memory of the whole pipeline, on short and on very long documents.

    python benchmarks/documents.py corpus/gum/dev.spacy

Each case runs on one thread in a process of its own. The long texts are the
corpus, joined and repeated. The peer is the 10,000-word text with paragraph breaks.
"""

import argparse
import re
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path

from spacy_discodep.corpus import read_trees

BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


def measure(text: str) -> tuple[float, float]:
    """Give the words per second of CPU time, and the process's peak memory in GB."""
    import spacy
    import torch

    torch.set_num_threads(1)
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser")
    nlp("The first call loads the model. It is not timed.")
    start = time.process_time()
    nlp(text)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return len(text.split()) / seconds, peak * BYTES_PER_RSS_UNIT / 1e9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path)
    args = parser.parse_args()
    prose = "".join(tree.text + "\n\n" for tree in read_trees([args.documents]))
    words = re.findall(r"\S+\s+", prose)
    cases = {}
    for length in (10_000, 100_000):
        text = "".join(islice(cycle(words), length))
        cases[f"{length:,} words"] = text
        cases[f"{length:,} words, no paragraph breaks"] = " ".join(text.split())
    print("| Text | Words/s | Ratio to 10,000 words | Peak GB |\n|---|--:|--:|--:|")
    peer = None
    for name, text in cases.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            speed, peak = pool.submit(measure, text).result()
        peer = peer or speed
        print(f"| {name} | {speed:,.0f} | {speed / peer:.2f} | {peak:.2f} |")


if __name__ == "__main__":
    main()
