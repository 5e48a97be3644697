"""An oracle that shares nothing with the decoders: it lists trees by definition."""

import functools
import itertools
import os

import pytest
import torch

from spacy_discodep.decoding import distribution

# Triton reads this when it is imported.
os.environ["TRITON_INTERPRET"] = "0" if torch.cuda.is_available() else "1"


@pytest.fixture
def triton_device(monkeypatch):
    """Selects the Triton kernel: on a card if there is one, or else in its interpreter."""
    pytest.importorskip("triton", reason="needs Triton")
    from spacy_discodep.decoding import eisner_triton

    monkeypatch.setattr(distribution, "_choose_backend", lambda _: eisner_triton)
    if torch.cuda.is_available():
        return "cuda"
    # The interpreter's time goes by the number of tiles.
    monkeypatch.setattr(eisner_triton, "ROWS", 256)
    monkeypatch.setattr(eisner_triton, "COLUMNS", 64)
    return "cpu"


def ancestors(heads, edu):
    """List the EDU and those above it, up to the root or once around a cycle."""
    path = [edu]
    while heads[path[-1]] not in path:
        path.append(heads[path[-1]])
    return path


def is_tree(heads):
    roots = [edu for edu, head in enumerate(heads) if edu == head]
    return len(roots) == 1 and all(
        ancestors(heads, edu)[-1] == roots[0] for edu in range(len(heads))
    )


def is_projective(heads):
    return all(
        head in ancestors(heads, between)
        for edu, head in enumerate(heads)
        for between in range(min(edu, head) + 1, max(edu, head))
    )


def obeys(heads, units, strict):
    """Say whether a tree keeps the hierarchical constraint, given each EDU's unit."""
    arcs = [(edu, head) for edu, head in enumerate(heads) if units[edu] != units[head]]
    unit_heads = [edu for edu, _ in arcs]
    unit_heads += [edu for edu, head in enumerate(heads) if edu == head]
    if sorted(units[edu] for edu in unit_heads) != sorted(set(units)):
        return False
    return not strict or all(head in unit_heads for _, head in arcs)


@functools.cache
def all_trees(n, projective):
    if projective:
        return list(filter(is_projective, all_trees(n, False)))
    return list(filter(is_tree, itertools.product(range(n), repeat=n)))


@pytest.fixture(scope="session")
def enumerate_trees():
    """A function that gives the heads [tree, n] of every tree allowed."""

    def enumerate_trees(n, levels=(), *, gaps=(), strict=False, projective=True):
        trees = all_trees(n, projective)
        levels = list(levels)
        for level in set(gaps[1:]) - {0}:
            levels.append(list(itertools.accumulate(int(g >= level) for g in gaps)))
        for units in levels:
            trees = [heads for heads in trees if obeys(heads, units, strict)]
        return torch.tensor(trees)

    return enumerate_trees
