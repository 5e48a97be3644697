"""The order in which heads take their dependents, which makes arcs a binary tree.

attachments[i] is 1 for the dependent that its head takes first, 2 for the next, and so
on over both sides. The root has 0. Each attachment makes one span: the head with the
subtrees of all the dependents that it has taken so far.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from .batch import host_integers, host_matrix
from .jit import helper, kernel


def best_attachments(heads: Tensor | Sequence[int], span_gains: Tensor) -> Tensor:
    """The attachments [n] of a projective tree whose spans gain the most.

    `span_gains` is [first, last], and is read where first < last. Between equal gains,
    a head takes its right dependent before its left.
    """
    gains = host_matrix("span_gains", span_gains)
    attachments, _ = bracket(host_integers("heads", heads, len(gains)), gains)
    return torch.from_numpy(attachments).to(span_gains.device)


def bracket(heads: ndarray, gains: ndarray) -> tuple[ndarray, ndarray]:
    """The best attachments, and [n, 2], the first and last EDU of each one's span."""
    attachments, spans = np.zeros_like(heads), np.zeros((len(heads), 2), np.int64)
    if not _are_finite(gains):
        raise ValueError("span_gains must be finite wherever first < last.")
    if not _bracket(heads, gains, attachments, spans):
        raise ValueError(
            "heads must be a tree without crossing arcs, whose one root is its own head."
        )
    return attachments, spans


@kernel
def _are_finite(gains: ndarray) -> bool:
    finite = True
    for first in range(len(gains)):
        for last in range(np.uint64(first + 1), np.uint64(len(gains))):
            finite &= abs(gains[first, last]) < np.inf
    return finite


@kernel
def _bracket(
    heads: ndarray, gains: ndarray, attachments: ndarray, spans: ndarray
) -> bool:
    """Fill the last two, and return whether `heads` is a projective tree."""
    n = len(heads)
    subtrees = np.empty((n, 3), np.int64)
    if not _measure_subtrees(heads, subtrees):
        return False
    # [side, count]: the head's outermost dependent, once it has that many on that side.
    taken = np.empty((2, n), np.int64)
    for head in range(n):
        lefts = rights = 0
        for edu in range(head - 1, subtrees[head, 0] - 1, -1):
            if heads[edu] == head:
                lefts += 1
                taken[0, lefts] = edu
        for edu in range(head + 1, subtrees[head, 1] + 1):
            if heads[edu] == head:
                rights += 1
                taken[1, rights] = edu

        # An order is a path through this grid, whose cells are spans.
        best = np.empty((lefts + 1, rights + 1))
        for left in range(lefts + 1):
            first = subtrees[taken[0, left], 0] if left else head
            for right in range(rights + 1):
                last = subtrees[taken[1, right], 1] if right else head
                before = max(
                    best[left - 1, right] if left else -np.inf,
                    best[left, right - 1] if right else -np.inf,
                )
                best[left, right] = before + gains[first, last] if left + right else 0.0
        while lefts + rights:
            on_left = rights == 0 or (
                lefts > 0 and best[lefts - 1, rights] >= best[lefts, rights - 1]
            )
            edu = taken[0, lefts] if on_left else taken[1, rights]
            attachments[edu] = lefts + rights
            spans[edu, 0] = subtrees[taken[0, lefts], 0] if lefts else head
            spans[edu, 1] = subtrees[taken[1, rights], 1] if rights else head
            lefts, rights = (lefts - 1, rights) if on_left else (lefts, rights - 1)
    return True


@helper(inline=False)
def _measure_subtrees(heads: ndarray, subtrees: ndarray) -> bool:
    """Find each subtree's first EDU, last EDU and size, if the tree is projective."""
    n = len(heads)
    roots = 0
    for edu in range(n):
        if not 0 <= heads[edu] < n:
            return False
        roots += heads[edu] == edu
        subtrees[edu, 0], subtrees[edu, 1], subtrees[edu, 2] = edu, edu, 1
    for edu in range(n):
        above = edu
        while heads[above] != above:
            above = heads[above]
            subtrees[above, 0] = min(subtrees[above, 0], edu)
            subtrees[above, 1] = max(subtrees[above, 1], edu)
            subtrees[above, 2] += 1
            if subtrees[above, 2] > n:  # A cycle.
                return False
    for edu in range(n):
        if subtrees[edu, 1] - subtrees[edu, 0] + 1 != subtrees[edu, 2]:
            return False
    return roots <= 1
