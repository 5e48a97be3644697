"""The runs that reproduce Zhang et al. (2021) and Fu (2022)."""

from dataclasses import dataclass, field, replace
from typing import Any

MODEL = "components.discourse_parser.model"
START = f"{MODEL}.start_epochs"
CLUSTERS = "initialize.components.edu_cluster_tagger.n_clusters"
RATE = "training.optimizer.learn_rate"
# The steps of about one pass over SciDTB's distinct abstracts.
EPOCH = 27
SHARES = (0.01, 0.1, 0.5)
# Of the loss on documents without trees, as a multiple of that on the others.
WEIGHTS = (0.0001, 0.001, 0.01, 0.1)


@dataclass
class Experiment:
    """A config of configs/, and what it is trained on.

    trees: the share of the training documents whose trees are seen.
    others: what is seen of the rest: their "edus", their "guesses" by rule, or "nothing".
    mixed: the share of an epoch that the trees are repeated to fill.
    checkpoints: how many of them the dev set chooses from.
    decoders: those to score the model with.
    final: whether it is scored on test too.
    candidates: experiments, of which the best on dev gives this one its overrides.
    counted: whether NCRFAE's cluster probabilities are counted from all the gold
        training trees, and then kept fixed. Such a run is not unsupervised.
    """

    config: str
    trees: float
    steps: int
    others: str = "edus"
    mixed: float = 0.2
    checkpoints: int = 5
    seeds: int = 2
    corpus: str = "scidtb"
    decoders: tuple[str, ...] = ("hierarchical",)
    overrides: dict[str, Any] = field(default_factory=dict)
    final: bool = True
    candidates: tuple[str, ...] = ()
    counted: bool = False


def vary(
    experiment: Experiment, overrides: dict[str, Any], **fields: Any
) -> Experiment:
    return replace(experiment, overrides=experiment.overrides | overrides, **fields)


def ablate(experiment: Experiment, overrides: dict[str, Any]) -> Experiment:
    return vary(experiment, overrides, seeds=1, final=False)


def without_trees(
    config: str, epochs: int, checkpoints: int, overrides: dict[str, Any]
) -> Experiment:
    """At a steady rate, and with the paper's start unless the overrides have another."""
    steps = epochs * EPOCH
    steady = {"training.max_steps": steps, f"{RATE}.total_steps": 10**9}
    overrides = {START: 10} | steady | overrides
    return Experiment(
        config, 0, steps, checkpoints=checkpoints, seeds=5, overrides=overrides
    )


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
}
NCRFAE = without_trees("ncrfae", 20, 20, TABLE_6)
DMV = without_trees("dmv", 14, 14, {f"{RATE}.initial_rate": 0.001})
FU = Experiment("fu", 1, 600, decoders=("mst", "eisner"))
GUM = {"corpus": "gum", "seeds": 1}

EXPERIMENTS = {
    "ncrfae-0": NCRFAE,
    "ncrfae-counted": replace(NCRFAE, counted=True),
    "ncrfae-counted-narrow": vary(NCRFAE, NARROW | {START: 3}, counted=True),
    "ncrfae-0-long": ablate(
        without_trees("ncrfae", 90, 18, TABLE_6), NARROW | {START: 3}
    ),
    "dmv-0": DMV,
    "dmv-0-viterbi": vary(DMV, {f"{MODEL}.viterbi": True}),
    "guesses-0": Experiment("ncrfae", 0, 150, "guesses", seeds=5),
    "fu": FU,
    "fu-words": ablate(FU, {f"{MODEL}.pooling": "words"}),
    "fu-unpruned": ablate(FU, {"paths.vectors": "en_core_web_lg"}),
    "ncrfae-1": Experiment("ncrfae", 1, 400, decoders=("hierarchical", "eisner")),
    "dmv-1": Experiment("dmv", 1, 240),
    "ncrfae-glove": Experiment("ncrfae-vectors", 1, 450),
    "gum-ncrfae-0": Experiment("ncrfae", 0, 200, **GUM, overrides={START: 2}),
    "gum-dmv-0": Experiment("dmv", 0, 150, **GUM, overrides={START: 1}),
    "gum-ncrfae-1": Experiment("ncrfae", 1, 500, **GUM),
    "gum-dmv-1": Experiment("dmv", 1, 400, **GUM),
}
for count in 10, 30, 100:
    EXPERIMENTS[f"clusters-{count}"] = ablate(NCRFAE, {CLUSTERS: count})
for model, own in ("ncrfae", ENDS), ("dmv", {}):
    for share, steps in zip(SHARES, (60, 100, 150), strict=True):
        name = f"{model}-{share}"
        only = Experiment(
            model, share, steps, "nothing", checkpoints=2, seeds=10, overrides=own
        )
        semi = vary(only, {START: 0}, others="edus", mixed=0.2 if share < 0.1 else 0.5)
        candidates = {
            f"{name}-weight-{weight}": ablate(
                semi, {f"{MODEL}.alpha": 1 / (1 + weight)}
            )
            for weight in WEIGHTS
        }
        EXPERIMENTS |= candidates
        EXPERIMENTS[f"{name}-only"] = only
        EXPERIMENTS[name] = replace(semi, candidates=tuple(candidates))
EXPERIMENTS["guesses-0.01"] = replace(
    EXPERIMENTS["ncrfae-0.01-only"], others="guesses", steps=150, seeds=3
)
