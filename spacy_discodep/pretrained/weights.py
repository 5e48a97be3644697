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
from ..layers.shims import ModuleShim
from ..models.encoders.adapters import match_ranks
from .file import WeightsFile


def parser_shim(model: Model) -> ModuleShim:
    return cast(ModuleShim, model.shims[0])


def initialize(model: Model, labels: Sequence[str], sample: list[Doc]) -> None:
    """Give a parser's model its sizes and random weights."""
    tok2vec = model.get_ref("tok2vec")
    tok2vec.initialize(X=sample)
    width = tok2vec.maybe_get_dim("nO") or tok2vec.predict(sample[:1])[0].shape[1]
    parser_shim(model).build(n_inputs=width, n_relations=len(labels))


def fill(
    model: Model,
    labels: Sequence[str],
    source: WeightsFile,
    *,
    to_train: bool = False,
) -> None:
    """Give a parser's model the weights of a file.

    to_train: whether the model may have adapters that the file lacks, and may differ
        from it in their rank, and in having span scores, signals, links or a boundary
        BiLSTM.
    """
    encoder = encoder_shim(model)
    ours, theirs = encoder.architecture["name"], source.architecture["tok2vec"]["name"]
    if source.base is not None and Path(ours).name != Path(theirs).name:
        raise ValueError(
            f"These weights hold their own encoder, made from {theirs}, but the config "
            f"names {ours}. Change that name, or start from no weights."
        )
    encoder.build_on(source.base)
    if source.base is None:
        encoder.check_hashes(source.encoder_hash, source.setup_hash)
    initialize(model, labels, [])
    parser, weights = parser_shim(model), source.part("parser.")
    weights |= relabel(parser, weights, source.labels, labels)
    adapters = source.part("encoder.")
    if to_train:
        adapters = match_ranks(adapters, _under("transformer.", encoder.get_trained()))
        for part in ("spans.", "signals.", "links.", "boundaries.lstm."):
            if fresh := _under(part, parser.get_trained()):
                weights = fresh | weights
            else:
                weights = {k: v for k, v in weights.items() if not k.startswith(part)}
    encoder.set_trained(adapters)
    parser.set_trained(weights)
    if "centroids" in source.tensors:
        model.attrs["centroids"] = source.tensors["centroids"].numpy()


def relabel(
    parser: ModuleShim,
    weights: Mapping[str, Tensor],
    old: Sequence[str],
    new: Sequence[str],
) -> dict[str, Tensor]:
    """The weights that belong to relations, for another list of them.

    A new relation gets the mean of the old ones, so it wins nowhere until it is trained.
    """
    found = {}
    for name in filter(weights.__contains__, parser.module.per_relation):
        rows = weights[name].unflatten(0, (len(old), -1))
        known, mean = dict(zip(old, rows, strict=True)), rows.mean(0)
        found[name] = torch.cat([known.get(label, mean) for label in new])
    return found


def discourage(model: Model, flags: Sequence[bool]) -> None:
    """Put some relations far behind the others, in a parser that has a bias for each."""
    for name, bias in parser_shim(model).get_trained().items():
        if name == "relations.output.bias":
            bias -= 10 * bias.new_tensor(flags)


def extract(model: Model, labels: Sequence[str], license: str | None) -> WeightsFile:
    encoder = encoder_shim(model)
    architecture = deepcopy(parser_shim(model).architecture)
    assert architecture is not None
    settings = architecture["tok2vec"]
    settings["revision"] = encoder.base.revision or settings["revision"]
    settings["save_encoder"] = True
    if "train_dtype" in settings:
        # The one that it was trained with suited that machine.
        settings["train_dtype"] = "auto"
    tensors = trained_tensors(model)
    if (centroids := model.attrs.get("centroids")) is not None:
        tensors["centroids"] = torch.tensor(centroids)
    return WeightsFile(
        architecture, list(labels), *encoder.hashes(), license, tensors, encoder.base
    )


def trained_tensors(model: Model) -> dict[str, Tensor]:
    encoder = find_encoder_shim(model.get_ref("tok2vec"))
    shims = {"encoder.": encoder, "parser.": parser_shim(model)}
    return {
        prefix + name: weight.to("cpu", copy=True)
        for prefix, shim in shims.items()
        for name, weight in (shim.get_trained() if shim else {}).items()
    }


def digest(model: Model) -> str:
    """What tells one trained model from another."""
    parts = hashlib.sha256()
    for _, tensor in sorted(trained_tensors(model).items()):
        parts.update(tensor.contiguous().numpy().data)
    return parts.hexdigest()


def _under(prefix: str, weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: weight for name, weight in weights.items() if name.startswith(prefix)}


def encoder_shim(model: Model) -> EncoderShim:
    if shim := find_encoder_shim(model.get_ref("tok2vec")):
        return shim
    raise ValueError(
        "A weights file needs a parser whose tok2vec is "
        "spacy-discodep.AdaptedTransformer.v1. Share any other with `spacy package`."
    )
