"""Low-rank adapters on frozen linear layers."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, linear

from .precision import Linear, make_linear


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


def match_ranks(
    trained: Mapping[str, Tensor], fresh: Mapping[str, Tensor]
) -> dict[str, Tensor]:
    """Trained adapters, in the shapes of fresh ones, and those that they lack.

    A higher rank gains idle directions, and a lower one keeps the strongest.
    """
    found = {**fresh, **trained}
    for ups in (name for name in trained if name in fresh and name.endswith(".up")):
        downs = ups.removesuffix("up") + "down"
        up, down, rank = trained[ups], trained[downs], len(fresh[downs])
        if len(down) > rank:
            basis, rest = torch.linalg.qr(up)
            left, strengths, right = torch.linalg.svd(rest @ down, full_matrices=False)
            up, down = (basis @ left * strengths)[:, :rank], right[:rank]
        found[ups] = torch.cat([up, fresh[ups][:, len(down) :].to(up)], 1)
        found[downs] = torch.cat([down, fresh[downs][len(down) :].to(down)])
    return found


class TrainableLinear:
    """Adapted layers, side by side, whose frozen weights are prepared for both directions.

    The adapters are read on each call, so one of these serves all the steps of a run.
    """

    def __init__(
        self, layers: Sequence[AdaptedLinear], precision: str, then_gelu: bool = False
    ) -> None:
        self.layers, self.then_gelu = layers, then_gelu
        weight = torch.cat([layer.weight for layer in layers])
        bias = torch.cat([layer.bias for layer in layers])
        self.there = make_linear(weight, bias, precision)
        self.back = make_linear(weight.T.contiguous(), None, precision)

    def __call__(self, inputs: Tensor) -> Tensor:
        down = torch.cat([layer.down for layer in self.layers]).to(inputs)
        up = torch.block_diag(*(layer.up for layer in self.layers)).to(inputs)
        outputs = _AdaptedProduct.apply(inputs, down, up, self.there, self.back)
        return gelu(outputs) if self.then_gelu else outputs


class _AdaptedProduct(torch.autograd.Function):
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
