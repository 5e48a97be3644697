"""A linear layer in 8-bit integers, on the oneDNN kernels that come with torch.

These are the kernels that torchao compiles a quantised model to. They are called
directly, because compiling takes longer than most jobs, and torchao without
compiling is hardly faster than float32.
"""

import torch
from torch import Tensor

_LARGEST = 127
_ZERO = 128


def has_int8() -> bool:
    return torch.backends.mkldnn.is_available()


class Int8Linear:
    """Each output and each token has its own scale, so no token affects another."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        scales = _scales(weight)
        integers = (weight / scales).round().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(integers, None)
        self.scales = scales.squeeze(1)
        self.zeros = torch.zeros_like(self.scales, dtype=torch.long)
        self.bias = torch.zeros_like(self.scales) if bias is None else bias

    def __call__(self, inputs: Tensor) -> Tensor:
        scales = _scales(inputs)
        # The cast truncates, so the half rounds.
        integers = (inputs * (1 / scales)).add_(_ZERO + 0.5).to(torch.uint8)
        products = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, _ZERO,
            self.packed, self.scales, self.zeros,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        return torch.addcmul(self.bias, products, scales, out=products)


def _scales(rows: Tensor) -> Tensor:
    return rows.abs().amax(-1, keepdim=True).clamp_(min=1e-12).div_(_LARGEST)
