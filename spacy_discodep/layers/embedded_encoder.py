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
    """description: its "config" and its "tokenizer", as the weights file has them."""

    origin = revision = None

    def __init__(
        self, description: dict[str, Any], weights: Mapping[str, torch.Tensor]
    ) -> None:
        self.description = description
        config = CasedBertConfig(**description["config"])
        with torch.device("meta"), skip_random_init():
            self.transformer = CasedBert(config)
        self._names = list(self.transformer.state_dict())
        self.transformer.load_state_dict(weights, assign=True)
        tokenizer = Tokenizer.from_str(description["tokenizer"])
        opening, closing = (tokenizer.token_to_id(n) or 0 for n in ("[CLS]", "[SEP]"))
        self.cutter = PieceCutter(tokenizer, opening, closing, config.vocab_size)

    @property
    def weights(self) -> dict[str, torch.Tensor]:
        """Without any adapters that were added since."""
        state = self.transformer.state_dict()
        return {name: state[name] for name in self._names}

    def setup_hash(self) -> str:
        text = json.dumps(self.description, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()

    def to_dict(self) -> dict[str, Any]:
        state = safetensors.torch.save(self.weights)
        return {"embedded": self.description, "state": state}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        return cls(saved["embedded"], safetensors.torch.load(saved["state"]))
