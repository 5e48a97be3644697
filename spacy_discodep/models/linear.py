"""The linear layer of the parser's heads, whose weights may change between calls."""

import torch
from torch import Tensor, nn

from .batching import FEW_ROWS, FEWER_SIZES, add_padding
from .encoders.precision import prefers_onednn


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """Give what torch's `linear` does, by way of oneDNN where that predicts faster.

    torch multiplies with MKL, which takes twice as long on AMD's AVX-512.
    """
    n_rows = inputs.shape[:-1].numel()
    is_worth_it = n_rows > FEW_ROWS and inputs.is_cpu and not torch.is_grad_enabled()
    if not (is_worth_it and prefers_onednn(inputs.dtype)):
        return nn.functional.linear(inputs, weight, bias)
    rows = add_padding(inputs.flatten(0, -2), FEWER_SIZES)
    outputs = torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")
    return outputs[:n_rows].unflatten(0, inputs.shape[:-1])


class Linear(nn.Linear):
    """A module that applies `linear`."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)
