"""From a trained pipeline to the weights that ship."""

import random
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from copy import deepcopy
from itertools import accumulate

import torch

from ..annotation.convert import tree_to_doc
from ..pipeline.clusters import fit_centroids
from ..pipeline.parser import DiscourseParser
from ..pretrained import weights
from ..pretrained.shipped import Shipped
from ..trees import Tree
from .calibration import calibrate

# More would hardly move the centroids, and encoding them is most of an export's time.
_EDUS_PER_CLUSTER = 60


def export_parser(
    parser: DiscourseParser,
    trees: Iterable[Tree],
    *,
    n_clusters: int,
    dev: Sequence[Tree] = (),
) -> Shipped:
    """Take a parser's trained weights, and fit clusters to the EDUs of the trees.

    dev: trees that the parser was not trained on, to calibrate its probabilities on.
    """
    parser.load()
    configured = parser.nlp.config.interpolate()["components"][parser.name]["model"]
    architecture = deepcopy(configured or parser.cfg["architecture"])
    # That suited the hardware that it was trained on.
    architecture["tok2vec"].pop("train_dtype", None)
    if dev:
        architecture["temperature"] = calibrate(parser, dev)
    shipped = weights.extract(parser.model, architecture, parser.labels)
    # A document with several annotations counts once.
    distinct = list({tree.text: tree for tree in trees}.values())
    random.Random(0).shuffle(distinct)
    enough = bisect_left(
        [*accumulate(map(len, distinct))], _EDUS_PER_CLUSTER * n_clusters
    )
    docs = (tree_to_doc(tree, parser.nlp) for tree in distinct[: enough + 1])
    centroids = fit_centroids(docs, parser.encode, n_clusters, seed=0)
    shipped.tensors["centroids"] = torch.from_numpy(centroids)
    return shipped
