"""Write tables.md and shares.png, from whichever runs are done."""

import argparse
import json
from collections.abc import Iterable
from itertools import product, repeat
from math import log
from pathlib import Path
from statistics import fmean, stdev

from experiments import EPOCH, EXPERIMENTS, SHARES, START, WEIGHTS
from matplotlib.figure import Figure
from options import read_split
from scipy.stats import ttest_1samp

from spacy_discodep.decoding import right_branching
from spacy_discodep.trees.measures import describe

MODELS = {"NCRFAE": "ncrfae", "V-DNDMV": "dmv"}


class Results:
    """The scores of the runs that are done, by their experiment's name."""

    def __init__(self, folder: Path) -> None:
        self.runs: dict[str, list[dict]] = {}
        for path in sorted(folder.glob("runs/*.json")):
            name = path.stem.rpartition(".")[0]
            self.runs.setdefault(name, []).append(json.loads(path.read_text()))

    def get(
        self,
        name: str,
        key: str = "disc_uas",
        split: str = "test",
        decoder: str = "hierarchical",
    ) -> list[float]:
        """Give one figure for each seed of an experiment. Scores are percentages."""
        scale = 100 if key.startswith("disc_") else 1
        runs = self.runs.get(name, [])
        return [scale * run[split][decoder][key] for run in runs]


def spread(values: list[float], digits: int = 1) -> str:
    """Give the mean, and for several values their standard deviation and number."""
    if not values:
        return "not run"
    mean = f"{fmean(values):.{digits}f}"
    if len(values) == 1:
        return mean
    return f"{mean} ± {stdev(values):.{digits}f} ({len(values)})"


def p_value(values: list[float], others: Iterable[float]) -> str:
    """Give the p-value of a two-sided t-test that pairs the values by seed."""
    gains = [value - other for value, other in zip(values, others, strict=False)]
    return f"{ttest_1samp(gains, 0).pvalue:.2g}" if len(set(gains)) > 1 else ""


def table(title: str, header: list[str], rows: Iterable[Iterable[object]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (header, rule, *rows)]
    return "\n".join([f"## {title}", "", *lines, ""])


def right_branching_uas(corpus: str, split: str = "test") -> float:
    """Give the UAS of right-branching trees."""
    return 100 * fmean(
        guess == head
        for tree in read_split(corpus, split)
        for guess, head in zip(
            right_branching(tree.sentences, tree.paragraphs or [0] * len(tree)),
            tree.heads,
            strict=True,
        )
        if head is not None
    )


def no_trees_table(results: Results, folder: Path) -> str:
    chain = right_branching_uas("scidtb")
    rules = 100 * json.loads((folder / "guesses.json").read_text())["test"]

    def row(title: str, paper: str, name: str) -> list[str]:
        return [
            title,
            paper,
            spread(results.get(name)),
            p_value(results.get(name), repeat(chain)),
        ]

    return table(
        "No trees",
        ["Model", "Paper", "UAS", "p, against right-branching"],
        [
            ["Right-branching", "52.5", f"{chain:.1f}", ""],
            row("NCRFAE", "53.3", "ncrfae-0"),
            row("V-DNDMV", "54.4", "dmv-0"),
            row("V-DNDMV, Viterbi EM", "", "dmv-0-viterbi"),
            ["Trees guessed by rule", "", f"{rules:.1f}", ""],
            row("NCRFAE, trained on those", "", "guesses-0"),
        ],
    )


def counted_table(results: Results) -> str:
    rows = [["Paper", "54.6", "53.3"]]
    for title, name in [
        ("Learned, without trees", "ncrfae-0"),
        ("Counted from gold trees", "ncrfae-counted"),
        ("The same, narrow, with a start of 3", "ncrfae-counted-narrow"),
    ]:
        dev, test = results.get(name, split="dev"), results.get(name, split="test")
        rows.append([title, spread(dev), spread(test)])
    return table("NCRFAE's cluster probabilities", ["", "Dev UAS", "Test UAS"], rows)


def epochs_table(results: Results) -> str:
    rows = []
    for title, name in [
        ("NCRFAE", "ncrfae-0"),
        ("NCRFAE, narrow and long", "ncrfae-0-long"),
        ("V-DNDMV", "dmv-0"),
        ("V-DNDMV, Viterbi EM", "dmv-0-viterbi"),
    ]:
        experiment = EXPERIMENTS[name]
        epochs, start_epochs = experiment.steps // EPOCH, experiment.overrides[START]
        in_start = start_epochs * experiment.checkpoints // epochs
        # A curve opens with the score of the first step.
        curves = [run["curve"][1:] for run in results.runs.get(name, [])]
        row = [title, start_epochs, epochs]
        for checkpoints in slice(in_start), slice(in_start, None), slice(-1, None):
            best = [max(curve[checkpoints]) for curve in curves if curve[checkpoints]]
            row.append(spread(best) if best else "")
        rows.append(row)
    header = [
        "Model",
        "Start",
        "Epochs",
        "Best in the start",
        "Best after it",
        "At the end",
    ]
    chain = right_branching_uas("scidtb", "dev")
    return table(
        f"Dev UAS by epoch, where right-branching has {chain:.1f}", header, rows
    )


def weights_table(results: Results) -> str:
    rows = []
    for title, model in MODELS.items():
        for share in SHARES:
            trials = EXPERIMENTS[f"{model}-{share}"].candidates
            cells = [spread(results.get(name, split="dev")) for name in trials]
            rows.append([f"{title}, {share:.0%}", *cells])
    return table("Dev UAS by weight", ["Model", *map(str, WEIGHTS)], rows)


def fu_table(results: Results) -> str:
    keys = "disc_uas", "disc_las", "disc_las_no_root", "disc_relations"
    rows = [
        [title, *(spread(results.get(name, key, split, "mst")) for key in keys)]
        for title, name, split in [
            ("Dev", "fu", "dev"),
            ("Dev, the words side by side", "fu-words", "dev"),
            ("Dev, unpruned vectors", "fu-unpruned", "dev"),
            ("Test", "fu", "test"),
        ]
    ]
    header = ["", "UAS", "LAS", "LAS without the root", "Relations, whatever the head"]
    return table("Fu's LAS", header, rows)


def few_trees_table(results: Results) -> str:
    cases = [
        (f"{title}, {share:.0%}", f"{name}-{share}-only", f"{name}-{share}")
        for title, name in MODELS.items()
        for share in SHARES
    ]
    cases.append(("NCRFAE, 1%, with guessed trees", "ncrfae-0.01-only", "guesses-0.01"))
    rows = []
    for title, *names in cases:
        only, semi = map(results.get, names)
        rows.append([title, spread(only), spread(semi), p_value(semi, only)])
    return table(
        "A share of the trees", ["Model", "Trees only", "Semi-supervised", "p"], rows
    )


def all_trees_table(results: Results) -> str:
    cases = [
        ("NCRFAE", "79.1", "65.0 coarse", "ncrfae-1", "hierarchical"),
        ("NCRFAE, flat Eisner", "78.6", "", "ncrfae-1", "eisner"),
        ("NCRFAE, GloVe", "73.9", "55.5 coarse", "ncrfae-glove", "hierarchical"),
        ("V-DNDMV", "73.4", "", "dmv-1", "hierarchical"),
        ("Fu, Chu-Liu-Edmonds", "72.9", "57.1 fine", "fu", "mst"),
        ("Fu, Eisner", "69.2", "57.3 fine", "fu", "eisner"),
    ]
    keys = "disc_uas", "disc_las", "disc_coarse_las"
    rows = []
    for title, papers_uas, papers_las, name, decoder in cases:
        ours = [spread(results.get(name, key, "test", decoder)) for key in keys]
        rows.append([title, papers_uas, papers_las, *ours])
    header = ["Model", "Paper's UAS", "Paper's LAS", "UAS", "Fine LAS", "Coarse LAS"]
    return table("All the trees", header, rows)


def gum_table(results: Results) -> str:
    rows = [["Right-branching", "43.9", f"{right_branching_uas('gum'):.1f}"]]
    for title, paper, name in [
        ("Nishida and Nakayama, no trees", "41.9", "gum-nishida"),
        ("NCRFAE, no trees", "44.0", "gum-ncrfae-0"),
        ("V-DNDMV, no trees", "44.2", "gum-dmv-0"),
        ("NCRFAE", "70.2", "gum-ncrfae-1"),
        ("V-DNDMV", "63.5", "gum-dmv-1"),
    ]:
        rows.append([title, paper, spread(results.get(name))])
    return table("Long documents", ["Model", "Paper, on RST-DT", "UAS on GUM"], rows)


def shapes_table(results: Results) -> str:
    columns = list(product(["longest_path", "leaf_share"], ["dev", "test"]))
    gold = {split: describe(read_split("scidtb", split)) for split in ("dev", "test")}
    rows = [
        ["Gold, in Fu", "4.474", "4.447", "0.450", "0.455"],
        ["Gold", *(f"{gold[split][key]:.3f}" for key, split in columns)],
        ["Eisner, in Fu", "4.318", "4.303", "0.447", "0.452"],
        ["Chu-Liu-Edmonds, in Fu", "4.415", "4.329", "0.447", "0.457"],
    ]
    for title, decoder in ("Eisner", "eisner"), ("Chu-Liu-Edmonds", "mst"):
        figures = (results.get("fu", key, split, decoder) for key, split in columns)
        rows.append([title, *(spread(values, 3) for values in figures)])
    header = ["Trees", "Path, dev", "Path, test", "Leaves, dev", "Leaves, test"]
    return table("The shape of trees", header, rows)


def clusters_table(results: Results, folder: Path) -> str:
    names = "clusters-10", "clusters-30", "ncrfae-0", "clusters-100"
    sweep = [
        ["Paper", "52.7", "53.9", "54.6", "53.5"],
        ["Dev UAS", *(spread(results.get(name, split="dev")) for name in names)],
    ]
    found = json.loads((folder / "information.json").read_text())
    papers = {"Random": "0.007", "k-means": "0.106", "NICE": "0.096"}
    header = ["Clusters", "Paper", "Both orders", "The same in bits", "Each pair once"]
    information = []
    for name, (both_orders, each_once) in found.items():
        figures = both_orders, both_orders / log(2), each_once
        cells = [f"{figure:.3f}" for figure in figures]
        information.append([name, papers.get(name, ""), *cells])
    sweep_table = table("Clusters", ["Clusters", "10", "30", "50", "100"], sweep)
    return sweep_table + "\n" + table("Mutual information", header, information)


def plot_shares(results: Results, path: Path) -> None:
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for colour, (title, model) in zip(("C0", "C1"), MODELS.items(), strict=True):
        for suffix, style, kind in (
            ("", "o-", "semi-supervised"),
            ("-only", "x--", "trees only"),
        ):
            names = {share: f"{model}-{share}{suffix}" for share in SHARES}
            names[1] = f"{model}-1"
            runs = {share: results.get(name) for share, name in names.items()}
            points = {100 * share: fmean(uas) for share, uas in runs.items() if uas}
            axes.semilogx(
                points.keys(), points.values(), colour + style, label=f"{title}, {kind}"
            )
    axes.set(xlabel="Documents with trees (%)", ylabel="UAS")
    axes.set_xticks([1, 10, 50, 100], ["1", "10", "50", "100"])
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="The folder of the results.")
    folder = parser.parse_args().output
    results = Results(folder)
    tables = [
        no_trees_table(results, folder),
        epochs_table(results),
        counted_table(results),
        few_trees_table(results),
        weights_table(results),
        all_trees_table(results),
        fu_table(results),
        gum_table(results),
        shapes_table(results),
        clusters_table(results, folder),
    ]
    (folder / "tables.md").write_text("\n".join(tables), "utf-8")
    plot_shares(results, folder / "shares.png")
    print(f"Wrote {folder / 'tables.md'}, and the plots beside it.")


if __name__ == "__main__":
    main()
