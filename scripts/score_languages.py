"""Print the tables of docs/languages.md. Scores on disk are reused."""

import argparse
from functools import cache
from pathlib import Path

import srsly
from score_models import cell, load_cached, parseval

from spacy_discodep.corpus import read_trees
from spacy_discodep.training.evaluation import evaluate, predict

# The chain of the baseline runs over the EDUs and sentences that `multilingual` finds.
SYSTEMS = {
    "right-branching": ("multilingual", "right-branching"),
    "multilingual": ("multilingual", "hierarchical"),
}
load = cache(load_cached)


def score(treebank: Path, system: str, args: argparse.Namespace) -> dict:
    path = args.output / f"{system}.{treebank.stem}.{args.split}.json"
    if not path.exists():
        name, decoder = SYSTEMS[system]
        nlp = load(name, args.cache, "zh" if treebank.stem == "chinese" else "xx")
        nlp.get_pipe("discourse_parser").decoder = decoder
        srsly.write_json(path, evaluate(predict(nlp, list(read_trees([treebank])))))
    return srsly.read_json(path)


def make_row(scores: dict[str, dict], setting: str) -> list[str]:
    baseline, ours = (scores[system][setting] for system in SYSTEMS)
    cells = [f"{100 * baseline['disc_uas']:.1f}"]
    cells += [cell(ours, "disc_uas"), f"{100 * ours['disc_las']:.1f}", parseval(ours)]
    if setting == "raw_text":
        cells.insert(0, f"{100 * ours['edu_f']:.1f}")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--cache", default="training/vectors")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    results = {
        treebank.stem: {system: score(treebank, system, args) for system in SYSTEMS}
        for treebank in sorted(Path("corpus", "languages", args.split).glob("*.spacy"))
    }
    arcs = "Right-branching | UAS | Fine LAS | Parseval S / N / R / F"
    for setting, heading in ("gold_edus", arcs), ("raw_text", f"Segmentation | {arcs}"):
        print(f"\n| Treebank | {heading} |\n|---|" + "--:|" * (heading.count("|") + 1))
        for name, scores in results.items():
            print(f"| {name} | {' | '.join(make_row(scores, setting))} |")


if __name__ == "__main__":
    main()
