from itertools import accumulate

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_discodep.models import biaffine, inference
from spacy_discodep.models.adapters import AdaptedLinear
from spacy_discodep.models.pooling import pool_mean
from spacy_discodep.trees.tree import check_heads

# Before each EDU: no break, a new sentence, or a new paragraph.
BREAKS = st.lists(st.sampled_from([0, 0, 0, 1, 1, 2]), min_size=1, max_size=60)


def make_places(breaks):
    units = [accumulate([int(b >= level) for b in breaks]) for level in (0, 1, 2)]
    return torch.tensor(list(zip(*units, strict=True)))


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)).map(sorted), min_size=1)
)
def test_pooling_is_the_mean_of_each_range(ranges):
    vectors = torch.arange(27.0).reshape(9, 3) ** 2
    expected = [vectors[a:b].mean(0).nan_to_num() for a, b in ranges]
    torch.testing.assert_close(
        pool_mean(vectors, torch.tensor(ranges)), torch.stack(expected)
    )


def test_merged_adapter_gives_the_same_and_leaves_the_base_alone():
    torch.manual_seed(0)
    base = torch.nn.Linear(6, 4)
    weight, inputs = base.weight.clone(), torch.randn(5, 6)
    layer = AdaptedLinear(base, rank=2)
    torch.nn.init.normal_(layer.up)
    torch.testing.assert_close(layer.eval()(inputs), layer.train()(inputs))
    assert torch.equal(base.weight, weight)


def test_scoring_in_chunks_changes_nothing(monkeypatch):
    torch.manual_seed(0)
    scorer = biaffine.ArcScorer(8, 4, dropout=0.0)
    states, positions = torch.randn(7, 8), make_places([0, 0, 1, 2, 0, 1, 0])
    whole = scorer(states, positions)
    monkeypatch.setattr(biaffine, "_PAIRS_PER_CHUNK", 15)
    torch.testing.assert_close(scorer(states, positions), whole)


@given(BREAKS, st.integers(0, 1000))
def test_blocks_join_into_one_tree_that_keeps_every_unit_whole(breaks, seed):
    positions = make_places(breaks)
    states = torch.randn(
        len(positions), 4, generator=torch.Generator().manual_seed(seed)
    )
    sizes = []

    def decode(rows):
        sizes.append(len(rows))
        scores = states[rows] @ states[rows].flip(1).T
        return inference.decode_arcs(
            scores, positions[rows], "hierarchical", inference.LEVELS
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inference, "EXACT_EDUS", 8)
        patch.setattr(inference, "BLOCK_EDUS", 4)
        heads, probabilities = inference.find_tree(decode, positions)
    assert max(sizes) <= 8
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    check_heads(heads.tolist())
    is_root = heads == torch.arange(len(heads))
    assert is_root.sum() == 1
    for units in positions.T[1:]:
        assert (
            units[is_root | (units[heads] != units)].tolist() == units.unique().tolist()
        )


def test_decoding_by_marginals_expects_more_right_arcs_than_the_likeliest_tree():
    torch.manual_seed(0)
    scores, positions = torch.randn(30, 30), make_places([0, 0, 1] * 10)
    likeliest, safest = (
        inference.decode_arcs(
            scores, positions, "hierarchical", ["sentences"], by_marginals=b
        )
        for b in (False, True)
    )
    check_heads(safest[0].tolist())
    assert safest[1].sum() > likeliest[1].sum()
