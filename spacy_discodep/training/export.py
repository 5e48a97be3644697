"""From a trained pipeline to the weights that ship."""

from collections.abc import Iterable
from typing import cast

import torch
from spacy.language import Language

from ..pipeline import weights
from ..pipeline.clusters import fit_centroids
from ..pipeline.convert import tree_to_doc
from ..pipeline.parser import DiscourseParser
from ..pipeline.shipped import Shipped
from ..trees import Tree


def export_parser(
    nlp: Language, name: str, trees: Iterable[Tree], *, n_clusters: int
) -> Shipped:
    """Take a parser's trained weights, and fit clusters to the EDUs of the trees."""
    parser = cast(DiscourseParser, nlp.get_pipe(name))
    parser.load()
    configured = nlp.config.interpolate()["components"][name]["model"]
    architecture = configured or parser.cfg["architecture"]
    shipped = weights.extract(parser.model, architecture, parser.labels)
    # A document with several annotations counts once.
    distinct = {tree.text: tree for tree in trees}.values()
    docs = (tree_to_doc(tree, nlp) for tree in distinct)
    centroids = fit_centroids(docs, parser.encode, n_clusters, seed=0)
    shipped.tensors["centroids"] = torch.from_numpy(centroids)
    return shipped
