"""ROUGE-1 of summaries against all of GUM's own, beside the text's opening EDUs.

    python benchmarks/summaries.py corpus/gum/dev.spacy treebanks/gum/dep [--model NAME]

Each summary may have as many words as the one that it is compared with. With --genres,
each genre is scored with the weight on early words that suits the other genres best.
A genre has only two dev documents, so give train.spacy too for that.
"""

import argparse
import re
from collections import Counter
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from statistics import mean, stdev
from unittest.mock import patch

import spacy
from spacy.lang.en.stop_words import STOP_WORDS

from spacy_discodep.annotation.convert import doc_to_tree
from spacy_discodep.corpus import read_trees
from spacy_discodep.extracts import salience
from spacy_discodep.extracts.statements import join_edus
from spacy_discodep.extracts.summaries import summarize
from spacy_discodep.trees import ROOT, Tree


def rouge(summary: str, reference: str) -> float:
    """The F1 of words other than stop words, with no stemming."""
    ours, theirs = (
        Counter(w for w in re.findall(r"\w+", text.lower()) if w not in STOP_WORDS)
        for text in (summary, reference)
    )
    return 200 * (ours & theirs).total() / (ours.total() + theirs.total())


def opening(tree: Tree, budget: int, _) -> range:
    ends = accumulate(len(text.split()) for text in tree.edu_texts)
    return range(sum(end <= budget for end in ends))


def score(trees, references, method=summarize, **options) -> list[float]:
    def one(tree: Tree, reference: str) -> float:
        kept = method(tree, len(reference.split()), STOP_WORDS, **options)
        return rouge(join_edus(tree, kept), reference)

    pairs = zip(trees, references, strict=True)
    return [mean(one(tree, text) for text in texts) for tree, texts in pairs]


def show(name: str, pairs: list[tuple[float, float]]) -> None:
    gains = [own - baseline for own, baseline in pairs]
    gain = f"{mean(gains):+.1f} ± {stdev(gains) / len(gains) ** 0.5:.1f}"
    print(f"| {name} | {mean(own for own, _ in pairs):.1f} | {gain * any(gains)} |")


def without_arcs(tree: Tree) -> Tree:
    """The same EDUs and sentences, with every EDU as a root."""
    flat = Tree(tree.text, tree.edus, range(len(tree)), [ROOT] * len(tree))
    return replace(flat, sentences=tree.sentences, paragraphs=tree.paragraphs)


def leave_genres_out(genres: list[str], trees, references, baseline) -> None:
    trials = []
    for earliness in (1, 2, 3):
        with patch.object(salience, "_EARLINESS", earliness):
            rows = zip(genres, score(trees, references), baseline, strict=True)
            trials.append(list(rows))
    everything = []
    for genre in sorted(set(genres)):
        best = max(trials, key=lambda rows: sum(r[1] for r in rows if r[0] != genre))
        pairs = [row[1:] for row in best if row[0] == genre]
        show(genre, pairs)
        everything += pairs
    show("All", everything)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, nargs="+")
    parser.add_argument("conllu", type=Path, help="The folder of GUM's .conllu files.")
    parser.add_argument("--model", default="general")
    parser.add_argument("--genres", action="store_true")
    args = parser.parse_args()
    nlp = spacy.blank("en")
    nlp.add_pipe("discourse_parser", config={"pretrained": args.model})
    gold = list(read_trees(args.gold))
    trees = list(map(doc_to_tree, nlp.pipe(tree.text for tree in gold)))
    headers = ((args.conllu / f"{tree.id}.conllu").read_text("utf-8") for tree in gold)
    references = [re.findall(r"# meta::summary\d+ = \(.*?\) (.*)", h) for h in headers]
    baseline = score(gold, references, opening)
    print("| Summary | ROUGE-1 | Gain |")
    if args.genres:
        genres = [tree.id.split("_")[1] for tree in gold]
        leave_genres_out(genres, trees, references, baseline)
        return
    for name, own in {
        "The opening EDUs": baseline,
        "`summarize`": score(trees, references),
        "With `sentences=True`": score(trees, references, sentences=True),
        "Without the arcs": score(map(without_arcs, trees), references),
        "With gold trees": score(gold, references),
    }.items():
        show(name, list(zip(own, baseline, strict=True)))


if __name__ == "__main__":
    main()
