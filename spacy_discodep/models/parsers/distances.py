"""How far apart two EDUs are, as a vector."""

import torch
from torch import Tensor, nn

# The upper ends of the buckets of distance, in EDUs, sentences or paragraphs.
_BUCKETS = (0, 1, 2, 3, 4, 6, 9, 14, 22, 36, 60)


class Distances(nn.Module):
    """Embeds signed distances [..., 3] in EDUs, sentences and paragraphs, as [..., width].

    Each of the three falls into a bucket, and the vectors of those buckets are summed.
    """

    buckets: Tensor
    offsets: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        # Each unit has a block of rows, with the distance 0 in its middle.
        size = 2 * len(_BUCKETS) + 1
        self.register_buffer("buckets", torch.tensor(_BUCKETS), persistent=False)
        offsets = torch.arange(3) * size + len(_BUCKETS)
        self.register_buffer("offsets", offsets, persistent=False)
        self.embed = nn.EmbeddingBag(3 * size, width, mode="sum")
        nn.init.normal_(self.embed.weight, std=0.3)

    def forward(self, distances: Tensor) -> Tensor:
        buckets = torch.bucketize(distances.abs(), self.buckets) * distances.sign()
        rows = (buckets + self.offsets).reshape(-1, 3)
        if self.training:
            # The gradient of a product is many times faster than that of a lookup.
            table = self.embed.weight
            sums = table.new_zeros(len(rows), len(table)).scatter_(1, rows, 1.0) @ table
        else:
            sums = self.embed(rows)
        return sums.unflatten(0, distances.shape[:-1])
