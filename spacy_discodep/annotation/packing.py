"""Making span groups quick to pack into a DocBin, and to unpack.

srsly 2 searches every entry point and every registered function for its extensions, each
time that it packs or unpacks anything. spaCy calls it once for each span group, so for a
short text those searches take longer than parsing does.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import catalogue
import srsly


@cache
def remember_extensions() -> None:
    """Have srsly repeat its search only once something new has been registered."""
    for registry in srsly.msgpack_encoders, srsly.msgpack_decoders:
        # srsly 3 keeps its extensions in a plain dict.
        if isinstance(registry, catalogue.Registry):
            registry.get_all = _remembering(registry.get_all)  # type: ignore[method-assign]


def _remembering(search: Callable[[], dict[str, Any]]) -> Callable[[], dict[str, Any]]:
    last: tuple[dict, dict[str, Any]] = ({}, {})

    def get_all() -> dict[str, Any]:
        nonlocal last
        # catalogue reads the entry points when it is imported, so those never change.
        if last[0] != catalogue.REGISTRY:
            last = catalogue.REGISTRY.copy(), search()
        return dict(last[1])

    return get_all
