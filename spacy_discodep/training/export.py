"""From a trained pipeline to the weights that ship."""

import random
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import accumulate

import torch
from spacy.language import Language

from ..annotation.convert import tree_to_doc
from ..pipeline.clusters import fit_centroids
from ..pipeline.parser import DiscourseParser
from ..pretrained import weights
from ..pretrained.file import WeightsFile
from ..trees import Tree
from .calibration import calibrate

# More would hardly move the centroids, and encoding them is most of an export's time.
_EDUS_PER_CLUSTER = 60


def export_parser(
    nlp: Language,
    parser: DiscourseParser,
    trees: Iterable[Tree],
    *,
    n_clusters: int,
    dev: Sequence[Tree] = (),
) -> WeightsFile:
    """Take a parser's trained weights, and fit clusters to the EDUs of the trees.

    dev: trees that the parser was not trained on, to calibrate its probabilities on.
    """
    model = parser.shared.load()
    if model.attrs["n_clusters"] or parser.tok2vec.attrs.get("frozen"):
        raise ValueError(
            "A weights file needs a parser that finds its own EDUs, on "
            "spacy-discodep.AdaptedTransformer.v1. Share any other with `spacy package`."
        )
    weights.encoder_shim(model)  # It refuses any other encoder, before the long work.
    if dev:
        calibrate(nlp, parser, dev)
    file = weights.extract(model, parser.labels, parser.cfg.get("license"))
    # A document with several annotations counts once.
    distinct = list({tree.text: tree for tree in trees}.values())
    random.Random(0).shuffle(distinct)
    totals = list(accumulate(map(len, distinct)))
    enough = bisect_left(totals, _EDUS_PER_CLUSTER * n_clusters)
    docs = (tree_to_doc(tree, nlp) for tree in distinct[: enough + 1])
    centroids = fit_centroids(docs, parser.encode, n_clusters, seed=0)
    file.tensors["centroids"] = torch.from_numpy(centroids)
    return file
