"""Score the shipped models, for the tables and the plot of docs/models.md.

Each model's scores are saved, so a second run scores only the models that have changed.
"""

import argparse
from pathlib import Path

from tables import (
    find_split,
    format_table,
    parseval,
    percent,
    read_split,
    score_once,
    with_interval,
)

from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.pretrained.names import DEFAULT, shipped_names
from spacy_discodep.training.evaluation import evaluate, predict
from spacy_discodep.training.frozen import freeze_encoder
from spacy_discodep.view.plots import plot_calibration


def score(name: str, args: argparse.Namespace) -> dict:
    corpus = "scidtb" if name.startswith("science") else "gum"

    def compute() -> dict:
        nlp = Recipe(name).load()
        freeze_encoder(nlp, args.cache)
        return evaluate(predict(nlp, read_split(corpus, args.split)))

    result = args.output / f"{name}.{args.split}.json"
    return score_once(result, name, find_split(corpus, args.split), compute)


def raw_text_row(scores: dict) -> dict[str, str]:
    raw = scores["raw_text"]
    return {
        "Segmentation F1": percent(raw["edu_f"]),
        "UAS": with_interval(raw, "disc_uas"),
        "Fine LAS": percent(raw["disc_las"]),
        "Parseval S / N / R / F": parseval(raw),
        "Fine F": percent(raw["parseval_fine"]),
    }


def gold_edus_row(scores: dict) -> dict[str, str]:
    gold = scores["gold_edus"]
    root, inside, across = scores["errors"]["by_place"].values()
    return {
        "UAS": with_interval(gold, "disc_uas"),
        "Fine LAS": with_interval(gold, "disc_las"),
        "Coarse LAS": percent(gold["disc_coarse_las"]),
        "Parseval F": percent(gold["parseval_f"]),
        "Root": percent(root["uas"]),
        "Inside": percent(inside["uas"]),
        "Across": percent(across["uas"]),
    }


def signals_row(scores: dict) -> dict[str, str]:
    keys = {
        "Markers": "signal_marker_f",
        "Sources": "signal_source_f",
        "Cues": "signal_cue_f",
        "All, with their arcs": "signal_arc_f",
    }
    # A model that finds no signals scores 0, and is left out.
    raw = scores["raw_text"]
    return {heading: percent(raw.get(key) or None) for heading, key in keys.items()}


def calibration_row(scores: dict) -> dict[str, str]:
    errors = scores["errors"]
    row = {
        "ECE, heads": f"{errors['calibration']['ece']:.3f}",
        "ECE, heads and relations": f"{errors['relation_calibration']['ece']:.3f}",
    }
    for kind, found in errors["confident"].items():
        arcs = found["arcs"]
        row[kind] = f"{100 * found['precision']:.0f} ({arcs})" if arcs else ""
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="The folder to write to.")
    parser.add_argument("--only", nargs="+", default=shipped_names(), metavar="MODEL")
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--cache", type=Path, default=Path("training/vectors"))
    args = parser.parse_args()
    results = {name: score(name, args) for name in args.only}
    tables = []
    for make_row in raw_text_row, gold_edus_row, signals_row, calibration_row:
        rows = [
            {"Model": f"`{name}`", **row}
            for name, scores in results.items()
            if any((row := make_row(scores)).values())
        ]
        if rows:
            tables.append(format_table(rows))
    print(*tables, sep="\n")
    (args.output / "models.md").write_text("\n".join(tables), "utf-8")
    if DEFAULT in results:
        curves = {DEFAULT: results[DEFAULT]["errors"]["calibration"]}
        plot_calibration(curves).savefig(args.output / "calibration.png", dpi=100)


if __name__ == "__main__":
    main()
