"""Low-rank adapters on frozen linear layers."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, linear

from .precision import Linear, make_linear


class AdaptedLinear(nn.Module):
    """A frozen linear layer, plus the product of two thin trainable matrices.

    This is LoRA (Hu et al. 2022). `down` is [rank, inputs], and `up` is [outputs, rank].
    `up` starts at zero, so a fresh adapter changes nothing.
    """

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
def merge(layers: Sequence[nn.Linear | AdaptedLinear]) -> tuple[Tensor, Tensor | None]:
    """Give the weight and bias of one layer that does the work of these, side by side."""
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
    """Give trained weights whose adapters have the rank of a fresh module's.

    A higher rank gains idle directions, and a lower one keeps the strongest. Weights that
    only the fresh module has are added as they are.
    """
    weights = {**fresh, **trained}
    for up_name in trained:
        if up_name not in fresh or not up_name.endswith(".up"):
            continue
        down_name = up_name.removesuffix("up") + "down"
        up, down, rank = trained[up_name], trained[down_name], len(fresh[down_name])
        if len(down) > rank:
            up, down = _truncate(up, down, rank)
        weights[up_name] = torch.cat([up, fresh[up_name][:, len(down) :].to(up)], 1)
        weights[down_name] = torch.cat([down, fresh[down_name][len(down) :].to(down)])
    return weights


def _truncate(up: Tensor, down: Tensor, rank: int) -> tuple[Tensor, Tensor]:
    """Give the pair of a lower rank whose product is nearest to `up @ down`."""
    basis, rest = torch.linalg.qr(up)
    left, strengths, right = torch.linalg.svd(rest @ down, full_matrices=False)
    return (basis @ left * strengths)[:, :rank], right[:rank]


class TrainableLinear:
    """Adapted layers as one function for training, with their outputs side by side.

    The frozen weights are prepared once, for both the forward and the backward pass. The
    adapters are read on each call, so one of these serves all the steps of a run.
    """

    def __init__(
        self, layers: Sequence[AdaptedLinear], precision: str, then_gelu: bool = False
    ) -> None:
        self.layers = layers
        self.then_gelu = then_gelu
        weight = torch.cat([layer.weight for layer in layers])
        bias = torch.cat([layer.bias for layer in layers])
        self.frozen = make_linear(weight, bias, precision)
        self.transposed = make_linear(weight.T.contiguous(), None, precision)

    def __call__(self, inputs: Tensor) -> Tensor:
        down = torch.cat([layer.down for layer in self.layers]).to(inputs)
        up = torch.block_diag(*(layer.up for layer in self.layers)).to(inputs)
        outputs = _AdaptedProduct.apply(inputs, down, up, self.frozen, self.transposed)
        return gelu(outputs) if self.then_gelu else outputs


class _AdaptedProduct(torch.autograd.Function):
    """AdaptedLinear's forward and backward pass, on frozen layers that autograd can't see."""

    @staticmethod
    def forward(
        ctx: Any,
        inputs: Tensor,
        down: Tensor,
        up: Tensor,
        frozen: Linear,
        transposed: Linear,
    ) -> Tensor:
        thin = linear(inputs, down)
        ctx.transposed = transposed
        ctx.save_for_backward(inputs, thin, down, up)
        return frozen(inputs).addmm_(thin, up.T).detach()

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        [d_outputs] = grads
        inputs, thin, down, up = ctx.saved_tensors
        d_thin = d_outputs @ up
        d_inputs = None
        if ctx.needs_input_grad[0]:
            d_inputs = ctx.transposed(d_outputs).addmm_(d_thin, down)
        d_down, d_up = d_thin.T @ inputs, (thin.T @ d_outputs).T
        return d_inputs, d_down, d_up, None, None
