"""The layers of BERT and its twins, over windows that lie end to end.

On a CPU this is faster than transformers' own code: queries, keys and values are one
product, and each linear layer can be any function.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import layer_norm, pad, scaled_dot_product_attention

from ..dropout import dropout
from .precision import Linear, activation_dtype, has_bfloat16

_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert")
# oneDNN compiles its kernels anew for each length, which takes as long as a layer or
# two. So a window's rows are padded to a multiple of this.
_ROWS = 8


def is_bert(config: Any) -> bool:
    return (
        config.model_type in _FAMILY
        and config.hidden_act == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
    )


class BertLayer:
    def __init__(
        self,
        layer: Any,
        config: Any,
        make_linear: Callable[..., Linear],
        precision: str,
        *,
        drops: bool = False,
    ) -> None:
        """layer: transformers' own or CasedBert's, for its weights.

        make_linear: gives the function that stands for a list of linear layers.
        drops: whether to apply the layer's dropout.
        """
        attention = layer.attention.self
        outputs = layer.attention.output, layer.output
        self.dtype = dtype = activation_dtype(precision)
        halves = precision == "int8" and has_bfloat16(torch.device("cpu"))
        self.attention_dtype = torch.bfloat16 if halves else dtype
        self.heads = config.num_attention_heads
        self.project = make_linear([attention.query, attention.key, attention.value])
        self.widen = make_linear([layer.intermediate.dense], then_gelu=True)
        self.outputs = [make_linear([output.dense]) for output in outputs]
        norms = (output.LayerNorm for output in outputs)
        self.norms = [(n.weight.to(dtype), n.bias.to(dtype), n.eps) for n in norms]
        self.dropout = config.hidden_dropout_prob * drops
        rate = getattr(config, "attention_probs_dropout_prob", 0)
        self.attention_dropout = rate * drops

    def __call__(self, states: Tensor, lengths: Sequence[int]) -> Tensor:
        """states: [rows, width], of padded windows that have these numbers of pieces."""
        projected = self.project(states).to(self.attention_dtype)
        parts = projected.split(list(map(_padded, lengths)))
        attended = join(list(map(self._attend, parts, lengths))).to(self.dtype)
        states = self._add(0, attended, states)
        return self._add(1, self.widen(states), states)

    def _attend(self, projected: Tensor, length: int) -> Tensor:
        by_head = projected.view(1, len(projected), 3, self.heads, -1)
        queries, keys, values = by_head.permute(2, 0, 3, 1, 4)
        if projected.dtype == torch.float32 and not self.attention_dropout:
            attended = scaled_dot_product_attention(
                queries, keys[:, :, :length], values[:, :, :length]
            )
        else:
            # The fused kernel is slower in bfloat16, and has no dropout.
            scores = queries * queries.shape[3] ** -0.5 @ keys.mT
            # Their weights are 0, so they get no gradient as it is.
            scores.detach()[..., length:] = -torch.inf
            weights = torch.softmax(
                scores, 3, out=None if scores.requires_grad else scores
            )
            attended = dropout(weights, self.attention_dropout) @ values
        return attended.transpose(1, 2).reshape(len(projected), -1)

    def _add(self, part: int, inputs: Tensor, states: Tensor) -> Tensor:
        changes = dropout(self.outputs[part](inputs), self.dropout)
        return layer_norm(changes.add_(states), states.shape[1:], *self.norms[part])


def run_layers(
    layers: Sequence[BertLayer], windows: Sequence[Tensor]
) -> Iterator[Tensor]:
    """Each layer's [pieces, width], from each window's input to the first."""
    lengths = [len(window) for window in windows]
    states = join([pad(w, (0, 0, 0, _padded(len(w)) - len(w))) for w in windows])
    for layer in layers:
        states = layer(states.to(layer.dtype), lengths)
        parts = states.split(list(map(_padded, lengths)))
        yield join([part[:n] for part, n in zip(parts, lengths, strict=True)])


def join(parts: Sequence[Tensor]) -> Tensor:
    """`torch.cat`, which doesn't copy a lone part."""
    return parts[0] if len(parts) == 1 else torch.cat(list(parts))


def _padded(length: int) -> int:
    return length + -length % _ROWS
