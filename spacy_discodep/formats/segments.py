"""From EDUs as a file lists them, under its own numbers, to a checked Tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from operator import or_

import regex

from ..trees import ROOT, Tree, TreeError
from ..trees.brackets import complete
from ..trees.constituents import Constituent, find_heads, to_dependencies
from ..trees.tree import find_cycle, number_units

_UNSPACED_SCRIPT = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
)


@dataclass
class Segment:
    """An EDU as a file has it.

    head: the `id` of another segment, its own for a root, or None if not annotated.
    height: among the dependents of one head, the lowest attaches first.
    gap: the whitespace that follows, if the file says.
    edu: after `assemble`, the EDU that has its arc, if any has.
    """

    id: str
    text: str
    head: str | None = None
    relation: str | None = None
    multinuclear: bool | None = None
    height: int | None = None
    ends_sentence: bool = False
    ends_paragraph: bool = False
    gap: str | None = None
    edu: int | None = None


def resolve_head(id: str, head: str | None) -> str | None:
    """Translate the head of a file in which 0 stands for the root."""
    if head == id:
        raise TreeError(f"EDU {id} is its own head, which is a cycle. A root has 0.")
    return id if head == "0" else head


def index_parents(
    ids: Sequence[str], parents: Sequence[str | None], kinds: Sequence[str]
) -> list[int | None]:
    """Turn parents' ids into indices, and refuse whatever is not a forest."""
    index: dict[str | None, int] = {}
    for i, id in enumerate(ids):
        if index.setdefault(id, i) != i:
            raise TreeError(f"{kinds[i]} {id} has an id that is already in use.")
    for kind, id, parent in zip(kinds, ids, parents, strict=True):
        if parent is not None and parent not in index:
            raise TreeError(
                f"{kind} {id} has the parent {parent}, which is not in the file."
            )
    indices = [index.get(parent) for parent in parents]
    if (node := find_cycle(indices)) is not None:
        raise TreeError(
            f"{kinds[node]} {ids[node]} is its own ancestor: the parents form a cycle."
        )
    return indices


def attach(segments: list[Segment], nodes: list[Constituent], convention: str) -> None:
    """Give segments the arcs that constituents stand for."""
    for edu, arc in to_dependencies(nodes, convention).items():
        segment = segments[edu]
        head, segment.relation, segment.multinuclear, segment.height = arc
        segment.head = segments[head].id


def assemble(segments: Sequence[Segment], id: str | None = None) -> Tree:
    """Join segments into a Tree, leaving out the empty ones. Uses the segments up."""
    arcs, heads = _find_arcs(segments)
    if not arcs:
        raise TreeError("there is no EDU with any text.")
    kept: list[Segment] = []
    for segment in segments:
        if segment.text.strip():
            kept.append(segment)
        elif kept:
            kept[-1].ends_sentence |= segment.ends_sentence
            kept[-1].ends_paragraph |= segment.ends_paragraph
    relations = label_arcs(heads, [arc.relation for arc in arcs])
    sentences, paragraphs = number_sentences_and_paragraphs(
        [s.ends_sentence for s in kept], [s.ends_paragraph for s in kept]
    )
    tree = Tree(*_join(kept), heads, relations, sentences, paragraphs, id=id)
    if any(arc.multinuclear is not None for arc in arcs):
        tree = replace(tree, multinuclear=[bool(arc.multinuclear) for arc in arcs])
    heights = [arc.height for arc in arcs if arc.head not in (None, arc.id)]
    if not heights or None in heights:
        return tree
    ordered = complete(replace(tree, attachments=[arc.height or 0 for arc in arcs]))
    return replace(tree, attachments=ordered.attachments)


def number_sentences_and_paragraphs(
    sentence_ends: Sequence[bool], paragraph_ends: Sequence[bool]
) -> tuple[list[int] | None, list[int] | None]:
    """Given whether each EDU ends one. The end of a paragraph ends a sentence too."""
    either = list(map(or_, sentence_ends, paragraph_ends))
    return (
        number_units([True, *either[:-1]]) if any(sentence_ends) else None,
        number_units([True, *paragraph_ends[:-1]]) if any(paragraph_ends) else None,
    )


def label_arcs(
    heads: Sequence[int | None], labels: Sequence[str | None]
) -> list[str | None]:
    return [
        None if head is None else ROOT if head == edu else labels[edu] or None
        for edu, head in enumerate(heads)
    ]


def _find_arcs(segments: Sequence[Segment]) -> tuple[list[Segment], list[int | None]]:
    """The segment whose arc each EDU has, and that arc's head.

    An empty segment is like a group: its next nucleus or first dependent stands for it.
    """
    ids, edus = [segment.id for segment in segments], count()
    parents = index_parents(ids, [s.head for s in segments], ["EDU"] * len(ids))
    nodes = []
    for i, (segment, parent) in enumerate(zip(segments, parents, strict=True)):
        edu = next(edus) if segment.text.strip() else None
        above = None if parent == i else parent
        nodes.append(Constituent(above, None, bool(segment.multinuclear), edu))
    leaders = {i: edu for i, (edu, _) in find_heads(nodes)[0].items()}
    arcs, heads = [], []
    # The leaders come from the bottom up, so each EDU keeps its highest segment.
    for edu, i in sorted({edu: i for i, edu in leaders.items()}.items()):
        arc, parent = segments[i], parents[i]
        arc.edu = edu
        if parent is not None and nodes[parent].edu is None and arc.height is not None:
            # Outside the own dependents of the EDU that stands in.
            arc.height += len(segments)
        arcs.append(arc)
        heads.append(None if parent is None else leaders[parent])
    return arcs, heads


def _join(segments: Sequence[Segment]) -> tuple[str, list[tuple[int, int]]]:
    texts = [s.text.strip() for s in segments]
    whole = "".join(texts)
    # Chinese that has been split into words has a space for every two characters.
    space = "" if len(_UNSPACED_SCRIPT.findall(whole)) > 5 * whole.count(" ") else " "
    parts, edus, start = [], [], 0
    for segment, text, following in zip(segments, texts, [*texts[1:], ""], strict=True):
        if not following:
            gap = ""
        elif segment.gap is not None:
            gap = segment.gap
        elif segment.ends_paragraph:
            gap = "\n\n"
        else:
            gap = " " if (text[-1] + following[0]).isascii() else space
        parts += [text, gap]
        edus.append((start, start + len(text)))
        start += len(text) + len(gap)
    return "".join(parts), edus
