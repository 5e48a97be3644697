"""GELU for tensors whose shape changes with every text."""

from torch import Tensor, nn


def gelu(values: Tensor) -> Tensor:
    """Give what torch's GELU does, for a tensor of two dimensions or more.

    torch hands a contiguous tensor to oneDNN, which compiles a kernel for each new shape
    and keeps it. That takes time, and fragments a service's heap by megabytes a document.
    A transposed view stays with torch's own kernel.
    """
    return nn.functional.gelu(values.mT).mT


class GELU(nn.Module):
    """A module that applies `gelu`."""

    def forward(self, values: Tensor) -> Tensor:
        return gelu(values)
