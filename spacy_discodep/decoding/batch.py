"""The decoders' input in one form, and what can be wrong with it."""

from collections.abc import Sequence
from types import ModuleType
from typing import NamedTuple

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

Lengths = Tensor | Sequence[int]
Units = Tensor | Sequence[Sequence[int]]

# The level of a document's two ends.
TOP_LEVEL = np.iinfo(np.int64).max
# The gaps that stand for faults in sentence and paragraph numbers.
_DECREASING = -1
_INSIDE_SENTENCE = -2


class ScoreBatch(NamedTuple):
    """Detached scores, and contiguous int64 tensors on the same device."""

    scores: Tensor  # [batch, dependent, head]
    lengths: Tensor  # [batch]
    gaps: Tensor  # [batch, n]
    numbered: bool  # Whether `gaps` were made from sentence and paragraph numbers.

    def edu_mask(self) -> Tensor:
        """Give a mask [batch, n] that is false in the padding."""
        positions = torch.arange(self.scores.shape[1], device=self.scores.device)
        return positions < self.lengths[:, None]

    def arc_mask(self) -> Tensor:
        """Give a mask [batch, n, n] that is false in the padding."""
        edus = self.edu_mask()
        return edus[:, :, None] & edus[:, None, :]

    def heads_of(self, arcs: Tensor) -> Tensor:
        """Give the heads [batch, n] of trees that have a 1 at [batch, dependent, head]."""
        positions = torch.arange(arcs.shape[1], device=arcs.device)
        return torch.where(self.edu_mask(), (arcs.long() * positions).sum(2), positions)

    def numpy(self) -> tuple[ndarray, ...]:
        """Give the scores, lengths and gaps as arrays on the host."""
        lengths, gaps = self.lengths.numpy(force=True), self.gaps.numpy(force=True)
        return to_host(self.scores), lengths, gaps


def make_batch(
    scores: Tensor,
    lengths: Lengths | None = None,
    sentences: Units | None = None,
    paragraphs: Units | None = None,
    gaps: Units | None = None,
) -> ScoreBatch:
    """Check the types and shapes of TreeDistribution's arguments, and fill in the rest.

    No value is read, so the host doesn't wait for a device.
    """
    if not isinstance(scores, Tensor) or not scores.is_floating_point():
        found = scores.dtype if isinstance(scores, Tensor) else type(scores).__name__
        raise ValueError(f"scores must be a floating-point tensor, not {found}.")
    if scores.ndim != 3 or scores.shape[1] != scores.shape[2]:
        raise ValueError(
            f"scores must have the shape [batch, n, n], not {list(scores.shape)}. "
            "For a single document, pass scores[None]."
        )
    scores = scores.detach()
    if scores.is_mps:
        # Apple's GPUs have no float64, which long documents need.
        scores = scores.cpu()
    size, n, _ = scores.shape
    device = scores.device
    if lengths is None:
        lengths = torch.full((size,), n, device=device)
    else:
        lengths = _integers("lengths", lengths, (size,), device)
    numbers = [
        _integers(name, units, (size, n), device)
        for name, units in [("sentences", sentences), ("paragraphs", paragraphs)]
        if units is not None
    ]
    if gaps is not None:
        if numbers:
            raise ValueError("Pass either gaps, or sentences and paragraphs, not both.")
        gaps = _integers("gaps", gaps, (size, n), device)
    elif numbers:
        gaps = _gaps_between(numbers[0], numbers[-1])
    else:
        gaps = torch.zeros(size, n, dtype=torch.int64, device=device)
    return ScoreBatch(scores, lengths, gaps, bool(numbers))


def _gaps_between(sentences: Tensor, paragraphs: Tensor) -> Tensor:
    """Give the gaps [batch, n] that unit numbers stand for.

    A fault in the numbers becomes a negative gap, for `check_values` to name.
    """
    # On short documents, torch would take longer over this than over decoding.
    arrays: ModuleType = np if sentences.is_cpu else torch
    units = arrays.stack([arrays.asarray(sentences), arrays.asarray(paragraphs)])
    sentence_step, paragraph_step = arrays.sign(units - arrays.roll(units, 1, 2))
    gaps = sentence_step + paragraph_step
    gaps = arrays.where(paragraph_step > sentence_step, _INSIDE_SENTENCE, gaps)
    decreases = arrays.minimum(sentence_step, paragraph_step) < 0
    return torch.as_tensor(arrays.where(decreases, _DECREASING, gaps))


def pad_rows(starts: Sequence[int], lengths: Sequence[int]) -> tuple[Tensor, Tensor]:
    """Give the rows [sequences, longest] of a padded batch, and a mask of the real ones.

    The padding repeats a sequence's last row. Both results are on the host.
    """
    firsts, sizes = torch.tensor([starts, lengths])[..., None]
    steps = torch.arange(max(lengths))
    return firsts + steps.minimum(sizes - 1), steps < sizes


def to_host(scores: Tensor) -> ndarray:
    """Give scores as a contiguous float64 array, so that a kernel is compiled just once."""
    if scores.dtype not in (torch.float32, torch.float64):
        scores = scores.float()  # NumPy has no bfloat16, and MPS no float64.
    return np.ascontiguousarray(scores.numpy(force=True), np.float64)


def from_host(array: ndarray, like: Tensor) -> Tensor:
    """Give an array as a tensor with the type and device of `like`."""
    return torch.from_numpy(array).to(like.dtype).to(like.device)


def _integers(
    name: str, values: Lengths | Units, shape: tuple[int, ...], device: torch.device
) -> Tensor:
    """Give an argument as a contiguous int64 tensor, or raise a ValueError that names it."""
    if not isinstance(values, Tensor):
        try:
            array = np.array(values)
            values = torch.from_numpy(array)
        except (TypeError, ValueError):
            raise ValueError(
                f"{name} must be integers in the shape {list(shape)}. "
                "Pad short rows with any number."
            ) from None
    if values.numel() == 0 and 0 in shape:
        # An empty list has neither a second axis nor an integer type.
        return torch.zeros(shape, dtype=torch.int64, device=device)
    if values.shape != shape:
        raise ValueError(
            f"{name} must have the shape {list(shape)} to match scores, "
            f"not {list(values.shape)}."
        )
    if values.is_floating_point() or values.is_complex() or values.dtype == torch.bool:
        raise ValueError(f"{name} must be integers, not {values.dtype}.")
    if values.dtype != torch.int64 or values.device != device:
        values = values.to(device).long()
    return values.contiguous()


def check_values(batch: ScoreBatch, has_tree: Tensor) -> None:
    """Raise a ValueError that names the first document that can't be decoded, and why.

    If there is none, the host reads just one flag from the device.

    Args:
        has_tree: [batch], whether the decoder found a tree.
    """
    scores, lengths, gaps, numbered = batch
    n = scores.shape[1]
    gaps = gaps.where(batch.edu_mask(), 0)[:, 1:]
    bad_scores = ~(scores < torch.inf) & batch.arc_mask()
    problems = [
        (
            (lengths < 0) | (lengths > n),
            f"has a length outside 0 to {n}, the size of scores.",
        ),
        (
            (gaps < 0).any(1) & (not numbered),
            "has a negative gap. Use 0 inside the smallest unit, and pass lengths if it "
            "is padded.",
        ),
        (
            (gaps == _DECREASING).any(1),
            "has sentence or paragraph numbers that decrease. Count both from the start "
            "of the document, and pass lengths if it is padded.",
        ),
        (
            (gaps == _INSIDE_SENTENCE).any(1),
            "has a paragraph boundary inside a sentence. Start a new sentence there too.",
        ),
        (
            bad_scores.flatten(1).any(1),
            "has a score that is NaN or +inf. Scores must be finite, or -inf to forbid "
            "an arc.",
        ),
        (
            ~has_tree,
            "has no possible tree: each one needs an arc whose score is -inf. Forbid "
            "fewer arcs, or relax the constraints.",
        ),
    ]
    flags, messages = zip(*problems, strict=True)
    found = torch.stack(flags, dim=1)
    if not found.is_meta and found.any():
        document, problem = found.nonzero()[0].tolist()
        raise ValueError(f"Document {document} of the batch {messages[problem]}")
