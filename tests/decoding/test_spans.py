"""The CRF over bracketings against sums over every one of them."""

import math

import pytest
import torch
from torch.testing import assert_close

from spacy_discodep.decoding.spans import (
    _sum_in_torch,
    span_log_partition,
    span_marginals,
)


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def bracketings(first, last):
    if first == last:
        return [[]]
    return [
        [(first, last), *left, *right]
        for split in range(first, last)
        for left in bracketings(first, split)
        for right in bracketings(split + 1, last)
    ]


@pytest.mark.parametrize("n", [1, 2, 3, 6])
def test_sums_match_enumeration(n):
    every = bracketings(0, n - 1)
    used = torch.zeros(len(every), n, n, dtype=torch.bool)
    for row, spans in zip(used, every, strict=True):
        for span in spans:
            row[span] = True
    for case in range(20):
        scores = torch.randn(n, n).double() * [1, 300][case % 2]
        scores[(torch.rand(n, n) < 0.2) & ~used[case % len(used)]] = -torch.inf
        scores[torch.ones(n, n).tril().bool()] = torch.nan
        totals = torch.where(used, scores, 0).sum((1, 2))
        assert_close(span_log_partition(scores), totals.logsumexp(0))
        expected = used.double().movedim(0, -1) @ totals.softmax(0)
        assert_close(span_marginals(scores), expected, atol=1e-12, rtol=1e-9)


def test_a_batch_on_a_device_gets_the_same_marginals():
    lengths, scores = [9, 1, 2, 6], 5 * torch.randn(4, 9, 9).double()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    together = _sum_in_torch(scores.to(device), lengths).cpu()
    for document, found, n in zip(scores, together, lengths, strict=True):
        assert_close(found[:n, :n], span_marginals(document[:n, :n]))


@pytest.mark.parametrize("n", [0, 1, 600])
def test_zero_scores_count_the_bracketings(n):
    catalan = math.comb(2 * n - 2, n - 1) // n if n else 1
    total = span_log_partition(torch.zeros(n, n).double())
    assert total.item() == pytest.approx(math.log(catalan), rel=1e-13)


@pytest.mark.parametrize("scale", [1, 1e4])
def test_a_long_document_expects_one_span_for_each_gap(scale):
    marginals = span_marginals(scale * torch.randn(300, 300).double())
    assert marginals.sum().item() == pytest.approx(299, rel=1e-12)
    assert 0 <= marginals.min() <= marginals.max() <= 1 + 1e-12


def test_log_partition_has_its_numerical_gradient():
    scores = torch.randn(5, 5).double().requires_grad_()
    assert torch.autograd.gradcheck(span_log_partition, scores)


def test_half_precision_gets_a_wider_total():
    scores = torch.full((9, 9), 1e4, dtype=torch.float16, requires_grad=True)
    total = span_log_partition(scores)
    assert_close(total, torch.tensor(8e4 + math.log(1430)))
    total.backward()
    assert_close(scores.grad, span_marginals(scores))


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        (torch.full((3, 3), torch.nan), "NaN"),
        (torch.full((3, 3), torch.inf), r"\+inf"),
        (torch.full((3, 3), -torch.inf), "No bracketing"),
    ],
)
def test_bad_input_is_refused(scores, message):
    with pytest.raises(ValueError, match=message):
        span_marginals(scores)
