"""Speed from raw text, on one core, as a multiple of en_core_web_sm's in the same run.

    python benchmarks/pipeline.py corpus/gum/dev.spacy

The two take turns on a few thousand words at a time, so that both meet the same load.
"""

import argparse
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import spacy
import torch
from spacy.language import Language
from spacy.util import minibatch

from spacy_discodep.corpus import read_trees
from spacy_discodep.extracts.statements import find_sentences, text_of
from spacy_discodep.trees import Tree

# An untimed first text loads the model, and is long enough to wait for the kernels.
WARM_UP_WORDS = 3000
DOCUMENTS_PER_TURN = 5
# As many as en_core_web_sm puts in a batch.
SENTENCES_PER_TURN = 256

Interface = Callable[[Language, Sequence[str]], object]


def through_pipe(nlp: Language, texts: Sequence[str]) -> object:
    return list(nlp.pipe(texts))


def one_call_each(nlp: Language, texts: Sequence[str]) -> object:
    return [nlp(text) for text in texts]


def sentences_of(tree: Tree) -> list[str]:
    return [text_of(tree, edus) for edus in find_sentences(tree)]


def compare(
    ours: Language, peer: Language, run: Interface, texts: Sequence[str], per_turn: int
) -> float:
    """Give how many times as fast as the peer our pipeline is, by CPU time."""
    seconds = {ours: 0.0, peer: 0.0}
    for turn in minibatch(texts, per_turn):
        for nlp in seconds:
            start = time.process_time()
            run(nlp, turn)
            seconds[nlp] += time.process_time() - start
    return seconds[peer] / seconds[ours]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--models", nargs="+", default=["general"])
    parser.add_argument("--precisions", nargs="+", default=["auto"])
    parser.add_argument(
        "--every", type=int, default=1, help="Read only every so many texts."
    )
    args = parser.parse_args()
    torch.set_num_threads(1)
    first, *trees = read_trees([args.corpus])
    repeats = math.ceil(WARM_UP_WORDS / len(first.text.split()))
    documents = [tree.text for tree in trees][:: args.every]
    sentences = [text for tree in trees for text in sentences_of(tree)][:: args.every]
    columns = {
        "Documents, through `pipe`": (through_pipe, documents, DOCUMENTS_PER_TURN),
        "Sentences, through `pipe`": (through_pipe, sentences, SENTENCES_PER_TURN),
        "Sentences, one call each": (one_call_each, sentences, SENTENCES_PER_TURN),
    }
    print("| Model | Precision |", " | ".join(columns), "|")
    print("|---|---" + "|--:" * len(columns) + "|")
    for name in args.models:
        for precision in args.precisions:
            ours, peer = spacy.blank("en"), spacy.load("en_core_web_sm")
            config = {"pretrained": name, "precision": precision}
            ours.add_pipe("discourse_parser", config=config)
            for nlp in ours, peer:
                nlp("\n\n".join([first.text] * repeats))
                one_call_each(nlp, sentences_of(first))
            ratios = [
                f"{compare(ours, peer, *column):.2f}" for column in columns.values()
            ]
            print(f"| `{name}` | `{precision}` |", " | ".join(ratios), "|", flush=True)


if __name__ == "__main__":
    main()
