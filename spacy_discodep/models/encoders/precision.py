"""Which arithmetic an encoder runs in, and the linear layer for each."""

import warnings
from collections.abc import Callable
from functools import cache

import torch
from torch import Tensor
from torch.nn.functional import gelu, linear

from .int8 import Int8Linear

PRECISIONS = ("auto", "float32", "bfloat16", "int8")

# The encoders that are known to lose little accuracy in int8. Others may have a few huge
# activations, beside which the rest would round to 0.
_ACCURATE_IN_INT8 = ("sentence-transformers/all-MiniLM-L6-v2",)

# A linear layer as a function, from [..., inputs] to [..., outputs].
Linear = Callable[[Tensor], Tensor]


def check_precision(precision: str) -> None:
    """Raise a ValueError unless there is a precision of this name."""
    if precision not in PRECISIONS:
        raise ValueError(
            f"There is no precision {precision!r}. Choose from: {', '.join(PRECISIONS)}."
        )


def resolve_precision(
    precision: str, device: torch.device, encoder: str | None = None
) -> str:
    """Give the arithmetic that a setting stands for on this device, which is never "auto".

    encoder: the name of the encoder, if it is to predict and may do so in int8.
    """
    if device.type == "cuda":
        # A card has no use for our int8 kernels, and half precision is its fast path.
        return "float16" if precision in ("auto", "int8") else precision
    if precision == "auto":
        if encoder in _ACCURATE_IN_INT8 and _gains_from_int8(device):
            return "int8"
        return "bfloat16" if has_bfloat16(device) else "float32"
    if precision == "int8" and not (device.type == "cpu" and has_int8()):
        warnings.warn(
            "This build of torch has no int8 kernels for this device, so int8 runs as "
            "float32.",
            stacklevel=2,
        )
        return "float32"
    return precision


def training_precision(precision: str, device: torch.device) -> str:
    """Resolve a precision for training, where float16 would need its gradients scaled."""
    if device.type == "cuda" and precision in ("auto", "int8"):
        return "bfloat16" if has_bfloat16(device) else "float32"
    return resolve_precision(precision, device)


def activation_dtype(precision: str) -> torch.dtype:
    """Give the type of the values between layers, in a resolved precision."""
    return torch.float32 if precision == "int8" else getattr(torch, precision)


def has_bfloat16(device: torch.device) -> bool:
    """Say whether a device has bfloat16 in hardware. Emulated, it is four times slower."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    in_hardware = _cpu_has("avx512_bf16") or _cpu_has("amx_bf16")
    return device.type == "cpu" and in_hardware and _can_pack(torch.bfloat16)


def has_int8() -> bool:
    """Say whether this build of torch has the int8 kernels for a CPU."""
    return _works(Int8Linear, torch.float32)


def prefers_onednn(dtype: torch.dtype) -> bool:
    """Say whether oneDNN is the CPU's fastest way to multiply floats of this type."""
    return _gains_from_packing() and _can_pack(dtype)


def make_linear(
    weight: Tensor, bias: Tensor | None, precision: str, *, then_gelu: bool = False
) -> Linear:
    """Give the fastest linear layer for inference, and optionally the GELU after it."""
    dtype = activation_dtype(precision)
    weight = weight.detach().to(dtype)
    bias = None if bias is None else bias.detach().to(dtype)
    if precision == "int8":
        return Int8Linear(weight, bias, then_gelu)
    if weight.is_cpu and prefers_onednn(dtype):
        return PackedLinear(weight, bias, then_gelu)
    return PlainLinear(weight, bias, then_gelu)


class PlainLinear:
    """A linear layer in plain torch, for any device."""

    def __init__(self, weight: Tensor, bias: Tensor | None, then_gelu: bool = False):
        if weight.is_cpu and weight.dtype == torch.float32:
            # Stored by column, which makes the product faster for a short window.
            weight = weight.T.contiguous().T
        self.weight = weight
        self.bias = bias
        self.then_gelu = then_gelu

    def __call__(self, inputs: Tensor) -> Tensor:
        outputs = linear(inputs, self.weight, self.bias)
        return gelu(outputs) if self.then_gelu else outputs


class PackedLinear:
    """A linear layer that keeps its weight in oneDNN's layout, which torch would rebuild."""

    def __init__(self, weight: Tensor, bias: Tensor | None, then_gelu: bool = False):
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weight, None)
        self.bias = bias
        # oneDNN's activation: its name, its parameters and its algorithm.
        self.activation: tuple = ("gelu", [], "none") if then_gelu else ("none", [], "")

    def __call__(self, inputs: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(
            inputs, self.weight, self.bias, *self.activation
        )


def _gains_from_int8(device: torch.device) -> bool:
    """Say whether a device is an x86 processor, the only kind on which int8 was timed."""
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return device.type == "cpu" and is_x86 and has_int8()


def _gains_from_packing() -> bool:
    """Say whether the CPU has AVX-512, without which plain torch is faster than oneDNN."""
    return torch.backends.cpu.get_cpu_capability() == "AVX512"


def _can_pack(dtype: torch.dtype) -> bool:
    return _works(PackedLinear, dtype)


def _works(layer: type, dtype: torch.dtype) -> bool:
    return torch.backends.mkldnn.is_available() and _gives_the_product(layer, dtype)


@cache
def _gives_the_product(layer: type, dtype: torch.dtype) -> bool:
    """Try a kind of linear layer on a small matrix, and say whether it is right.

    oneDNN's operators are private to torch, so a release may change or drop them.
    """
    ones = torch.ones(32, 32, dtype=dtype, device="cpu")
    try:
        outputs = layer(ones, ones[0], True)(ones)
    except (AttributeError, RuntimeError, TypeError):
        return False
    # Each output sums 32 ones and the bias, and GELU leaves so large a value as it is.
    return bool(((outputs - 33).abs() < 0.5).all())


def _cpu_has(flag: str) -> bool:
    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get(flag))
    # Older releases of torch have this test alone. A processor with AMX passes it too.
    return getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)()
