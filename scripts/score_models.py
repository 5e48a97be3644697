"""Print the tables of docs/models.md, and plot calibration. Scores on disk are reused."""

import argparse
from pathlib import Path

import srsly

from spacy_discodep.annotation.convert import parse_trees
from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.training.evaluation import evaluate, predict
from spacy_discodep.training.scoring import score_arcs
from spacy_discodep.view.plots import plot_calibration

MODELS = ["general", "general-base", "science-fast", "science", "science-base"]


def score(name: str, folder: Path) -> dict:
    if not (path := folder / f"{name}.json").exists():
        corpora = ("gum", "scidtb") if name.startswith("general") else ("scidtb", "gum")
        own, other = (
            list(read_trees([Path("corpus", c, "test.spacy")])) for c in corpora
        )
        nlp = Recipe(name).load()
        abroad = score_arcs(zip(parse_trees(other, nlp), other, strict=True))
        srsly.write_json(
            path, evaluate(predict(nlp, own)) | {"other": abroad["disc_uas"]}
        )
    return srsly.read_json(path)


def cell(scores: dict, key: str) -> str:
    low, high = scores["intervals"][key]
    return f"{100 * scores[key]:.1f} ({100 * low:.1f}–{100 * high:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--only", nargs="+", default=MODELS)
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    results = {name: score(name, args.output) for name in args.only}
    print("| Model | UAS | Fine LAS | Coarse LAS | UAS on the other treebank |")
    for name, own in results.items():
        keys = "disc_uas", "disc_las", "disc_coarse_las"
        cells = [cell(own["gold_edus"], key) for key in keys]
        print(f"| `{name}` | {' | '.join(cells)} | {100 * own['other']:.1f} |")
    print("\n| Model | Segmentation F1 | UAS | Fine LAS |")
    for name, own in results.items():
        cells = [
            cell(own["raw_text"], key) for key in ("edu_f", "disc_uas", "disc_las")
        ]
        print(f"| `{name}` | {' | '.join(cells)} |")
    print(
        "\n| Model | ECE | Surest half | Root | Inside a sentence | Across sentences |"
    )
    calibrations = {name: own["errors"]["calibration"] for name, own in results.items()}
    for name, own in calibrations.items():
        shares = [own["coverage"][9]["accuracy"]]
        shares += [
            place["uas"] for place in results[name]["errors"]["by_place"].values()
        ]
        cells = [f"{100 * share:.1f}" for share in shares]
        print(f"| `{name}` | {own['ece']:.3f} | {' | '.join(cells)} |")
    plot_calibration(calibrations).savefig(args.output / "calibration.png", dpi=100)


if __name__ == "__main__":
    main()
