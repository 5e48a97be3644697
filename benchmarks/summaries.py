"""ROUGE-1 of summaries against the first of GUM's own, beside the text's opening EDUs.

    python benchmarks/summaries.py corpus/gum/dev.spacy treebanks/gum/dep

Each summary may have as many words as the one that it is compared with.
"""

import argparse
import re
from collections import Counter, defaultdict
from itertools import accumulate
from pathlib import Path
from statistics import mean

import spacy
from spacy.lang.en.stop_words import STOP_WORDS

from spacy_discodep import summarize
from spacy_discodep.annotation.convert import tree_to_doc
from spacy_discodep.corpus import read_trees


def rouge(summary: str, reference: str) -> float:
    """The F1 of words other than stop words, with no stemming."""
    ours, theirs = (
        Counter(w for w in re.findall(r"\w+", text.lower()) if w not in STOP_WORDS)
        for text in (summary, reference)
    )
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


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
        reference = re.search(r"# meta::summary1 = \(human1\) (.*)", header)[1]
        budget = len(reference.split())
        gold = tree_to_doc(tree, nlp)
        ends = accumulate(len(text.split()) for text in tree.edu_texts)
        for name, edus in {
            "The opening EDUs": gold._.edus[: sum(end <= budget for end in ends)],
            "Predicted trees": summarize(nlp(tree.text), budget),
            "Gold trees": summarize(gold, budget),
        }.items():
            scores[name].append(rouge(" ".join(edu.text for edu in edus), reference))
    for name, own in scores.items():
        print(f"| {name} | {100 * mean(own):.1f} |")


if __name__ == "__main__":
    main()
