"""Dropout that costs little on a CPU, where torch draws a random number for each value."""

import math

import torch
from torch import Tensor, nn


def dropout(values: Tensor, rate: float) -> Tensor:
    """Zero a random share of the values, and scale up the rest, as torch's dropout does.

    On a CPU, one random byte decides for each value, so the rate is rounded to 256ths.
    """
    dropped_bytes = min(round(rate * 256), 255)
    if dropped_bytes == 0:
        return values
    if not values.is_cpu:
        return nn.functional.dropout(values, rate)
    # Each draw fills all 64 bits, which serve eight values.
    draws = torch.empty(math.ceil(values.numel() / 8), dtype=torch.int64)
    random_bytes = draws.random_(-(2**63), None).view(torch.uint8)[: values.numel()]
    kept = random_bytes.ge_(dropped_bytes).view(values.shape).to(values.dtype)
    return values * kept.mul_(256 / (256 - dropped_bytes))


class Dropout(nn.Dropout):
    """A module that applies `dropout` in training."""

    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p) if self.training else input
