"""What the clusters of SciDTB's training EDUs say about arcs and relations."""

import argparse
import json
from itertools import permutations
from pathlib import Path

import numpy
from experiments import Experiment
from matplotlib.figure import Figure
from run import add_encoder_options, make_config, read_split
from sklearn.metrics import mutual_info_score
from spacy.training.initialize import init_nlp

from spacy_discodep.annotation.convert import tree_to_doc
from spacy_discodep.trees import ROOT, Tree, coarse_relation

Clusters = list[list[int]]


def tag(trees: list[Tree], n_clusters: int, args: argparse.Namespace) -> Clusters:
    overrides = {
        "paths.train": "corpus/scidtb/train.spacy",
        "initialize.components.edu_cluster_tagger.n_clusters": n_clusters,
    }
    nlp = init_nlp(
        make_config(Experiment("ncrfae", 1, 5, overrides=overrides), 0, args)
    )
    docs = (tree_to_doc(tree, nlp) for tree in trees)
    return [d._.edu_clusters for d in nlp.pipe(docs, disable=["discourse_parser"])]


def mutual_information(trees: list[Tree], clusters: Clusters) -> float:
    """In nats, between the clusters of two EDUs and whether the first heads the second."""
    pairs, is_arc = [], []
    for tree, own in zip(trees, clusters, strict=True):
        for head, dependent in permutations(range(len(tree)), 2):
            pairs.append(f"{own[head]} {own[dependent]}")
            is_arc.append(tree.heads[dependent] == head)
    return mutual_info_score(pairs, is_arc)


def plot_heat_maps(trees: list[Tree], clusters: Clusters, path: Path) -> None:
    arcs = [
        (coarse_relation(relation), own[head], own[edu])
        for tree, own in zip(trees, clusters, strict=True)
        for edu, (head, relation) in enumerate(
            zip(tree.heads, tree.relations, strict=True)
        )
        if relation not in (None, ROOT)
    ]
    names = sorted({name for name, _, _ in arcs})
    counts = numpy.zeros((2, len(names), 1 + max(map(max, clusters))))
    for name, *ends in arcs:
        counts[[0, 1], names.index(name), ends] += 1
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
    parser = argparse.ArgumentParser(description=__doc__)
    add_encoder_options(parser)
    args, _ = parser.parse_known_args()
    trees = read_split("scidtb", "train")
    generator = numpy.random.default_rng(0)
    at_random = [generator.integers(50, size=len(tree)).tolist() for tree in trees]
    figures = {
        "Random": mutual_information(trees, at_random),
        "k-means": mutual_information(trees, tag(trees, 50, args)),
    }
    (args.output / "information.json").write_text(json.dumps(figures))
    plot_heat_maps(trees, tag(trees, 10, args), args.output / "clusters.png")


if __name__ == "__main__":
    main()
