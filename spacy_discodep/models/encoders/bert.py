"""The layers of BERT and its twins, over windows that lie end to end.

On a CPU this is faster than transformers' own code: queries, keys and values are one
product, and each linear layer can be any function.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import layer_norm, pad, scaled_dot_product_attention

from ..dropout import dropout
from .precision import Linear, activation_dtype, has_bfloat16

# The model types of transformers whose layers are BERT's.
_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert")
# oneDNN compiles its kernels anew for each length, which takes as long as a layer or
# two. So a window's rows are padded to a multiple of this.
_ROWS = 8


class _Output(NamedTuple):
    """The linear layer and the layer norm that end each half of a BERT layer."""

    dense: Linear
    norm_weight: Tensor
    norm_bias: Tensor
    norm_eps: float


def is_bert(config: Any) -> bool:
    """Say whether BertLayer can run the layers of a model with this transformers config."""
    return (
        config.model_type in _FAMILY
        and config.hidden_act == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
    )


class BertLayer:
    """One layer of BERT (Devlin et al. 2019), as a function of another module's weights.

    Args:
        layer: The module that has the weights, from transformers or from CasedBert.
        config: That of the whole model.
        make_linear: Takes a list of linear layers and optionally `then_gelu`, and gives
            one function that does their work, with their outputs side by side.
        precision: The arithmetic of those functions.
        drops: Whether to apply the layer's dropout.
    """

    def __init__(
        self,
        layer: Any,
        config: Any,
        make_linear: Callable[..., Linear],
        precision: str,
        *,
        drops: bool = False,
    ) -> None:
        self.dtype = self.attention_dtype = activation_dtype(precision)
        if precision == "int8" and has_bfloat16(torch.device("cpu")):
            self.attention_dtype = torch.bfloat16
        self.heads = config.num_attention_heads
        self.dropout = self.attention_dropout = 0.0
        if drops:
            self.dropout = config.hidden_dropout_prob
            self.attention_dropout = getattr(config, "attention_probs_dropout_prob", 0)

        def make_output(module: Any) -> _Output:
            norm = module.LayerNorm
            weight, bias = norm.weight.to(self.dtype), norm.bias.to(self.dtype)
            return _Output(make_linear([module.dense]), weight, bias, norm.eps)

        attention = layer.attention.self
        self.project = make_linear([attention.query, attention.key, attention.value])
        self.widen = make_linear([layer.intermediate.dense], then_gelu=True)
        self.attention_output = make_output(layer.attention.output)
        self.output = make_output(layer.output)

    def __call__(self, states: Tensor, lengths: Sequence[int]) -> Tensor:
        """Give the next states.

        Args:
            states: [rows, width], of padded windows that lie end to end.
            lengths: The number of pieces in each window, without its padding.
        """
        projected = self.project(states).to(self.attention_dtype)
        windows = projected.split([_padded(length) for length in lengths])
        attended = join(list(map(self._attend, windows, lengths))).to(self.dtype)
        states = self._add_and_norm(self.attention_output, attended, states)
        return self._add_and_norm(self.output, self.widen(states), states)

    def _attend(self, projected: Tensor, length: int) -> Tensor:
        """Give one window's attention [rows, width], from its [rows, 3 * width]."""
        by_head = projected.view(1, len(projected), 3, self.heads, -1)
        queries, keys, values = by_head.permute(2, 0, 3, 1, 4)
        if projected.dtype == torch.float32 and not self.attention_dropout:
            attended = scaled_dot_product_attention(
                queries, keys[:, :, :length], values[:, :, :length]
            )
        else:
            # The fused kernel is slower in bfloat16, and has no dropout.
            scores = queries * queries.shape[3] ** -0.5 @ keys.mT
            # Autograd need not see this mask: the padding's weights become 0, so its
            # scores get no gradient anyway.
            scores.detach()[..., length:] = -torch.inf
            in_place = None if scores.requires_grad else scores
            weights = torch.softmax(scores, 3, out=in_place)
            attended = dropout(weights, self.attention_dropout) @ values
        return attended.transpose(1, 2).reshape(len(projected), -1)

    def _add_and_norm(
        self, output: _Output, inputs: Tensor, residual: Tensor
    ) -> Tensor:
        states = dropout(output.dense(inputs), self.dropout).add_(residual)
        return layer_norm(
            states,
            states.shape[1:],
            output.norm_weight,
            output.norm_bias,
            output.norm_eps,
        )


def run_layers(
    layers: Sequence[BertLayer], windows: Sequence[Tensor]
) -> Iterator[Tensor]:
    """Give each layer's states [pieces, width] in turn, with the windows end to end.

    Args:
        windows: Each window's input to the first layer, as [pieces, width].
    """
    lengths = [len(window) for window in windows]
    padded_lengths = [_padded(length) for length in lengths]
    states = join([_pad_rows(window) for window in windows])
    for layer in layers:
        states = layer(states.to(layer.dtype), lengths)
        parts = states.split(padded_lengths)
        yield join([part[:length] for part, length in zip(parts, lengths, strict=True)])


def join(parts: Sequence[Tensor]) -> Tensor:
    """Concatenate tensors as `torch.cat` does, but without copying a lone one."""
    return parts[0] if len(parts) == 1 else torch.cat(list(parts))


def _pad_rows(window: Tensor) -> Tensor:
    return pad(window, (0, 0, 0, _padded(len(window)) - len(window)))


def _padded(length: int) -> int:
    """Round a length up to a multiple of _ROWS."""
    return math.ceil(length / _ROWS) * _ROWS
