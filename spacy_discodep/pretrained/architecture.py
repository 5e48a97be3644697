"""Building a model from an architecture that came as data, which is not to be trusted."""

import re
from typing import Any

from spacy.util import registry
from thinc.api import Model

_PARSERS = ("BiaffineParser", "DeepBiaffineParser", "CRFAutoencoder", "VariationalDMV")
_ENCODERS = ("AdaptedTransformer", "FrozenTransformer")
# Any other key could be an argument of `from_pretrained`, such as trust_remote_code.
_ENCODER_SETTINGS = re.compile(
    r"\w*dropout\w*|num_hidden_layers|n_layers|layer_norm_eps|use_cache"
    r"|output_(attentions|hidden_states)"
)
_ATTENTION = [("attn_implementation", kind) for kind in ("eager", "sdpa")]


def check_architecture(architecture: Any) -> None:
    """Allow just one of our parsers on one of our encoders, with plain settings."""
    _check_layer(architecture, _PARSERS, nested="tok2vec")
    encoder = architecture.get("tok2vec")
    _check_layer(encoder, _ENCODERS, nested="transformer_config")
    for key, value in encoder.get("transformer_config", {}).items():
        is_number = isinstance(value, int | float | None)
        is_plain = is_number and _ENCODER_SETTINGS.fullmatch(key)
        if not is_plain and (key, value) not in _ATTENTION:
            raise ValueError(
                f"its transformer_config sets {key} to {value!r}. A weights file may set "
                "only numbers there, such as dropout and the number of layers."
            )


def build_model(architecture: dict[str, Any]) -> Model:
    check_architecture(architecture)
    return registry.resolve({"model": architecture})["model"]


def _check_layer(config: Any, choices: tuple[str, ...], *, nested: str) -> None:
    allowed = [f"spacy-discodep.{choice}.v1" for choice in choices]
    name = config.get("@architectures") if isinstance(config, dict) else config
    if not isinstance(config, dict) or name not in allowed:
        raise ValueError(f"it has {name!r} where one of {', '.join(allowed)} must be.")
    for key, value in config.items():
        values = value if isinstance(value, list) else [value]
        is_plain = all(isinstance(v, str | int | float | None) for v in values)
        is_plain &= key.isidentifier()
        if key not in ("@architectures", nested) and not is_plain:
            raise ValueError(f"its setting {key} is not a plain value: {value!r}.")
