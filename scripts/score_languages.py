"""Print the tables of docs/languages.md. Scores on disk are reused."""

import argparse
import warnings
from functools import cache
from pathlib import Path

import srsly
from score_models import cell, load_cached, parseval

from spacy_discodep.corpus import read_trees
from spacy_discodep.training.evaluation import evaluate, predict

# The chain of the baseline runs over the EDUs and sentences that `multilingual` finds.
SYSTEMS = {
    "right-branching": ("multilingual", "right-branching"),
    "general": ("general", "hierarchical"),
    "multilingual": ("multilingual", "hierarchical"),
}
load = cache(load_cached)


def score(treebank: Path, system: str, args: argparse.Namespace) -> dict:
    path = args.output / f"{system}.{treebank.stem}.{args.split}.json"
    if not path.exists():
        name, decoder = SYSTEMS[system]
        # Chinese has spaCy's own tokeniser, so that `general` can cut it at all.
        nlp = load(name, args.cache, "zh" if treebank.stem == "chinese" else "xx")
        nlp.get_pipe("discourse_parser").decoder = decoder
        srsly.write_json(path, evaluate(predict(nlp, list(read_trees([treebank])))))
    return srsly.read_json(path)


def make_row(scores: dict[str, dict], setting: str) -> list[str]:
    baseline, general, ours = (scores[system][setting] for system in SYSTEMS)
    cells = [f"{100 * own['disc_uas']:.1f}" for own in (baseline, general)]
    cells += [cell(ours, "disc_uas"), f"{100 * ours['disc_las']:.1f}", parseval(ours)]
    if setting == "raw_text":
        cells = [f"{100 * own['edu_f']:.1f}" for own in (general, ours)] + cells
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--cache", default="training/vectors")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    warnings.filterwarnings("ignore", "The model .* knows only English")
    results = {
        treebank.stem: {system: score(treebank, system, args) for system in SYSTEMS}
        for treebank in sorted(Path("corpus", "languages", args.split).glob("*.spacy"))
    }
    arcs = "Right-branching | `general` | UAS | Fine LAS | Parseval S / N / R / F"
    segments = "Segmentation, `general` | Segmentation"
    for setting, heading in ("gold_edus", arcs), ("raw_text", f"{segments} | {arcs}"):
        print(f"\n| Treebank | {heading} |\n|---|" + "--:|" * (heading.count("|") + 1))
        for name, scores in results.items():
            print(f"| {name} | {' | '.join(make_row(scores, setting))} |")


if __name__ == "__main__":
    main()
