"""Self-attention (Vaswani et al. 2017) inside windows that lie end to end."""

import math
from collections.abc import Sequence
from itertools import groupby

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

from ...decoding.batch import pad_rows
from ..batching import FEW_ROWS, find_starts, round_rows
from ..dropout import dropout

# While a row's weights add up to between this and its inverse, none of them has
# overflowed, and none that matters has become 0.
_LARGEST_TOTAL = 1e30


class Windows:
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


def attend(
    projected: Tensor, windows: Windows, long_dtype: torch.dtype, dropout_rate: float
) -> list[Tensor]:
    """Give the attention [pieces, width] of all the windows, in parts.

    On a CPU, no window is padded to another's length, so its result is the same to the
    last bit in any batch. In int8, a difference there would be rounded up to a large one.

    Args:
        projected: [rows, 3, heads, head width], the queries, the keys and the values.
        long_dtype: The arithmetic of a CPU for a window of more than FEW_ROWS.
    """
    if not projected.is_cpu:
        mask = windows.is_real[:, None, None]
        return [
            _attend_fused(projected[windows.rows], mask, dropout_rate)[windows.real]
        ]
    parts, start = [], 0
    for length, count in windows.runs:
        run = projected[start : start + length * count].unflatten(0, (count, -1))
        start += length * count
        dtype = long_dtype if length > FEW_ROWS else projected.dtype
        if dtype == torch.float32 and not dropout_rate:
            parts.append(_attend_fused(run))
        else:
            parts += [_attend_by_products(one, dtype, dropout_rate) for one in run]
    return parts


def _attend_fused(
    batch: Tensor, mask: Tensor | None = None, dropout_rate: float = 0.0
) -> Tensor:
    """Give [windows * length, width], from [windows, length, 3, heads, head width]."""
    queries, keys, values = batch.permute(2, 0, 3, 1, 4).unbind()
    attended = scaled_dot_product_attention(queries, keys, values, mask, dropout_rate)
    return attended.transpose(1, 2).flatten(2).flatten(0, 1)


def _attend_by_products(
    window: Tensor, dtype: torch.dtype, dropout_rate: float
) -> Tensor:
    """Give one window's attention [length, width], from plain matrix products.

    A CPU's fused kernel is slower in bfloat16, and has no dropout.
    """
    length, _, heads, head_width = window.shape
    padded = window.new_zeros(3, heads, round_rows(length), head_width, dtype=dtype)
    # Converting is fastest while the window is still contiguous.
    padded[:, :, :length] = window.to(dtype).permute(1, 2, 0, 3)
    attended = None
    if not window.requires_grad and not dropout_rate:
        attended = _attend_unshifted(padded, length)
    if attended is None:
        attended = _attend_by_softmax(padded, length, dropout_rate)
    return attended.transpose(0, 1)[:length].flatten(1).to(window.dtype)


def _attend_by_softmax(padded: Tensor, length: int, dropout_rate: float) -> Tensor:
    """Give [heads, rows, head width], from [3, heads, rows, head width].

    length: the number of rows before the padding, which is zeros.
    """
    queries, keys, values = padded.unbind()
    scores = queries * queries.shape[2] ** -0.5 @ keys.mT
    # Autograd need not see this mask: the padding's weights become 0, so its scores
    # get no gradient anyway.
    scores.detach()[..., length:] = -torch.inf
    return dropout(scores.softmax(2), dropout_rate) @ values


def _attend_unshifted(padded: Tensor, length: int) -> Tensor | None:
    """Give the same, or None if the scores are too large for this quicker way.

    Softmax passes over the scores three times: to find each row's largest, which it
    subtracts, to take powers, and to divide. Here only the much smaller result is divided.
    """
    queries, keys, values = padded.unbind()
    scale = math.log2(math.e) * queries.shape[2] ** -0.5
    weights = (queries * scale @ keys.mT).exp2_()
    totals = weights[..., :length].sum(2, keepdim=True)
    least, most = totals.aminmax()
    if not 1 / _LARGEST_TOTAL < least.item() <= most.item() < _LARGEST_TOTAL:
        return None
    return (weights @ values).div_(totals)
