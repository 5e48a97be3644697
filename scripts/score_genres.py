"""Print a Markdown table of a pipeline's scores on each genre of GUM."""

import argparse
from collections import defaultdict
from pathlib import Path

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.training.evaluation import evaluate, predict

COLUMNS = {
    "UAS": ("gold_edus", "disc_uas"),
    "LAS": ("gold_edus", "disc_las"),
    "Segmentation": ("raw_text", "edu_f"),
    "UAS, raw text": ("raw_text", "disc_uas"),
    "LAS, raw text": ("raw_text", "disc_las"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path)
    parser.add_argument("--pretrained")
    parser.add_argument("--pipeline")
    args = parser.parse_args()
    genres = defaultdict(list)
    for tree in read_trees([args.gold]):
        genres[str(tree.id).split("_")[1]].append(tree)
    nlp = Recipe(args.pretrained, args.pipeline).load()
    print("| Genre | EDUs |", " | ".join(COLUMNS), "|")
    print("|---|" + "--:|" * (1 + len(COLUMNS)))
    for genre, trees in sorted(genres.items()):
        scores = evaluate(predict(nlp, trees))
        cells = [f"{100 * scores[given][key]:.1f}" for given, key in COLUMNS.values()]
        print(f"| {genre} | {scores['edus']} |", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
