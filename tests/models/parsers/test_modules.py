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
    positions = torch.tensor(list(zip(*units, strict=True)))
    return positions - positions[0]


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


@pytest.mark.parametrize("lengths", [[1], [2], [6000], [1, 1], [3, 1, 70, 2]])
def test_boundary_tagger_is_its_convolutions_over_each_text(lengths):
    torch.manual_seed(0)
    tagger, vectors = BoundaryTagger(6, 4, 0.0), torch.randn(sum(lengths), 6)
    alone = [tagger.layers(text.T).T for text in vectors.split(lengths)]
    torch.testing.assert_close(tagger(vectors, lengths), torch.cat(alone))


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


def random_input(breaks, has_nesting):
    """Give a document of two words for each EDU, whose last EDU may be a nested block."""
    size = len(breaks)
    numbers = torch.arange(size)
    words = torch.randn(2 * size, 6).double()
    edus = torch.stack([2 * numbers, 2 * numbers + 2], 1)
    unknown = torch.full_like(numbers, UNKNOWN)
    if not has_nesting:
        return ParserInput(words, edus, make_positions(breaks), *[unknown] * 3)
    is_last = (numbers == size - 1)[:, None]
    return ParserInput(
        words,
        edus,
        make_positions([*breaks[:-1], 2]),
        *[unknown] * 3,
        units=is_last * (size - 1),
        scopes=torch.tensor([0, size]) + is_last * torch.tensor([size - 1, 0]),
    )


@pytest.mark.parametrize("decoder", inference.DECODERS)
@pytest.mark.parametrize("span_weight", [0.0, 1.0])
@pytest.mark.parametrize("pads", [False, True])
@given(
    st.lists(
        st.tuples(BREAKS.map(lambda breaks: breaks[:4]) | BREAKS, st.booleans()),
        min_size=2,
        max_size=8,
    )
)
@settings(max_examples=10)
def test_a_batch_gives_each_document_what_it_gets_alone(
    decoder, span_weight, pads, documents
):
    torch.manual_seed(0)
    parser = biaffine.BiaffineParser(
        6,
        3,
        width=8,
        depth=2,
        dropout=0.3,
        levels=inference.LEVELS,
        by_marginals=True,
        temperature=2.0,
        span_weight=span_weight,
        signals=True,
        links=True,
    )
    parser.double().eval().requires_grad_(False)
    for weight in parser.parameters():
        weight.normal_(std=0.5)
    inputs = [random_input(*document) for document in documents]
    with pytest.MonkeyPatch.context() as patch:
        plan = inference.plan_batches
        patch.setattr(inference, "plan_batches", lambda n, **_: plan(n, pads=pads))
        outputs = parser.parse(inputs, decoder)
    for together, document in zip(outputs, inputs, strict=True):
        [alone] = parser.parse([document], decoder)
        if len(document) == 1:
            # A root has no use for its relation, and an EDU alone has no link.
            together = together._replace(relations=alone.relations)
            if not len(alone.links):
                together = together._replace(links=alone.links)
        torch.testing.assert_close(together, alone)


@pytest.mark.parametrize("pads", [False, True])
@given(st.lists(st.integers(1, 1500), max_size=200))
def test_batches_hold_similar_documents_under_the_cap(pads, sizes):
    batches = inference.plan_batches(sizes, pads=pads)
    assert sorted(i for batch in batches for i in batch) == list(range(len(sizes)))
    for batched in ([sizes[i] for i in batch] for batch in batches if len(batch) > 1):
        assert max(batched) <= (max(2 * min(batched), 16) if pads else min(batched))
        assert max(batched) <= inference.EXACT_EDUS
        assert len(batched) * max(batched) ** 2 <= inference.PAIRS_PER_BATCH


@pytest.mark.parametrize("has_spans", [False, True])
def test_two_edus_get_the_tree_and_probabilities_that_the_chart_gives(has_spans):
    torch.manual_seed(0)
    arcs = 3 * torch.randn(50, 2, 2)
    positions = torch.stack([make_positions([0, gap % 3]) for gap in range(50)])
    scores = inference.Scores(arcs, positions, arcs if has_spans else None)
    found = inference.decode_trees(
        scores, "hierarchical", inference.LEVELS, temperature=1.5, span_weight=0.7
    )
    by_chart = inference._decode_with_eisner(
        scores, [2] * 50, inference.LEVELS, False, 1.5, 0.7
    )
    torch.testing.assert_close(found, by_chart)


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
            scores[None], positions[None, rows], scores.T[None] if has_spans else None
        )
        return inference.decode_trees(
            part, "hierarchical", inference.LEVELS, span_weight=1.0
        ).select(0)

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
            inference.Scores(scores[None], positions[None]),
            "hierarchical",
            ["sentences"],
            by_marginals=b,
        ).select(0)
        for b in (False, True)
    )
    check_heads(safest[0].tolist())
    assert safest[1].sum() > likeliest[1].sum()


def test_words_side_by_side_are_padded_or_cut():
    vectors = torch.arange(1.0, 11).view(5, 2)
    pooled = pool_side_by_side(vectors, torch.tensor([[0, 4], [4, 5]]), 3)
    assert pooled.tolist() == [[1, 2, 3, 4, 5, 6], [9, 10, 0, 0, 0, 0]]
