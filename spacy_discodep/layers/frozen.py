"""A tok2vec layer: a transformer that is not trained, so its vectors can be kept."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Literal, cast

import numpy
from spacy.tokens import Doc
from thinc.api import ArgsKwargs, Model, torch2xp
from thinc.types import Floats2d

from .encoder import EncoderShim, initialize_encoder
from .hub import load_encoder
from .pieces import cut_pieces


def build_frozen_transformer_v1(
    name: str,
    window: int = 256,
    by_sentence: bool = True,
    dtype: Literal["float32", "bfloat16"] = "float32",
    save_encoder: bool = True,
) -> Model[list[Doc], list[Floats2d]]:
    """The last layer of a BERT-like encoder.

    name: the encoder's name on the Hugging Face hub, or its folder.
    window: the most word pieces that the encoder sees at once.
    by_sentence: whether it sees one sentence at a time, going by the punctuation.
    dtype: bfloat16 is faster on hardware that has it, and slower elsewhere.
    save_encoder: whether a saved pipeline holds the encoder, or loads it by name.
    """
    load = partial(load_encoder, name, {"dtype": dtype})
    return Model(
        "frozen_transformer",
        _forward,
        init=initialize_encoder,
        dims={"nO": None},
        attrs={"window": window, "by_sentence": by_sentence, "frozen": True},
        shims=[EncoderShim(load, rank=0, save_base=save_encoder)],
    )


class VectorCache:
    """A folder with a file of vectors for each document, named after all they depend on."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.encoder = ""

    def fetch(self, model: Model, doc: Doc) -> Floats2d:
        self.encoder = self.encoder or _shim(model).module.base_hash()
        settings = self.encoder, model.attrs["window"], model.attrs["by_sentence"]
        key = hashlib.sha256(repr(settings).encode())
        key.update(doc.to_array(["ORTH", "SPACY"]).tobytes())
        path = self.folder / f"{key.hexdigest()}.npy"
        if not path.exists():
            # Under another name until it is whole, since runs may share the folder.
            with NamedTemporaryFile(dir=self.folder, delete=False) as file:
                numpy.save(file, model.ops.to_numpy(_encode(model, doc)))
            Path(file.name).replace(path)
        return model.ops.asarray2f(numpy.load(path))


def _forward(
    model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    _shim(model).require_built()
    # Thinc doesn't save such an attribute, so a loaded pipeline has no cache.
    cache = model.attrs.get("cache")
    encode = _encode if cache is None else cache.fetch
    return [encode(model, doc) for doc in docs], lambda d_vectors: []


def _encode(model: Model, doc: Doc) -> Floats2d:
    shim, attrs = _shim(model), model.attrs
    pieces = cut_pieces(
        doc, shim.base.tokenizer, attrs["window"], by_sentence=attrs["by_sentence"]
    )
    [vectors] = shim.predict(ArgsKwargs(([pieces],), {}))
    return cast(Floats2d, torch2xp(vectors, ops=model.ops))


def _shim(model: Model) -> EncoderShim:
    return cast(EncoderShim, model.shims[0])
