"""The contract that every back end of TreeDistribution keeps."""

import itertools
import math
import random
from functools import partial

import pytest
import torch
from torch.testing import assert_close

from spacy_discodep.decoding import (
    TreeDistribution,
    batch,
    distribution,
    eisner_numba,
    eisner_torch,
)

RESULTS = ["argmax", "log_partition", "marginals", "entropy"]
LEVELS = [(), ("sentences",), ("paragraphs",), ("sentences", "paragraphs")]
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


@pytest.fixture(
    params=["numba", "torch", pytest.param("cuda", marks=needs_cuda), "triton"]
)
def device(request, monkeypatch):
    """Selects a back end, and gives the device that scores must be on to reach it."""
    if request.param == "triton":
        return request.getfixturevalue("triton_device")
    if request.param != "numba":
        monkeypatch.setattr(distribution, "_choose_backend", lambda _: eisner_torch)
    return "cuda" if request.param == "cuda" else "cpu"


@pytest.fixture(autouse=True)
def seed():
    random.seed(0)
    torch.manual_seed(0)


def randn(*shape):
    return torch.randn(shape, dtype=torch.float64)


def number_units(gaps):
    """Give unit numbers for gaps of 0 (no break), 1 (sentence) or 2 (paragraph)."""
    return {
        name: list(itertools.accumulate((gap >= level for gap in gaps), initial=0))
        for name, level in [("sentences", 1), ("paragraphs", 2)]
    }


def random_units(size, n, levels=("sentences", "paragraphs")):
    """Give random unit numbers [size, n] for these levels, as keyword arguments."""
    rows = [
        number_units(random.choices([0, 1, 2], [4, 2, 1], k=n - 1)) for _ in range(size)
    ]
    return {name: torch.tensor([row[name] for row in rows]) for name in levels}


def assert_matches(trees, doc, scores, allowed):
    """Compare one document's results with sums over the `allowed` trees."""
    n = len(scores)
    totals = scores[torch.arange(n), allowed].sum(1)
    weights = totals.softmax(0)
    arcs = torch.nn.functional.one_hot(allowed, n).double()
    close = partial(assert_close, check_device=False, atol=1e-9, rtol=1e-9)
    close(trees.log_partition[doc], totals.logsumexp(0))
    close(trees.marginals[doc, :n, :n], torch.einsum("t,tdh->dh", weights, arcs))
    close(trees.entropy[doc], torch.special.entr(weights).sum())
    close(totals[allowed.tolist().index(trees.argmax[doc, :n].tolist())], totals.max())


def assert_same_results(trees, others, **tolerances):
    for name in RESULTS:
        found, expected = getattr(trees, name), getattr(others, name)
        assert_close(found, expected, check_dtype=False, **tolerances)


@pytest.mark.parametrize(
    ("sentences", "counts"),
    [
        ([0, 0, 1, 1], (30, 12, 8)),
        ([0, 0, 0, 1, 1, 1], (728, 168, 98)),
        ([0, 0, 1, 1, 2, 2], (728, 120, 56)),
    ],
)
def test_zero_scores_count_the_trees(device, sentences, counts):
    scores = torch.zeros(1, len(sentences), len(sentences), device=device)
    weak = {"sentences": [sentences]}
    for options, count in zip([{}, weak, weak | {"strict": True}], counts, strict=True):
        trees = TreeDistribution(scores, **options)
        assert trees.log_partition.item() == pytest.approx(math.log(count))
        assert trees.entropy.item() == pytest.approx(math.log(count))


def test_free_trees_have_their_closed_form_count(device):
    n = 60
    trees = TreeDistribution(torch.zeros(1, n, n, dtype=torch.float64, device=device))
    expected = math.log(math.comb(3 * n - 2, n - 1) // n)
    assert trees.log_partition.item() == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("strict", [False, True])
def test_every_way_to_divide_five_edus_matches_enumeration(
    device, enumerate_trees, strict
):
    rows = [number_units(gaps) for gaps in itertools.product(range(3), repeat=4)]
    units = {name: [row[name] for row in rows] for name in rows[0]}
    scores = randn(len(rows), 5, 5)
    trees = TreeDistribution(scores.to(device), **units, strict=strict)
    for doc, row in enumerate(rows):
        allowed = enumerate_trees(5, row.values(), strict=strict)
        assert_matches(trees, doc, scores[doc], allowed)


@pytest.mark.parametrize("strict", [False, True])
def test_any_number_of_levels_matches_enumeration(device, enumerate_trees, strict):
    levels = [0, 1, 2, 5, 300, 2**63 - 1]
    lengths = [6] * 40 + [1, 2, 3, 4, 5] * 2
    gaps = [
        [random.randint(-9, 9), *random.choices(levels, k=n - 1), *[-7] * (6 - n)]
        for n in lengths
    ]
    scores = randn(len(gaps), 6, 6)
    trees = TreeDistribution(
        scores.to(device), lengths=lengths, gaps=gaps, strict=strict
    )
    for doc, n in enumerate(lengths):
        allowed = enumerate_trees(n, gaps=gaps[doc][:n], strict=strict)
        assert_matches(trees, doc, scores[doc, :n, :n], allowed)


@pytest.mark.parametrize("strict", [False, True])
def test_back_ends_agree_on_a_hundred_levels(monkeypatch, strict):
    gaps = torch.stack(
        [torch.arange(101), torch.arange(101).flip(0), torch.randperm(101)]
    )
    build = partial(TreeDistribution, randn(3, 101, 101), gaps=gaps, strict=strict)
    compiled = build()
    if strict:
        # Every unit has two parts, and the head of either may take the other's.
        counted = TreeDistribution(torch.zeros(3, 101, 101), gaps=gaps, strict=True)
        assert_close(counted.log_partition, torch.full((3,), 100 * math.log(2)))
    monkeypatch.setattr(distribution, "_choose_backend", lambda _: eisner_torch)
    assert_same_results(compiled, build())


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("levels", LEVELS, ids="+".join)
def test_ragged_batches_with_ties_and_forbidden_arcs_match_enumeration(
    device, enumerate_trees, levels, strict
):
    lengths = [1, 2, 3, 4, 5, 6, 6, 6] * 4
    units = random_units(len(lengths), 6, levels)
    scores = torch.full((len(lengths), 6, 6), torch.nan, dtype=torch.float64)
    allowed = []
    for doc, n in enumerate(lengths):
        rows = [numbers[doc, :n].tolist() for numbers in units.values()]
        allowed.append(enumerate_trees(n, rows, strict=strict))
        forbidden = torch.rand(n, n) < random.choice([0, 0.3, 0.8])
        forbidden[torch.arange(n), random.choice(allowed[doc])] = False
        values = random.choice([randn(n, n), randn(n, n).round(), 100 * randn(n, n)])
        scores[doc, :n, :n] = values.masked_fill(forbidden, -torch.inf)
        for numbers in units.values():
            numbers[doc, n:] = torch.randint(-9, 9, (6 - n,))
    trees = TreeDistribution(scores.to(device), lengths=lengths, **units, strict=strict)
    for doc, n in enumerate(lengths):
        assert_matches(trees, doc, scores[doc, :n, :n], allowed[doc])
        assert trees.argmax[doc, n:].tolist() == list(range(n, 6))
    assert not trees.marginals[~scores.isfinite()].any()


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize("levels", LEVELS, ids="+".join)
@pytest.mark.parametrize("scale", [1, 1e4])
def test_back_ends_agree_beyond_the_reach_of_enumeration(
    monkeypatch, levels, strict, scale
):
    units = random_units(3, 50, levels)
    scores = scale * randn(3, 50, 50)
    build = partial(TreeDistribution, scores, lengths=[37, 50, 9], strict=strict)
    compiled = build(**units)
    monkeypatch.setattr(distribution, "_choose_backend", lambda _: eisner_torch)
    assert_same_results(compiled, build(**units))


@pytest.mark.parametrize(("strict", "scale"), [(False, 1), (True, 1e4)])
def test_triton_agrees_across_tiles(request, monkeypatch, strict, scale):
    n = 150 if torch.cuda.is_available() else 11
    scores = scale * randn(2, n, n)
    build = partial(
        TreeDistribution, lengths=[n, n // 2], strict=strict, **random_units(2, n)
    )
    compiled = build(scores)
    device = request.getfixturevalue("triton_device")
    if device == "cpu":
        for name in ("ROWS", "COLUMNS"):
            monkeypatch.setattr(f"spacy_discodep.decoding.eisner_triton.{name}", 4)
    assert_same_results(build(scores.to(device)), compiled, check_device=False)


@pytest.fixture
def threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


def test_threads_change_no_result_and_name_the_first_bad_document(threads):
    scores, units = randn(7, 100, 100), random_units(7, 100)
    results = []
    for count in (1, 3):
        threads(count)
        trees = TreeDistribution(scores, lengths=range(94, 101), **units)
        results.append([getattr(trees, name) for name in RESULTS])
    assert all(map(torch.equal, *results))
    scores[3, 0] = scores[6, 0] = -torch.inf
    with pytest.raises(ValueError, match=r"Document 3 .* no possible tree"):
        TreeDistribution(scores).argmax  # noqa: B018


@pytest.mark.parametrize("scale", [1, 100, 1e4])
def test_a_thousand_edus_stay_finite_and_consistent(scale):
    scores = scale * randn(1, 1000, 1000)
    trees = TreeDistribution(scores, **random_units(1, 1000))
    best = scores.gather(2, trees.argmax[..., None]).sum()
    assert_close(trees.marginals.sum(2), torch.ones(1, 1000, dtype=torch.float64))
    assert trees.marginals.diagonal(0, 1, 2).sum().item() == pytest.approx(1)
    expected_score = (trees.marginals * scores).sum()
    assert_close(trees.log_partition[0], expected_score + trees.entropy[0])
    # No tree is likelier than the best one, which bounds the entropy from below.
    assert -1e-6 <= trees.log_partition - best <= trees.entropy + 1e-6


def test_a_large_offset_changes_only_the_log_partition(device):
    scores, units = randn(1, 20, 20).to(device), random_units(1, 20)
    trees, shifted = (TreeDistribution(scores + by, **units) for by in (0, 1e6))
    assert_close(shifted.log_partition, trees.log_partition + 20e6)
    assert_close(shifted.marginals, trees.marginals, atol=1e-5, rtol=0)
    assert_close(shifted.entropy, trees.entropy, atol=1e-4, rtol=0)


def test_the_lowest_float_masks_like_minus_infinity(device):
    scores = torch.randn(2, 12, 12, device=device)
    mask = torch.ones_like(scores, dtype=torch.bool).triu(1)
    lowest, infinite = torch.finfo(scores.dtype).min, -torch.inf
    assert_same_results(
        TreeDistribution(scores.masked_fill(mask, lowest)),
        TreeDistribution(scores.masked_fill(mask, infinite)),
    )


def test_log_partition_has_its_numerical_gradient(device):
    scores = randn(2, 4, 4).to(device)
    scores[0, 1, 2], scores[1, 3] = -torch.inf, torch.nan
    options = {"lengths": [4, 3], "sentences": [[0, 0, 1, 1], [0, 1, 1, 0]]}
    assert torch.autograd.gradcheck(
        lambda scores: TreeDistribution(scores, **options).log_partition,
        scores.requires_grad_(),
        fast_mode=True,
    )


def test_an_earlier_read_without_gradients_does_not_lose_them(device):
    scores = torch.randn(2, 4, 4, device=device, requires_grad=True)
    trees = TreeDistribution(scores)
    with torch.inference_mode():
        marginals = trees.marginals
    trees.log_partition.sum().backward()
    assert_close(scores.grad, marginals)


@pytest.mark.parametrize("name", ["marginals", "entropy"])
def test_a_missing_gradient_is_an_error(device, name):
    trees = TreeDistribution(torch.randn(1, 3, 3, device=device, requires_grad=True))
    loss = trees.log_partition.sum() + getattr(trees, name).sum()
    with pytest.raises(NotImplementedError, match="detach"):
        loss.backward()


def test_a_second_derivative_is_an_error(device):
    scores = torch.randn(1, 3, 3, device=device, requires_grad=True)
    total = TreeDistribution(scores).log_partition.sum()
    (gradient,) = torch.autograd.grad(total, scores, create_graph=True)
    with pytest.raises(NotImplementedError, match="second derivative"):
        (total + gradient.square().sum()).backward()


@pytest.mark.parametrize(
    "dtype", [torch.float16, torch.bfloat16, torch.float32, torch.float64], ids=str
)
def test_every_float_type_is_decoded_in_full_precision(device, dtype):
    scores = (randn(2, 9, 9) * 50 + 1e4).to(device, dtype).requires_grad_()
    trees, exact = TreeDistribution(scores), TreeDistribution(scores.double())
    wide = torch.promote_types(dtype, torch.float32)
    assert_close(trees.log_partition, exact.log_partition.to(wide))
    assert_close(trees.entropy, exact.entropy.to(wide))
    assert_close(trees.marginals, exact.marginals.to(dtype))
    assert_close(trees.argmax, exact.argmax)
    trees.log_partition.sum().backward()
    assert_close(scores.grad, trees.marginals)
    assert {getattr(trees, name).device for name in RESULTS} == {scores.device}


def test_memory_layout_and_integer_type_do_not_matter(device):
    scores = randn(3, 14, 7).to(device)[:, ::2].mT
    sentences = random_units(3, 7)["sentences"]
    assert_same_results(
        TreeDistribution(
            scores,
            lengths=torch.tensor(6, dtype=torch.uint8).expand(3),
            sentences=(3 * sentences + 5).int().T.contiguous().T,
        ),
        TreeDistribution(
            scores.contiguous(), lengths=[6, 6, 6], sentences=sentences.tolist()
        ),
    )


def test_scores_are_left_unchanged(device):
    scores = randn(2, 5, 5).to(device)
    original = scores.clone()
    trees = TreeDistribution(scores, lengths=[5, 2])
    assert all(getattr(trees, name) is not None for name in RESULTS)
    assert torch.equal(scores, original)


@pytest.mark.parametrize(("size", "n"), [(0, 0), (0, 3), (2, 0), (2, 1), (2, 3)])
def test_no_edus_give_one_empty_tree(device, size, n):
    scores = torch.full((size, n, n), torch.nan, device=device)
    trees = TreeDistribution(scores, lengths=[0] * size, sentences=[[0] * n] * size)
    assert trees.argmax.shape == (size, n)
    assert trees.argmax.tolist() == [list(range(n))] * size
    assert trees.log_partition.tolist() == trees.entropy.tolist() == [0] * size
    assert torch.equal(trees.marginals, torch.zeros_like(scores))


def test_a_lone_edu_is_the_root(device):
    trees = TreeDistribution(torch.tensor([[[2.5]]], device=device))
    assert [getattr(trees, name).item() for name in RESULTS] == [0, 2.5, 1, 0]


@pytest.mark.parametrize("name", RESULTS)
def test_a_document_without_a_tree_is_named(device, name):
    scores = torch.zeros(3, 3, 3, device=device)
    scores[1, 0, 1] = scores[1, 1, 0] = -torch.inf
    assert getattr(TreeDistribution(scores), name).isfinite().all()
    with pytest.raises(ValueError, match=r"Document 1 .* no possible tree"):
        getattr(TreeDistribution(scores, sentences=[[0, 0, 1]] * 3), name)


@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("score", [torch.nan, torch.inf])
def test_nan_and_infinite_scores_are_refused(device, name, score):
    scores = torch.zeros(2, 4, 4, device=device)
    scores[1, 0, 3] = score
    with pytest.raises(ValueError, match=r"Document 1 .* NaN or \+inf"):
        getattr(TreeDistribution(scores, sentences=[[0, 0, 1, 1]] * 2), name)


@pytest.mark.parametrize("name", ["argmax", "marginals"])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lengths": [3, 4]}, "length outside 0 to 3"),
        ({"lengths": [3, -1]}, "length outside 0 to 3"),
        ({"gaps": [[-1, 0, 1], [0, 1, -1]]}, "negative gap"),
        ({"sentences": [[0, 0, 1], [0, 1, 0]]}, "decrease"),
        ({"paragraphs": [[0, 0, 1], [1, 0, 0]]}, "decrease"),
        (
            {"sentences": [[0, 1, 2]] * 2, "paragraphs": [[0] * 3, [1, 0, 0]]},
            "decrease",
        ),
        (
            {"sentences": [[0, 0, 1]] * 2, "paragraphs": [[0, 0, 1], [0, 1, 1]]},
            "paragraph boundary inside a sentence",
        ),
    ],
)
def test_bad_lengths_and_units_are_refused(device, name, options, message):
    trees = TreeDistribution(torch.zeros(2, 3, 3, device=device), **options)
    with pytest.raises(ValueError, match=f"Document 1 .*{message}"):
        getattr(trees, name)


@pytest.mark.parametrize(
    ("scores", "options", "message"),
    [
        (torch.zeros(3, 3), {}, r"scores\[None\]"),
        (torch.zeros(1, 3, 4), {}, r"\[batch, n, n\]"),
        (torch.zeros(1, 2, 2).long(), {}, "floating-point"),
        ([[[0.0]]], {}, "tensor, not list"),
        (torch.zeros(1, 2, 2), {"lengths": [2, 2]}, r"lengths .* shape \[1\]"),
        (torch.zeros(1, 2, 2), {"lengths": [1.5]}, "lengths must be integers"),
        (torch.zeros(1, 2, 2), {"sentences": [0, 1]}, r"sentences .* shape \[1, 2\]"),
        (torch.zeros(2, 2, 2), {"paragraphs": [[0, 1], [0]]}, "Pad short rows"),
        (torch.zeros(1, 2, 2), {"gaps": [[0, 1, 0]]}, r"gaps .* shape \[1, 2\]"),
        (torch.zeros(1, 2, 2), {"gaps": [[0, 0.5]]}, "gaps must be integers"),
        (torch.zeros(1, 1, 1), {"gaps": [[0]], "sentences": [[0]]}, "not both"),
    ],
)
def test_bad_shapes_and_types_are_refused_at_once(scores, options, message):
    with pytest.raises(ValueError, match=message):
        TreeDistribution(scores, **options)


@pytest.mark.parametrize("strict", [False, True])
def test_other_devices_copy_nothing_to_the_host(strict):
    # A meta tensor has no values, so any read of one raises.
    scores = torch.empty(2, 5, 5, device="meta", requires_grad=True)
    trees = TreeDistribution(
        scores, lengths=[5, 3], **random_units(2, 5), strict=strict
    )
    assert all(getattr(trees, name).is_meta for name in RESULTS)
    trees.log_partition.sum().backward()
    assert scores.grad.shape == scores.shape


def test_each_kernel_is_compiled_for_one_set_of_types():
    for dtype, n in itertools.product([torch.float16, torch.float64], [0, 1, 4]):
        trees = TreeDistribution(randn(2, n, n).to(dtype).mT, strict=n)
        assert trees.argmax.shape == trees.marginals.shape[:2]
    assert len(eisner_numba.best_heads_kernel.dispatcher.signatures) == 1
    assert len(eisner_numba.sum_trees_kernel.dispatcher.signatures) == 1


def test_a_document_is_not_disturbed_by_those_before_it():
    lengths = random.choices(range(1, 14), k=900)
    scores, gaps = 1e3 * randn(900, 13, 13), torch.randint(4, (900, 13))
    scores[:-1:2] *= 1e30
    scores[(torch.rand(900, 13, 13) < 0.5).triu(1)] = -torch.inf
    together = TreeDistribution(scores, lengths=lengths, gaps=gaps)
    for doc in range(1, 900, 14):
        n = lengths[doc]
        alone = TreeDistribution(scores[None, doc, :n, :n], gaps=gaps[None, doc, :n])
        assert torch.equal(alone.marginals[0], together.marginals[doc, :n, :n])
        assert torch.equal(alone.argmax[0], together.argmax[doc, :n])


def test_unit_numbers_give_the_same_gaps_on_every_device():
    class Elsewhere(torch.Tensor):
        is_cpu = False

    numbers = torch.randint(-2, 3, (2, 9, 9)).cumsum(2)
    expected = batch._gaps_between(*numbers)
    found = batch._gaps_between(*numbers.as_subclass(Elsewhere))
    assert found[:, 1:].tolist() == expected[:, 1:].tolist()
    assert expected.unique().tolist() == [-2, -1, 0, 1, 2]
