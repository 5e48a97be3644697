"""Short texts are decoded without the compiler, to the same trees."""

from types import SimpleNamespace

import pytest
import torch

from spacy_discodep.decoding import documents, jit
from spacy_discodep.decoding.documents import LEVELS, Scores, decode_trees


@pytest.mark.parametrize("size", [1, 2, 3, 7, 20])
@pytest.mark.parametrize("has_spans", [False, True])
def test_trees_are_those_of_the_kernels(size, has_spans, monkeypatch):
    torch.manual_seed(size)
    sentences = (torch.rand(size) < 0.4).cumsum(0)
    positions = torch.stack([torch.arange(size), sentences, sentences // 3], dim=1)
    arcs, spans = 3 * torch.randn(2, size, size)
    scores = [Scores(arcs, positions, spans if has_spans else None)]
    found = []
    for signatures in [], ["compiled"]:
        witness = SimpleNamespace(
            signatures=signatures, stats=SimpleNamespace(cache_path=None)
        )
        monkeypatch.setattr(documents, "sum_trees_kernel", witness)
        monkeypatch.setattr(jit, "_pairs_so_far", 0)
        found += decode_trees(
            scores, "hierarchical", LEVELS, temperature=1.3, span_weight=1
        )
    torch.testing.assert_close(*found)


def test_a_batch_is_decoded_without_the_host_reading_a_value():
    """A tensor on the device "meta" has no values to read."""
    with torch.device("meta"):
        scores = [
            Scores(torch.zeros(n, n), torch.zeros(n, 3).long(), torch.zeros(n, n))
            for n in (3, 2)
        ]
    found = decode_trees(scores, "hierarchical", LEVELS, temperature=2, span_weight=1)
    assert [[len(part) for part in tree] for tree in found] == [[3] * 3, [2] * 3]
    assert all(part.is_meta for tree in found for part in tree)


@pytest.mark.parametrize(("is_cached", "spared"), [(False, 166), (True, 1)])
def test_kernels_take_over_once_they_pay(is_cached, spared, tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "_pairs_so_far", 0)
    stats = SimpleNamespace(cache_path=str(tmp_path))
    witness = SimpleNamespace(signatures=[], stats=stats, __name__="add")
    if is_cached:
        (tmp_path / "module.add-1.py311.nbi").touch()
    choices = []
    for _ in range(200):
        with jit.compiling_once_it_pays([6, 6, 6], witness):
            choices.append(jit.uncompiled.get())
    assert choices == [True] * spared + [False] * (200 - spared)
    assert not jit.uncompiled.get()
