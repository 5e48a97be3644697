"""The heads' linear layer, and the sizes that its rows are padded to."""

import pytest
import torch

from spacy_discodep.models import linear
from spacy_discodep.models.batching import FEW_ROWS, round_rows


@pytest.mark.parametrize("shape", [(0,), (3,), (131,), (7, 19)])
@pytest.mark.parametrize("bias", [True, False])
def test_onednn_gives_torchs_result_from_the_latest_weights(monkeypatch, shape, bias):
    is_available = torch.backends.mkldnn.is_available()
    monkeypatch.setattr(linear, "prefers_onednn", lambda dtype: is_available)
    torch.manual_seed(0)
    layer, inputs = linear.Linear(12, 5, bias), torch.randn(*shape, 12)
    for _ in range(2):
        with torch.no_grad():
            layer.weight.normal_()
            expected = torch.nn.functional.linear(inputs, layer.weight, layer.bias)
            torch.testing.assert_close(layer(inputs), expected)


def test_rows_are_rounded_up_a_little_to_a_few_sizes():
    sizes = {count: round_rows(count) for count in range(5000)}
    assert all(count <= size <= 1.125 * count for count, size in sizes.items())
    assert all(sizes[count] == count for count in range(FEW_ROWS + 1))
    assert len(set(sizes.values())) < FEW_ROWS + 100
