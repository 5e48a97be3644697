"""Moving weights between a parser's model and a shipped file."""

from collections.abc import Sequence
from typing import Any, cast

import torch
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..layers.encoder import EncoderShim, find_adapted
from ..layers.shims import ModuleShim
from .shipped import Shipped

_PER_LABEL = ("relations.output.weight", "relations.output.bias")


def initialize(
    model: Model, vocab: Vocab, labels: Sequence[str], source: Shipped | None
) -> None:
    """Size a parser's model, and fill it from a shipped one if that is given."""
    tok2vec, shim = model.get_ref("tok2vec"), cast(ModuleShim, model.shims[0])
    sample = [Doc(vocab, words=["A", "sample", "."])]
    tok2vec.initialize(X=sample)
    if source is not None:
        encoder = _encoder(model)
        if encoder.module.base_hash() != source.encoder_hash:
            name = source.architecture["tok2vec"]["name"]
            raise ValueError(
                f"These weights were trained on another copy of {name} than the one at "
                f"{encoder.base.transformer.name_or_path}. Remove that one from the "
                "Hugging Face cache or from DISCODEP_ENCODERS, so that it is downloaded "
                "again, or train a model on it."
            )
        encoder.set_trained(source.part("encoder."))
    width = tok2vec.maybe_get_dim("nO") or tok2vec.predict(sample)[0].shape[1]
    shim.build(n_inputs=width, n_relations=len(labels))
    if source is not None:
        trained, fresh = source.part("parser."), shim.get_trained()
        for name in _PER_LABEL:
            known = dict(zip(source.labels, trained[name], strict=True))
            rows = zip(labels, fresh[name].cpu(), strict=True)
            trained[name] = torch.stack([known.get(label, row) for label, row in rows])
        shim.set_trained(trained)
        model.attrs["centroids"] = source.tensors["centroids"].float().numpy()


def extract(
    model: Model, architecture: dict[str, Any], labels: Sequence[str]
) -> Shipped:
    encoder = _encoder(model)
    tensors = {}
    for prefix, shim in ("encoder.", encoder), ("parser.", model.shims[0]):
        trained = cast(ModuleShim, shim).get_trained()
        tensors.update({prefix + name: weight for name, weight in trained.items()})
    return Shipped(architecture, list(labels), encoder.module.base_hash(), tensors)


def _encoder(model: Model) -> EncoderShim:
    if shim := find_adapted(model.get_ref("tok2vec")):
        return shim
    raise ValueError(
        "Shipped weights need a parser whose tok2vec is "
        "spacy-discodep.AdaptedTransformer.v1. Share any other with `spacy package`."
    )
