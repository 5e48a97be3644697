"""From EDUs as a file lists them, under the file's ids, to a checked Tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count

import regex

from ..trees import ROOT, Tree, TreeError
from ..trees.brackets import complete
from ..trees.constituents import Constituent, find_heads, to_dependencies
from ..trees.tree import find_cycle, number_units

_UNSPACED_SCRIPT = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
)
# Chinese that has been split into words has a space for about every two characters, so
# a text with more characters than this for each space is not split.
_MAX_CHARACTERS_PER_SPACE = 5


@dataclass
class Segment:
    """An EDU as a file has it.

    Attributes:
        id: What the file calls it.
        head: The `id` of its head, which for a root is itself. None if not annotated.
        height: Among the dependents of one head, the lowest attaches first.
        gap: The whitespace that follows, if the file says.
        edu: Set by `assemble` to the index of the EDU that has this segment's arc. An
            empty segment's arc passes to another, whose `edu` then stays None.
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
    """Give a segment's `head`, for a file in which a root has the head 0."""
    if head == id:
        raise TreeError(f"EDU {id} is its own head, which is a cycle. A root has 0.")
    return id if head == "0" else head


def index_parents(
    ids: Sequence[str], parents: Sequence[str | None], kinds: Sequence[str]
) -> list[int | None]:
    """Turn parents' ids into indices, and refuse whatever is not a forest.

    Args:
        kinds: What to call each node in an error, such as "segment" or "group".
    """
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
    """Join segments into a Tree, leaving out the empty ones.

    This changes the segments, so they can't be assembled a second time.
    """
    arcs, heads = _find_arcs(segments)
    if not arcs:
        raise TreeError("there is no EDU with any text.")
    kept = _drop_empty(segments)
    text, edus = _join(kept)
    relations = label_arcs(heads, [arc.relation for arc in arcs])
    sentences, paragraphs = number_sentences_and_paragraphs(
        [segment.ends_sentence for segment in kept],
        [segment.ends_paragraph for segment in kept],
    )
    tree = Tree(text, edus, heads, relations, sentences, paragraphs, id=id)
    if any(arc.multinuclear is not None for arc in arcs):
        tree = replace(tree, multinuclear=[bool(arc.multinuclear) for arc in arcs])
    heights = [arc.height for arc in arcs if arc.head not in (None, arc.id)]
    if not heights or None in heights:
        return tree
    # Heights sort a head's dependents, and `complete` numbers them from 1.
    ordered = complete(replace(tree, attachments=[arc.height or 0 for arc in arcs]))
    return replace(tree, attachments=ordered.attachments)


def number_sentences_and_paragraphs(
    ends_sentence: Sequence[bool], ends_paragraph: Sequence[bool]
) -> tuple[list[int] | None, list[int] | None]:
    """Number each EDU's sentence and paragraph, given whether it ends one.

    The end of a paragraph ends a sentence too. A kind of unit that no EDU ends is None.
    """
    sentences = paragraphs = None
    if any(ends_sentence):
        ends_either = list(map(any, zip(ends_sentence, ends_paragraph, strict=True)))
        sentences = number_units([True, *ends_either[:-1]])
    if any(ends_paragraph):
        paragraphs = number_units([True, *ends_paragraph[:-1]])
    return sentences, paragraphs


def label_arcs(
    heads: Sequence[int | None], labels: Sequence[str | None]
) -> list[str | None]:
    """Give each EDU's relation: ROOT for a root, None without a head, or else its label."""
    relations: list[str | None] = []
    for edu, (head, label) in enumerate(zip(heads, labels, strict=True)):
        if head == edu:
            relations.append(ROOT)
        else:
            relations.append(label if label and head is not None else None)
    return relations


def _find_arcs(segments: Sequence[Segment]) -> tuple[list[Segment], list[int | None]]:
    """Give the segment whose arc each EDU has, and the head of that arc.

    That is the EDU's segment, unless the EDU stands in for an empty one. An empty
    segment is like a group: its next nucleus or first dependent takes its place.
    """
    parents = index_parents(
        [segment.id for segment in segments],
        [segment.head for segment in segments],
        ["EDU"] * len(segments),
    )
    nodes, edu_numbers = [], count()
    for i, (segment, parent) in enumerate(zip(segments, parents, strict=True)):
        position = next(edu_numbers) if segment.text.strip() else None
        above = None if parent == i else parent
        nodes.append(Constituent(above, None, bool(segment.multinuclear), position))
    node_heads, _ = find_heads(nodes)
    # Parents come after their children, so each EDU keeps the highest that it heads.
    highest_segment = {head.edu: i for i, head in node_heads.items()}

    arcs, heads = [], []
    for edu, i in sorted(highest_segment.items()):
        arc, parent = segments[i], parents[i]
        arc.edu = edu
        parent_is_empty = parent is not None and nodes[parent].edu is None
        if parent_is_empty and arc.height is not None:
            # The EDU that stands in takes this one after all that it had to begin with.
            arc.height += len(segments)
        arcs.append(arc)
        heads.append(None if parent is None else node_heads[parent].edu)
    return arcs, heads


def _drop_empty(segments: Sequence[Segment]) -> list[Segment]:
    """Give the segments with text. A unit that an empty one ends, ends just before it."""
    kept: list[Segment] = []
    for segment in segments:
        if segment.text.strip():
            kept.append(segment)
        elif kept:
            kept[-1].ends_sentence |= segment.ends_sentence
            kept[-1].ends_paragraph |= segment.ends_paragraph
    return kept


def _join(segments: Sequence[Segment]) -> tuple[str, list[tuple[int, int]]]:
    """Give the text that the segments make together, and the offsets of each."""
    texts = [segment.text.strip() for segment in segments]
    is_unspaced = _is_written_without_spaces("".join(texts))
    parts, edus, start = [], [], 0
    for segment, text, following in zip(segments, texts, [*texts[1:], ""], strict=True):
        if not following:
            gap = ""
        elif segment.gap is not None:
            gap = segment.gap
        elif segment.ends_paragraph:
            gap = "\n\n"
        elif is_unspaced and not (text[-1] + following[0]).isascii():
            gap = ""
        else:
            gap = " "
        parts += [text, gap]
        edus.append((start, start + len(text)))
        start += len(text) + len(gap)
    return "".join(parts), edus


def _is_written_without_spaces(text: str) -> bool:
    characters = len(_UNSPACED_SCRIPT.findall(text))
    return characters > _MAX_CHARACTERS_PER_SPACE * text.count(" ")
