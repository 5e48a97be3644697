"""The public face of Hierarchical Eisner."""

import os
from functools import cached_property
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from . import eisner_numba, eisner_torch
from .batch import Lengths, Units, make_batch


class TreeDistribution:
    """Projective trees with one root, each weighted by exp(sum of its arc scores).

    Results are computed when first read, and lie on the device of `scores`. Bad
    shapes raise ValueError at once; bad values do when a result is read.

    Args:
        scores: [batch, dependent, head]. The diagonal scores being the root, and
            -inf forbids an arc.
        lengths: [batch], the EDUs in each document. The padding may hold anything.
        sentences: [batch, n], each EDU's sentence number. Just one EDU of a sentence
            then has its head outside it, or is the root.
        paragraphs: [batch, n], the same for paragraphs.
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
    ) -> None:
        self._batch = make_batch(scores, lengths, sentences, paragraphs)
        self._scores = scores
        self._strict = bool(strict)
        self._backend = _choose_backend(scores.device)

    @cached_property
    def argmax(self) -> Tensor:
        """[batch, n], the best tree. The root and the padding are their own heads."""
        return self._backend.best_heads(self._batch, self._strict)

    @property
    def log_partition(self) -> Tensor:
        """[batch], the log of the total weight. Its gradient is `marginals`."""
        return _WithGradient.apply(self._scores, *self._sums)[0]

    @property
    def marginals(self) -> Tensor:
        """Like `scores`, each arc's probability, and 0 in the padding. No gradient."""
        return _WithGradient.apply(self._scores, *self._sums)[1]

    @property
    def entropy(self) -> Tensor:
        """[batch], in nats. No gradient."""
        return _WithGradient.apply(self._scores, *self._sums)[2]

    @cached_property
    def _sums(self) -> tuple[Tensor, Tensor, Tensor]:
        # Cached outside the graph, so that a first read under no_grad() can't cut
        # later reads off from it.
        return self._backend.sum_trees(self._batch, self._strict)


def _choose_backend(device: torch.device) -> ModuleType:
    if device.type == "cuda" and os.environ.get("DISCODEP_TRITON") == "1":
        from . import eisner_triton

        return eisner_triton
    return eisner_numba if device.type == "cpu" else eisner_torch


class _WithGradient(torch.autograd.Function):
    """Ties the results to `scores`.

    Marginals and entropy join the graph only to refuse: detached, they would drop
    out of a loss's gradient unnoticed.
    """

    @staticmethod
    def forward(
        ctx: Any,
        scores: Tensor,
        log_partition: Tensor,
        marginals: Tensor,
        entropy: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        # A long document's totals would overflow half precision.
        wide = torch.promote_types(scores.dtype, torch.float32)
        marginals = marginals.to(scores.dtype, copy=True)
        ctx.save_for_backward(marginals)
        ctx.set_materialize_grads(False)
        return log_partition.to(wide, copy=True), marginals, entropy.to(wide, copy=True)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
        grad, *others = grads
        if any(other is not None for other in others):
            raise NotImplementedError(
                "TreeDistribution has no gradient for marginals or entropy, and no "
                "second derivative. Call .detach() on them to use them as constants."
            )
        (marginals,) = ctx.saved_tensors
        if grad is not None:
            grad = grad[:, None, None] * marginals
        return grad, None, None, None
