"""Words a second from raw text, on one core, beside en_core_web_sm in the same run.

    python benchmarks/pipeline.py corpus/gum/dev.spacy

All take turns on one text at a time, so that all meet the same load.
"""

import argparse
import math
import time
from pathlib import Path

import spacy
import torch

from spacy_discodep.corpus import read_trees

# The larger models read only every so many texts.
STRIDES = {"general": 1, "science-fast": 2, "general-base": 6, "general-large": 15}
# An untimed first text loads the model, and is long enough to wait for the kernels.
WARM_UP_WORDS = 3000


def load(name: str, precision: str) -> spacy.Language:
    nlp = spacy.blank("en")
    nlp.add_pipe(
        "discourse_parser", config={"pretrained": name, "precision": precision}
    )
    return nlp


def seconds(nlp: spacy.Language, text: str) -> float:
    """Give the CPU time that a pipeline takes for a text."""
    start = time.process_time()
    nlp(text)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", default=list(STRIDES))
    parser.add_argument("--precisions", nargs="+", default=["auto", "float32", "int8"])
    args = parser.parse_args()
    torch.set_num_threads(1)
    first, *texts = (tree.text for tree in read_trees([args.corpus]))
    warm_up = "\n\n".join([first] * math.ceil(WARM_UP_WORDS / len(first.split())))
    peer = spacy.load("en_core_web_sm")
    print("| Model |", " | ".join(args.precisions), "| The peer's words a second |")
    print("|---" + "|--:" * (len(args.precisions) + 1) + "|")
    for name in args.only:
        pipelines = [*(load(name, precision) for precision in args.precisions), peer]
        for nlp in pipelines:
            nlp(warm_up)
        sample = texts[:: STRIDES.get(name, 1)]
        times = [[seconds(nlp, text) for nlp in pipelines] for text in sample]
        *ours, theirs = map(sum, zip(*times, strict=True))
        ratios = " | ".join(f"{theirs / total:.2f}" for total in ours)
        speed = sum(len(text.split()) for text in sample) / theirs
        print(f"| `{name}` | {ratios} | {speed:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
