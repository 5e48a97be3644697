"""The base encoder, which is the frozen transformer under the adapters.

It is either embedded in a weights file, or loaded by its name through transformers.
"""

from typing import TYPE_CHECKING, Any, Union

import srsly

from .embedded_encoder import EmbeddedEncoder

if TYPE_CHECKING:
    from .hub_encoder import HubEncoder

BaseEncoder = Union[EmbeddedEncoder, "HubEncoder"]


def load_encoder(
    name: str, revision: str | None, config: dict[str, Any]
) -> BaseEncoder:
    """Load an encoder by its name on the hub, or by its folder."""
    # Imported here, because the default model has no use for transformers.
    from .hub_encoder import HubEncoder

    return HubEncoder.load(name, revision, config)


def encoder_to_bytes(encoder: BaseEncoder) -> bytes:
    """Serialise an encoder of either kind, with its tokeniser."""
    return srsly.msgpack_dumps(encoder.to_dict())


def encoder_from_bytes(data: bytes) -> BaseEncoder:
    """Load what `encoder_to_bytes` gave."""
    if "embedded" in (saved := srsly.msgpack_loads(data)):
        return EmbeddedEncoder.from_dict(saved)
    from .hub_encoder import HubEncoder

    return HubEncoder.from_dict(saved)
