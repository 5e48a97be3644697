"""A student's optimisers, and the state from which its training goes on."""

from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from loss import imitation_loss, word_loss
from student import Student
from targets import Targets

from spacy_discodep.corpus.files import atomic_write


def schedule(progress: float, warm_up: float) -> float:
    """Give the share of the full learning rate: it rises at first, and then falls to 0.

    progress, warm_up: shares of the run's steps.
    """
    falling = 1 - progress
    return min(progress / warm_up, falling) if warm_up else falling


def count_finished_stages(state: Path) -> int:
    if not state.exists():
        return 0
    with safetensors.safe_open(state, framework="pt") as file:
        return int(file.metadata()["stages"])


def save_tensors(
    tensors: dict[str, torch.Tensor], path: Path, metadata: dict[str, str] | None = None
) -> None:
    contiguous = {name: tensor.contiguous() for name, tensor in tensors.items()}
    with atomic_write(path) as temporary:
        safetensors.torch.save_file(contiguous, temporary, metadata)


class Trainer:
    """Updates a student, with one learning rate for its encoder and one for its parser."""

    def __init__(
        self, student: Student, encoder_rate: float, parser_rate: float
    ) -> None:
        self.student = student
        vocabulary = student.transformer.embeddings.word_embeddings.weight
        encoder = [
            weight
            for weight in student.transformer.parameters()
            if weight is not vocabulary
        ]
        parser = [
            student.mix,
            *student.parser.parameters(),
            *student.guess.parameters(),
        ]
        self.dense_weights = encoder + parser
        dense_groups = [
            {"params": encoder, "full_rate": encoder_rate},
            {"params": parser, "full_rate": parser_rate},
        ]
        sparse_groups = [{"params": [vocabulary], "full_rate": encoder_rate}]
        self.optimizers = {
            "dense": torch.optim.AdamW(dense_groups, betas=(0.9, 0.98), fused=True),
            "sparse": torch.optim.SparseAdam(sparse_groups),
        }

    def update(
        self, batch: list[Targets], rate_share: float, phase: dict[str, Any]
    ) -> float:
        """Take one step, at a share of the full learning rates, and give the loss.

        phase: the config's [distil.main] or [distil.finish].
        """
        student = self.student.train()
        vectors = student.encode([targets.text for targets in batch])
        loss = imitation_loss(student.parser, vectors, batch, phase["hint_weight"])
        total = loss
        if weight := phase["word_weight"]:
            total = loss + weight * word_loss(student.guess, vectors, batch)
        total.backward()
        torch.nn.utils.clip_grad_norm_(self.dense_weights, 1.0, foreach=True)
        for optimizer in self.optimizers.values():
            for group in optimizer.param_groups:
                group["lr"] = group["full_rate"] * rate_share
            optimizer.step()
            optimizer.zero_grad()
        return loss.item()

    def save(self, path: Path, finished_stages: int) -> None:
        """Save the weights as "weights/NAME", and the moments as "OPTIMISER/NUMBER/NAME"."""
        tensors = {
            f"weights/{name}": weight
            for name, weight in self.student.state_dict().items()
        }
        for kind, optimizer in self.optimizers.items():
            for number, moments in optimizer.state_dict()["state"].items():
                for name, value in moments.items():
                    tensors[f"{kind}/{number}/{name}"] = torch.as_tensor(value)
        save_tensors(tensors, path, {"stages": str(finished_stages)})

    def load(self, path: Path) -> None:
        weights = {}
        states = {
            kind: optimizer.state_dict() for kind, optimizer in self.optimizers.items()
        }
        for key, tensor in safetensors.torch.load_file(path).items():
            match key.split("/"):
                case "weights", name:
                    weights[name] = tensor
                case kind, number, name:
                    # SparseAdam counts its steps in a plain int.
                    value = int(tensor) if tensor.dtype == torch.long else tensor
                    states[kind]["state"].setdefault(int(number), {})[name] = value
        self.student.load_state_dict(weights)
        for kind, optimizer in self.optimizers.items():
            optimizer.load_state_dict(states[kind])
