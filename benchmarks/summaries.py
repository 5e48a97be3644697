"""ROUGE-1 of summaries against all of GUM's own, beside the text's opening EDUs.

    python benchmarks/summaries.py corpus/gum/dev.spacy treebanks/gum/dep

Each summary may have as many words as the one that it is compared with.
"""

import argparse
import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import mean, stdev

import spacy
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Doc, Span

from spacy_discodep import summarize
from spacy_discodep.annotation.convert import doc_to_tree, tree_to_doc
from spacy_discodep.corpus import read_trees
from spacy_discodep.trees import ROOT, Tree

OPENING = "The opening EDUs"


def rouge(summary: list[Span], reference: str) -> float:
    """The F1 of words other than stop words, with no stemming."""
    ours, theirs = (
        Counter(w for w in re.findall(r"\w+", text.lower()) if w not in STOP_WORDS)
        for text in (" ".join(span.text for span in summary), reference)
    )
    return 200 * (ours & theirs).total() / (ours.total() + theirs.total())


def opening(doc: Doc, budget: int) -> list[Span]:
    edus = doc._.edus
    ends = accumulate(len(edu.text.split()) for edu in edus)
    return edus[: sum(end <= budget for end in ends)]


def without_arcs(tree: Tree) -> Tree:
    """The same EDUs and sentences, with every EDU as a root."""
    flat = Tree(tree.text, tree.edus, range(len(tree)), [ROOT] * len(tree))
    return replace(flat, sentences=tree.sentences, paragraphs=tree.paragraphs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    parser.add_argument("conllu", type=Path, help="The folder of GUM's .conllu files.")
    args = parser.parse_args()
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser")
    scores = defaultdict(list)
    for tree in read_trees([args.gold]):
        header = (args.conllu / f"{tree.id}.conllu").read_text("utf-8")
        references = re.findall(r"# meta::summary\d+ = \(.*?\) (.*)", header)
        gold, doc = tree_to_doc(tree, nlp), nlp(tree.text)
        flat = tree_to_doc(without_arcs(doc_to_tree(doc)), nlp)
        for name, method in {
            OPENING: partial(opening, gold),
            "`summarize`": partial(summarize, doc),
            "With `sentences=True`": partial(summarize, doc, sentences=True),
            "Without the arcs": partial(summarize, flat),
            "With gold trees": partial(summarize, gold),
        }.items():
            own = [rouge(method(len(text.split())), text) for text in references]
            scores[name].append(mean(own))
    print("| Summary | ROUGE-1 | Gain |")
    for name, own in scores.items():
        gains = [a - b for a, b in zip(own, scores[OPENING], strict=True)]
        gain = f"{mean(gains):+.1f} ± {stdev(gains) / len(gains) ** 0.5:.1f}"
        print(f"| {name} | {mean(own):.1f} | {gain if any(gains) else ''} |")


if __name__ == "__main__":
    main()
