"""The parser's Thinc model: a tok2vec layer under a torch module."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

import torch
from spacy.tokens import Doc
from thinc.api import ArgsKwargs, Model, torch2xp, xp2torch
from thinc.types import Floats2d

from ..models.biaffine import BiaffineParser, Gold
from ..models.inference import LEVELS
from .shims import ModuleShim
from .words import Reading, Words

# Each document, and what makes its gold tensors, or None if it has no annotation.
Batch = list[tuple[Reading, Callable[[Words], Gold] | None]]


def build_biaffine_parser_v1(
    tok2vec: Model[list[Doc], list[Floats2d]],
    width: int = 256,
    depth: int = 2,
    dropout: float = 0.3,
    levels: list[str] = list(LEVELS),  # noqa: B006
) -> Model[Batch, float]:
    """A boundary tagger and a biaffine parser. The model's output is its loss.

    tok2vec: any layer that gives a vector for each token.
    width: the size of an EDU's vector, which the other sizes follow.
    depth: the number of BiLSTM layers over the EDUs.
    dropout: the rate inside this model, which `training.dropout` doesn't reach.
    levels: the units that the hierarchical decoder keeps whole.
    """
    if unknown := set(levels) - set(LEVELS):
        raise ValueError(f"Unknown levels {sorted(unknown)}: choose from {LEVELS}.")
    make = partial(BiaffineParser, width=width, depth=depth, dropout=dropout)
    model: Model = Model(
        "biaffine_discourse_parser",
        _forward,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[ModuleShim(make)],
    )
    # Not saved with the weights, so that the config can change it after training.
    model.attrs["levels"] = frozenset(levels)
    return model


def _forward(model: Model, batch: Batch, is_train: bool) -> tuple[float, Callable]:
    shim = cast(ModuleShim, model.shims[0])
    shim.require_built()
    # A listener must get the whole batch, so unannotated documents are left out later.
    docs = [reading.doc for reading, _ in batch]
    arrays, backprop_tok2vec = model.get_ref("tok2vec")(docs, is_train)
    tokens = [xp2torch(a, requires_grad=is_train, device=shim.device) for a in arrays]
    words, golds = [], []
    for (reading, make_gold), vectors in zip(batch, tokens, strict=True):
        if make_gold is not None:
            read = reading.words(vectors)
            words.append(read.vectors)
            golds.append(make_gold(read))
    loss = (
        shim(ArgsKwargs((words, golds), {}), is_train)[0] if golds else torch.zeros(())
    )

    def backprop(d_loss: float) -> Any:
        if golds:
            (loss * d_loss).backward()
        gradients = [torch.zeros_like(t) if t.grad is None else t.grad for t in tokens]
        return backprop_tok2vec([torch2xp(g, ops=model.ops) for g in gradients])

    return loss.item(), backprop
