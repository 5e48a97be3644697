"""An index of a Doc's arcs, which is worked out once and kept until they are edited."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from spacy.tokens import SpanGroup

from ..trees.tree import check_heads, top_down


class ArcIndex(NamedTuple):
    """Each EDU's dependents, and its depth, which is None if no root can be reached."""

    children: list[list[int]]
    depths: list[int | None]


def index_arcs(heads: Sequence[int | None]) -> ArcIndex:
    check_heads(heads)
    children: list[list[int]] = [[] for _ in heads]
    depths: list[int | None] = [None] * len(heads)
    for edu in top_down(heads):
        if (head := heads[edu]) == edu:
            depths[edu] = 0
        elif head is not None:
            children[head].append(edu)
            depths[edu] = None if (above := depths[head]) is None else above + 1
    return ArcIndex(children, depths)


def _forgetting(name: str) -> Callable[..., Any]:
    """Wrap the SpanGroup method of this name, so that it also drops the index."""

    def edit(group: "IndexedGroup", *args: Any, **kwargs: Any) -> Any:
        try:
            return getattr(SpanGroup, name)(group, *args, **kwargs)
        finally:
            group.index = None

    return edit


class IndexedGroup(SpanGroup):
    """A span group that holds what was worked out from its spans, until it is edited.

    A plain SpanGroup can't tell that it was edited, short of being read again in full.
    The index is only numbers, is never saved, and goes when the group goes.
    """

    index: Any = None

    __setitem__ = _forgetting("__setitem__")
    __delitem__ = _forgetting("__delitem__")
    __iadd__ = _forgetting("__iadd__")
    append = _forgetting("append")
    extend = _forgetting("extend")
    from_bytes = _forgetting("from_bytes")
