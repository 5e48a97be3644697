"""Building a model from an architecture that came as data, which is not to be trusted."""

import re
from typing import Any

from spacy.util import registry
from thinc.api import Model

_PARSERS = ("BiaffineParser", "DeepBiaffineParser", "CRFAutoencoder", "VariationalDMV")
_ENCODERS = ("AdaptedTransformer", "FrozenTransformer")
# What `transformer_config` may set to a number. Any other key could be an argument of
# `from_pretrained`, such as trust_remote_code.
_NUMERIC_SETTINGS = re.compile(
    r"\w*dropout\w*|num_hidden_layers|n_layers|layer_norm_eps|use_cache"
    r"|output_(attentions|hidden_states)"
)
# Any other value of `attn_implementation` could name a kernel on the hub.
_ATTENTION_KINDS = ("eager", "sdpa")


def build_model(architecture: dict[str, Any]) -> Model:
    """Check an architecture, and build its Thinc model, which has no weights yet."""
    check_architecture(architecture)
    return registry.resolve({"model": architecture})["model"]


def check_architecture(architecture: Any) -> None:
    """Raise a ValueError unless this is one of our parsers on one of our encoders.

    Their settings must be plain values, since a config can call any registered function.
    """
    _check_layer(architecture, _PARSERS, nested="tok2vec")
    encoder = architecture.get("tok2vec")
    _check_layer(encoder, _ENCODERS, nested="transformer_config")
    for key, value in encoder.get("transformer_config", {}).items():
        if not _is_safe_setting(key, value):
            raise ValueError(
                f"its transformer_config sets {key} to {value!r}. A weights file may set "
                "only numbers there, such as dropout and the number of layers."
            )


def _is_safe_setting(key: str, value: object) -> bool:
    if key == "attn_implementation":
        return value in _ATTENTION_KINDS
    is_number = isinstance(value, int | float | None)
    return is_number and _NUMERIC_SETTINGS.fullmatch(key) is not None


def _check_layer(config: Any, choices: tuple[str, ...], *, nested: str) -> None:
    """Check that a layer is one of the choices, and that its settings are plain values.

    nested: the one setting that may be a section, which the caller checks.
    """
    allowed = [f"spacy-discodep.{choice}.v1" for choice in choices]
    name = config.get("@architectures") if isinstance(config, dict) else config
    if not isinstance(config, dict) or name not in allowed:
        raise ValueError(f"it has {name!r} where one of {', '.join(allowed)} must be.")
    for key, value in config.items():
        if key in ("@architectures", nested):
            continue
        items = value if isinstance(value, list) else [value]
        is_plain = all(isinstance(item, str | int | float | None) for item in items)
        if not (is_plain and key.isidentifier()):
            raise ValueError(f"its setting {key} is not a plain value: {value!r}.")
