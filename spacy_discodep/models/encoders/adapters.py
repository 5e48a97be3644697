"""Low-rank adapters on frozen linear layers."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, linear

from .int8 import Int8Linear
from .precision import Linear


class AdaptedLinear(nn.Module):
    """A frozen linear layer, plus the product of two thin trainable matrices."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = base.weight, base.bias
        self.down = nn.Parameter(base.weight.new_empty(rank, base.in_features))
        self.up = nn.Parameter(base.weight.new_zeros(base.out_features, rank))
        nn.init.normal_(self.down, std=base.in_features**-0.5)

    def forward(self, inputs: Tensor) -> Tensor:
        thin = linear(inputs, self.down)
        return linear(inputs, self.weight, self.bias) + linear(thin, self.up)


@torch.no_grad()
def merge(layers: Sequence[Any]) -> tuple[Tensor, Tensor | None]:
    """The weight and bias of one layer that does the work of these, side by side."""
    weights = [
        torch.addmm(layer.weight, layer.up, layer.down)
        if isinstance(layer, AdaptedLinear)
        else layer.weight
        for layer in layers
    ]
    if len(layers) == 1:
        return weights[0], layers[0].bias
    return torch.cat(weights), torch.cat([layer.bias for layer in layers])


def make_trainable_linear(
    layers: Sequence[AdaptedLinear], dtype: torch.dtype, *, then_gelu: bool = False
) -> Linear:
    """Adapted layers, side by side, for one training step."""
    weight, bias = merge(layers)
    down = torch.cat([layer.down for layer in layers])
    up = torch.stack([layer.up for layer in layers])
    tensors = [None if t is None else t.to(dtype) for t in (weight, bias, down, up)]

    def run(inputs: Tensor) -> Tensor:
        outputs = _MergedProduct.apply(inputs, *tensors)
        return gelu(outputs) if then_gelu else outputs

    return run


class _MergedProduct(torch.autograd.Function):
    """One large product each way. The adapters' own products only give their gradients.

    down: [layers * rank, inputs]
    up: [layers, outputs, rank]
    """

    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, weight: Tensor, bias: Any, down: Tensor, up: Tensor
    ) -> Tensor:
        ctx.save_for_backward(inputs, linear(inputs, down), weight, up)
        return linear(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        [d_outputs], (inputs, thin, weight, up) = grads, ctx.saved_tensors
        parts = d_outputs.chunk(len(up), dim=1)
        thins = thin.chunk(len(up), dim=1)
        d_up = torch.stack([(t.T @ d).T for t, d in zip(thins, parts, strict=True)])
        d_thin = torch.cat([d @ own for d, own in zip(parts, up, strict=True)], dim=1)
        d_inputs = d_outputs @ weight if ctx.needs_input_grad[0] else None
        return d_inputs, None, None, d_thin.T @ inputs, d_up


class Int8Training:
    """Adapted layers, side by side, whose frozen weights run in 8 bits both ways.

    The adapters stay in float32, so one of these serves all the steps of a run.
    """

    def __init__(self, layers: Sequence[AdaptedLinear], then_gelu: bool = False):
        self.layers, self.then_gelu = layers, then_gelu
        weight = torch.cat([layer.weight for layer in layers])
        bias = torch.cat([layer.bias for layer in layers])
        self.there = Int8Linear(weight, bias)
        self.back = Int8Linear(weight.T.contiguous(), None)

    def __call__(self, inputs: Tensor) -> Tensor:
        down = torch.cat([layer.down for layer in self.layers])
        up = torch.block_diag(*(layer.up for layer in self.layers))
        outputs = _Int8Product.apply(inputs, down, up, self.there, self.back)
        return gelu(outputs) if self.then_gelu else outputs


class _Int8Product(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, inputs: Tensor, down: Tensor, up: Tensor, there: Linear, back: Linear
    ) -> Tensor:
        thin, ctx.back = linear(inputs, down), back
        ctx.save_for_backward(inputs, thin, down, up)
        return there(inputs).addmm_(thin, up.T).detach()

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        [d_outputs], (inputs, thin, down, up) = grads, ctx.saved_tensors
        d_thin, d_inputs = d_outputs @ up, None
        if ctx.needs_input_grad[0]:
            d_inputs = ctx.back(d_outputs).addmm_(d_thin, down)
        return d_inputs, d_thin.T @ inputs, (thin.T @ d_outputs).T, None, None
