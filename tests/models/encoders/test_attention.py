"""Attention inside windows, against its definition in double precision."""

import pytest
import torch

from spacy_discodep.models.encoders.attention import Windows, attend

CPU = torch.device("cpu")
LENGTHS = [3, 3, 70, 131]
HEADS, HEAD_WIDTH = 2, 8


def by_definition(projected):
    results = []
    for window in projected.double().split(LENGTHS):
        queries, keys, values = window.unbind(1)
        scores = torch.einsum("qhw,khw->hqk", queries, keys) / HEAD_WIDTH**0.5
        results.append(torch.einsum("hqk,khw->qhw", scores.softmax(2), values))
    return torch.cat(results).flatten(1)


def random_windows(seed):
    generator = torch.Generator().manual_seed(seed)
    return torch.randn(sum(LENGTHS), 3, HEADS, HEAD_WIDTH, generator=generator)


# The last two would make the power of every score overflow, or become 0.
@pytest.mark.parametrize("shift", [0, 50, -50, 5000, -5000])
@pytest.mark.parametrize("seed", range(3))
def test_attention_is_right_however_large_the_scores(seed, shift):
    projected = random_windows(seed).double()
    projected[:, 0, :, 0], projected[:, 1, :, 0] = 1, shift
    parts = attend(projected, Windows(LENGTHS, CPU), torch.float64, 0.0)
    torch.testing.assert_close(torch.cat(parts), by_definition(projected))


def test_long_windows_in_bfloat16_are_close():
    projected = random_windows(0)
    attended = torch.cat(attend(projected, Windows(LENGTHS, CPU), torch.bfloat16, 0.0))
    assert attended.dtype == torch.float32
    assert (attended - by_definition(projected)).abs().max() < 0.03


def test_gradients_are_those_of_the_definition():
    projected = random_windows(0).double().requires_grad_()
    parts = attend(projected, Windows(LENGTHS, CPU), torch.float64, 0.0)
    ours, expected = (
        torch.autograd.grad(result.square().sum(), projected)
        for result in (torch.cat(parts), by_definition(projected))
    )
    torch.testing.assert_close(ours, expected)
