"""A linear layer in 8-bit integers, on the oneDNN kernels that come with torch.

These are the kernels that torchao compiles a quantised model to. They are called
directly, because compiling takes longer than most jobs, and torchao without
compiling is hardly faster than float32.
"""

from collections.abc import Callable

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from ...decoding.jit import Kernel
from ...decoding.warmup import is_ready, without_stalling

# An input is an unsigned byte: this zero point, plus or minus at most _LARGEST.
_ZERO = 128
_LARGEST = 127
# Processors without VNNI add two products in 16 bits, so 2 * 255 * this must fit there.
_LARGEST_WEIGHT = 64
# A row of zeros needs a scale too.
_LEAST_RANGE = 1e-12


class Int8Linear:
    """A linear layer in int8, and optionally the GELU after it.

    Each output and each token has its own scale, so no token affects another. This is
    the vector-wise quantisation of Dettmers et al. (2022), "LLM.int8()".

    Args:
        weight: [outputs, inputs].
        bias: [outputs].
    """

    def __init__(self, weight: Tensor, bias: Tensor | None, then_gelu: bool = False):
        self.then_gelu = then_gelu
        weight = weight.detach().float()
        self.scales = weight.abs().amax(1).clamp(min=_LEAST_RANGE) / _LARGEST_WEIGHT
        integers = (weight / self.scales[:, None]).round().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(integers, None)
        self.zeros = torch.zeros_like(self.scales, dtype=torch.long)
        self.bias = torch.zeros_like(self.scales) if bias is None else bias
        # What the inputs' zero point adds, which oneDNN would work out on each call.
        self.correction = -_ZERO * integers.sum(1) * self.scales
        self.multiply = torch.ops.onednn.qlinear_pointwise.default

    def __call__(self, inputs: Tensor) -> Tensor:
        integers, scales = _quantize(inputs.flatten(0, -2))
        products = self.multiply(
            integers, 1.0, 0,  # The input, with its scale and zero point.
            self.packed, self.scales, self.zeros,  # The same for the weight.
            self.correction,  # The layer's bias is added below, after each token's scale.
            1.0, 0, torch.float32,  # The output's scale, zero point and type.
            "none", [], "",  # No activation.
        )  # fmt: skip
        torch.addcmul(self.bias, products, scales, out=products)
        if self.then_gelu:
            torch.ops.aten.gelu_.default(products)
        return products.view(*inputs.shape[:-1], -1)


def _quantize(values: Tensor) -> tuple[Tensor, Tensor]:
    """Give unsigned bytes [rows, width] around _ZERO, and their scales [rows, 1]."""
    rows = np.ascontiguousarray(values.numpy(force=True), np.float32)
    quantize: Callable[[ndarray], tuple[ndarray, ndarray]] = _quantize_in_one_pass
    if not _quantize_in_one_pass.is_loaded:
        # Doing without the kernel loses about as much time as one pair of EDUs does.
        with without_stalling(pairs=1):
            if not is_ready(_quantize_in_one_pass, rows):
                quantize = _quantize_in_numpy
    integers, scales = quantize(rows)
    return torch.from_numpy(integers), torch.from_numpy(scales)


def _quantize_in_numpy(rows: ndarray) -> tuple[ndarray, ndarray]:
    """Do the work of `_quantize` until the kernel is ready."""
    largest = np.abs(rows).max(1, keepdims=True, initial=_LEAST_RANGE)
    scales = largest / np.float32(_LARGEST)
    # The half makes the conversion, which cuts fractions off, round to the nearest.
    return (rows * (1 / scales) + np.float32(_ZERO + 0.5)).astype(np.uint8), scales


@Kernel
def _quantize_in_one_pass(rows: ndarray) -> tuple[ndarray, ndarray]:
    """Give the same to the last bit, in a third of the time."""
    integers = np.empty(rows.shape, np.uint8)
    scales = np.empty((len(rows), 1), np.float32)
    # Floats without their signs sort as their bits do, and that maximum vectorises.
    bits = rows.view(np.int32)
    for i in range(len(rows)):
        largest = np.float32(_LEAST_RANGE).view(np.int32)
        for j in range(rows.shape[1]):
            largest = max(largest, np.int32(bits[i, j] & 0x7FFFFFFF))
        scales[i, 0] = np.int32(largest).view(np.float32) / np.float32(_LARGEST)
        factor = np.float32(1) / scales[i, 0]
        for j in range(rows.shape[1]):
            integers[i, j] = np.int32(rows[i, j] * factor + np.float32(_ZERO + 0.5))
    return integers, scales
