"""Copying the state of a training run out of a pipeline, and back into it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy
import torch
from spacy.language import Language
from thinc.api import Model, Optimizer, PyTorchShim, to_numpy

from ..pipeline.parser import DiscourseParser

# The dictionaries in which Thinc's optimiser keeps something for each weight.
_OPTIMIZER_STATE = ("mom1", "mom2", "nr_update", "averages")


class _Parameter(NamedTuple):
    """A weight that training changes.

    name: depends only on the config, so it is the same in the next process.
    key: the optimiser's name for it, which differs from process to process.
    array: the very array or tensor that the layer uses, not a copy.
    """

    name: str
    key: tuple[int, str]
    layer: Model
    array: Any


def capture(nlp: Language, optimizer: Optimizer) -> dict[str, Any]:
    """Give the weights, the optimiser's moments and the states of the random numbers."""
    moments: dict[str, dict[str, Any]] = {kind: {} for kind in _OPTIMIZER_STATE}
    for parameter in _parameters(nlp):
        for kind, values in moments.items():
            value = (getattr(optimizer, kind) or {}).get(parameter.key)
            if value is not None:
                is_count = isinstance(value, int)
                values[parameter.name] = value if is_count else to_numpy(value)
    cuda = torch.cuda.get_rng_state_all() if torch.cuda.is_initialized() else []
    return {
        "weights": get_weights(nlp),
        "epochs": [parser.module.epochs for parser in _trained_parsers(nlp)],
        "moments": moments,
        "numpy": numpy.random.get_state(),
        "torch": torch.get_rng_state().numpy(),
        "cuda": [state.numpy() for state in cuda],
    }


def restore(nlp: Language, optimizer: Optimizer, snapshot: dict[str, Any]) -> None:
    """Put back what `capture` gave."""
    set_weights(nlp, snapshot["weights"])
    for parser, epochs in zip(_trained_parsers(nlp), snapshot["epochs"], strict=True):
        parser.module.epochs = epochs
    for parameter in _parameters(nlp):
        for kind, values in snapshot["moments"].items():
            if (value := values.get(parameter.name)) is not None:
                if not isinstance(value, int):
                    # A copy, since the arrays that msgpack reads can't be written to.
                    value = parameter.layer.ops.asarray(value.copy())
                getattr(optimizer, kind)[parameter.key] = value
    numpy.random.set_state(tuple(snapshot["numpy"]))
    torch.set_rng_state(torch.tensor(snapshot["torch"]))
    if snapshot["cuda"] and torch.cuda.is_initialized():
        torch.cuda.set_rng_state_all(map(torch.tensor, snapshot["cuda"]))


def get_weights(nlp: Language) -> dict[str, numpy.ndarray]:
    """Give every weight that training changes. On a CPU, these are not copies."""
    return {
        parameter.name: torch.as_tensor(parameter.array).numpy(force=True)
        for parameter in _parameters(nlp)
    }


def set_weights(nlp: Language, weights: dict[str, Any]) -> None:
    """Copy weights that `get_weights` gave into a pipeline of the same config."""
    for parameter in _parameters(nlp):
        torch.as_tensor(parameter.array).copy_(torch.tensor(weights[parameter.name]))
    for parser in _trained_parsers(nlp):
        parser.shared.note_training([])


def list_layers(pipe: object) -> list[Model]:
    """List every layer of a component's Thinc model, or none if it has no such model."""
    model = getattr(pipe, "model", None)
    return list(model.walk()) if isinstance(model, Model) else []


def _parameters(nlp: Language) -> Iterator[_Parameter]:
    """Yield the weights of the Thinc layers, and the unfrozen ones of torch modules."""
    for pipe_name, pipe in nlp.pipeline:
        for number, layer in enumerate(list_layers(pipe)):
            prefix = f"{pipe_name}/{number}/"
            for name in filter(layer.has_param, layer.param_names):
                array = layer.get_param(name)
                yield _Parameter(prefix + name, (layer.id, name), layer, array)
            for shim in layer.shims:
                if not isinstance(shim, PyTorchShim) or shim._model is None:
                    continue
                for name, tensor in shim._model.named_parameters():
                    if tensor.requires_grad:
                        key = shim.id, name
                        yield _Parameter(prefix + name, key, layer, tensor.detach())


def _trained_parsers(nlp: Language) -> Iterator[DiscourseParser]:
    frozen = nlp.config["training"]["frozen_components"]
    for name, pipe in nlp.pipeline:
        if isinstance(pipe, DiscourseParser) and name not in frozen:
            yield pipe
