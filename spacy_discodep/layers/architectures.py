"""The parser's Thinc models: each a tok2vec layer under a torch module.

docs/configs.md describes the architectures and their settings.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import torch
from spacy.tokens import Doc
from thinc.api import ArgsKwargs, Model, torch2xp, xp2torch
from thinc.types import Floats2d

from ..annotation.normalized import NormalizedText
from ..models.base import Parser, ParserInput
from ..models.biaffine import BiaffineParser
from ..models.deep_biaffine import CRFAutoencoder, DeepBiaffineParser
from ..models.dmv import VariationalDMV
from ..models.inference import LEVELS
from .shims import ModuleShim
from .words import WordVectors

Tok2Vec = Model[list[Doc], list[Floats2d]]
# Each document, and what makes its tensors, or None if it has no EDUs.
Batch = list[tuple[NormalizedText, Callable[[WordVectors], ParserInput] | None]]

_ALL_LEVELS = list(LEVELS)


def build_biaffine_parser_v1(
    tok2vec: Tok2Vec,
    width: int = 256,
    depth: int = 2,
    dropout: float = 0.3,
    levels: list[str] = _ALL_LEVELS,
    by_marginals: bool = False,
    temperature: float = 1.0,
) -> Model[Batch, float]:
    """A boundary tagger and a biaffine parser that also reads distances.

    tok2vec: any layer that gives a vector for each token.
    width: the size of an EDU's vector, which the other sizes follow.
    depth: the number of BiLSTM layers over the EDUs.
    dropout: the rate inside this model, which `training.dropout` doesn't reach.
    levels: the units that the hierarchical decoder keeps whole.
    by_marginals: decode for the most right arcs, not for the likeliest tree.
    temperature: calibrates the probabilities, and leaves the tree as it is.
    """
    if temperature <= 0:
        raise ValueError(f"The temperature must be above 0, not {temperature}.")
    return _wrap(
        tok2vec,
        BiaffineParser,
        levels,
        width=width,
        depth=depth,
        dropout=dropout,
        by_marginals=by_marginals,
        temperature=temperature,
    )


def build_deep_biaffine_parser_v1(
    tok2vec: Tok2Vec,
    edu_width: int = 300,
    width: int = 400,
    depth: int = 3,
    arc_width: int = 500,
    relation_width: int = 100,
    dropout: float = 0.33,
    levels: list[str] = _ALL_LEVELS,
) -> Model[Batch, float]:
    """A boundary tagger and the parser of Fu (2022).

    edu_width: the size of an EDU's vector.
    width: the size of the BiLSTM in each direction.
    arc_width, relation_width: the sizes of the two biaffine classifiers.
    """
    return _wrap(
        tok2vec,
        DeepBiaffineParser,
        levels,
        edu_width=edu_width,
        width=width,
        depth=depth,
        arc_width=arc_width,
        relation_width=relation_width,
        dropout=dropout,
    )


def build_crf_autoencoder_v1(
    tok2vec: Tok2Vec,
    n_clusters: int = 50,
    alpha: float = 0.9,
    start_epochs: float = 10,
    edu_width: int = 200,
    width: int = 400,
    depth: int = 1,
    arc_width: int = 500,
    relation_width: int = 200,
    dropout: float = 0.33,
    levels: list[str] = _ALL_LEVELS,
) -> Model[Batch, float]:
    """NCRFAE: the deep biaffine parser, and a decoder that rebuilds the EDUs' clusters.

    n_clusters: that of edu_cluster_tagger.
    alpha: the weight of the loss on known heads. The other heads get 1 - alpha.
    start_epochs: for how long those others are right-branching, not the model's own.
    """
    return _wrap(
        tok2vec,
        CRFAutoencoder,
        levels,
        n_clusters=n_clusters,
        alpha=alpha,
        start_epochs=start_epochs,
        edu_width=edu_width,
        width=width,
        depth=depth,
        arc_width=arc_width,
        relation_width=relation_width,
        dropout=dropout,
    )


def build_variational_dmv_v1(
    tok2vec: Tok2Vec,
    n_clusters: int = 50,
    alpha: float = 0.9,
    start_epochs: float = 10,
    viterbi: bool = False,
    width: int = 200,
    embed_width: int = 20,
    latent_width: int = 32,
    dropout: float = 0.3,
    levels: list[str] = _ALL_LEVELS,
) -> Model[Batch, float]:
    """V-DNDMV: a neural grammar of clusters with valence, under a document vector.

    viterbi: learn from each document's best tree, not from expected counts.
    width: the size of an EDU's vector, and of the rule network.
    embed_width: the size of each of the rule network's embeddings.
    latent_width: the size of the document vector.
    """
    return _wrap(
        tok2vec,
        VariationalDMV,
        levels,
        n_clusters=n_clusters,
        alpha=alpha,
        start_epochs=start_epochs,
        viterbi=viterbi,
        width=width,
        embed_width=embed_width,
        latent_width=latent_width,
        dropout=dropout,
    )


def _wrap(
    tok2vec: Tok2Vec, module: type[Parser], levels: list[str], **settings: Any
) -> Model[Batch, float]:
    """A model whose output is its loss."""
    if unknown := set(levels) - set(LEVELS):
        raise ValueError(f"Unknown levels {sorted(unknown)}: choose from {LEVELS}.")
    if not 0 <= settings.get("alpha", 0) <= 1:
        raise ValueError(f"alpha must be from 0 to 1, not {settings['alpha']}.")
    return Model(
        "discourse_parser",
        _forward,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        attrs={"n_clusters": settings.get("n_clusters", 0)},
        shims=[ModuleShim(partial(module, levels=levels, **settings))],
    )


def _forward(model: Model, batch: Batch, is_train: bool) -> tuple[float, Callable]:
    shim, tok2vec = cast(ModuleShim, model.shims[0]), model.get_ref("tok2vec")
    shim.require_built()
    # A listener must get the whole batch, so documents without EDUs are left out later.
    arrays, backprop_tok2vec = tok2vec([reading.doc for reading, _ in batch], is_train)
    learns = is_train and not tok2vec.attrs.get("frozen")
    tokens = [xp2torch(a, requires_grad=learns, device=shim.device) for a in arrays]
    documents = [
        make(WordVectors.of(reading, vectors))
        for (reading, make), vectors in zip(batch, tokens, strict=True)
        if make is not None
    ]
    loss = torch.zeros(())
    if documents:
        loss, _ = shim(ArgsKwargs((documents,), {}), is_train)

    def backprop(d_loss: float) -> Any:
        if documents:
            (loss * d_loss).backward()
        if not learns:
            return []
        gradients = [torch.zeros_like(t) if t.grad is None else t.grad for t in tokens]
        return backprop_tok2vec([torch2xp(g, ops=model.ops) for g in gradients])

    return loss.item(), backprop
