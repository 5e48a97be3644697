"""The buckets of distance, which stored weights depend on."""

from bisect import bisect_left

import pytest
import torch

from spacy_discodep.models.parsers.distances import Distances

UPPER_ENDS = [0, 1, 2, 3, 4, 6, 9, 14, 22, 36, 60]


def row_of(unit, distance):
    bucket = bisect_left(UPPER_ENDS, abs(distance))
    return 23 * unit + 11 + (bucket if distance > 0 else -bucket)


@pytest.mark.parametrize("training", [True, False])
def test_a_distance_has_the_sum_of_its_three_buckets(training):
    torch.manual_seed(0)
    module = Distances(4).train(training)
    distances = torch.randint(-80, 80, (1000, 3))
    rows = [[row_of(*pair) for pair in enumerate(one)] for one in distances.tolist()]
    expected = module.embed.weight[torch.tensor(rows)].sum(1)
    torch.testing.assert_close(module(distances), expected)
