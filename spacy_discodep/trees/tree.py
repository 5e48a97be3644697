"""The Tree value, which every format, measure and view works on, and its checks."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any, TypeVar, cast

from .blocks import Block, find_invalid_block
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
    """A text, its elementary discourse units (EDUs), and the arcs between them.

    There may be several roots, arcs may cross, and any arc may be missing. Making a
    Tree whose fields don't fit each other raises a TreeError.

        Tree("We left as it rained.", [(0, 7), (8, 21)], [0, 0], ["ROOT", "cause"])

    These fields have one entry for each EDU:
        edus: The (start, end) character offsets, in order. Only whitespace lies
            between them.
        heads: An index into `edus`. A root is its own head, and None is not annotated.
        relations: A name, ROOT for a root, or None where it is not annotated.
        sentences, paragraphs: The number of the EDU's sentence or paragraph, from 0.
        probabilities: How likely the head is to be right, in a predicted tree.
        relation_probabilities: How likely the head and the relation are both right.
        multinuclear: Whether the EDU is a further nucleus, rather than a satellite.
        attachments: The EDU's place in the order in which its head is joined with its
            dependents, on either side. The first has 1, and a root has 0. The further
            nuclei of one node share a number. With `multinuclear`, this fixes the RST
            constituents.

    These describe the whole document:
        id: Its name.
        fields: The other keys of its JSONL record, which JSONL output passes on.
        sentence_offsets, token_offsets: For a text that has no EDUs yet, where its
            sentences start, and where its tokens start and end, if its file said.
        blocks: The sections, lists, paragraphs and so on of a text that has markup.
        signals: The words that show the relations, in text order.
        treebank_signals, secondary_edges: What enhanced RST adds to a tree.
        links: The causes, conditions, contrasts and purposes, in text order. None means
            that nobody has looked for them, so that the arcs have to imply them.

    Some formats can't hold constituents, signals, secondary edges, links or `fields`,
    so `==` ignores those.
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
        if (i := find_invalid_block(self.blocks, len(self.text))) is not None:
            raise TreeError(f"block {i} has an unknown kind, or is out of place.")
        _check_signals_and_edges(self)
        _check_links(self)

    def __len__(self) -> int:
        return len(self.edus)

    @property
    def has_arcs(self) -> bool:
        """Whether any EDU has a head, or is a root."""
        return any(head is not None for head in self.heads)

    @property
    def edu_texts(self) -> list[str]:
        """The text of each EDU."""
        return [self.text[start:end] for start, end in self.edus]


def hide_arcs(tree: Tree, *, below: float = math.inf) -> Tree:
    """Give the tree without the arcs whose probability is below a bound.

    By default no arc is left. An arc without a probability counts as certain. Whatever
    describes the arcs, such as signals and constituents, is dropped in any case.
    """
    heads, relations = list(tree.heads), list(tree.relations)
    for edu, probability in enumerate(tree.probabilities or [None] * len(tree)):
        if (1.0 if probability is None else probability) < below:
            heads[edu] = relations[edu] = None
    return replace(
        tree,
        heads=heads,
        relations=relations,
        probabilities=None,
        multinuclear=None,
        attachments=None,
        relation_probabilities=None,
        signals=(),
        treebank_signals=(),
        secondary_edges=(),
        links=None,
    )


def trim_range(text: str, start: int, end: int) -> tuple[int, int]:
    """Give a range of a text without the whitespace at its ends."""
    part = text[start:end]
    return end - len(part.lstrip()), start + len(part.rstrip())


def if_any(values: list[T | None]) -> list[T | None] | None:
    """Give the values if any of them is known, and otherwise None."""
    return values if any(value is not None for value in values) else None


def if_all(values: list[T | None]) -> list[T] | None:
    """Give the values if there are some and all are known, and otherwise None."""
    return cast(list[T], values) if values and None not in values else None


def number_units(opens: Iterable[bool]) -> list[int]:
    """Number sentences or paragraphs from 0, given whether each EDU opens one."""
    return list(accumulate(int(i > 0 and flag) for i, flag in enumerate(opens)))


def unit_starts(units: Sequence[int] | None) -> set[int]:
    """Give the EDUs that open a sentence or paragraph, from each EDU's unit number."""
    if units is None:
        return set()
    return {edu for edu, unit in enumerate(units) if edu == 0 or unit != units[edu - 1]}


def unit_ends(units: Sequence[int] | None) -> set[int]:
    """Give the EDUs that close a sentence or paragraph, from each EDU's unit number."""
    if not units:
        return set()
    return {start - 1 for start in unit_starts(units) if start > 0} | {len(units) - 1}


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
    """Give a node that lies on a cycle, if any does. One that heads itself is a root."""
    unreached = set(range(len(heads))) - set(top_down(heads))
    # The way up from a node that no root reaches comes round to a node a second time.
    node = min(unreached, default=None)
    while node is not None and node in unreached:
        unreached.remove(node)
        node = heads[node]
    return node


def top_down(parents: Sequence[int | None]) -> list[int]:
    """List the nodes of a forest, each after its parent, with siblings in order."""
    order: list[int] = []
    children: list[list[int]] = [[] for _ in parents]
    for node, parent in enumerate(parents):
        if parent is None or parent == node:
            order.append(node)
        else:
            children[parent].append(node)
    # The loop also visits the nodes that it adds.
    for node in order:
        order.extend(children[node])
    return order


def _lie_in_text(tree: Tree, spans: Iterable[tuple[int, int]]) -> bool:
    return all(0 <= start < end <= len(tree.text) for start, end in spans)


def _check_links(tree: Tree) -> None:
    for link in tree.links or ():
        parts = link.antecedent, link.consequent, link.marker or link.antecedent
        if link.kind not in LINK_KINDS or not _lie_in_text(tree, parts):
            raise TreeError(
                f"the link whose antecedent is {list(link.antecedent)} has an unknown kind, "
                "or is out of place."
            )


def _check_signals_and_edges(tree: Tree) -> None:
    edus = {None, *range(len(tree))}
    edges = {None, *range(len(tree.secondary_edges))}
    for i, (start, end, kind, edu) in enumerate(tree.signals):
        is_in_place = edu in edus and _lie_in_text(tree, [(start, end)])
        if kind not in SIGNAL_KINDS or not is_in_place:
            raise TreeError(f"signal {i} has an unknown kind, or is out of place.")
    for i, signal in enumerate(tree.treebank_signals):
        has_owner = signal.edu in edus and signal.edge in edges
        is_in_place = (signal.height or 0) >= 0 and _lie_in_text(tree, signal.spans)
        if not (has_owner and is_in_place):
            raise TreeError(f"treebank signal {i} is out of place.")
    for i, (_, source, target, *heights) in enumerate(tree.secondary_edges):
        if source not in edus or target not in edus or min(heights) < 0:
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
