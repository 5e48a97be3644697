"""Dropout that costs little on a CPU, where torch draws a random number for each value."""

import torch
from torch import Tensor, nn


def dropout(values: Tensor, rate: float) -> Tensor:
    """Each draw decides for eight values, so the rate is rounded to 256ths."""
    dropped = min(round(rate * 256), 255)
    if not dropped or not values.is_cpu:
        return nn.functional.dropout(values, rate) if dropped else values
    draws = torch.empty(-(-values.numel() // 8), dtype=torch.int64)
    octets = draws.random_(-(2**63), None).view(torch.uint8)[: values.numel()]
    kept = octets.ge_(dropped).view(values.shape).to(values.dtype)
    return values * kept.mul_(256 / (256 - dropped))


class Dropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        return dropout(input, self.p) if self.training else input
