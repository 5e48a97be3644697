"""The value that every format, measure and view speaks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any, TypeVar, cast

from .blocks import Block, find_misfit
from .links import LINK_KINDS, Link
from .signals import SIGNAL_KINDS, SecondaryEdge, Signal, TreebankSignal

ROOT = "ROOT"

T = TypeVar("T")

_PER_EDU = (
    "heads",
    "relations",
    "sentences",
    "paragraphs",
    "probabilities",
    "multinuclear",
    "attachments",
    "relation_probabilities",
)


class TreeError(ValueError):
    """A tree, or the file that holds it, is not well formed."""


@dataclass(frozen=True)
class Tree:
    """A text, its EDUs, and what is known of the arcs between them.

    Each sequence before the offsets has one entry per EDU. There may be several roots,
    and arcs may cross.

    edus: (start, end) character offsets, in order. Only whitespace lies between them.
    heads: an index into `edus`. A root is its own head, and None is not annotated.
    relations: a name, ROOT for a root, or None where it is not annotated.
    sentences, paragraphs: unit numbers counting up from 0, or None if unmarked.
    probabilities: how likely each head is to be right, for a predicted tree.
    multinuclear: whether each EDU is a further nucleus rather than a satellite.
    fields: what else a JSONL record had, for JSONL output to pass on.
    attachments: when its head takes each EDU: 1 for the innermost, counting outwards
        over both sides, and 0 without a head. The further nuclei of one node share a
        number. With `multinuclear`, this fixes the RST constituents.
    relation_probabilities: how likely each head and relation are to be both right.
    sentence_offsets, token_offsets: for a text that has no EDUs yet, where its
        sentences start, and where its tokens start and end, if the file said.
    blocks: the sections, lists, paragraphs and so on of a text that has markup.
    signals: the words that show the relations, in text order.
    treebank_signals, secondary_edges: all that enhanced RST adds, to be passed on.
    links: the causes, conditions, contrasts and purposes, in text order. None means that
        nobody has looked for them, so that the arcs have to imply them.

    Some formats can't hold constituents, signals or links, so those play no part in
    comparing trees.
    """

    text: str
    edus: Sequence[tuple[int, int]]
    heads: Sequence[int | None]
    relations: Sequence[str | None]
    sentences: Sequence[int] | None = None
    paragraphs: Sequence[int] | None = None
    probabilities: Sequence[float | None] | None = None
    id: str | None = None
    multinuclear: Sequence[bool] | None = field(default=None, compare=False)
    fields: Mapping[str, Any] = field(default_factory=dict, compare=False)
    attachments: Sequence[int] | None = field(default=None, compare=False)
    relation_probabilities: Sequence[float | None] | None = None
    sentence_offsets: Sequence[int] = ()
    token_offsets: Sequence[tuple[int, int]] = ()
    blocks: Sequence[Block] = ()
    signals: Sequence[Signal] = field(default=(), compare=False)
    treebank_signals: Sequence[TreebankSignal] = field(default=(), compare=False)
    secondary_edges: Sequence[SecondaryEdge] = field(default=(), compare=False)
    links: Sequence[Link] | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        for name in _PER_EDU:
            values = getattr(self, name)
            if values is not None and len(values) != len(self):
                raise TreeError(f"there are {len(values)} {name} for {len(self)} EDUs.")
        _check_edus(self.text, self.edus)
        check_heads(self.heads)
        if (i := find_misfit(self.blocks, len(self.text))) is not None:
            raise TreeError(f"block {i} has an unknown kind, or is out of place.")
        _check_signals(self)
        _check_links(self)

    def __len__(self) -> int:
        return len(self.edus)

    @property
    def has_arcs(self) -> bool:
        return any(head is not None for head in self.heads)

    @property
    def edu_texts(self) -> list[str]:
        return [self.text[start:end] for start, end in self.edus]


def hide_arcs(tree: Tree, *, below: float = 2.0) -> Tree:
    """Drop the arcs whose probability is below a bound, or by default all of them."""
    probabilities = tree.probabilities or [None] * len(tree)
    kept = [(1.0 if p is None else p) >= below for p in probabilities]
    return replace(
        tree,
        heads=[head if k else None for head, k in zip(tree.heads, kept, strict=True)],
        relations=[r if k else None for r, k in zip(tree.relations, kept, strict=True)],
        probabilities=None,
        multinuclear=None,
        attachments=None,
        relation_probabilities=None,
        signals=(),
        treebank_signals=(),
        secondary_edges=(),
        links=None,
    )


def if_any(values: list[T | None]) -> list[T | None] | None:
    """A field that some EDUs may lack, or None if all do."""
    return values if any(value is not None for value in values) else None


def if_all(values: list[T | None]) -> list[T] | None:
    """A field that is of use only if every EDU has it."""
    return cast(list[T], values) if values and None not in values else None


def number_units(opens: Iterable[bool]) -> list[int]:
    """Number sentences or paragraphs from 0, given whether each EDU opens one."""
    return list(accumulate(int(i > 0 and flag) for i, flag in enumerate(opens)))


def unit_starts(units: Sequence[int] | None) -> set[int]:
    """The EDUs that open a sentence or paragraph, given each EDU's unit number."""
    return {i for i, (a, b) in enumerate(pairwise([None, *(units or ())])) if a != b}


def check_heads(heads: Sequence[int | None]) -> None:
    """Raise a TreeError if a head is out of range, or heads form a cycle."""
    for edu, head in enumerate(heads):
        if head is not None and not 0 <= head < len(heads):
            raise TreeError(
                f"EDU {edu} has the head {head}, "
                f"but EDUs run from 0 to {len(heads) - 1}."
            )
    if (node := find_cycle(heads)) is not None:
        raise TreeError(f"EDU {node} is its own ancestor: the heads form a cycle.")


def find_cycle(heads: Sequence[int | None]) -> int | None:
    """A node that lies on a cycle, if any does. A node that heads itself is a root."""
    rootless = set(range(len(heads))) - set(top_down(heads))
    node = min(rootless, default=None)
    while node is not None and node in rootless:
        rootless.remove(node)
        node = heads[node]
    return node


def top_down(parents: Sequence[int | None]) -> list[int]:
    """The nodes of a forest, each after its parent, and siblings in their own order."""
    order: list[int] = []
    children: list[list[int]] = [[] for _ in parents]
    for node, parent in enumerate(parents):
        (order if parent is None or parent == node else children[parent]).append(node)
    for node in order:
        order.extend(children[node])
    return order


def _fits(tree: Tree, *spans: tuple[int, int]) -> bool:
    return all(0 <= start < end <= len(tree.text) for start, end in spans)


def _check_links(tree: Tree) -> None:
    for i, link in enumerate(tree.links or ()):
        parts = link.antecedent, link.consequent, link.marker or link.antecedent
        if link.kind not in LINK_KINDS or not _fits(tree, *parts):
            raise TreeError(f"link {i} has an unknown kind, or is out of place.")


def _check_signals(tree: Tree) -> None:
    edus, edges = {None, *range(len(tree))}, {None, *range(len(tree.secondary_edges))}
    for i, (start, end, kind, edu) in enumerate(tree.signals):
        if not (kind in SIGNAL_KINDS and _fits(tree, (start, end)) and edu in edus):
            raise TreeError(f"signal {i} has an unknown kind, or is out of place.")
    for i, own in enumerate(tree.treebank_signals):
        has_owner = own.edu in edus and own.edge in edges and (own.height or 0) >= 0
        if not (has_owner and _fits(tree, *own.spans)):
            raise TreeError(f"treebank signal {i} is out of place.")
    for i, (_, source, target, *heights) in enumerate(tree.secondary_edges):
        if not {source, target} <= edus or min(heights) < 0:
            raise TreeError(f"secondary edge {i} is out of place.")


def _check_edus(text: str, edus: Sequence[tuple[int, int]]) -> None:
    for i, (start, end) in enumerate(edus):
        if not 0 <= start < end <= len(text) or text[start:end].isspace():
            raise TreeError(
                f"EDU {i} has the offsets {start} to {end}, which hold no text."
            )
    if not edus:
        return
    bounds = [(0, 0), *edus, (len(text), len(text))]
    for i, ((_, end), (start, _)) in enumerate(pairwise(bounds)):
        if start < end:
            raise TreeError(f"EDU {i} starts before EDU {i - 1} ends.")
        if text[end:start].strip():
            raise TreeError(f"the text from character {end} to {start} is in no EDU.")
