"""Moving weights between a parser's Thinc model and a weights file."""

import hashlib
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import cast

import torch
from spacy.tokens import Doc
from thinc.api import Model
from torch import Tensor

from ..layers.encoder import EncoderShim, find_encoder_shim
from ..layers.shims import ModuleShim, skip_random_init
from ..models.encoders.adapters import match_ranks
from .file import WeightsFile
from .names import DEFAULT_ENCODER

# The parts of a parser that a config may add to the weights that it starts from, or drop.
_OPTIONAL_PARTS = ("spans.", "signals.", "links.", "boundaries.lstm.")
# What a relation's logit is lowered by, so that it wins nowhere until it is trained.
_HANDICAP = 10


def parser_shim(model: Model) -> ModuleShim:
    """Give the shim that holds the parser's torch module."""
    return cast(ModuleShim, model.shims[0])


def encoder_shim(model: Model) -> EncoderShim:
    """Give the shim that holds the parser's transformer. Raises ValueError without one."""
    if shim := find_encoder_shim(model.get_ref("tok2vec")):
        return shim
    raise ValueError(
        "A weights file needs a parser whose tok2vec is "
        "spacy-discodep.AdaptedTransformer.v1. Share any other with `spacy package`."
    )


def initialize(model: Model, labels: Sequence[str], sample: list[Doc]) -> None:
    """Give a parser's model its sizes and random weights."""
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=sample)
    width = tok2vec.maybe_get_dim("nO") or tok2vec.predict(sample[:1])[0].shape[1]
    parser_shim(model).build(n_inputs=width, n_relations=len(labels))


def fill(
    model: Model,
    labels: Sequence[str],
    file: WeightsFile,
    *,
    to_train: bool = False,
) -> None:
    """Give a parser's model the weights of a file.

    labels: the model's relations, which may differ from the file's.
    to_train: whether the model may also differ from the file in its adapters, and in
        having span scores, signals, links or a boundary BiLSTM.
    """
    encoder, parser = encoder_shim(model), parser_shim(model)
    _build_encoder(encoder, file)
    initialize(model, labels, [])
    adapters = file.part("encoder.")
    weights = _relabel(parser, file.part("parser."), file.labels, labels)
    if to_train:
        adapters = match_ranks(adapters, _under("transformer.", encoder.get_trained()))
        weights = _match_optional_parts(weights, parser.get_trained())
    encoder.set_trained(adapters)
    parser.set_trained(weights)
    if "centroids" in file.tensors:
        model.attrs["centroids"] = file.tensors["centroids"].numpy()


def resize(model: Model, old_labels: Sequence[str], new_labels: Sequence[str]) -> None:
    """Rebuild a parser for another list of relations, keeping what it has learned."""
    parser = parser_shim(model)
    epochs = parser.module.epochs
    weights = _relabel(parser, parser.get_trained(), old_labels, new_labels)
    with skip_random_init():
        parser.build(**{**parser.cfg, "n_relations": len(new_labels)})
    parser.set_trained(weights)
    parser.module.epochs = epochs


def handicap_relations(model: Model, is_handicapped: Sequence[bool]) -> None:
    """Put some relations far behind the others, in a parser that has a bias for each."""
    bias = parser_shim(model).get_trained().get("relations.output.bias")
    if bias is not None:
        bias[torch.tensor(is_handicapped, device=bias.device)] -= _HANDICAP


def extract(model: Model, labels: Sequence[str], license: str | None) -> WeightsFile:
    """Make a weights file of a parser's model, with its centroids if it has any."""
    encoder = encoder_shim(model)
    architecture = deepcopy(parser_shim(model).architecture)
    assert architecture is not None
    settings = architecture["tok2vec"]
    settings["revision"] = encoder.base.revision or settings["revision"]
    settings["save_encoder"] = True
    if "train_dtype" in settings:
        # The type that it was trained in suited that machine, and may not suit the next.
        settings["train_dtype"] = "auto"
    tensors = trained_tensors(model)
    if (centroids := model.attrs.get("centroids")) is not None:
        tensors["centroids"] = torch.tensor(centroids)
    return WeightsFile(
        architecture, list(labels), *encoder.hashes(), license, tensors, encoder.base
    )


def trained_tensors(model: Model) -> dict[str, Tensor]:
    """Copy the weights that training sets, under the names that a weights file uses."""
    encoder = find_encoder_shim(model.get_ref("tok2vec"))
    tensors = join_parts(
        encoder=encoder.get_trained() if encoder else {},
        parser=parser_shim(model).get_trained(),
    )
    return {name: tensor.to("cpu", copy=True) for name, tensor in tensors.items()}


def join_parts(
    *, encoder: Mapping[str, Tensor], parser: Mapping[str, Tensor]
) -> dict[str, Tensor]:
    """Put the encoder's and the parser's tensors together, each under its prefix."""
    tensors = {f"encoder.{name}": tensor for name, tensor in encoder.items()}
    return tensors | {f"parser.{name}": tensor for name, tensor in parser.items()}


def digest(tensors: Mapping[str, Tensor]) -> str:
    """Hash a model's trained tensors, which tells one trained model from another."""
    sha256 = hashlib.sha256()
    for name in sorted(tensors):
        sha256.update(tensors[name].contiguous().numpy().data)
    return sha256.hexdigest()


def _build_encoder(encoder: EncoderShim, file: WeightsFile) -> None:
    """Build on the encoder that the file holds, or else check the one that it names."""
    if file.base is None:
        encoder.build_on()
        encoder.check_hashes(file.encoder_hash, file.setup_hash)
        return
    configured = encoder.architecture["name"]
    embedded = file.architecture["tok2vec"]["name"]
    if Path(configured).name not in (Path(embedded).name, DEFAULT_ENCODER):
        raise ValueError(
            f"These weights hold their own encoder, made from {embedded}, but the config "
            f"names {configured}. Change that name, or start from no weights."
        )
    encoder.build_on(file.base)


def _relabel(
    parser: ModuleShim,
    weights: Mapping[str, Tensor],
    old_labels: Sequence[str],
    new_labels: Sequence[str],
) -> dict[str, Tensor]:
    """Give a parser's weights with their rows rearranged for another list of relations.

    A new relation gets the mean of the old ones, so it wins nowhere until it is trained.
    """
    relabelled = dict(weights)
    for name in weights.keys() & set(parser.module.per_relation):
        rows = weights[name].unflatten(0, (len(old_labels), -1))
        known = dict(zip(old_labels, rows, strict=True))
        mean = rows.mean(0)
        relabelled[name] = torch.cat([known.get(label, mean) for label in new_labels])
    return relabelled


def _match_optional_parts(
    weights: Mapping[str, Tensor], random_weights: Mapping[str, Tensor]
) -> dict[str, Tensor]:
    """Give `weights` with just the optional parts that a newly built parser has.

    random_weights: those of that parser, which fill any part that `weights` lacks.
    """
    matched = dict(weights)
    for part in _OPTIONAL_PARTS:
        if random_part := _under(part, random_weights):
            matched = random_part | matched
        else:
            for name in _under(part, weights):
                del matched[name]
    return matched


def _under(prefix: str, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: weight for name, weight in weights.items() if name.startswith(prefix)}
