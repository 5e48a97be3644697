"""The runs that reproduce Zhang et al. (2021) and Fu (2022).

In an experiment's name, the number is the share of the training documents that have trees.
"""

from dataclasses import dataclass, field, replace
from typing import Literal

MODEL = "components.discourse_parser.model"
START = f"{MODEL}.start_epochs"
CLUSTERS = "initialize.components.edu_cluster_tagger.n_clusters"
RATE = "training.optimizer.learn_rate"
# The steps of about one pass over SciDTB's distinct abstracts.
EPOCH = 27
# The shares of documents with trees in semi-supervised runs, and the steps for each.
SHARES = {0.01: 60, 0.1: 100, 0.5: 150}
# The weights to try for the loss on documents without trees, relative to the others'.
WEIGHTS = (0.0001, 0.001, 0.01, 0.1)

Overrides = dict[str, object]


@dataclass
class Experiment:
    """A config of configs/, what it is trained on, and how it is scored."""

    config: str
    # The share of the training documents whose trees are seen.
    trees: float
    steps: int
    # What is seen of the other documents: their EDUs, trees guessed by rule, or nothing.
    others: Literal["edus", "guesses", "nothing"] = "edus"
    # The share of an epoch that the trees are repeated to fill.
    mixed: float = 0.2
    # How many checkpoints the dev set chooses from.
    checkpoints: int = 5
    seeds: int = 2
    corpus: str = "scidtb"
    # The model is scored with each of these.
    decoders: tuple[str, ...] = ("hierarchical",)
    overrides: Overrides = field(default_factory=dict)
    scores_test: bool = True
    # Other experiments, of which the best on dev gives this one its overrides.
    candidates: tuple[str, ...] = ()
    # Whether NCRFAE's cluster probabilities are counted from all the gold training trees,
    # and then kept fixed. Such a run is not unsupervised.
    gold_counts: bool = False


def vary(experiment: Experiment, overrides: Overrides, **fields: object) -> Experiment:
    """Give a copy with more overrides, and with other values for some fields."""
    return replace(experiment, overrides=experiment.overrides | overrides, **fields)


def trial(experiment: Experiment, overrides: Overrides) -> Experiment:
    """Give a copy with more overrides, which has one seed and is scored only on dev."""
    return vary(experiment, overrides, seeds=1, scores_test=False)


def without_trees(
    config: str, overrides: Overrides, *, epochs: int, checkpoints: int
) -> Experiment:
    """Give an unsupervised experiment, with a steady rate and the paper's start of 10."""
    steps = epochs * EPOCH
    steady = {"training.max_steps": steps, f"{RATE}.total_steps": 10**9}
    return Experiment(
        config,
        trees=0,
        steps=steps,
        checkpoints=checkpoints,
        seeds=5,
        overrides={START: 10} | steady | overrides,
    )


def on_gum(
    config: str, *, trees: float, steps: int, start: int | None = None
) -> Experiment:
    overrides = {} if start is None else {START: start}
    return Experiment(config, trees, steps, corpus="gum", seeds=1, overrides=overrides)


def semi_supervised(config: str, overrides: Overrides) -> dict[str, Experiment]:
    """Give, for each share: a run on its trees alone, and one with the other documents too.

    The second takes the best of WEIGHTS, each of which gets a trial.
    """
    experiments = {}
    for share, steps in SHARES.items():
        name = f"{config}-{share}"
        trees_only = Experiment(
            config,
            share,
            steps,
            "nothing",
            checkpoints=2,
            seeds=10,
            overrides=overrides,
        )
        mixed = 0.2 if share < 0.1 else 0.5
        with_others = vary(trees_only, {START: 0}, others="edus", mixed=mixed)
        trials = {
            f"{name}-weight-{weight}": trial(
                with_others, {f"{MODEL}.alpha": 1 / (1 + weight)}
            )
            for weight in WEIGHTS
        }
        experiments |= trials
        experiments[f"{name}-only"] = trees_only
        experiments[name] = replace(with_others, candidates=tuple(trials))
    return experiments


# Zhang et al. represent an EDU by its first and last words.
ENDS = {f"{MODEL}.pooling": "ends"}
# The rest of the paper's Table 6 is in the configs.
TABLE_6 = ENDS | {
    # Any more would shrink the loss beside the L2 penalty.
    f"{MODEL}.alpha": 0.0,
    "training.optimizer.L2_is_weight_decay": False,
}
# The settings of the authors' code, where they are not those of the table.
NARROW = {
    f"{MODEL}.width": 100,
    f"{MODEL}.arc_width": 100,
    f"{RATE}.initial_rate": 0.001,
    START: 3,
}
NCRFAE = without_trees("ncrfae", TABLE_6, epochs=20, checkpoints=20)
LONG_NCRFAE = without_trees("ncrfae", TABLE_6, epochs=90, checkpoints=18)
DMV = without_trees("dmv", {f"{RATE}.initial_rate": 0.001}, epochs=14, checkpoints=14)
FU = Experiment("fu", trees=1, steps=600, decoders=("mst", "eisner"))

EXPERIMENTS = {
    "ncrfae-0": NCRFAE,
    "ncrfae-counted": replace(NCRFAE, gold_counts=True),
    "ncrfae-counted-narrow": vary(NCRFAE, NARROW, gold_counts=True),
    "ncrfae-0-long": trial(LONG_NCRFAE, NARROW),
    "dmv-0": DMV,
    "dmv-0-viterbi": vary(DMV, {f"{MODEL}.viterbi": True}),
    "guesses-0": Experiment("ncrfae", trees=0, steps=150, others="guesses", seeds=5),
    "fu": FU,
    "fu-words": trial(FU, {f"{MODEL}.pooling": "words"}),
    "fu-unpruned": trial(FU, {"paths.vectors": "en_core_web_lg"}),
    "ncrfae-1": Experiment(
        "ncrfae", trees=1, steps=400, decoders=("hierarchical", "eisner")
    ),
    "dmv-1": Experiment("dmv", trees=1, steps=240),
    "ncrfae-glove": Experiment("ncrfae-vectors", trees=1, steps=450),
    "gum-ncrfae-0": on_gum("ncrfae", trees=0, steps=200, start=2),
    "gum-dmv-0": on_gum("dmv", trees=0, steps=150, start=1),
    "gum-ncrfae-1": on_gum("ncrfae", trees=1, steps=500),
    "gum-dmv-1": on_gum("dmv", trees=1, steps=400),
    "clusters-10": trial(NCRFAE, {CLUSTERS: 10}),
    "clusters-30": trial(NCRFAE, {CLUSTERS: 30}),
    "clusters-100": trial(NCRFAE, {CLUSTERS: 100}),
    **semi_supervised("ncrfae", ENDS),
    **semi_supervised("dmv", {}),
}
EXPERIMENTS["guesses-0.01"] = replace(
    EXPERIMENTS["ncrfae-0.01-only"], others="guesses", steps=150, seeds=3
)
