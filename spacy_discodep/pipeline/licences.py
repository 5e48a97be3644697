"""Stating the licences of a pipeline's weights in its meta."""

from collections.abc import Collection
from typing import Any

_AND = " AND "


def declare_licence(meta: dict[str, Any], licence: str | None) -> None:
    """Add a licence to those that the pipeline has, such as that of en_core_web_sm."""
    parts = [*_split(meta.get("license")), *_split(licence)]
    meta["license"] = _AND.join(dict.fromkeys(parts))


def withdraw_licences(meta: dict[str, Any], licences: Collection[str | None]) -> None:
    """Remove these licences from those that the pipeline has."""
    kept = [part for part in _split(meta.get("license")) if part not in licences]
    meta["license"] = _AND.join(kept)


def _split(licences: str | None) -> list[str]:
    return [part for part in (licences or "").split(_AND) if part]
