"""Print a Markdown table of a model's scores on each genre of GUM."""

import argparse
from collections import defaultdict
from pathlib import Path

from tables import format_table, percent

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.training.evaluation import evaluate, predict


def make_row(genre: str, scores: dict) -> dict[str, object]:
    gold, raw = scores["gold_edus"], scores["raw_text"]
    return {
        "Genre": genre,
        "EDUs": scores["edus"],
        "UAS": percent(gold["disc_uas"]),
        "LAS": percent(gold["disc_las"]),
        "Segmentation": percent(raw["edu_f"]),
        "UAS, raw text": percent(raw["disc_uas"]),
        "LAS, raw text": percent(raw["disc_las"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="Documents of GUM.")
    parser.add_argument("--pretrained", help="A shipped model, or a weights file.")
    parser.add_argument("--pipeline", help="A trained pipeline.")
    args = parser.parse_args()
    genres = defaultdict(list)
    for tree in read_trees([args.gold]):
        # An id is like GUM_news_iodine.
        genres[str(tree.id).split("_")[1]].append(tree)
    nlp = Recipe(args.pretrained, args.pipeline).load()
    rows = [
        make_row(genre, evaluate(predict(nlp, trees)))
        for genre, trees in sorted(genres.items())
    ]
    print(format_table(rows))


if __name__ == "__main__":
    main()
