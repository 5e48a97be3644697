"""The layers of BERT and its twins, over windows that lie end to end.

On a CPU this is faster than transformers' own code: queries, keys and values are one
product, and each linear layer can be any function.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import layer_norm, scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence

from ...decoding.batch import pad_rows
from ..batching import find_starts, join
from ..dropout import dropout
from .precision import Linear, activation_dtype, has_bfloat16

# The model types of transformers whose layers are BERT's.
_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert")
# oneDNN compiles its kernels anew for each number of rows, which takes as long as a layer
# or two. So rows are padded to a multiple of this.
_ROWS = 8
# Up to this many rows are not padded. In int8, the attention of such a window stays in
# float32, where it can run together with others.
_FEW_ROWS = 64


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


class _Windows:
    """The lengths of some windows that lie end to end, in the form that attention needs.

    Attributes:
        runs: For a CPU, the length and the number of each run of equally long windows.
        rows, is_real: For a GPU, the windows as one padded batch, from `pad_rows`.
        real: The places of that batch's real rows, once it is flattened.
    """

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self.runs = [(length, len(list(run))) for length, run in groupby(lengths)]
        if device.type != "cpu":
            rows, is_real = pad_rows(find_starts(lengths), lengths)
            self.rows, self.is_real = rows.to(device), is_real.to(device)
            self.real = is_real.flatten().nonzero()[:, 0].to(device)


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

    def __call__(self, states: Tensor, windows: _Windows) -> Tensor:
        """Give the next states, from those [rows, width] of the windows and any padding."""
        projected = self.project(states).unflatten(1, (3, self.heads, -1))
        if states.is_cpu:
            parts = self._attend_on_cpu(projected, windows)
        else:
            mask = windows.is_real[:, None, None]
            parts = [self._attend(projected[windows.rows], mask)[windows.real]]
        if padding := len(states) - sum(map(len, parts)):
            parts.append(states.new_zeros(padding, states.shape[1]))
        states = self._add_and_norm(self.attention_output, join(parts), states)
        return self._add_and_norm(self.output, self.widen(states), states)

    def _attend_on_cpu(self, projected: Tensor, windows: _Windows) -> list[Tensor]:
        """Give the attention of all the windows, in parts.

        No window is padded to another's length, so its result is the same to the last
        bit in any batch. In int8, a difference there would be rounded up to a large one.
        """
        parts, start = [], 0
        for length, count in windows.runs:
            run = projected[start : start + length * count].unflatten(0, (count, -1))
            start += length * count
            dtype = self.long_window_dtype if length > _FEW_ROWS else self.dtype
            if dtype == torch.float32 and not self.attention_dropout:
                parts.append(self._attend(run))
            else:
                parts += [
                    self._attend_by_products(window.to(dtype)).to(self.dtype)
                    for window in run
                ]
        return parts

    def _attend(self, projected: Tensor, mask: Tensor | None = None) -> Tensor:
        """Give [windows * length, width], from [windows, length, 3, heads, head width]."""
        queries, keys, values = projected.permute(2, 0, 3, 1, 4).unbind()
        attended = scaled_dot_product_attention(
            queries, keys, values, mask, self.attention_dropout
        )
        return attended.transpose(1, 2).flatten(2).flatten(0, 1)

    def _attend_by_products(self, window: Tensor) -> Tensor:
        """Give one window's attention [length, width], from plain matrix products.

        A CPU's fused kernel is slower in bfloat16, and has no dropout.
        """
        length = len(window)
        queries, keys, values = _add_padding(window).permute(1, 2, 0, 3).unbind()
        scores = queries * queries.shape[2] ** -0.5 @ keys.mT
        # Autograd need not see this mask: the padding's weights become 0, so its scores
        # get no gradient anyway.
        scores.detach()[..., length:] = -torch.inf
        in_place = None if scores.requires_grad else scores
        weights = torch.softmax(scores, 2, out=in_place)
        attended = dropout(weights, self.attention_dropout) @ values
        return attended.transpose(0, 1)[:length].flatten(1)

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
    windows, states = _Windows(lengths, inputs.device), _add_padding(inputs)
    for layer in layers:
        states = layer(states.to(layer.dtype), windows)
        yield states[: len(inputs)]


def _add_padding(rows: Tensor) -> Tensor:
    """Add rows of zeros up to a multiple of _ROWS, unless there are only a few."""
    missing = -len(rows) % _ROWS
    if not missing or len(rows) <= _FEW_ROWS:
        return rows
    return torch.cat([rows, rows.new_zeros(missing, *rows.shape[1:])])
