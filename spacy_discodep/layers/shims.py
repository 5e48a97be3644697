"""The join between Thinc and our torch modules."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self, cast

import safetensors.torch
import srsly
import torch
from thinc.api import (
    ArgsKwargs,
    Model,
    PyTorchShim,
    Shim,
    get_torch_default_device,
    torch2xp,
    xp2torch,
)
from thinc.types import Floats2d
from torch.overrides import TorchFunctionMode

if hasattr(os, "register_at_fork"):
    # Torch's threads don't survive a fork, so `n_process` would wait for them forever.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class skip_random_init(TorchFunctionMode):
    """Build modules with zeros for their random weights, since saved ones will follow.

    It holds in this thread alone, and draws nothing from torch's random numbers.
    """

    def __torch_function__(
        self, func: Any, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if func is torch.randn:
            return torch.zeros(*args, **kwargs)
        if getattr(func, "__name__", "").endswith(("normal_", "uniform_")):
            tensor = args[0] if args else kwargs["tensor"]
            tensor.data.zero_()
            return tensor
        return func(*args, **kwargs)


@contextmanager
def flush_denormals() -> Iterator[None]:
    """Treat tiny numbers as 0, since many processors are far slower on them."""
    # torch has no getter for this setting, so see whether a tiny product comes out as 0.
    was_flushing = (torch.tensor(1e-30, device="cpu") * 1e-10).item() == 0
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(was_flushing)


class ModuleShim(PyTorchShim):
    """A shim that builds its module once the sizes are known, and saves it without pickle.

    The module is in training mode only while it runs for an update, so threads that
    predict can share it.

    make: builds the module from its sizes.
    architecture: the config that builds the layer, if all of that is ours.
    """

    def __init__(
        self,
        make: Callable[..., torch.nn.Module],
        architecture: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(None)
        self.make = make
        self.architecture = architecture
        # Thinc's current device is the CPU in any new thread, so it is noted now.
        self._first_device = get_torch_default_device()

    @property
    def device(self) -> torch.device:
        return super().device if self.is_built else self._first_device

    @property
    def is_built(self) -> bool:
        return self._model is not None

    @property
    def module(self) -> Any:
        self.require_built()
        return self._model

    def require_built(self) -> None:
        """Raise a ValueError that names the ways out, if there is no module yet."""
        if not self.is_built:
            raise ValueError(
                "This discourse model has no weights yet. Train it with `spacy train`, "
                "call nlp.initialize(), or leave out `model` to use shipped weights."
            )

    def build(self, **sizes: int) -> None:
        """Make a new module with random weights, in place of any that it had."""
        self.cfg = sizes
        # An optimiser keeps its moments by this number, and those of old weights won't fit.
        self.id = Shim(None).id
        self._model = self.make(**sizes).to(self.device).eval()

    def predict(self, inputs: ArgsKwargs) -> Any:
        with torch.no_grad():
            return self.module(*inputs.args, **inputs.kwargs)

    def begin_update(self, inputs: ArgsKwargs) -> tuple[Any, Callable]:
        try:
            return super().begin_update(inputs)
        finally:
            self.module.eval()

    def get_trained(self) -> dict[str, torch.Tensor]:
        """Give what training sets: the unfrozen weights, and the module's statistics."""
        trained = {
            name: weight
            for name, weight in self.module.named_parameters()
            if weight.requires_grad
        }
        trained.update(self.module.named_buffers(recurse=False))
        return {name: weight.detach() for name, weight in trained.items()}

    def set_trained(self, weights: Mapping[str, torch.Tensor]) -> None:
        """Load weights with just the names and shapes that `get_trained` gives."""
        expected = {name: weight.shape for name, weight in self.get_trained().items()}
        given = {name: weight.shape for name, weight in weights.items()}
        if given != expected:
            name, _ = min(given.items() ^ expected.items())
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
            name: weight.to("cpu", copy=True)
            for name, weight in self.get_trained().items()
        }
        return {"sizes": self.cfg, "weights": safetensors.torch.save(weights)}

    def _from_dict(self, saved: dict[str, Any]) -> None:
        with skip_random_init():
            self.build(**saved["sizes"])
        self.set_trained(safetensors.torch.load(saved["weights"]))


def run_as_tok2vec(
    model: Model, inputs: Any, is_train: bool
) -> tuple[list[Floats2d], Callable]:
    """Run the forward pass of a layer whose module gives a tensor for each document."""
    shim = cast(ModuleShim, model.shims[0])
    shim.require_built()
    vectors, backprop_torch = shim(ArgsKwargs((inputs,), {}), is_train)

    def backprop(d_vectors: list[Floats2d]) -> list:
        gradients = [xp2torch(array, device=shim.device) for array in d_vectors]
        backprop_torch(ArgsKwargs((vectors,), {"grad_tensors": gradients}))
        return []

    return to_arrays(model, vectors), backprop


def to_arrays(model: Model, tensors: Iterable[torch.Tensor]) -> list[Floats2d]:
    """Convert each document's tensor into an array of the layer's backend."""
    return [cast(Floats2d, torch2xp(tensor, ops=model.ops)) for tensor in tensors]
