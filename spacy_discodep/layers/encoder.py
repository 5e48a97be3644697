"""A tok2vec layer: a spacy-transformers encoder with adapters."""

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal, cast

import torch
from spacy.tokens import Doc
from spacy_transformers.data_classes import HFObjects
from spacy_transformers.layers.hf_shim import HFShim
from thinc.api import Model, Optimizer
from thinc.types import Floats2d

from ..models.adapters import AdaptedTransformer
from ..models.int8 import has_int8
from .hub import load_encoder
from .pieces import cut_pieces
from .shims import ModuleShim, run_as_tok2vec


def build_adapted_transformer_v1(
    name: str,
    rank: int = 16,
    window: int = 256,
    learn_rate_scale: float = 1.0,
    transformer_config: dict[str, Any] = {},  # noqa: B006
    train_dtype: Literal["float32", "bfloat16"] = "float32",
) -> Model[list[Doc], list[Floats2d]]:
    """A frozen BERT-like encoder, trained through an adapter on each linear layer.

    name: the encoder's name on the Hugging Face hub, or its folder.
    rank: the width of the adapters.
    window: the most word pieces that the encoder sees at once.
    learn_rate_scale: the adapters' learning rate, as a multiple of the optimiser's.
    transformer_config: settings that override the encoder's own.
    train_dtype: bfloat16 trains faster on hardware that has it, and slower elsewhere.
    """
    if rank < 1:
        raise ValueError(
            f"The rank of the adapters is {rank}. For an encoder without adapters, use "
            "spacy-discodep.FrozenTransformer.v1."
        )
    load = partial(load_encoder, name, transformer_config)
    return Model(
        "adapted_transformer",
        _forward,
        init=initialize_encoder,
        dims={"nO": None},
        attrs={"window": window},
        shims=[EncoderShim(load, rank, learn_rate_scale, train_dtype=train_dtype)],
    )


class EncoderShim(ModuleShim):
    """Saves the base encoder and its tokeniser too, so a saved pipeline needs no hub."""

    base: HFObjects

    def __init__(
        self,
        load: Callable[[], HFObjects],
        rank: int,
        scale: float = 1.0,
        save_base: bool = True,
        train_dtype: str = "float32",
    ) -> None:
        super().__init__(self._adapt)
        self.load = load
        self.rank = rank
        self.scale = scale
        self.save_base = save_base
        self.train_dtype = train_dtype

    def __reduce__(self) -> tuple[Any, ...]:
        # For `n_process` under spawn: once it has run, a transformer holds closures.
        arguments = self.load, self.rank, self.scale, self.save_base, self.train_dtype
        return type(self), arguments, self.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self.from_bytes(state)

    def set_trained(self, weights: Mapping[str, torch.Tensor]) -> None:
        super().set_trained(weights)
        self.module.unmerge()

    def finish_update(self, optimizer: Optimizer) -> None:
        super().finish_update(cast(Optimizer, partial(optimizer, lr_scale=self.scale)))
        self.module.unmerge()

    def _adapt(self) -> AdaptedTransformer:
        dtype = getattr(torch, self.train_dtype)
        return AdaptedTransformer(self.base.transformer, self.rank, dtype)

    def _to_dict(self) -> dict[str, Any]:
        base = HFShim(self.base).to_bytes() if self.save_base else None
        return {**super()._to_dict(), "base": base}

    def _from_dict(self, saved: dict[str, Any]) -> None:
        if saved["base"] is None:
            self.base = self.load()
        else:
            empty = HFShim(HFObjects(None, None, None))
            self.base = empty.from_bytes(saved["base"])._hfmodel
        super()._from_dict(saved)


def find_adapted(tok2vec: Model) -> EncoderShim | None:
    shims = (shim for shim in tok2vec.shims if isinstance(shim, EncoderShim))
    return next((shim for shim in shims if shim.rank), None)


def set_precision(tok2vec: Model, precision: str) -> None:
    """Choose the arithmetic of inference on a CPU. The weights stay as they are."""
    int8 = precision == "int8"
    if (shim := find_adapted(tok2vec)) is None:
        if int8:
            raise ValueError(
                'precision "int8" needs the encoder spacy-discodep.AdaptedTransformer.v1. '
                'Use "float32" with this one.'
            )
        return
    if int8 and not has_int8():
        warnings.warn(
            "This build of torch lacks oneDNN, so int8 runs as float32.", stacklevel=2
        )
    shim.module.set_int8(int8 and has_int8() and shim.device.type == "cpu")


def initialize_encoder(model: Model, X: Any = None, Y: Any = None) -> None:
    shim = cast(EncoderShim, model.shims[0])
    if not shim.is_built:
        shim.base = shim.load()
        shim.build()
        model.set_dim("nO", shim.base.transformer.config.hidden_size)


def _forward(
    model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    shim = cast(EncoderShim, model.shims[0])
    shim.require_built()
    pieces = [
        cut_pieces(doc, shim.base.tokenizer, model.attrs["window"]) for doc in docs
    ]
    return run_as_tok2vec(model, pieces, is_train)
