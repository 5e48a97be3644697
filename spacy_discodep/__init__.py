"""Discourse dependency parsing for spaCy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .api import (
        chunk,
        find_arcs,
        find_links,
        register_extensions,
        render,
        summarize,
    )

__version__ = "0.3.0"
__all__ = [
    "chunk",
    "find_arcs",
    "find_links",
    "register_extensions",
    "render",
    "summarize",
]


def __getattr__(name: str) -> Any:
    # On first use, so that the lower layers and `discodep --help` load without spaCy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(".api", __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]
