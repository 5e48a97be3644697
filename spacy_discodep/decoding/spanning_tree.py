"""The best tree when arcs may cross."""

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from .batch import Lengths, check_values, make_batch
from .jit import Kernel, helper
from .warmup import run_kernel


def chu_liu_edmonds(scores: Tensor, *, lengths: Lengths | None = None) -> Tensor:
    """Find each document's best tree with one root, among trees whose arcs may cross.

    The algorithm is that of Chu and Liu (1965) and Edmonds (1967), in the O(n²) form of
    Tarjan (1977). It runs on the CPU whatever the device of `scores`, and raises the
    same errors as `TreeDistribution.argmax`.

    Args:
        scores: [batch, dependent, head]. The diagonal scores being the root, and
            -inf forbids an arc.
        lengths: [batch], the EDUs in each document. The padding may hold anything.

    Returns:
        The heads [batch, n]. The root and the padding are their own heads.
    """
    batch = make_batch(scores, lengths)
    size, n, _ = scores.shape
    has_tree = torch.ones(size, dtype=torch.bool, device=batch.scores.device)
    check_values(batch, has_tree)
    heads = np.tile(np.arange(n), (size, 1))
    host_scores, host_lengths, _ = batch.numpy()
    for doc, length in enumerate(host_lengths):
        # Contracting cycles adds fewer nodes than there are EDUs.
        weights = np.empty((2 * length, length + 1))
        weights[:length, :length] = host_scores[doc, :length, :length]
        weights[:length, length] = host_scores[doc].diagonal()[:length]
        workspace = np.empty((3, 2 * length), np.int64)
        if not run_kernel(_find_best_tree, weights, workspace, heads[doc]):
            has_tree[doc] = False
            check_values(batch, has_tree)
    return torch.from_numpy(heads).to(scores.device)


@Kernel
def _find_best_tree(weights: ndarray, workspace: ndarray, heads: ndarray) -> bool:
    """Fill `heads`, and return whether there is a tree.

    `weights` is [node, head]. The first n nodes are the EDUs and the rest are
    contracted cycles; head n is the root. A node takes the root only when it has
    no other choice. That gives the fewest roots possible, exactly, where a penalty
    on the root would cost precision.
    """
    n = weights.shape[1] - 1
    chosen = workspace[0]  # [node]: its head
    parent = workspace[1]  # [node]: the cycle that it went into, or itself
    outermost = workspace[2]  # [EDU]: the largest node that holds it
    for node in range(2 * n):
        parent[node] = outermost[node] = node
    node, count, roots = 0, n, 0  # The count of nodes grows with each cycle.
    while node < count:
        best, chosen[node] = -np.inf, n
        for head in range(n):
            if outermost[head] != node and weights[node, head] > best:
                best, chosen[node] = weights[node, head], head
        if chosen[node] == n:
            best = weights[node, n]
            roots += 1
            if roots > 1 or best == -np.inf:
                return False
        for head in range(n + 1):
            weights[node, head] -= best
        # Follow the chosen heads upwards. If they lead back here, there is a cycle.
        ancestor = node
        while chosen[ancestor] < n:
            ancestor = outermost[chosen[ancestor]]
            if ancestor == node:
                _contract(weights, chosen, parent, outermost, node, count)
                count += 1
            if ancestor >= node:
                break
        node += 1

    # Open the cycles from the outside in: the member that loses least by it takes
    # the cycle's head, and the others keep theirs.
    for cycle in range(count - 1, n - 1, -1):
        head, best, entry = chosen[cycle], -np.inf, 0
        for member in range(cycle):
            if parent[member] == cycle and weights[member, head] >= best:
                best, entry = weights[member, head], member
        chosen[entry] = head
    for edu in range(n):
        heads[edu] = chosen[edu] if chosen[edu] < n else edu
    return True


@helper()
def _contract(
    weights: ndarray,
    chosen: ndarray,
    parent: ndarray,
    outermost: ndarray,
    member: int,
    cycle: int,
) -> None:
    """Make the cycle through `member` into the new node `cycle`."""
    n = weights.shape[1] - 1
    for head in range(n + 1):
        weights[cycle, head] = -np.inf
    while parent[member] != cycle:
        parent[member] = cycle
        for head in range(n + 1):
            weights[cycle, head] = max(weights[cycle, head], weights[member, head])
        member = outermost[chosen[member]]
    for edu in range(n):
        outermost[edu] = parent[outermost[edu]]
