"""Stating the licences of a pipeline's weights in its meta."""

from collections.abc import Collection
from typing import Any

_AND = " AND "


def declare_licence(
    meta: dict[str, Any],
    licence: str | None,
    *,
    instead_of: Collection[str | None] = (),
) -> None:
    """Add a licence to those that the pipeline has, such as that of en_core_web_sm."""
    before = (meta.get("license") or "").split(_AND)
    kept = [part for part in before if part not in instead_of]
    parts = dict.fromkeys([*kept, *(licence or "").split(_AND)])
    meta["license"] = _AND.join(filter(None, parts))
