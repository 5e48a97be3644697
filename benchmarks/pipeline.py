"""Words a second from raw text, on one core, beside en_core_web_sm in the same run.

    python benchmarks/pipeline.py corpus/gum/dev.spacy

All take turns on one text at a time, so that all meet the same load.
"""

import argparse
import time
from pathlib import Path

import spacy
import torch

from spacy_discodep.corpus import read_trees

# The larger models read only every so many texts.
STRIDES = {"general": 1, "science-fast": 2, "general-base": 6, "general-large": 15}


def load(name: str, precision: str) -> spacy.Language:
    nlp = spacy.blank("en")
    nlp.add_pipe(
        "discourse_parser", config={"pretrained": name, "precision": precision}
    )
    return nlp


def seconds(nlp: spacy.Language, text: str) -> float:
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
    peer = spacy.load("en_core_web_sm")
    print("| Model |", " | ".join(args.precisions), "| The peer's words a second |")
    for name in args.only:
        pipelines = [*(load(name, precision) for precision in args.precisions), peer]
        for nlp in pipelines:
            nlp("\n\n".join([first] * 3))  # Loads the model, and compiles the decoder.
        own = texts[:: STRIDES.get(name, 1)]
        times = [[seconds(nlp, text) for nlp in pipelines] for text in own]
        *ours, theirs = map(sum, zip(*times, strict=True))
        ratios = " | ".join(f"{theirs / total:.2f}" for total in ours)
        speed = sum(len(text.split()) for text in own) / theirs
        print(f"| `{name}` | {ratios} | {speed:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
