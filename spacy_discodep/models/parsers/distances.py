"""How far apart two EDUs are, as a vector."""

import torch
from torch import Tensor, nn

# The upper ends of the buckets of distance, in EDUs, sentences or paragraphs.
_BUCKETS = (0, 1, 2, 3, 4, 6, 9, 14, 22, 36, 60)
# The least distance that is beyond them all.
_FAR = _BUCKETS[-1] + 1


class Distances(nn.Module):
    """Embeds signed distances [..., 3] in EDUs, sentences and paragraphs, as [..., width].

    Each of the three falls into a bucket, and the vectors of those buckets are summed.
    """

    rows: Tensor
    offsets: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        # Each unit has a block of rows, with the distance 0 in its middle.
        size = 2 * len(_BUCKETS) + 1
        steps = torch.arange(-_FAR, _FAR + 1)
        buckets = torch.bucketize(steps.abs(), torch.tensor(_BUCKETS)) * steps.sign()
        units = torch.arange(3)
        # A flat table of the row for each unit and distance, and each unit's 0 in it.
        rows = units[:, None] * size + len(_BUCKETS) + buckets
        self.register_buffer("rows", rows.flatten(), persistent=False)
        self.register_buffer("offsets", units * len(steps) + _FAR, persistent=False)
        self.embed = nn.EmbeddingBag(3 * size, width, mode="sum")
        nn.init.normal_(self.embed.weight, std=0.3)

    def forward(self, distances: Tensor) -> Tensor:
        places = distances.clamp(-_FAR, _FAR) + self.offsets
        rows = self.rows.index_select(0, places.flatten()).view(-1, 3)
        if self.training:
            # The gradient of a product is many times faster than that of a lookup.
            table = self.embed.weight
            sums = table.new_zeros(len(rows), len(table)).scatter_(1, rows, 1.0) @ table
        else:
            sums = self.embed(rows)
        return sums.unflatten(0, distances.shape[:-1])
