"""Measure what the clusters of SciDTB's training EDUs say about arcs and relations."""

import argparse
from collections.abc import Callable, Iterable
from itertools import combinations, islice, permutations
from pathlib import Path

import numpy
import torch
from experiments import Experiment
from matplotlib.figure import Figure
from nice import find_states
from options import read_options, read_split, write_result
from run import make_config
from sklearn.cluster import KMeans
from sklearn.metrics import mutual_info_score
from sklearn.preprocessing import normalize, scale
from spacy.training.initialize import init_nlp
from torch import Tensor

from spacy_discodep.annotation.convert import tree_to_doc
from spacy_discodep.models.pooling import pool_ends_and_mean
from spacy_discodep.trees import ROOT, Tree, coarse_relation

# For each document, the cluster of each EDU.
Clusters = list[list[int]]
# Gives pairs of a tree's EDUs, each with whether it counts as an arc.
Pairs = Callable[[Tree], Iterable[tuple[int, int, bool]]]
# The paper's numbers of clusters: for mutual information, and for its heat maps.
N_CLUSTERS = 50
N_PLOTTED_CLUSTERS = 10


def encode(trees: list[Tree], args: argparse.Namespace) -> Tensor:
    """Give a row for each EDU of the trees: its first, last and mean word vector."""
    overrides = {"paths.train": "corpus/scidtb/train.spacy"}
    # The model is only initialised, for the sake of its frozen encoder.
    experiment = Experiment("ncrfae", trees=1, steps=5, overrides=overrides)
    nlp = init_nlp(make_config(experiment, 0, args))
    tagger = nlp.get_pipe("edu_cluster_tagger")
    vectors = []
    for tree in trees:
        [words] = tagger.encode([tree_to_doc(tree, nlp)])
        vectors.append(pool_ends_and_mean(words.vectors, words.overlapping(tree.edus)))
    return torch.cat(vectors)


def k_means(vectors: Tensor | numpy.ndarray, size: int) -> numpy.ndarray:
    return KMeans(min(size, len(vectors)), random_state=0).fit_predict(vectors)


def by_document(trees: list[Tree], clusters: Iterable[int]) -> Clusters:
    rest = iter(clusters)
    return [list(islice(rest, len(tree))) for tree in trees]


def both_orders(tree: Tree) -> Iterable[tuple[int, int, bool]]:
    """Give any two EDUs, and whether the first heads the second."""
    return ((a, b, tree.heads[b] == a) for a, b in permutations(range(len(tree)), 2))


def text_order(tree: Tree) -> Iterable[tuple[int, int, bool]]:
    """Give each pair of EDUs once, and whether either heads the other."""
    pairs = combinations(range(len(tree)), 2)
    return ((a, b, tree.heads[b] == a or tree.heads[a] == b) for a, b in pairs)


def mutual_information(trees: list[Tree], clusters: Clusters, pairs: Pairs) -> float:
    """Give the nats that the clusters of a pair of EDUs say about whether it is an arc."""
    cases = [
        (cluster_of[a] * N_CLUSTERS + cluster_of[b], is_arc)
        for tree, cluster_of in zip(trees, clusters, strict=True)
        for a, b, is_arc in pairs(tree)
    ]
    return mutual_info_score(*zip(*cases, strict=True))


def plot_heat_maps(trees: list[Tree], clusters: Clusters, path: Path) -> None:
    """Plot the clusters of each relation's heads, and those of its dependents."""
    arcs = []
    for tree, cluster_of in zip(trees, clusters, strict=True):
        for edu, relation in enumerate(tree.relations):
            if relation not in (None, ROOT):
                head = tree.heads[edu]
                arcs.append(
                    (coarse_relation(relation), cluster_of[head], cluster_of[edu])
                )
    names = sorted({name for name, _, _ in arcs})
    n_clusters = 1 + max(map(max, clusters))
    counts = numpy.zeros((2, len(names), n_clusters))
    for name, head_cluster, dependent_cluster in arcs:
        counts[0, names.index(name), head_cluster] += 1
        counts[1, names.index(name), dependent_cluster] += 1
    shares = counts / counts.sum(2, keepdims=True)
    figure = Figure(figsize=(9, 4.5), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, table, end in zip(panels, shares, ("head", "dependent"), strict=True):
        image = axes.imshow(
            table, cmap="Blues", vmin=0, vmax=shares.max(), aspect="auto"
        )
        axes.set(title=f"P(cluster of the {end} | relation)", xlabel="Cluster")
        axes.set_xticks(range(table.shape[1]))
        axes.set_yticks(range(len(names)), names)
    figure.colorbar(image, ax=panels)
    figure.savefig(path)


def main() -> None:
    args = read_options(__doc__)
    trees = read_split("scidtb", "train")
    first, last, mean = encode(trees, args).chunk(3, dim=1)
    ends = torch.cat([first, last], dim=1)
    variants = {
        "k-means": ends,
        "k-means, standardised": scale(ends),
        "k-means, unit length": normalize(ends),
        "k-means, first word": first,
        "k-means, mean of the words": mean,
    }
    found = {
        "Random": numpy.random.default_rng(0).integers(N_CLUSTERS, size=len(ends)),
        "NICE": find_states(ends, list(map(len, trees)), N_CLUSTERS, seed=0),
        **{name: k_means(vectors, N_CLUSTERS) for name, vectors in variants.items()},
    }
    figures = {
        name: [
            mutual_information(trees, by_document(trees, clusters), pairs)
            for pairs in (both_orders, text_order)
        ]
        for name, clusters in found.items()
    }
    write_result(args.output / "information.json", figures)
    few = by_document(trees, k_means(ends, N_PLOTTED_CLUSTERS))
    plot_heat_maps(trees, few, args.output / "clusters.png")


if __name__ == "__main__":
    main()
