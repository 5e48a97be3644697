"""A frozen transformer that learns through adapters, and through a mix of its layers."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, chain
from threading import Lock
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..pooling import pool_mean
from .adapters import AdaptedLinear, TrainableLinear, merge
from .bert import BertLayer, is_bert, join, run_layers
from .cased_bert import CasedBert
from .precision import (
    Linear,
    activation_dtype,
    make_linear,
    resolve_precision,
    training_precision,
)

_WINDOWS_PER_GPU_BATCH = 64
_WHOLE = 10**6  # The number of a layer that stands for the whole model.
_preparing = Lock()

# Gives the tensor that is kept under a key, and computes it if there is none.
Cache = Callable[[bytes, Callable[[], Tensor]], Tensor]


@dataclass
class Pieces:
    """One document, cut into word pieces."""

    windows: list[Tensor]  # Piece ids, each window between two special pieces.
    tokens: Tensor  # [tokens, 2]: each token's range of the ordinary pieces.


class AdaptedTransformer(nn.Module):
    """Gives each token the mean of its pieces, in a learned mix of bands of layers.

    rank: the width of the adapters, or 0 for none.
    adapted_layers: how many of the upper layers have adapters, if not all.
    bands: how many bands the upper three quarters of the layers form. Each band's sum
        is standardised, and each dimension has its own mix. With 0, each layer is a
        band as it is, and there is one mix. With None, the last layer is the output.
    """

    centres: Tensor
    scales: Tensor

    def __init__(
        self,
        transformer: Any,
        rank: int,
        *,
        adapted_layers: int | None = None,
        bands: int | None = 0,
        train_dtype: str = "float32",
    ) -> None:
        super().__init__()
        config = transformer.config
        self.transformer = nn.Module.train(transformer.requires_grad_(False), False)
        self.train_dtype = train_dtype
        self.cache: Cache | None = None
        self._prepared: dict[tuple, Any] = {}
        self._in_training: dict[tuple, BertLayer] = {}
        depth = config.num_hidden_layers
        adapted = depth if adapted_layers is None else min(adapted_layers, depth)
        self.frozen_layers = depth - adapted if rank else depth
        self.band_of = _assign_bands(depth, bands)
        self.n_bands = len(set(self.band_of.values()))
        shape = (self.n_bands, config.hidden_size) if bands else (self.n_bands,)
        self.mix = nn.Parameter(torch.zeros(shape), requires_grad=bands is not None)
        self.standardizes = bool(bands)
        if bands:
            self.register_buffer("centres", torch.zeros(shape))
            self.register_buffer("scales", torch.ones(shape))
        for path, module in list(transformer.named_modules()):
            number = re.search(r"\.(\d+)\.", path)
            learns = rank and (int(number[1]) if number else 0) >= self.frozen_layers
            if learns and isinstance(module, nn.Linear) and "pooler" not in path:
                transformer.set_submodule(path, AdaptedLinear(module, rank).eval())

    def forward(
        self, documents: Sequence[Pieces], precision: str = "float32"
    ) -> list[Tensor]:
        windows = [window for document in documents for window in document.windows]
        ends = list(accumulate((len(window) - 2 for window in windows), initial=0))
        weights, offset = self._mixing()
        # One block: a tensor for each window would fragment the heap, and take gigabytes.
        states = self.mix.new_empty(ends[-1], self.transformer.config.hidden_size)
        for batch, bands in self._encode(windows, precision):
            mixed = offset
            for band, weight in zip(bands, weights, strict=True):
                mixed = torch.addcmul(mixed, band, weight)
            parts = mixed.split([len(windows[i]) for i in batch])
            for i, part in zip(batch, parts, strict=True):
                states[ends[i] : ends[i + 1]] = part[1:-1]
        sizes = [sum(len(w) - 2 for w in document.windows) for document in documents]
        return [
            pool_mean(own, document.tokens.to(own.device))
            for own, document in zip(states.split(sizes), documents, strict=True)
        ]

    @torch.no_grad()
    def standardize(self, documents: Sequence[Pieces], precision: str) -> None:
        """Fit each band's mean and spread, in each dimension, to these documents."""
        windows = [window for document in documents for window in document.windows]
        batches = [torch.stack(bands) for _, bands in self._encode(windows, precision)]
        spread, self.centres = torch.std_mean(torch.cat(batches, 1).float(), dim=1)
        self.scales = 1 / spread.clamp(min=1e-2)

    def forget_merged(self) -> None:
        """Drop the layers that were prepared for inference, once the adapters change."""
        layers = self._prepared.items()
        self._prepared = {k: own for k, own in layers if k[0] < self.frozen_layers}

    def train(self, mode: bool = True) -> Self:
        self.training = mode
        # What frozen layers give may be cached, so they have no dropout. Our own layers
        # don't read the mode of transformers' modules, which takes long to set.
        learns = mode and self.frozen_layers < self.transformer.config.num_hidden_layers
        if self._runs_as_bert:
            self.transformer.embeddings.train(learns and not self.frozen_layers)
        else:
            self.transformer.train(learns)
        return self

    @cached_property
    def base_hash(self) -> str:
        """A digest of the frozen weights, whatever they are named or stored in."""
        digests = [
            hashlib.sha256(weight.cpu().float().contiguous().numpy().data).digest()
            for name, weight in self.transformer.named_parameters()
            # The pooler is unused, and arbitrary where a checkpoint has none.
            if not weight.requires_grad and not name.startswith("pooler")
        ]
        return hashlib.sha256(b"".join(sorted(digests))).hexdigest()

    def _mixing(self) -> tuple[Tensor, Tensor]:
        """What to multiply each band by, and what to add to the sum."""
        weights = self.mix.softmax(0)
        if not self.standardizes:
            # Not scalars, so that the sum is in float32 whatever the bands are in.
            return weights[:, None], weights.new_zeros(1)
        weights = weights * self.scales
        return weights, -(weights * self.centres).sum(0)

    def _encode(
        self, windows: list[Tensor], precision: str
    ) -> Iterator[tuple[Sequence[int], list[Tensor]]]:
        """Some of the windows at a time, and each band's [pieces, width] for those."""
        is_frozen = self.frozen_layers == self.transformer.config.num_hidden_layers
        run = self._run_in_two_parts if self._runs_as_bert else self._run_whole
        # A CPU gains little from batches, and one window at a time gives the same
        # vectors to the last bit, whatever the other documents are.
        size = 1 if self.mix.is_cpu else _WINDOWS_PER_GPU_BATCH
        if self._runs_as_bert and self.training and not is_frozen:
            size = max(1, len(windows))
        elif is_frozen and self.cache is not None:
            run, size = self._run_in_two_parts, 1
        order = sorted(range(len(windows)), key=lambda i: len(windows[i]))
        for start in range(0, len(order), size):
            batch = order[start : start + size]
            yield batch, run([windows[i] for i in batch], precision)

    @property
    def _runs_as_bert(self) -> bool:
        """A GPU is better off with transformers' batches, but those can't part the layers."""
        config = self.transformer.config
        is_parted = 0 < self.frozen_layers < config.num_hidden_layers
        pays = self.mix.is_cpu or (is_parted and (self.training or bool(self.cache)))
        return isinstance(self.transformer, CasedBert) or (pays and is_bert(config))

    def _run_in_two_parts(self, windows: list[Tensor], precision: str) -> list[Tensor]:
        """The frozen layers read each window alone, and then the others read them all."""
        numbers = range(self.frozen_layers, self.transformer.config.num_hidden_layers)
        if self.training:
            precision = training_precision(self.train_dtype, self.mix.device)
            adapted = [self._trainable(precision, number) for number in numbers]
            # What is cached in training serves its evaluations too.
            if precision == "int8":
                precision = resolve_precision("auto", self.mix.device)
        else:
            adapted = [self._prepare(precision, number) for number in numbers]
        lower = [self._fetch_frozen(window, precision) for window in windows]
        parts = list(zip(*lower, strict=True))
        upper = run_layers(adapted, parts.pop()) if adapted else ()
        bands = list(map(join, parts))
        for number, states in enumerate(upper, self.frozen_layers + 1):
            self._add_to_band(bands, number, states)
        return bands

    def _fetch_frozen(self, window: Tensor, precision: str) -> Iterable[Tensor]:
        if self.cache is None or not self.frozen_layers:
            return self._run_frozen(window, precision)
        key = repr((self.base_hash, precision, self.frozen_layers, self.band_of))
        # Half precision halves the cache, and standardised bands can spare the digits.
        kept = torch.float16 if self.standardizes else torch.float32
        return self.cache(
            key.encode() + window.numpy().tobytes(),
            lambda: torch.stack(self._run_frozen(window, precision)).to("cpu", kept),
        ).to(self.mix)

    def _run_frozen(self, window: Tensor, precision: str) -> list[Tensor]:
        """The bands so far and, if any layer has adapters, the input of the first."""
        if not self._runs_as_bert:
            return self._run_whole([window], precision)
        [inputs] = self.transformer.embeddings(window[None].to(self.mix.device))
        inputs = inputs.to(activation_dtype(precision))
        layers = [self._prepare(precision, n) for n in range(self.frozen_layers)]
        bands: list[Tensor] = []
        for number, states in enumerate(chain([inputs], run_layers(layers, [inputs]))):
            self._add_to_band(bands, number, states)
        is_last = self.frozen_layers == self.transformer.config.num_hidden_layers
        return bands if is_last else [*bands, states]

    def _run_whole(self, windows: list[Tensor], precision: str) -> list[Tensor]:
        """Through transformers' own code, which knows every architecture and device."""
        device = self.mix.device
        model = self.transformer if self.training else self._prepare(precision)
        if self.training:
            precision = training_precision(self.train_dtype, device)
        dtype = activation_dtype(precision)
        ids = pad_sequence(windows, batch_first=True).to(device)
        lengths = torch.tensor([len(window) for window in windows], device=device)
        mask = torch.arange(ids.shape[1], device=device) < lengths[:, None]
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            layers = model(
                input_ids=ids,
                attention_mask=mask if len(windows) > 1 else None,
                output_hidden_states=True,
            ).hidden_states
        bands: list[Tensor] = []
        for number, states in enumerate(layers):
            self._add_to_band(bands, number, states[mask])
        return bands

    def _add_to_band(self, bands: list[Tensor], layer: int, states: Tensor) -> None:
        if (band := self.band_of.get(layer)) == len(bands):
            bands.append(states)
        elif band is not None:
            bands[band] = bands[band].float() + states

    def _trainable(self, precision: str, number: int) -> BertLayer:
        key = number, precision, self.mix.device
        if key not in self._in_training:
            parts = self.transformer.encoder.layer[number], self.transformer.config
            make = partial(TrainableLinear, precision=precision)
            self._in_training[key] = BertLayer(*parts, make, precision, drops=True)
        return self._in_training[key]

    def _prepare(self, precision: str, layer: int = _WHOLE) -> Any:
        """A layer for inference in one precision, with its adapters merged in."""
        key = layer, precision, self.mix.device
        if key not in self._prepared:
            with _preparing, torch.no_grad():
                if key not in self._prepared:
                    self._prepared[key] = self._rebuild(precision, layer)
        return self._prepared[key]

    def _rebuild(self, precision: str, layer: int) -> Any:
        def make(layers: list[Any], then_gelu: bool = False) -> Linear:
            return make_linear(*merge(layers), precision, then_gelu=then_gelu)

        model = self.transformer
        if layer != _WHOLE:
            return BertLayer(model.encoder.layer[layer], model.config, make, precision)
        # A copy that shares every weight, and has other linear layers.
        copies: dict[int, Any] = {id(weight): weight for weight in model.parameters()}
        for module in model.modules():
            if isinstance(module, AdaptedLinear):
                copies[id(module)] = _Function(make([module]), precision)
        return deepcopy(model, copies).eval()


class _Function(nn.Module):
    def __init__(self, linear: Linear, precision: str) -> None:
        super().__init__()
        self.linear, self.dtype = linear, activation_dtype(precision)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.linear(inputs.to(self.dtype))


def _assign_bands(depth: int, bands: int | None) -> dict[int, int]:
    """The band of each layer that has one. Layer 0 is the embeddings."""
    if bands is None:
        return {depth: 0}
    if not bands:
        return {layer: layer for layer in range(depth + 1)}
    layers = range(depth // 4 + 1, depth + 1)
    count = min(bands, len(layers))
    return {layer: i * count // len(layers) for i, layer in enumerate(layers)}
