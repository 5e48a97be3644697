"""A tok2vec layer with no transformer: static vectors and spelling. See docs/configs.md."""

from collections.abc import Callable
from functools import partial
from typing import Any, cast

from spacy.ml.staticvectors import StaticVectors
from spacy.tokens import Doc
from thinc.api import Model, chain, concatenate, ragged2list
from thinc.types import Floats2d

from ..models.encoders.characters import CharacterLSTM
from .shims import ModuleShim, run_as_tok2vec


def build_vectors_and_characters_v1(
    vector_width: int = 100, character_width: int = 50
) -> Model[list[Doc], list[Floats2d]]:
    """Build a layer of the vocabulary's static vectors, and a BiLSTM over characters."""
    static = StaticVectors(vector_width)
    static.init = partial(_init_vectors, static.init)
    vectors: Model = chain(static, ragged2list())
    if not character_width:
        return vectors
    characters: Model = Model(
        "character_lstm",
        _forward,
        init=_init,
        # Each of its two directions has half the width.
        dims={"nO": character_width // 2 * 2},
        shims=[ModuleShim(partial(CharacterLSTM, character_width))],
    )
    return concatenate(vectors, characters)


def _init_vectors(init: Callable, model: Model, X: list[Doc], Y: Any = None) -> None:
    """Run spaCy's `init` of static vectors, or say how to get some if there are none."""
    if not X[0].vocab.vectors.size:
        raise ValueError(
            "This encoder needs static vectors. Set `vectors` in [initialize] to a "
            "pipeline that has them, such as en_core_web_md."
        )
    init(model, X=X)


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    cast(ModuleShim, model.shims[0]).build()


def _forward(
    model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[Floats2d], Callable]:
    words = [[token.text for token in doc] for doc in docs]
    return run_as_tok2vec(model, words, is_train)
