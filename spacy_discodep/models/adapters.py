"""A frozen transformer that learns through low-rank adapters."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear
from torch.nn.utils.rnn import pad_sequence

from .int8 import Int8Linear
from .pooling import pool_mean

_WINDOWS_PER_GPU_BATCH = 64


@dataclass
class Pieces:
    """One document, cut into word pieces."""

    windows: list[Tensor]  # Piece ids, each window between two special pieces.
    tokens: Tensor  # [tokens, 2]: each token's range of the ordinary pieces.


class AdaptedLinear(nn.Module):
    """A frozen linear layer, plus the product of two thin trainable matrices."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.weight, self.bias = base.weight, base.bias
        self.down = nn.Parameter(base.weight.new_empty(rank, base.in_features))
        self.up = nn.Parameter(base.weight.new_zeros(base.out_features, rank))
        nn.init.normal_(self.down, std=base.in_features**-0.5)
        self.int8 = False
        self.cast: Tensor | None = None
        self.merged: Callable[[Tensor], Tensor] | None = None

    def forward(self, inputs: Tensor) -> Tensor:
        if self.training:
            thin = linear(inputs, self.down)
            # Autocast would convert a frozen weight anew for each window.
            if self.cast is None:
                self.cast = self.weight.detach().to(thin.dtype)
            return linear(inputs, self.cast, self.bias) + linear(thin, self.up)
        if self.merged is None:
            # Under autocast, this also gives the weight its half precision.
            weight = torch.addmm(self.weight, self.up, self.down).detach()
            self.merged = (
                Int8Linear(weight, self.bias)
                if self.int8
                else partial(linear, weight=weight, bias=self.bias)
            )
        return self.merged(inputs)


class AdaptedTransformer(nn.Module):
    """Gives each token the mean of its pieces, in a learned mix of the layers.

    With a rank of 0 nothing is learned, and the vectors are the last layer's.
    """

    def __init__(
        self, transformer: Any, rank: int, train_dtype: torch.dtype = torch.float32
    ) -> None:
        super().__init__()
        self.train_dtype = train_dtype
        self.int8 = False
        if train_dtype != torch.float32:
            # The fused kernel's backward pass is twice as slow in bfloat16 on a CPU.
            transformer.set_attn_implementation("eager")
        self.transformer = transformer.requires_grad_(False)
        layers = transformer.config.num_hidden_layers + 1 if rank else 0
        self.mix = nn.Parameter(torch.zeros(layers), requires_grad=rank > 0)
        for path, module in list(transformer.named_modules()):
            if rank and isinstance(module, nn.Linear) and not path.startswith("pooler"):
                transformer.set_submodule(path, AdaptedLinear(module, rank))

    def forward(self, documents: Sequence[Pieces]) -> list[Tensor]:
        pieces = self._encode([w for document in documents for w in document.windows])
        sizes = [sum(len(w) - 2 for w in document.windows) for document in documents]
        return [
            pool_mean(own, document.tokens.to(own.device))
            for own, document in zip(pieces.split(sizes), documents, strict=True)
        ]

    def unmerge(self) -> None:
        """Forget the weights that were merged for inference, once adapters change."""
        for module in self.modules():
            if isinstance(module, AdaptedLinear):
                module.merged, module.int8 = None, self.int8

    def set_int8(self, int8: bool) -> None:
        if int8 != self.int8:
            self.int8 = int8
            self.unmerge()

    def base_hash(self) -> str:
        """A digest of the frozen weights, whatever they are named or stored in."""
        digests = [
            hashlib.sha256(weight.cpu().float().contiguous().numpy().data).digest()
            for name, weight in self.transformer.named_parameters()
            # The pooler is unused, and random where a checkpoint has none.
            if not weight.requires_grad and not name.startswith("pooler")
        ]
        return hashlib.sha256(b"".join(sorted(digests))).hexdigest()

    def _encode(self, windows: list[Tensor]) -> Tensor:
        """The vectors of the windows' ordinary pieces, end to end."""
        device = self.mix.device
        # A CPU gains little from batches, and one window at a time gives the same
        # vectors to the last bit, whatever the other documents are.
        size = 1 if device.type == "cpu" else _WINDOWS_PER_GPU_BATCH
        fastest = torch.float16 if device.type == "cuda" else torch.float32
        dtype = self.train_dtype if self.training else fastest
        order = sorted(range(len(windows)), key=lambda i: len(windows[i]))
        weights = self.mix.softmax(0)
        ends = list(accumulate((len(window) - 2 for window in windows), initial=0))
        # One block: a tensor for each window would fragment the heap, and take gigabytes.
        states = self.mix.new_empty(ends[-1], self.transformer.config.hidden_size)
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            ids = pad_sequence([windows[i] for i in batch], batch_first=True)
            lengths = torch.tensor([len(windows[i]) for i in batch])
            mask = torch.arange(ids.shape[1]) < lengths[:, None]
            with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
                layers = self.transformer(
                    input_ids=ids.to(device),
                    attention_mask=mask.to(device) if len(batch) > 1 else None,
                    output_hidden_states=True,
                ).hidden_states
            terms = map(torch.mul, layers, weights)
            mixed = reduce(torch.add, terms) if len(weights) else layers[-1]
            for row, i in enumerate(batch):
                states[ends[i] : ends[i + 1]] = mixed[row, 1 : len(windows[i]) - 1]
        return states
