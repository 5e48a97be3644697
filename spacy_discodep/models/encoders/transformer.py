"""A frozen transformer that learns through adapters, and through a mix of its layers."""

import hashlib
import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate, chain
from threading import Lock
from typing import Any, NamedTuple, Self

import numpy
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..batching import batch_by_size, find_offsets, join
from ..inference import without_gradients
from ..pooling import pool_mean
from .adapters import AdaptedLinear, TrainableLinear, merge
from .bert import BertLayer, embed, is_bert, run_layers
from .cased_bert import CasedBert
from .precision import (
    Linear,
    activation_dtype,
    make_linear,
    resolve_precision,
    training_precision,
)

# The pieces that are encoded together. A CPU is fastest while they stay in its cache.
_PIECES_PER_BATCH = 1024
# Bounds the memory that a long document takes on a GPU.
_PIECES_PER_GPU_BATCH = 2**14
# Standardising must not blow up a dimension that hardly varies.
_LEAST_SPREAD = 1e-2
# Held while a layer is prepared, so that threads don't each make one.
_preparing = Lock()

# Gives the tensor that is kept under a key, and computes it if there is none.
Cache = Callable[[bytes, Callable[[], Tensor]], Tensor]


@dataclass
class Pieces:
    """One document, cut into word pieces."""

    windows: list[Tensor]  # Piece ids, each window between two special pieces.
    tokens: Tensor  # [tokens, 2]: each token's range of the ordinary pieces.


class _LayerKey(NamedTuple):
    """What a prepared layer is kept under."""

    number: int | None  # None stands for the whole model.
    precision: str
    device: torch.device


class AdaptedTransformer(nn.Module):
    """Gives each token the mean of its pieces, in a learned mix of a transformer's layers.

    The mix is the scalar mix of Peters et al. (2018), over bands. A band is the sum of
    some neighbouring layers.

    There are two ways to run the transformer. BERT and its twins go through the layers of
    `bert.py`, which are faster on a CPU, and can stop after the frozen ones so that those
    are cached. Any model can go through transformers' code, as a whole.

    Args:
        transformer: A model of transformers, or a CasedBert.
        rank: The width of the adapters, or 0 for none.
        adapted_layers: How many of the upper layers have adapters, if not all.
        bands: How many bands the upper three quarters of the layers form. Each is
            standardised, and each dimension has a mix. With 0, each layer is a band as it
            is, and all dimensions share one mix. With None, the last layer is the output.
        train_dtype: The precision of the arithmetic in training.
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
        # Not its own `train`, with which transformers may fetch kernels from the hub.
        self.transformer = nn.Module.train(transformer.requires_grad_(False), False)
        self.train_dtype = train_dtype
        self.cache: Cache | None = None
        self._for_inference: dict[_LayerKey, Any] = {}
        self._for_training: dict[_LayerKey, BertLayer] = {}

        self.depth: int = transformer.config.num_hidden_layers
        if not rank:
            adapted_layers = 0
        elif adapted_layers is None:
            adapted_layers = self.depth
        self.frozen_layers = max(0, self.depth - adapted_layers)

        self.band_of = _assign_bands(self.depth, bands)
        self.standardizes = bool(bands)
        shape = [len(set(self.band_of.values()))]
        if self.standardizes:
            shape.append(transformer.config.hidden_size)
            self.register_buffer("centres", torch.zeros(shape))
            self.register_buffer("scales", torch.ones(shape))
        self.mix = nn.Parameter(torch.zeros(shape), requires_grad=bands is not None)
        if rank:
            _add_adapters(transformer, rank, self.frozen_layers)

    def forward(
        self, documents: Sequence[Pieces], precision: str = "float32"
    ) -> list[Tensor]:
        """Give the vectors [tokens, width] of each document."""
        if not documents:
            return []
        windows = [window for document in documents for window in document.windows]
        starts = list(accumulate(map(_count_ordinary, windows), initial=0))
        weights, offset = self._mixing()
        # One block: a tensor for each window would fragment the heap, and take gigabytes.
        # Each window's two special pieces go to a spare row, which nothing reads.
        spare_row = starts[-1]
        states = self.mix.new_empty(spare_row + 1, self.transformer.config.hidden_size)
        # `states` was made outside inference mode, so a head can train on it.
        is_learning = torch.is_grad_enabled()
        with nullcontext() if is_learning else without_gradients(states.device):
            for batch, bands in self._encode(windows, precision):
                mixed = offset
                for band, weight in zip(bands, weights, strict=True):
                    mixed = torch.addcmul(mixed, band, weight)
                rows = []
                for i in batch:
                    rows += [spare_row, *range(starts[i], starts[i + 1]), spare_row]
                states[numpy.array(rows)] = mixed
        sizes = [sum(map(_count_ordinary, document.windows)) for document in documents]
        n_tokens = [len(document.tokens) for document in documents]
        tokens = join([document.tokens for document in documents])
        tokens = tokens + find_offsets(sizes, n_tokens)[:, None]
        return list(pool_mean(states, tokens.to(states.device)).split(n_tokens))

    @torch.no_grad()
    def standardize(self, documents: Sequence[Pieces], precision: str) -> None:
        """Fit each band's mean and spread, in each dimension, to these documents."""
        windows = [window for document in documents for window in document.windows]
        batches = [torch.stack(bands) for _, bands in self._encode(windows, precision)]
        spread, self.centres = torch.std_mean(torch.cat(batches, 1).float(), dim=1)
        self.scales = 1 / spread.clamp(min=_LEAST_SPREAD)

    def forget_merged(self) -> None:
        """Drop the layers that were prepared for inference, once their adapters change."""
        self._for_inference = {
            key: layer
            for key, layer in self._for_inference.items()
            if key.number is not None and key.number < self.frozen_layers
        }

    def train(self, mode: bool = True) -> Self:
        """Set the mode. Frozen layers never have dropout, since they may be cached."""
        self.training = mode
        learns = mode and not self._is_frozen
        if self._runs_as_bert:
            # Our layers don't read the mode of transformers' modules, which is slow to set.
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

    @property
    def _is_frozen(self) -> bool:
        return self.frozen_layers == self.depth

    @property
    def _runs_as_bert(self) -> bool:
        """Whether the layers of `bert.py` run the model, and not transformers' code."""
        if isinstance(self.transformer, CasedBert):
            return True
        # A GPU is better off with transformers' batches, unless it gains from running the
        # frozen layers apart from the others.
        is_partly_frozen = 0 < self.frozen_layers < self.depth
        gains_from_parts = is_partly_frozen and (self.training or bool(self.cache))
        return (self.mix.is_cpu or gains_from_parts) and is_bert(
            self.transformer.config
        )

    def _mixing(self) -> tuple[Tensor, Tensor]:
        """Give what to multiply each band by, and what to add to the sum."""
        weights = self.mix.softmax(0)
        if not self.standardizes:
            # Not scalars, so that the sum is in float32 whatever the bands are in.
            return weights[:, None], weights.new_zeros(1)
        weights = weights * self.scales
        return weights, -(weights * self.centres).sum(0)

    def _encode(
        self, windows: list[Tensor], precision: str
    ) -> Iterator[tuple[Sequence[int], list[Tensor]]]:
        """Give batches of windows: their indices, and each band's states [pieces, width]."""
        is_cached = self._is_frozen and self.cache is not None
        in_parts = self._runs_as_bert or is_cached
        run = self._run_in_two_parts if in_parts else self._run_whole
        sizes = [len(window) for window in windows]
        for batch in batch_by_size(sizes, self._pieces_per_batch(precision)):
            yield batch, run([windows[i] for i in batch], precision)

    def _pieces_per_batch(self, precision: str) -> float:
        """Give how many pieces to encode together. With 0, each window is alone."""
        if not self.mix.is_cpu:
            return _PIECES_PER_GPU_BATCH
        if not self._runs_as_bert:
            return 0
        if self.training and not self._is_frozen:
            return math.inf
        # A batch may change the last bit of a sum. bfloat16 would round that up to enough
        # to change a tree.
        return 0 if precision == "bfloat16" else _PIECES_PER_BATCH

    def _run_in_two_parts(self, windows: list[Tensor], precision: str) -> list[Tensor]:
        """Give the bands, running the frozen layers apart, so that they can be cached."""
        numbers = range(self.frozen_layers, self.depth)
        if self.training:
            precision = training_precision(self.train_dtype, self.mix.device)
            adapted = [
                self._layer_for_training(precision, number) for number in numbers
            ]
            # What is cached in training serves its evaluations too.
            if precision == "int8":
                precision = resolve_precision("auto", self.mix.device)
        else:
            adapted = [self._prepare(precision, number) for number in numbers]
        bands = self._fetch_frozen(windows, precision)
        if not adapted:
            return bands
        layers = run_layers(adapted, bands.pop(), [len(window) for window in windows])
        for number, states in enumerate(layers, numbers.start + 1):
            self._add_to_band(bands, number, states)
        return bands

    def _fetch_frozen(self, windows: list[Tensor], precision: str) -> list[Tensor]:
        """Give what `_run_frozen` does, from the cache if there is one."""
        if self.cache is None or not self.frozen_layers:
            return self._run_frozen(windows, precision)
        key = repr((self.base_hash, precision, self.frozen_layers, self.band_of))
        # Half precision halves the cache, and standardised bands can spare the digits.
        dtype = torch.float16 if self.standardizes else torch.float32

        def compute(window: Tensor) -> Tensor:
            return torch.stack(self._run_frozen([window], precision)).to("cpu", dtype)

        cached = [
            self.cache(
                key.encode() + window.numpy().tobytes(), partial(compute, window)
            )
            for window in windows
        ]
        return list(torch.cat(cached, dim=1).to(self.mix))

    def _run_frozen(self, windows: list[Tensor], precision: str) -> list[Tensor]:
        """Give the frozen layers' bands and then, if layers follow, the input of those."""
        if not self._runs_as_bert:
            return self._run_whole(windows, precision)
        inputs = embed(self.transformer.embeddings, windows, self.mix.device)
        inputs = inputs.to(activation_dtype(precision))
        layers = [self._prepare(precision, n) for n in range(self.frozen_layers)]
        lengths = [len(window) for window in windows]
        above = run_layers(layers, inputs, lengths) if layers else ()
        bands: list[Tensor] = []
        for number, states in enumerate(chain([inputs], above)):
            self._add_to_band(bands, number, states)
        return bands if self._is_frozen else [*bands, states]

    def _run_whole(self, windows: list[Tensor], precision: str) -> list[Tensor]:
        """Give the bands, from transformers' code, which knows every model and device."""
        device = self.mix.device
        if self.training:
            model = self.transformer
            precision = training_precision(self.train_dtype, device)
        else:
            model = self._prepare(precision, None)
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
        """Add a layer's states to its band, if it has one. Layers must come in order."""
        band = self.band_of.get(layer)
        if band == len(bands):
            bands.append(states)
        elif band is not None:
            bands[band] = bands[band].float() + states

    def _layer_for_training(self, precision: str, number: int) -> BertLayer:
        key = _LayerKey(number, precision, self.mix.device)
        if key not in self._for_training:
            self._for_training[key] = BertLayer(
                self.transformer.encoder.layer[number],
                self.transformer.config,
                partial(TrainableLinear, precision=precision),
                precision,
                drops=True,
            )
        return self._for_training[key]

    def _prepare(self, precision: str, number: int | None) -> Any:
        """Give a BertLayer for inference or, for None, a copy of the whole model.

        Each is made once for each precision, with its adapters merged in.
        """
        key = _LayerKey(number, precision, self.mix.device)
        if key not in self._for_inference:
            with _preparing, torch.no_grad():
                if key not in self._for_inference:
                    self._for_inference[key] = self._merge_adapters(precision, number)
        return self._for_inference[key]

    def _merge_adapters(self, precision: str, number: int | None) -> Any:
        """Make what `_prepare` gives."""

        def make(layers: list[Any], then_gelu: bool = False) -> Linear:
            return make_linear(*merge(layers), precision, then_gelu=then_gelu)

        model = self.transformer
        if number is not None:
            return BertLayer(model.encoder.layer[number], model.config, make, precision)
        # deepcopy takes what it finds here as already copied. So the copy shares every
        # weight, and has merged layers in place of the adapted ones.
        copies: dict[int, object] = {
            id(weight): weight for weight in model.parameters()
        }
        for module in model.modules():
            if isinstance(module, AdaptedLinear):
                copies[id(module)] = _MergedLinear(make([module]), precision)
        return deepcopy(model, copies).eval()


class _MergedLinear(nn.Module):
    """A linear layer for inference, as a module that transformers' code can call."""

    def __init__(self, linear: Linear, precision: str) -> None:
        super().__init__()
        self.linear = linear
        self.dtype = activation_dtype(precision)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.linear(inputs.to(self.dtype))


def _count_ordinary(window: Tensor) -> int:
    """Count a window's pieces, without the special one at each end."""
    return len(window) - 2


def _add_adapters(transformer: nn.Module, rank: int, first_layer: int) -> None:
    """Give an adapter to each linear layer of the transformer's layers, from this one up."""
    for path, module in list(transformer.named_modules()):
        if not isinstance(module, nn.Linear) or "pooler" in path:
            continue
        # A path is like "encoder.layer.3.output.dense". One with no number counts as 0.
        number = re.search(r"\.(\d+)\.", path)
        if (int(number[1]) if number else 0) >= first_layer:
            transformer.set_submodule(path, AdaptedLinear(module, rank).eval())


def _assign_bands(depth: int, bands: int | None) -> dict[int, int]:
    """Give the band of each layer that has one. Layer 0 is the embeddings."""
    if bands is None:
        return {depth: 0}
    if bands == 0:
        return {layer: layer for layer in range(depth + 1)}
    layers = range(depth // 4 + 1, depth + 1)
    count = min(bands, len(layers))
    return {layer: i * count // len(layers) for i, layer in enumerate(layers)}
