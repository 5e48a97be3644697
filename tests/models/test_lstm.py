"""The LSTM on Apple's GPUs, with CPU tensors that claim to be there."""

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
