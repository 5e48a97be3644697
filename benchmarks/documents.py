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


def measure(texts: list[str], pretrained: str) -> tuple[float, float]:
    """Words per second of CPU time, and the process's peak memory in GB."""
    import spacy
    import torch

    torch.set_num_threads(1)
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": pretrained})
    nlp("The first call loads the model. It is not timed.")
    start = time.process_time()
    list(nlp.pipe(texts))
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    words = sum(len(text.split()) for text in texts)
    return words / seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path)
    args = parser.parse_args()
    prose = "".join(tree.text + "\n\n" for tree in read_trees([args.documents]))
    words = re.findall(r"\S+\s+", prose)
    cases = {}
    for length in (10_000, 100_000):
        text = "".join(islice(cycle(words), length))
        cases[f"{length:,} words"] = [text], "general"
        flat = " ".join(text.split())
        cases[f"{length:,} words, no paragraph breaks"] = [flat], "general"
    print("| Text | Words/s | Ratio to 10,000 words | Peak GB |\n|---|--:|--:|--:|")
    peer = None
    for name, case in cases.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            speed, peak = pool.submit(measure, *case).result()
        peer = peer or speed
        print(f"| {name} | {speed:,.0f} | {speed / peer:.2f} | {peak:.2f} |")


if __name__ == "__main__":
    main()
