"""The runs that reproduce Zhang et al. (2021) and Fu (2022)."""

from dataclasses import dataclass, field, replace
from typing import Any

MODEL = "components.discourse_parser.model"
START = f"{MODEL}.start_epochs"
CLUSTERS = "initialize.components.edu_cluster_tagger.n_clusters"
SHARES = (0.01, 0.1, 0.5)
CLUSTER_COUNTS = (10, 30, 50, 100)


@dataclass
class Experiment:
    """A config of configs/, and what it is trained on.

    trees: the share of the training documents whose trees are seen.
    others: what is seen of the rest: their "edus", their "guesses" by rule, or "nothing".
    mixed: the share of an epoch that the trees are repeated to fill.
    checkpoints: how many of them the dev set chooses from.
    decoders: those to score the model with.
    """

    config: str
    trees: float
    steps: int
    others: str = "edus"
    mixed: float = 0.2
    checkpoints: int = 5
    seeds: int = 3
    corpus: str = "scidtb"
    decoders: tuple[str, ...] = ("hierarchical",)
    overrides: dict[str, Any] = field(default_factory=dict)


NCRFAE = Experiment("ncrfae", 0, 150, seeds=5, overrides={START: 3})
DMV = Experiment("dmv", 0, 100, seeds=5, overrides={START: 1})
GUM = {"corpus": "gum", "seeds": 1}

EXPERIMENTS = {
    "ncrfae-0": NCRFAE,
    "dmv-0": DMV,
    "dmv-0-viterbi": replace(DMV, overrides={START: 1, f"{MODEL}.viterbi": True}),
    "guesses-0": Experiment("ncrfae", 0, 150, "guesses", seeds=5),
    "guesses-0.01": Experiment("ncrfae", 0.01, 150, "guesses"),
    "ncrfae-1": Experiment("ncrfae", 1, 400, decoders=("hierarchical", "eisner")),
    "dmv-1": Experiment("dmv", 1, 240),
    "ncrfae-glove": Experiment("ncrfae-vectors", 1, 450),
    "fu": Experiment("fu", 1, 600, decoders=("mst", "eisner")),
    "gum-ncrfae-0": replace(NCRFAE, steps=200, **GUM, overrides={START: 2}),
    "gum-dmv-0": replace(DMV, steps=150, **GUM),
    "gum-ncrfae-1": Experiment("ncrfae", 1, 500, **GUM),
    "gum-dmv-1": Experiment("dmv", 1, 400, **GUM),
}
for share, steps in zip(SHARES, (75, 100, 140), strict=True):
    for model in ("ncrfae", "dmv"):
        EXPERIMENTS[f"{model}-{share}-only"] = Experiment(
            model, share, steps, "nothing"
        )
        # Twice the steps, since at most half of each batch has trees.
        EXPERIMENTS[f"{model}-{share}"] = Experiment(
            model,
            share,
            2 * steps,
            mixed=0.2 if share < 0.1 else 0.5,
            overrides={START: 0, f"{MODEL}.alpha": 0.99},
        )
for count in CLUSTER_COUNTS:
    if count != 50:
        overrides = NCRFAE.overrides | {CLUSTERS: count}
        EXPERIMENTS[f"clusters-{count}"] = replace(NCRFAE, seeds=3, overrides=overrides)
