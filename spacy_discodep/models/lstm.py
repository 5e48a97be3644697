"""Running a BiLSTM over sequences that lie end to end."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout
from torch.nn.utils.rnn import PackedSequence

from .batching import FEWER_SIZES, add_padding, find_starts, join
from .linear import linear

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
    if not inputs.is_cpu:
        return _run_packed(lstm, inputs, lengths)
    if max(lengths) > _STEPS_PER_CALL * len(lengths):
        return join([_run_alone(lstm, sequence) for sequence in inputs.split(lengths)])
    return _run_step_by_step(lstm, inputs, lengths)


def summarize_lstm(lstm: nn.LSTM, inputs: Tensor, lengths: list[int]) -> Tensor:
    """Give each sequence's last state in each direction, as [sequences, 2 * hidden]."""
    forward, backward = run_lstm(lstm, inputs, lengths).chunk(2, dim=1)
    sizes = torch.tensor(lengths, device=inputs.device)
    ends = sizes.cumsum(0)
    return torch.cat([forward[ends - 1], backward[ends - sizes]], dim=1)


def _pack_rows(
    lengths: list[int], device: torch.device, *, backwards: bool = False
) -> PackedSequence:
    """Give the numbers of the sequences' rows, in the order in which an LSTM reads them.

    Packing these, and not the vectors, keeps the backward pass to two gathers.
    """
    longest_first = numpy.argsort(-numpy.array(lengths), kind="stable")
    starts, sizes = numpy.array([find_starts(lengths), lengths])[:, longest_first]
    steps = numpy.arange(sizes[0])[:, None]
    rows = starts + (sizes - 1 - steps if backwards else steps)
    is_real = steps < sizes
    return PackedSequence(
        torch.from_numpy(rows[is_real]).to(device), torch.from_numpy(is_real.sum(1))
    )


def _run_packed(lstm: nn.LSTM, inputs: Tensor, lengths: list[int]) -> Tensor:
    """Run torch's LSTM on all the sequences, as one packed batch."""
    order = _pack_rows(lengths, inputs.device)
    states, _ = lstm(order._replace(data=inputs[order.data]))
    return states.data[order.data.argsort()]


def _run_alone(lstm: nn.LSTM, sequence: Tensor) -> Tensor:
    """Run torch's fused kernel on one sequence, which is padded to one of a few lengths.

    Each length takes a kernel of its own, so without padding a service's memory would
    keep growing. The directions run apart, so that each meets the padding last.
    """
    zeros = sequence.new_zeros(1, 1, lstm.hidden_size)

    def read(inputs: Tensor, weights: list[Tensor], backwards: bool) -> Tensor:
        padded = add_padding(inputs.flip(0) if backwards else inputs, FEWER_SIZES)
        states, _, _ = torch.lstm(
            padded[:, None],
            (zeros, zeros),
            weights,
            has_biases=True,
            num_layers=1,
            dropout=0.0,
            train=lstm.training,
            bidirectional=False,
            batch_first=False,
        )
        states = states[: len(inputs), 0]
        return states.flip(0) if backwards else states

    return _run_layers(lstm, sequence, read)


def _run_step_by_step(lstm: nn.LSTM, inputs: Tensor, lengths: list[int]) -> Tensor:
    """Do the work of `_run_packed` in plain tensor operations.

    On a CPU this is faster. In training, torch's LSTM sums whole gradients of the weights
    at every step of a packed batch, and for a lone sequence it first copies the weights.
    """
    orders = {
        backwards: _pack_rows(lengths, inputs.device, backwards=backwards)
        for backwards in (False, True)
    }

    def read(inputs: Tensor, weights: list[Tensor], backwards: bool) -> Tensor:
        input_weight, state_weight, input_bias, state_bias = weights
        order = orders[backwards]
        gates = linear(inputs[order.data], input_weight, input_bias + state_bias)
        packed = _recur(gates, state_weight, order.batch_sizes.tolist())
        return packed[order.data.argsort()]

    return _run_layers(lstm, inputs, read)


def _run_layers(
    lstm: nn.LSTM, states: Tensor, read: Callable[[Tensor, Any, bool], Tensor]
) -> Tensor:
    """Run a BiLSTM's layers, given a function that runs one direction of one."""
    weights = iter(lstm.all_weights)  # For each layer, those of each direction.
    for layer in range(lstm.num_layers):
        if layer > 0:
            states = dropout(states, lstm.dropout, lstm.training)
        both = [read(states, next(weights), backwards) for backwards in (False, True)]
        states = torch.cat(both, dim=1)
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
    if gates.requires_grad:
        gates = _WeightGradient.apply(gates, weight, states_before)
    by_column = weight.detach().T
    for step in gates.split(batch_sizes):
        if len(step) < len(state):
            state, cell = state[: len(step)], cell[: len(step)]
        states_before.append(state.detach())
        totals = step.addmm(state, by_column)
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
