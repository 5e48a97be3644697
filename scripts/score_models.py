"""Print the tables of docs/models.md, and plot calibration. Scores on disk are reused."""

import argparse
from pathlib import Path

import srsly
from spacy.language import Language

from spacy_discodep.corpus import read_trees
from spacy_discodep.corpus.recipe import Recipe
from spacy_discodep.pretrained.names import shipped_names
from spacy_discodep.training.callbacks import make_cache_vectors_v1
from spacy_discodep.training.evaluation import evaluate, predict
from spacy_discodep.view.plots import plot_calibration

MODELS = shipped_names()


def load_cached(name: str, cache: str, lang: str = "en") -> Language:
    nlp = Recipe(name, lang=lang, settings={"precision": "float32"}).load()
    # An encoder that doesn't learn is cached whole, so that one pass serves all runs.
    [shim] = nlp.get_pipe("discourse_parser").tok2vec.shims
    shim.architecture["learn_rate_scale"] = 0
    return make_cache_vectors_v1(cache)(nlp)


def score(name: str, folder: Path, split: str, cache: str) -> dict:
    if not (path := folder / f"{name}.{split}.json").exists():
        corpus = "scidtb" if name.startswith("science") else "gum"
        gold = list(read_trees([Path("corpus", corpus, f"{split}.spacy")]))
        srsly.write_json(path, evaluate(predict(load_cached(name, cache), gold)))
    return srsly.read_json(path)


def percent(value: float | None) -> str:
    return "" if value is None else f"{100 * value:.1f}"


def cell(scores: dict, key: str) -> str:
    if key not in scores.get("intervals", ()):
        return percent(scores.get(key))
    low, high = scores["intervals"][key]
    return f"{100 * scores[key]:.1f} ({100 * low:.1f}–{100 * high:.1f})"


def parseval(scores: dict) -> str:
    values = [scores[f"parseval_{key}"] for key in "snrf"]
    return "" if None in values else " / ".join(f"{100 * v:.1f}" for v in values)


def precision(found: dict) -> str:
    return f"{100 * found['precision']:.0f} ({found['arcs']})" if found["arcs"] else ""


def make_tables(scores: dict) -> dict[str, list[str]]:
    """Each table's heading, and one model's row of it."""
    raw, gold, errors = scores["raw_text"], scores["gold_edus"], scores["errors"]
    calibrations = errors["calibration"], errors["relation_calibration"]
    kinds = "marker", "source", "cue", "arc"
    signals = [raw.get(f"signal_{kind}_f") or None for kind in kinds]
    return {
        "Segmentation F1 | UAS | Fine LAS | Parseval S / N / R / F | Fine F": [
            percent(raw["edu_f"]),
            cell(raw, "disc_uas"),
            percent(raw["disc_las"]),
            parseval(raw),
            percent(raw["parseval_fine"]),
        ],
        "UAS | Fine LAS | Coarse LAS | Parseval F | Root | Inside | Across": [
            *(cell(gold, key) for key in ("disc_uas", "disc_las")),
            *(percent(gold[key]) for key in ("disc_coarse_las", "parseval_f")),
            *(percent(place["uas"]) for place in errors["by_place"].values()),
        ],
        "Markers | Sources | Cues | All, with their arcs": list(map(percent, signals)),
        "ECE, heads | ECE, heads and relations | " + " | ".join(errors["confident"]): [
            *(f"{own['ece']:.3f}" for own in calibrations),
            *map(precision, errors["confident"].values()),
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("--only", nargs="+", default=MODELS)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--cache", default="training/vectors")
    args = parser.parse_args()
    args.output.mkdir(parents=True, exist_ok=True)
    results = {
        name: score(name, args.output, args.split, args.cache) for name in args.only
    }
    tables = {name: make_tables(scores) for name, scores in results.items()}
    for heading in tables[args.only[0]]:
        print(f"\n| Model | {heading} |\n|---|" + "--:|" * (heading.count("|") + 1))
        for name, own in tables.items():
            if any(own[heading]):
                print(f"| `{name}` | {' | '.join(own[heading])} |")
    calibrations = {name: own["errors"]["calibration"] for name, own in results.items()}
    plot_calibration(calibrations).savefig(args.output / "calibration.png", dpi=100)


if __name__ == "__main__":
    main()
