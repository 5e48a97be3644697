"""The distribution over trees, which chooses a back end of Hierarchical Eisner."""

import os
from functools import cached_property, partial
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from . import eisner_numba, eisner_torch
from .batch import Lengths, Units, make_batch


class TreeDistribution:
    """Projective trees with one root, each weighted by exp(sum of its arc scores).

    The algorithm is Hierarchical Eisner, from Zhang et al. (2021), "Adapting Unsupervised
    Syntactic Parsing Methodology for Discourse Dependency Parsing". It is exact.

    Results are computed when first read, and lie on the device of `scores`. Bad
    shapes raise ValueError at once; bad values do when a result is read.

    Example:
        >>> trees = TreeDistribution(torch.zeros(1, 4, 4), sentences=[[0, 0, 1, 1]])
        >>> trees.log_partition.exp().round()
        tensor([12.])

    Args:
        scores: [batch, dependent, head]. The diagonal scores being the root, and
            -inf forbids an arc.
        lengths: [batch], the EDUs in each document. The padding may hold anything.
        sentences: [batch, n], each EDU's sentence number. Just one EDU of a sentence
            then has its head outside it, or is the root.
        paragraphs: [batch, n], the same for paragraphs.
        gaps: [batch, n], any number of levels, in place of those two. Each says how
            large a unit ends just before that EDU: 0 inside the smallest unit, and
            more for larger ones. A document's first is ignored.
        strict: Whether only that one EDU may take dependents from outside its unit.
    """

    def __init__(
        self,
        scores: Tensor,
        *,
        lengths: Lengths | None = None,
        sentences: Units | None = None,
        paragraphs: Units | None = None,
        strict: bool = False,
        gaps: Units | None = None,
    ) -> None:
        self._batch = make_batch(scores, lengths, sentences, paragraphs, gaps)
        self._scores = scores
        backend = _choose_backend(self._batch.scores.device)
        self._decode = partial(backend.decode, self._batch, bool(strict))

    @cached_property
    def argmax(self) -> Tensor:
        """The best tree's heads, [batch, n]. The root and the padding head themselves."""
        return self._decode(summing=False)[0].to(self._scores.device)

    @property
    def log_partition(self) -> Tensor:
        """The log of the total weight, [batch]. Its gradient is `marginals`."""
        log_partition = self._export(self._sums[0])
        if not self._scores.requires_grad:
            return log_partition
        return WithGradient.apply(self._scores, log_partition, self.marginals)

    @property
    def marginals(self) -> Tensor:
        """Each arc's probability, shaped like `scores`, with 0 in the padding.

        It has no gradient.
        """
        return self._without_gradient(self._export(self._sums[1], self._scores.dtype))

    @property
    def entropy(self) -> Tensor:
        """The entropy in nats, [batch]. It has no gradient."""
        return self._without_gradient(self._export(self._entropy))

    @cached_property
    def _sums(self) -> tuple[Tensor, Tensor]:
        """The log-partition and the marginals, in float64.

        They are cached outside the graph, so that a first read under no_grad() can't cut
        later reads off from it.
        """
        return self._decode(summing=True)

    @cached_property
    def _entropy(self) -> Tensor:
        """The log-partition less the expected score."""
        total, marginals = self._sums
        if marginals.numel() == 0:
            return total
        scores = torch.where(marginals > 0, self._batch.scores, 0).double()
        # Measured from each EDU's likeliest arc, or large scores would magnify the
        # marginals' rounding errors.
        origin = scores.gather(2, marginals.argmax(2, keepdim=True))
        expected = (marginals * (scores - origin)).sum((1, 2))
        return (total - origin.sum((1, 2)) - expected).clamp(min=0)

    def _export(self, result: Tensor, dtype: torch.dtype | None = None) -> Tensor:
        """Give a copy that the caller may change, on the device of `scores`."""
        # A long document's totals would overflow half precision.
        dtype = dtype or torch.promote_types(self._scores.dtype, torch.float32)
        return result.to(dtype=dtype, copy=True).to(self._scores.device)

    def _without_gradient(self, result: Tensor) -> Tensor:
        if not self._scores.requires_grad:
            return result
        return _WithoutGradient.apply(self._scores, result)


def _choose_backend(device: torch.device) -> ModuleType:
    """Give the module whose `decode` suits this device."""
    if device.type == "cuda" and os.environ.get("DISCODEP_TRITON") == "1":
        from . import eisner_triton

        return eisner_triton
    return eisner_numba if device.type == "cpu" else eisner_torch


class WithGradient(torch.autograd.Function):
    """Gives a log-partition its gradient by the scores, which is the marginals."""

    @staticmethod
    def forward(ctx: Any, scores: Tensor, total: Tensor, marginals: Tensor) -> Tensor:
        ctx.save_for_backward(marginals)
        return total.detach()

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None, None]:
        return grad[..., None, None] * ctx.saved_tensors[0], None, None


class _WithoutGradient(torch.autograd.Function):
    """Makes it an error to differentiate a result.

    A result that was merely detached would drop out of a loss's gradient unnoticed.
    """

    @staticmethod
    def forward(ctx: Any, scores: Tensor, result: Tensor) -> Tensor:
        ctx.set_materialize_grads(False)
        return result.detach()

    @staticmethod
    def backward(ctx: Any, grad: Tensor | None) -> tuple[None, None]:
        if grad is not None:
            raise NotImplementedError(
                "TreeDistribution has no gradient for marginals or entropy, and no "
                "second derivative. Call .detach() on them to use them as constants."
            )
        return None, None
