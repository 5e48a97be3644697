"""The parser's Thinc models: each a tok2vec layer under a torch module.

docs/configs.md describes the architectures and their settings.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch

from ..decoding.documents import LEVELS
from ..models.parsers.base import Parser
from ..models.parsers.biaffine import BiaffineParser
from ..models.parsers.deep_biaffine import CRFAutoencoder, DeepBiaffineParser, Pooling
from ..models.parsers.dmv import VariationalDMV
from .encoder import Tok2Vec, find_encoder_shim, predict_tensors
from .inputs import docs_to_encode, normalize
from .options import ReadingOptions
from .shims import ModuleShim
from .words import WordVectors

ParserModel = Model[list[Doc], list[WordVectors]]

_ALL_LEVELS = list(LEVELS)


def build_biaffine_parser_v1(
    tok2vec: Tok2Vec,
    width: int = 256,
    depth: int = 2,
    dropout: float = 0.3,
    levels: list[str] = _ALL_LEVELS,
    by_marginals: bool = False,
    temperature: float = 1.0,
    relation_temperature: float = 1.0,
    span_weight: float = 0.0,
    boundary_lstm: bool = False,
    signals: bool = False,
    links: bool = False,
    odds_power: float = 1.0,
    odds_scale: float = 1.0,
) -> ParserModel:
    """Build a boundary tagger and a biaffine parser that also reads distances."""
    if boundary_lstm and width % 4:
        raise ValueError(f"With boundary_lstm, width must divide by 4. It is {width}.")
    if min(temperature, relation_temperature, odds_power, odds_scale) <= 0:
        raise ValueError("A temperature, odds_power and odds_scale must be above 0.")
    if span_weight < 0:
        raise ValueError(f"span_weight must be 0 or more, not {span_weight}.")
    return _wrap(
        BiaffineParser,
        tok2vec=tok2vec,
        width=width,
        depth=depth,
        dropout=dropout,
        levels=levels,
        by_marginals=by_marginals,
        temperature=temperature,
        relation_temperature=relation_temperature,
        odds_power=odds_power,
        odds_scale=odds_scale,
        span_weight=span_weight,
        boundary_lstm=boundary_lstm,
        signals=signals,
        links=links,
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
    pooling: Pooling = "ends_and_mean",
) -> ParserModel:
    """Build a boundary tagger and the parser of Fu (2022)."""
    return _wrap(
        DeepBiaffineParser,
        tok2vec=tok2vec,
        edu_width=edu_width,
        width=width,
        depth=depth,
        arc_width=arc_width,
        relation_width=relation_width,
        dropout=dropout,
        levels=levels,
        pooling=pooling,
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
    pooling: Pooling = "ends_and_mean",
) -> ParserModel:
    """Build NCRFAE: the deep biaffine parser, and a decoder of the EDUs' clusters."""
    return _wrap(
        CRFAutoencoder,
        tok2vec=tok2vec,
        n_clusters=n_clusters,
        alpha=alpha,
        start_epochs=start_epochs,
        edu_width=edu_width,
        width=width,
        depth=depth,
        arc_width=arc_width,
        relation_width=relation_width,
        dropout=dropout,
        levels=levels,
        pooling=pooling,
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
) -> ParserModel:
    """Build V-DNDMV: a neural grammar of clusters with valence, under a document vector."""
    return _wrap(
        VariationalDMV,
        tok2vec=tok2vec,
        n_clusters=n_clusters,
        alpha=alpha,
        start_epochs=start_epochs,
        viterbi=viterbi,
        width=width,
        embed_width=embed_width,
        latent_width=latent_width,
        dropout=dropout,
        levels=levels,
    )


def _wrap(
    module: type[Parser], tok2vec: Tok2Vec, levels: list[str], **settings: Any
) -> ParserModel:
    """Make a model that gives word vectors, and holds the module that parses them.

    What that module scores depends on the EDUs, so the component runs it. The gradient
    that the model takes back is the module's loss, as a tensor.
    """
    if unknown := set(levels) - set(LEVELS):
        raise ValueError(f"Unknown levels {sorted(unknown)}: choose from {LEVELS}.")
    if not 0 <= settings.get("alpha", 0) <= 1:
        raise ValueError(f"alpha must be from 0 to 1, not {settings['alpha']}.")
    encoder = find_encoder_shim(tok2vec)
    architecture = None
    if encoder is not None:
        architecture = {
            "@architectures": f"spacy-discodep.{module.__name__}.v1",
            "tok2vec": encoder.architecture,
            "levels": list(levels),
            **settings,
        }
    return Model(
        "discourse_parser",
        _forward,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        # Thinc doesn't save the options, which are settings of the component.
        attrs={
            "n_clusters": settings.get("n_clusters", 0),
            "options": ReadingOptions(),
        },
        shims=[ModuleShim(partial(module, levels=levels, **settings), architecture)],
    )


def encode(
    tok2vec: Model, docs: list[Doc], options: ReadingOptions
) -> list[WordVectors]:
    """Give the word vectors that any tok2vec layer predicts."""
    texts = normalize(tok2vec, docs, options)
    if find_encoder_shim(tok2vec):
        tensors = predict_tensors(tok2vec, texts, options.precision)
    else:
        # A worker thread's Thinc doesn't know the device, and MPS's arrays are NumPy's.
        device = "mps" if tok2vec.ops.name == "mps" else None
        arrays = tok2vec.predict(docs_to_encode(tok2vec, docs, texts)) if docs else []
        tensors = [torch.as_tensor(array, device=device) for array in arrays]
    return list(map(WordVectors.of, texts, tensors))


def _forward(
    model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[WordVectors], Callable]:
    shim, tok2vec = cast(ModuleShim, model.shims[0]), model.get_ref("tok2vec")
    shim.require_built()
    options = model.attrs["options"]
    if not is_train:
        return encode(tok2vec, docs, options), lambda loss: []
    texts = normalize(tok2vec, docs, options)
    copies = docs_to_encode(tok2vec, docs, texts)
    arrays, backprop_tok2vec = tok2vec.begin_update(copies)
    encoder = find_encoder_shim(tok2vec)
    learns = encoder is None or encoder.learns
    tokens = [xp2torch(a, requires_grad=learns, device=shim.device) for a in arrays]

    def backprop(loss: torch.Tensor) -> Any:
        if loss.requires_grad:
            loss.backward()
        if not learns:
            return []
        # A listener waits for a gradient, even where a batch had nothing to learn.
        gradients = [torch.zeros_like(t) if t.grad is None else t.grad for t in tokens]
        return backprop_tok2vec([torch2xp(g, ops=model.ops) for g in gradients])

    return list(map(WordVectors.of, texts, tokens)), backprop
