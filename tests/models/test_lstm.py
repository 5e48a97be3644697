"""The LSTM against torch's, and on CPU tensors that claim to be on Apple's GPUs."""

import pytest
import torch

from spacy_discodep.models.lstm import run_lstm


class OnMps(torch.Tensor):
    is_cpu = False
    is_mps = True


@pytest.mark.parametrize("lengths", [[4], [3, 1, 2]])
def test_training_with_dropout_has_true_gradients_without_torchs_kernel(lengths):
    torch.manual_seed(0)
    lstm = torch.nn.LSTM(2, 3, 2, bidirectional=True, dropout=0.5).double()
    lstm.forward = None  # Its gradients would be wrong on that device.

    def run(inputs):
        torch.manual_seed(0)  # The same dropout each time.
        states = run_lstm(lstm, inputs.as_subclass(OnMps), lengths)
        return states.as_subclass(torch.Tensor)

    inputs = torch.randn(sum(lengths), 2).double().requires_grad_()
    assert torch.autograd.gradcheck(run, inputs, fast_mode=True)


@pytest.mark.parametrize("lengths", [[9], [67], [131, 20, 70], [3, 1, 2]])
def test_states_and_gradients_are_those_of_torchs_lstm(lengths):
    torch.manual_seed(0)
    lstm = torch.nn.LSTM(5, 4, 2, bidirectional=True)
    inputs = torch.randn(sum(lengths), 5, requires_grad=True)
    ours = run_lstm(lstm, inputs, lengths)
    expected = torch.cat([lstm(sequence)[0] for sequence in inputs.split(lengths)])
    torch.testing.assert_close(ours, expected)
    leaves = [inputs, *lstm.parameters()]
    torch.testing.assert_close(
        torch.autograd.grad(ours.square().sum(), leaves),
        torch.autograd.grad(expected.square().sum(), leaves),
        atol=1e-4,
        rtol=1e-4,
    )
