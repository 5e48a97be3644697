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
    """Give the states [steps, 2 * hidden] of a BiLSTM that reads each sequence alone.

    Args:
        inputs: [steps, width], the sequences end to end.
        lengths: The number of steps in each sequence.
    """
    if inputs.is_mps and lstm.training and lstm.dropout:
        # On Apple's GPUs, torch's LSTM ignores the dropout between its layers on the way
        # back, so its gradients are wrong: https://github.com/pytorch/pytorch/issues/190056
        return _run_step_by_step(lstm, inputs, lengths)
    if len(lengths) == 1:
        return lstm(inputs)[0]
    if inputs.is_cpu and max(lengths) > _STEPS_PER_CALL * len(lengths):
        return torch.cat([lstm(sequence)[0] for sequence in inputs.split(lengths)])
    if inputs.is_cpu and lstm.training:
        return _run_step_by_step(lstm, inputs, lengths)
    return _run_packed(lstm, inputs, lengths)


def summarize_lstm(lstm: nn.LSTM, inputs: Tensor, lengths: list[int]) -> Tensor:
    """Give each sequence's last state in each direction, as [sequences, 2 * hidden]."""
    forward, backward = run_lstm(lstm, inputs, lengths).chunk(2, dim=1)
    sizes = torch.tensor(lengths, device=inputs.device)
    ends = sizes.cumsum(0)
    return torch.cat([forward[ends - 1], backward[ends - sizes]], dim=1)


def _row_numbers(inputs: Tensor, lengths: list[int]) -> list[Tensor]:
    """Give the numbers of each sequence's rows.

    Packing these, and not the vectors, keeps the backward pass to two gathers.
    """
    return list(torch.arange(len(inputs), device=inputs.device).split(lengths))


def _run_packed(lstm: nn.LSTM, inputs: Tensor, lengths: list[int]) -> Tensor:
    """Run torch's LSTM on all the sequences, as one packed batch."""
    order = pack_sequence(_row_numbers(inputs, lengths), enforce_sorted=False)
    states, _ = lstm(order._replace(data=inputs[order.data]))
    return states.data[order.data.argsort()]


def _run_step_by_step(lstm: nn.LSTM, inputs: Tensor, lengths: list[int]) -> Tensor:
    """Do the work of `_run_packed` in plain tensor operations, for training.

    On a CPU this is faster, since torch's LSTM sums whole gradients of the weights at
    every step of a packed batch.
    """
    forwards = _row_numbers(inputs, lengths)
    backwards = [rows.flip(0) for rows in forwards]
    orders = [
        pack_sequence(rows, enforce_sorted=False) for rows in (forwards, backwards)
    ]
    weights = iter(lstm.all_weights)  # For each layer, those of each direction.
    states = inputs
    for layer in range(lstm.num_layers):
        if layer > 0:
            states = dropout(states, lstm.dropout)
        directions = []
        for order in orders:
            input_weight, state_weight, input_bias, state_bias = next(weights)
            gates = linear(states[order.data], input_weight, input_bias + state_bias)
            packed = _recur(gates, state_weight, order.batch_sizes.tolist())
            directions.append(packed[order.data.argsort()])
        states = torch.cat(directions, dim=1)
    return states


def _recur(gates: Tensor, weight: Tensor, batch_sizes: Sequence[int]) -> Tensor:
    """Give the packed states [steps, hidden] of one direction of one layer.

    Args:
        gates: [steps, 4 * hidden], packed: what the inputs add to the gates.
        weight: [4 * hidden, hidden], from a state to the next step's gates.
        batch_sizes: The number of sequences at each step.
    """
    states_before: list[Tensor] = []
    states_after = []
    state = cell = gates.new_zeros(batch_sizes[0], weight.shape[1])
    for step in _WeightGradient.apply(gates, weight, states_before).split(batch_sizes):
        state, cell = state[: len(step)], cell[: len(step)]
        states_before.append(state.detach())
        totals = step.addmm(state, weight.detach().T)
        input_gate, forget_gate, candidate, output_gate = totals.chunk(4, dim=1)
        cell = forget_gate.sigmoid() * cell + input_gate.sigmoid() * candidate.tanh()
        state = output_gate.sigmoid() * cell.tanh()
        states_after.append(state)
    return torch.cat(states_after)


class _WeightGradient(torch.autograd.Function):
    """Passes the gates on, and finds the recurrent weight's gradient in one product."""

    @staticmethod
    def forward(
        ctx: Any, gates: Tensor, weight: Tensor, states: list[Tensor]
    ) -> Tensor:
        ctx.states = states  # The caller fills it, with the state before each step.
        return gates.view_as(gates)

    @staticmethod
    def backward(ctx: Any, d_gates: Tensor) -> tuple[Tensor, Tensor, None]:
        return d_gates, d_gates.T @ torch.cat(ctx.states), None
