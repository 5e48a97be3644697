"""Running a BiLSTM over sequences that lie end to end."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, linear
from torch.nn.utils.rnn import pack_sequence

# On a CPU, only a lone sequence gets torch's fused kernel. A call of that costs about as
# much as this many steps of a packed batch.
_STEPS_PER_CALL = 8


def run_lstm(lstm: nn.LSTM, inputs: Tensor, lengths: list[int]) -> Tensor:
    """The states of the sequences, end to end."""
    if len(lengths) == 1:
        return lstm(inputs)[0]
    if inputs.is_cpu and max(lengths) > _STEPS_PER_CALL * len(lengths):
        return torch.cat([lstm(own)[0] for own in inputs.split(lengths)])
    # Packing row numbers, not vectors, keeps the backward pass to two gathers.
    rows = torch.arange(len(inputs), device=inputs.device).split(lengths)
    if inputs.is_cpu and lstm.training:
        return _train(lstm, inputs, rows)
    packed = pack_sequence(list(rows), enforce_sorted=False)
    states, _ = lstm(packed._replace(data=inputs[packed.data]))
    return states.data[packed.data.argsort()]


def summarize_lstm(lstm: nn.LSTM, inputs: Tensor, lengths: list[int]) -> Tensor:
    """[sequences, width]: the last state in each direction."""
    forward, backward = run_lstm(lstm, inputs, lengths).chunk(2, dim=1)
    sizes = torch.tensor(lengths, device=inputs.device)
    ends = sizes.cumsum(0)
    return torch.cat([forward[ends - 1], backward[ends - sizes]], dim=1)


def _train(lstm: nn.LSTM, states: Tensor, rows: Sequence[Tensor]) -> Tensor:
    """On a packed batch, torch sums whole gradients of the weights at every step."""
    orders = [
        pack_sequence(own, enforce_sorted=False)
        for own in (list(rows), [row.flip(0) for row in rows])
    ]
    directions = iter(lstm.all_weights)
    for layer in range(lstm.num_layers):
        states, both = dropout(states, lstm.dropout if layer else 0.0), []
        for order in orders:
            from_inputs, from_state, bias, other_bias = next(directions)
            gates = linear(states[order.data], from_inputs, bias + other_bias)
            packed = _recur_together(gates, from_state, order.batch_sizes.tolist())
            both.append(packed[order.data.argsort()])
        states = torch.cat(both, dim=1)
    return states


def _recur_together(gates: Tensor, weight: Tensor, sizes: list[int]) -> Tensor:
    """sizes: the number of sequences at each step."""
    before: list[Tensor] = []
    after = []
    state = cell = gates.new_zeros(sizes[0], weight.shape[1])
    for own in _WeightGradient.apply(gates, weight, before).split(sizes):
        state, cell = state[: len(own)], cell[: len(own)]
        before.append(state.detach())
        take, keep, new, show = own.addmm(state, weight.detach().T).chunk(4, dim=1)
        cell = keep.sigmoid() * cell + take.sigmoid() * new.tanh()
        state = show.sigmoid() * cell.tanh()
        after.append(state)
    return torch.cat(after)


class _WeightGradient(torch.autograd.Function):
    """Passes the gates on, and finds the recurrent weight's gradient in one product."""

    @staticmethod
    def forward(ctx: Any, gates: Tensor, weight: Tensor, states: list) -> Tensor:
        ctx.states = states  # The caller fills it, with the state before each step.
        return gates.view_as(gates)

    @staticmethod
    def backward(ctx: Any, d_gates: Tensor) -> tuple[Tensor, Tensor, None]:
        return d_gates, d_gates.T @ torch.cat(ctx.states), None
