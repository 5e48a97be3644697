"""An encoder that travels in a weights file, and needs neither the hub nor transformers."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any, Self

import safetensors.torch
import torch
from tokenizers import Tokenizer

from ..models.encoders.cased_bert import CasedBert, CasedBertConfig
from .pieces import PieceCutter
from .shims import skip_random_init


class EmbeddedEncoder:
    """A small BERT and its tokeniser, made from what a weights file holds.

    description: its "config" and its "tokenizer".
    """

    # It comes from no folder, and from no commit of the hub.
    origin = None
    revision = None

    def __init__(
        self, description: dict[str, Any], weights: Mapping[str, torch.Tensor]
    ) -> None:
        self.description = description
        config = CasedBertConfig(**description["config"])
        with torch.device("meta"), skip_random_init():
            self.transformer = CasedBert(config)
        self._weight_names = list(self.transformer.state_dict())
        self.transformer.load_state_dict(weights, assign=True)
        tokenizer = Tokenizer.from_str(description["tokenizer"])
        self.cutter = PieceCutter(
            tokenizer,
            opening=tokenizer.token_to_id("[CLS]") or 0,
            closing=tokenizer.token_to_id("[SEP]") or 0,
            case_step=config.vocab_size,
        )

    @property
    def weights(self) -> dict[str, torch.Tensor]:
        """The encoder's weights, without any adapters that have been added to it."""
        state = self.transformer.state_dict()
        return {name: state[name] for name in self._weight_names}

    def setup_hash(self) -> str:
        """Give a digest of the tokeniser and the config."""
        text = json.dumps(self.description, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    def to_dict(self) -> dict[str, Any]:
        """Give the encoder as values that msgpack can save."""
        state = safetensors.torch.save(self.weights)
        return {"embedded": self.description, "state": state}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        """Load what `to_dict` gave."""
        return cls(saved["embedded"], safetensors.torch.load(saved["state"]))
