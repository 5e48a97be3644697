"""ROUGE-1 of summaries against all of GUM's own, beside the text's opening EDUs.

    python benchmarks/summaries.py corpus/gum/dev.spacy treebanks/gum/dep [--model NAME]

Each summary may have as many words as the one that it is compared with. With --genres,
each genre is scored with the weight on early words that suits the other genres best.
A genre has only two dev documents, so give train.spacy too for that.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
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

# Picks the EDUs of a tree that make a summary of at most so many words.
Method = Callable[[Tree, int], Iterable[int]]


def rouge(summary: str, reference: str) -> float:
    """Give the F1 of words other than stop words, with no stemming."""
    ours, theirs = count_terms(summary), count_terms(reference)
    return 200 * (ours & theirs).total() / (ours.total() + theirs.total())


def count_terms(text: str) -> Counter[str]:
    words = re.findall(r"\w+", text.lower())
    return Counter(word for word in words if word not in STOP_WORDS)


def opening(tree: Tree, max_words: int) -> range:
    """Pick the first EDUs, for as long as they fit. This is the baseline."""
    ends = accumulate(len(text.split()) for text in tree.edu_texts)
    return range(sum(end <= max_words for end in ends))


by_edus = partial(summarize, stop_words=STOP_WORDS)
by_sentences = partial(summarize, stop_words=STOP_WORDS, sentences=True)


def score(
    trees: Iterable[Tree], references: list[list[str]], method: Method
) -> list[float]:
    """Give each document's mean ROUGE over its reference summaries."""
    scores = []
    for tree, texts in zip(trees, references, strict=True):
        summaries = [join_edus(tree, method(tree, len(text.split()))) for text in texts]
        scores.append(mean(map(rouge, summaries, texts)))
    return scores


def print_row(name: str, scores: list[float], baseline: list[float]) -> None:
    """Print a mean score, and its gain over the baseline with a standard error."""
    gains = [ours - theirs for ours, theirs in zip(scores, baseline, strict=True)]
    error = stdev(gains) / len(gains) ** 0.5
    gain = f"{mean(gains):+.1f} ± {error:.1f}" if any(gains) else ""
    print(f"| {name} | {mean(scores):.1f} | {gain} |")


def without_arcs(tree: Tree) -> Tree:
    """Give the same EDUs and sentences, with every EDU as a root."""
    flat = Tree(tree.text, tree.edus, range(len(tree)), [ROOT] * len(tree))
    return replace(flat, sentences=tree.sentences, paragraphs=tree.paragraphs)


def leave_genres_out(
    genres: list[str],
    trees: list[Tree],
    references: list[list[str]],
    baseline: list[float],
) -> None:
    """Print each genre's score, with the weight on early words that suits the others best."""
    trials = []
    for earliness in (1, 2, 3):
        with patch.object(salience, "_EARLINESS", earliness):
            trials.append(score(trees, references, by_edus))
    held_out = [0.0] * len(trees)
    for genre in sorted(set(genres)):
        inside = [i for i in range(len(trees)) if genres[i] == genre]
        best = max(
            trials, key=lambda scores: sum(scores) - sum(scores[i] for i in inside)
        )
        for i in inside:
            held_out[i] = best[i]
        print_row(genre, [best[i] for i in inside], [baseline[i] for i in inside])
    print_row("All", held_out, baseline)


def read_references(path: Path) -> list[str]:
    """Give the summaries in the header of one of GUM's .conllu files."""
    return re.findall(r"# meta::summary\d+ = \(.*?\) (.*)", path.read_text("utf-8"))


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
    references = [read_references(args.conllu / f"{tree.id}.conllu") for tree in gold]
    baseline = score(gold, references, opening)
    print("| Summary | ROUGE-1 | Gain |")
    if args.genres:
        genres = [tree.id.split("_")[1] for tree in gold]
        leave_genres_out(genres, trees, references, baseline)
        return
    rows = {
        "The opening EDUs": baseline,
        "`summarize`": score(trees, references, by_edus),
        "With `sentences=True`": score(trees, references, by_sentences),
        "Without the arcs": score(map(without_arcs, trees), references, by_edus),
        "With gold trees": score(gold, references, by_edus),
    }
    for name, scores in rows.items():
        print_row(name, scores, baseline)


if __name__ == "__main__":
    main()
