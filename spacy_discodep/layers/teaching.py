"""A teacher's probabilities, as a training Doc carries them in its `user_data`."""

from collections.abc import Sequence
from dataclasses import fields

import torch
from spacy.tokens import Doc

from ..models.base import ParserInput, SoftTargets

_KEY = "discourse_teacher"


def write_targets(doc: Doc, targets: SoftTargets, labels: Sequence[str]) -> None:
    arrays = {
        name: t.to("cpu", torch.float16).numpy() for name, t in vars(targets).items()
    }
    doc.user_data[_KEY] = {"labels": list(labels), **arrays}


def read_targets(
    doc: Doc, document: ParserInput, labels: Sequence[str]
) -> SoftTargets | None:
    if (saved := doc.user_data.get(_KEY)) is None:
        return None
    tensors = {
        f.name: document.words.new_tensor(saved[f.name]) for f in fields(SoftTargets)
    }
    targets = SoftTargets(**tensors)
    sizes = len(targets.boundaries), len(targets.arcs)
    if sizes != (len(document.words), len(document)) or list(saved["labels"]) != [
        *labels
    ]:
        raise ValueError(
            f"The teacher of {doc.text[:40]!r} saw other words, EDUs or relations than "
            "this parser does. Give both the same labels and settings."
        )
    return targets
