"""The join between Thinc and our torch modules."""

import os
from collections.abc import Callable, Mapping
from typing import Any, Self, cast

import safetensors.torch
import srsly
import torch
from thinc.api import (
    ArgsKwargs,
    Model,
    PyTorchShim,
    get_torch_default_device,
    torch2xp,
    xp2torch,
)
from thinc.types import Floats2d

if hasattr(os, "register_at_fork"):
    # Torch's threads don't survive a fork, so `n_process` would wait for them forever.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class ModuleShim(PyTorchShim):
    """Builds its module once the sizes are known, and saves it without pickle."""

    def __init__(self, make: Callable[..., torch.nn.Module]) -> None:
        super().__init__(None)
        self.make = make

    @property
    def is_built(self) -> bool:
        return self._model is not None

    @property
    def module(self) -> Any:
        self.require_built()
        return self._model

    def require_built(self) -> None:
        if not self.is_built:
            raise ValueError(
                "This discourse model has no weights yet. Train it with `spacy train`, "
                "call nlp.initialize(), or leave out `model` to use shipped weights."
            )

    def build(self, **sizes: Any) -> None:
        self.cfg = sizes
        self._model = self.make(**sizes).to(get_torch_default_device())

    def get_trained(self) -> dict[str, torch.Tensor]:
        """The weights that training changes."""
        return {
            name: weight.detach()
            for name, weight in self.module.named_parameters()
            if weight.requires_grad
        }

    def set_trained(self, weights: Mapping[str, torch.Tensor]) -> None:
        ours = {name: weight.shape for name, weight in self.get_trained().items()}
        theirs = {name: weight.shape for name, weight in weights.items()}
        if ours != theirs:
            name, _ = min(ours.items() ^ theirs.items())
            raise ValueError(
                f"The weights don't fit this architecture, starting at {name}. "
                "Give the model the sizes that the weights were trained with."
            )
        self.module.load_state_dict(weights, strict=False)

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps(self._to_dict() if self.is_built else {})

    def from_bytes(self, bytes_data: bytes) -> Self:
        if saved := srsly.msgpack_loads(bytes_data):
            self._from_dict(saved)
        return self

    def _to_dict(self) -> dict[str, Any]:
        # Copied, because cuDNN keeps an LSTM's weights in one shared buffer.
        weights = {
            name: w.to("cpu", copy=True) for name, w in self.get_trained().items()
        }
        return {"sizes": self.cfg, "weights": safetensors.torch.save(weights)}

    def _from_dict(self, saved: dict[str, Any]) -> None:
        self.build(**saved["sizes"])
        self.set_trained(safetensors.torch.load(saved["weights"]))


def run_as_tok2vec(
    model: Model, inputs: Any, is_train: bool
) -> tuple[list[Floats2d], Callable]:
    """The forward pass of a layer whose module gives a tensor for each document."""
    shim = cast(ModuleShim, model.shims[0])
    shim.require_built()
    vectors, backprop_torch = shim(ArgsKwargs((inputs,), {}), is_train)

    def backprop(d_vectors: list[Floats2d]) -> list:
        gradients = [xp2torch(d, device=shim.device) for d in d_vectors]
        backprop_torch(ArgsKwargs((vectors,), {"grad_tensors": gradients}))
        return []

    return [cast(Floats2d, torch2xp(v, ops=model.ops)) for v in vectors], backprop
