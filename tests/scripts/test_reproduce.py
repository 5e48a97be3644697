"""The baselines in scripts/reproduce, each against enumeration."""

import importlib
from itertools import pairwise, product

import pytest
import torch

from spacy_discodep.decoding import right_branching


@pytest.fixture
def script(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "scripts" / "reproduce")
    return importlib.import_module


def binary_trees(first, last):
    """Each tree's spans, and its arcs if every left child is the nucleus."""
    if first == last:
        yield [], {}
    for split in range(first + 1, last + 1):
        sides = product(binary_trees(first, split - 1), binary_trees(split, last))
        for (left, left_arcs), (right, right_arcs) in sides:
            arcs = left_arcs | right_arcs | {split: first}
            yield [*left, *right, (first, last)], arcs


@pytest.mark.parametrize("seed", range(20))
def test_span_parser_finds_the_best_tree_and_its_heads(script, seed):
    nishida = script("nishida")
    torch.manual_seed(seed)
    size = seed % 7 + 1
    scores = torch.randn(size, size)
    spans, arcs = max(
        binary_trees(0, size - 1), key=lambda tree: sum(scores[s] for s in tree[0])
    )
    found = nishida.best_spans(scores, torch.zeros(size, dtype=int))
    assert sorted(map(tuple, found.nonzero().tolist())) == sorted(spans)
    assert nishida.find_heads(found) == [arcs.get(edu, 0) for edu in range(size)]


@pytest.mark.parametrize("seed", range(10))
def test_span_parser_starts_from_the_right_branching_tree(script, seed):
    nishida = script("nishida")
    torch.manual_seed(seed)
    gaps = torch.cat([torch.tensor([0]), torch.randint(3, [15 * seed])])
    units = [(gaps > level).cumsum(0).tolist() for level in (0, 1)]
    heads = nishida.find_heads(nishida.right_branching_spans(gaps))
    assert heads == right_branching(*units)


@pytest.mark.parametrize("seed", range(5))
def test_markov_model_sums_and_maximises_over_all_paths(script, seed):
    torch.manual_seed(seed)
    vectors = torch.randn(7, 4)
    model = script("nice").MarkovFlow(vectors, 3)
    for weight in model.parameters():
        torch.nn.init.normal_(weight, std=0.5)
    transitions = model.transitions.log_softmax(1)

    def score_paths(document):
        emissions = model.emissions(document)
        return {
            path: emissions[range(len(path)), path].sum()
            + sum(transitions[step] for step in pairwise(path))
            for path in product(range(3), repeat=len(document))
        }

    documents = vectors.split([2, 4, 1])
    paths = list(map(score_paths, documents))
    expected = sum(torch.stack([*own.values()]).logsumexp(0) for own in paths)
    total = model.total(list(map(model.emissions, documents)), torch.logsumexp)
    torch.testing.assert_close(total, expected)
    for document, own in zip(documents, paths, strict=True):
        assert tuple(model.states(document)) == max(own, key=own.get)
