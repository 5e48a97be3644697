"""Score `multilingual` and a baseline on each language, for docs/languages.md.

The baseline is a right-branching chain over the EDUs and sentences that the model finds.
Scores are saved, so a second run computes only those that are missing or out of date.
"""

import argparse
from functools import cache
from pathlib import Path

from spacy.language import Language
from tables import format_table, parseval, percent, score_once, with_interval

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.training.evaluation import evaluate, predict
from spacy_discodep.training.frozen import freeze_encoder

MODEL = "multilingual"


@cache
def load(lang: str, vectors: Path) -> Language:
    recipe = Recipe(MODEL, lang=lang, settings={"precision": "float32"})
    return freeze_encoder(recipe.load(), vectors)


def score(treebank: Path, decoder: str, args: argparse.Namespace) -> dict:
    def compute() -> dict:
        nlp = load("zh" if treebank.stem == "chinese" else "xx", args.cache)
        nlp.get_pipe("discourse_parser").decoder = decoder
        return evaluate(predict(nlp, list(read_trees([treebank]))))

    result = args.output / f"{decoder}.{treebank.stem}.{args.split}.json"
    return score_once(result, MODEL, treebank, compute)


def tree_cells(model: dict, baseline: dict) -> dict[str, str]:
    return {
        "Right-branching": percent(baseline["disc_uas"]),
        "UAS": with_interval(model, "disc_uas"),
        "Fine LAS": percent(model["disc_las"]),
        "Parseval S / N / R / F": parseval(model),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="The folder to write to.")
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--cache", type=Path, default=Path("training/vectors"))
    args = parser.parse_args()
    from_raw_text, with_gold_edus = [], []
    for treebank in sorted(Path("corpus", "languages", args.split).glob("*.spacy")):
        model = score(treebank, "hierarchical", args)
        baseline = score(treebank, "right-branching", args)
        from_raw_text.append(
            {
                "Treebank": treebank.stem,
                "Segmentation F1": percent(model["raw_text"]["edu_f"]),
                **tree_cells(model["raw_text"], baseline["raw_text"]),
            }
        )
        with_gold_edus.append(
            {
                "Treebank": treebank.stem,
                **tree_cells(model["gold_edus"], baseline["gold_edus"]),
            }
        )
    tables = format_table(from_raw_text) + "\n" + format_table(with_gold_edus)
    print(tables)
    (args.output / "languages.md").write_text(tables, "utf-8")


if __name__ == "__main__":
    main()
