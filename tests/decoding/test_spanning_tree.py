import pytest
import torch

from spacy_discodep.decoding import chu_liu_edmonds


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


@pytest.mark.parametrize("n", range(1, 7))
@pytest.mark.parametrize("forbidden", [0, 0.4, 0.7])
def test_the_best_single_root_tree_is_found_if_there_is_one(
    enumerate_trees, n, forbidden
):
    allowed = enumerate_trees(n, projective=False)
    assert len(allowed) == n ** (n - 1)
    # Whole numbers give ties, and a bonus on the diagonal invites several roots.
    batch = (3 * torch.randn(60, n, n)).round()
    batch[::2] += 6 * torch.eye(n)
    batch[torch.rand(batch.shape) < forbidden] = -torch.inf
    for scores in batch:
        best = scores[torch.arange(n), allowed].sum(1).max()
        if best == -torch.inf:
            with pytest.raises(ValueError, match="no possible tree"):
                chu_liu_edmonds(scores[None])
        else:
            (heads,) = chu_liu_edmonds(scores[None])
            assert (allowed == heads).all(1).any()
            assert scores[torch.arange(n), heads].sum() == best


def test_a_thousand_nested_cycles_are_opened():
    # Each EDU prefers its left neighbour, so the cycle of 0 and 1 grows by one EDU
    # at a time. Only the last EDU can be the root, which turns every arc around.
    n = 1000
    scores = torch.full((n, n), -torch.inf)
    scores.diagonal(-1).fill_(1)
    scores.diagonal(1).fill_(0)
    scores[-1, -1] = 0
    assert chu_liu_edmonds(scores[None]).tolist() == [[*range(1, n), n - 1]]


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_padding_is_ignored_and_is_its_own_head(dtype):
    scores = torch.full((3, 6, 6), torch.nan, dtype=dtype).mT
    scores[1, :4, :4] = torch.randn(4, 4)
    scores[2, 0, 0] = 0
    (alone,) = chu_liu_edmonds(scores[1:2, :4, :4].float()).tolist()
    heads = chu_liu_edmonds(scores.requires_grad_(), lengths=[0, 4, 1])
    assert heads.tolist() == [[*range(6)], [*alone, 4, 5], [*range(6)]]


@pytest.mark.parametrize(("size", "n"), [(0, 0), (0, 3), (2, 0)])
def test_empty_input_gives_empty_heads(size, n):
    assert chu_liu_edmonds(torch.zeros(size, n, n)).shape == (size, n)


@pytest.mark.parametrize(
    ("score", "length", "message"),
    [
        (torch.nan, 2, "NaN"),
        (torch.inf, 2, r"\+inf"),
        (-torch.inf, 2, "no possible tree"),
        (0, 3, "length outside"),
    ],
)
def test_a_bad_document_is_named(score, length, message):
    scores = torch.zeros(2, 2, 2)
    scores[1, 0] = score
    with pytest.raises(ValueError, match=f"Document 1 .*{message}"):
        chu_liu_edmonds(scores, lengths=[2, length])
