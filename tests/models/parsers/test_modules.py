from itertools import accumulate

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_discodep.decoding import documents as inference
from spacy_discodep.models.dropout import dropout
from spacy_discodep.models.lstm import run_lstm
from spacy_discodep.models.parsers import biaffine
from spacy_discodep.models.parsers.base import UNKNOWN, BoundaryTagger, ParserInput
from spacy_discodep.models.pooling import pool_mean, pool_side_by_side
from spacy_discodep.trees.tree import check_heads

# Before each EDU: no break, a new sentence, or a new paragraph.
BREAKS = st.lists(st.sampled_from([0, 0, 0, 1, 1, 2]), min_size=1, max_size=60)


def make_positions(breaks):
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


def test_dropout_keeps_its_share_and_the_mean():
    torch.manual_seed(0)
    values = dropout(torch.ones(333, 301), 0.25)
    assert values.unique().tolist() == pytest.approx([0, 4 / 3])
    for kept in (values > 0).flatten()[:-1].view(-1, 8).float().mean(0):
        assert kept == pytest.approx(0.75, abs=0.02)


@pytest.mark.parametrize("words", [1, 2, 9])
def test_boundary_tagger_is_its_convolutions(words):
    torch.manual_seed(0)
    tagger, vectors = BoundaryTagger(6, 4, 0.0), torch.randn(words, 6)
    torch.testing.assert_close(tagger(vectors), tagger.layers(vectors.T).T)


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("lengths", [[3, 1, 5, 3], [40, 2]])
def test_each_sequence_of_a_batch_is_read_alone(lengths, training):
    torch.manual_seed(0)
    lstm = torch.nn.LSTM(5, 7, 2, bidirectional=True).train(training)
    inputs = torch.randn(sum(lengths), 5, requires_grad=True)
    alone = torch.cat([lstm(sequence)[0] for sequence in inputs.split(lengths)])
    together = run_lstm(lstm, inputs, lengths)
    torch.testing.assert_close(together, alone)
    leaves, d_states = [inputs, *lstm.parameters()], torch.randn_like(alone)
    torch.testing.assert_close(
        torch.autograd.grad(together, leaves, d_states),
        torch.autograd.grad(alone, leaves, d_states),
    )


def test_a_batch_has_dropout_between_the_lstms_layers():
    lstm = torch.nn.LSTM(5, 7, 2, bidirectional=True, dropout=1.0)
    inputs = torch.randn(5, 5)
    alone = torch.cat([lstm(sequence)[0] for sequence in inputs.split([2, 3])])
    torch.testing.assert_close(run_lstm(lstm, inputs, [2, 3]), alone)


def test_scoring_in_chunks_or_for_training_changes_nothing(monkeypatch):
    torch.manual_seed(0)
    scorer = biaffine.PairScorer(8, 4, dropout=0.0)
    states, positions = (
        torch.randn(1, 7, 8),
        make_positions([0, 0, 1, 2, 0, 1, 0])[None],
    )
    whole = scorer(states, positions)
    monkeypatch.setattr(biaffine, "_PAIRS_PER_CHUNK", 15)
    torch.testing.assert_close(scorer.eval()(states, positions), whole)


@pytest.mark.parametrize("decoder", inference.DECODERS)
@pytest.mark.parametrize("span_weight", [0.0, 1.0])
@given(st.lists(BREAKS, min_size=2, max_size=4))
@settings(max_examples=8)
def test_a_batch_gives_each_document_the_tree_that_it_gets_alone(
    decoder, span_weight, documents
):
    torch.manual_seed(0)
    sizes = {"width": 8, "depth": 2, "dropout": 0.3, "span_weight": span_weight}
    parser = biaffine.BiaffineParser(
        6, 3, **sizes, levels=inference.LEVELS, by_marginals=True, temperature=2.0
    )
    parser.double().eval().requires_grad_(False)
    inputs = []
    for breaks in documents:
        numbers = torch.arange(len(breaks))
        words = torch.randn(len(numbers), 6).double()
        edus = torch.stack([numbers, numbers + 1], 1)
        unknown = torch.full_like(numbers, UNKNOWN)
        inputs.append(ParserInput(words, edus, make_positions(breaks), *[unknown] * 3))
    for together, document in zip(parser.parse(inputs, decoder), inputs, strict=True):
        torch.testing.assert_close(together, parser.parse([document], decoder)[0])


@given(st.lists(st.integers(1, 1500), max_size=200))
def test_batches_hold_similar_documents_under_the_cap(sizes):
    batches = inference.plan_batches(sizes)
    assert sorted(i for batch in batches for i in batch) == list(range(len(sizes)))
    for batched in ([sizes[i] for i in batch] for batch in batches if len(batch) > 1):
        assert max(batched) <= min(2 * min(batched), inference.EXACT_EDUS)
        assert len(batched) * max(batched) ** 2 <= inference.PAIRS_PER_BATCH


@given(BREAKS, st.integers(0, 1000), st.booleans())
def test_blocks_join_into_one_tree_that_keeps_every_unit_whole(breaks, seed, has_spans):
    positions = make_positions(breaks)
    states = torch.randn(
        len(positions), 4, generator=torch.Generator().manual_seed(seed)
    )
    sizes = []

    def decode(rows):
        sizes.append(len(rows))
        scores = states[rows] @ states[rows].flip(1).T
        part = inference.Scores(
            scores, positions[rows], scores.T if has_spans else None
        )
        return inference.decode_trees(
            [part], "hierarchical", inference.LEVELS, span_weight=1.0
        )[0]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inference, "EXACT_EDUS", 8)
        patch.setattr(inference, "BLOCK_EDUS", 4)
        heads, probabilities, order = inference.find_tree(decode, positions)
    assert max(sizes) <= 8
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    check_heads(heads.tolist())
    is_root = heads == torch.arange(len(heads))
    assert is_root.sum() == 1
    for head in heads.unique() if has_spans else ():
        dependents = ((heads == head) & ~is_root).nonzero()[:, 0]
        assert sorted(order[dependents].tolist()) == list(range(1, len(dependents) + 1))
        # Outwards on each side.
        assert (order[dependents[dependents > head]].diff() > 0).all()
        assert (order[dependents[dependents < head]].diff() < 0).all()
    for units in positions.T[1:]:
        assert (
            units[is_root | (units[heads] != units)].tolist() == units.unique().tolist()
        )


def test_decoding_by_marginals_expects_more_right_arcs_than_the_likeliest_tree():
    torch.manual_seed(0)
    scores, positions = torch.randn(30, 30), make_positions([0, 0, 1] * 10)
    likeliest, safest = (
        inference.decode_trees(
            [inference.Scores(scores, positions)],
            "hierarchical",
            ["sentences"],
            by_marginals=b,
        )[0]
        for b in (False, True)
    )
    check_heads(safest[0].tolist())
    assert safest[1].sum() > likeliest[1].sum()


def test_words_side_by_side_are_padded_or_cut():
    vectors = torch.arange(1.0, 11).view(5, 2)
    pooled = pool_side_by_side(vectors, torch.tensor([[0, 4], [4, 5]]), 3)
    assert pooled.tolist() == [[1, 2, 3, 4, 5, 6], [9, 10, 0, 0, 0, 0]]
