"""The layers of BERT and its twins, over windows that lie end to end.

On a CPU this is faster than transformers' own code: queries, keys and values are one
product, and each linear layer can be any function.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import layer_norm
from torch.nn.utils.rnn import pad_sequence

from ..batching import add_padding, join
from ..dropout import dropout
from .attention import Windows, attend
from .precision import Linear, activation_dtype, has_bfloat16

# The model types of transformers whose layers are BERT's.
_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert")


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
        self.dtype = self.long_window_dtype = activation_dtype(precision)
        if precision == "int8" and has_bfloat16(torch.device("cpu")):
            self.long_window_dtype = torch.bfloat16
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

    def __call__(self, states: Tensor, windows: Windows) -> Tensor:
        """Give the next states, from those [rows, width] of the windows and any padding."""
        projected = self.project(states).unflatten(1, (3, self.heads, -1))
        parts = attend(
            projected, windows, self.long_window_dtype, self.attention_dropout
        )
        if padding := len(states) - sum(map(len, parts)):
            parts.append(states.new_zeros(padding, states.shape[1]))
        states = self._add_and_norm(self.attention_output, join(parts), states)
        return self._add_and_norm(self.output, self.widen(states), states)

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


def embed(embeddings: Any, windows: Sequence[Tensor], device: torch.device) -> Tensor:
    """Give the first layer's input [pieces, width], with the windows of ids end to end."""
    if len(windows) == 1:
        return embeddings(windows[0][None].to(device))[0]
    ids = pad_sequence(list(windows), batch_first=True, padding_value=-1)
    real = (ids.flatten() >= 0).nonzero()[:, 0]
    return embeddings(ids.clamp(min=0).to(device)).flatten(0, 1)[real.to(device)]


def run_layers(
    layers: Sequence[BertLayer], inputs: Tensor, lengths: Sequence[int]
) -> Iterator[Tensor]:
    """Give each layer's states [pieces, width] in turn.

    Args:
        inputs: [pieces, width], of windows that lie end to end.
        lengths: The number of pieces in each window.
    """
    windows, states = Windows(lengths, inputs.device), add_padding(inputs)
    for layer in layers:
        states = layer(states.to(layer.dtype), windows)
        yield states[: len(inputs)]
