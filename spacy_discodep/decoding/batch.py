"""The decoders' input in one form, and what can be wrong with it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

Lengths = Tensor | Sequence[int]
Units = Tensor | Sequence[Sequence[int]]


class ScoreBatch(NamedTuple):
    """Detached scores, and contiguous int64 tensors on the same device."""

    scores: Tensor  # [batch, dependent, head]
    lengths: Tensor  # [batch]
    sentences: Tensor  # [batch, n]
    paragraphs: Tensor  # [batch, n]

    def edu_mask(self) -> Tensor:
        """[batch, n], false in the padding."""
        positions = torch.arange(self.scores.shape[1], device=self.scores.device)
        return positions < self.lengths[:, None]

    def arc_mask(self) -> Tensor:
        """[batch, n, n], false in the padding."""
        edus = self.edu_mask()
        return edus[:, :, None] & edus[:, None, :]

    def heads_of(self, arcs: Tensor) -> Tensor:
        """[batch, n], given a 1 for each [dependent, head] of the trees."""
        positions = torch.arange(arcs.shape[1], device=arcs.device)
        return torch.where(self.edu_mask(), (arcs.long() * positions).sum(2), positions)

    def numpy(self) -> tuple[np.ndarray, ...]:
        """The fields on the host, always of one type so that kernels compile once."""
        scores = self.scores.to("cpu", torch.float64).contiguous()
        return tuple(field.numpy(force=True) for field in (scores, *self[1:]))


def make_batch(
    scores: Tensor,
    lengths: Lengths | None = None,
    sentences: Units | None = None,
    paragraphs: Units | None = None,
) -> ScoreBatch:
    """Check types and shapes, and fill in what was left out. No value is read."""
    if not isinstance(scores, Tensor) or not scores.is_floating_point():
        found = scores.dtype if isinstance(scores, Tensor) else type(scores).__name__
        raise ValueError(f"scores must be a floating-point tensor, not {found}.")
    if scores.ndim != 3 or scores.shape[1] != scores.shape[2]:
        raise ValueError(
            f"scores must have the shape [batch, n, n], not {list(scores.shape)}. "
            "For a single document, pass scores[None]."
        )
    size, n, _ = scores.shape
    device = scores.device
    if lengths is None:
        lengths = torch.full((size,), n, device=device)
    levels = [
        _integers(name, units, (size, n), device)
        for name, units in [("sentences", sentences), ("paragraphs", paragraphs)]
        if units is not None
    ] or [torch.zeros(size, n, dtype=torch.int64, device=device)]
    # A level given alone stands in for the other: twice the same constraint is one.
    return ScoreBatch(
        scores.detach(),
        _integers("lengths", lengths, (size,), device),
        levels[0],
        levels[-1],
    )


def to_host(scores: Tensor) -> np.ndarray:
    """Contiguous float64, always, so that kernels compile once."""
    # In two steps, because Apple's GPUs have no float64.
    return scores.detach().cpu().double().contiguous().numpy()


def host_matrix(name: str, scores: Tensor) -> np.ndarray:
    """One document's scores, [n, n]."""
    if scores.ndim != 2 or scores.shape[0] != scores.shape[1]:
        raise ValueError(
            f"{name} must have the shape [n, n], not {list(scores.shape)}."
        )
    return to_host(scores)


def host_gaps(gaps: Lengths | None, n: int) -> np.ndarray:
    """One document's gaps, [n]."""
    if gaps is None:
        return np.zeros(n, np.int64)
    array = _integers("gaps", gaps, (n,), torch.device("cpu")).numpy()
    if (array[1:] < 0).any():
        raise ValueError("gaps must not be negative. Use 0 inside the smallest unit.")
    return array


def _integers(
    name: str, values: Lengths | Units, shape: tuple[int, ...], device: torch.device
) -> Tensor:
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
    if values.is_floating_point() or values.dtype == torch.bool:
        raise ValueError(f"{name} must be integers, not {values.dtype}.")
    return values.to(device, torch.int64).contiguous()


def check_values(batch: ScoreBatch, has_tree: Tensor) -> None:
    """Raise for the first document that can't be decoded, else read just one flag."""
    scores, lengths, sentences, paragraphs = batch
    n = scores.shape[1]
    gaps = batch.edu_mask()[:, 1:]
    sentence_steps = (sentences[:, 1:] - sentences[:, :-1]) * gaps
    paragraph_steps = (paragraphs[:, 1:] - paragraphs[:, :-1]) * gaps
    bad_scores = ~(scores < torch.inf) & batch.arc_mask()
    problems = {
        f"has a length outside 0 to {n}, the size of scores.": (
            (lengths < 0) | (lengths > n)
        ),
        "has sentence or paragraph numbers that decrease. Count both from the start "
        "of the document, and pass lengths if it is padded.": (
            ((sentence_steps < 0) | (paragraph_steps < 0)).any(1)
        ),
        "has a paragraph boundary inside a sentence. Start a new sentence there too.": (
            ((paragraph_steps > 0) & (sentence_steps == 0)).any(1)
        ),
        "has a score that is NaN or +inf. Scores must be finite, or -inf to forbid "
        "an arc.": bad_scores.flatten(1).any(1),
        "has no possible tree: each one needs an arc whose score is -inf. Forbid "
        "fewer arcs, or relax the constraints.": ~has_tree,
    }
    found = torch.stack(list(problems.values()), dim=1)
    if not found.is_meta and found.any():
        document, problem = found.nonzero()[0].tolist()
        raise ValueError(f"Document {document} of the batch {list(problems)[problem]}")
