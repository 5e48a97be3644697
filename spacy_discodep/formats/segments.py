"""From EDUs as a file lists them, under its own numbers, to a checked Tree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import regex

from ..trees import ROOT, Tree, TreeError
from ..trees.brackets import complete
from ..trees.constituents import Arc
from ..trees.tree import find_cycle, number_units, top_down

_UNSPACED_SCRIPT = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
)


@dataclass
class Segment:
    """An EDU as a file has it.

    head: the `id` of another segment, its own for a root, or None if not annotated.
    height: among the dependents of one head, the lowest attaches first.
    gap: the whitespace that follows, if the file says.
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


def attach(segments: Sequence[Segment], arcs: Mapping[int, Arc]) -> None:
    for edu, (head, relation, multinuclear, height) in arcs.items():
        segment = segments[edu]
        segment.head = segments[head].id
        segment.relation, segment.multinuclear = relation, multinuclear
        segment.height = height


def assemble(segments: Sequence[Segment], id: str | None = None) -> Tree:
    """Join segments into a Tree, leaving out the empty ones. Uses the segments up."""
    segments = _without_empty(segments)
    if not segments:
        raise TreeError("there is no EDU with any text.")
    heads = _heads(segments)
    text, edus = _join(segments)
    paragraph_ends = [s.ends_paragraph for s in segments]
    sentence_ends = [s.ends_sentence or s.ends_paragraph for s in segments]
    has_sentences = any(s.ends_sentence for s in segments)
    has_nuclearity = any(s.multinuclear is not None for s in segments)
    tree = Tree(
        text,
        edus,
        heads,
        [
            None if head is None else ROOT if head == i else segments[i].relation
            for i, head in enumerate(heads)
        ],
        sentences=_number(sentence_ends) if has_sentences else None,
        paragraphs=_number(paragraph_ends) if any(paragraph_ends) else None,
        id=id,
        multinuclear=[bool(s.multinuclear) for s in segments]
        if has_nuclearity
        else None,
    )
    heights = [s.height for s in segments if s.head not in (None, s.id)]
    if not heights or None in heights:
        return tree
    ordered = complete(replace(tree, attachments=[s.height or 0 for s in segments]))
    return replace(tree, attachments=ordered.attachments)


def _heads(segments: Sequence[Segment]) -> list[int | None]:
    return index_parents(
        [s.id for s in segments], [s.head for s in segments], ["EDU"] * len(segments)
    )


def _number(ends: Sequence[bool]) -> list[int]:
    return number_units([True, *ends[:-1]])


def _without_empty(segments: Sequence[Segment]) -> list[Segment]:
    """Drop empty segments. The next nucleus, or else the first dependent, steps in."""
    heads = _heads(segments)
    # Bottom up, so that whoever steps in is known to have text.
    dependents: list[list[Segment]] = [[] for _ in segments]
    for i in reversed(top_down(heads)):
        segment, head = segments[i], heads[i]
        if not segment.text.strip():
            if not dependents[i]:
                continue
            heir = max(reversed(dependents[i]), key=lambda s: bool(s.multinuclear))
            for orphan in dependents[i]:
                orphan.head = heir.id
                if orphan.height is not None:
                    orphan.height += len(segments)  # Outside the heir's own dependents.
            heir.head = heir.id if head == i else segment.head
            heir.relation, heir.multinuclear = segment.relation, segment.multinuclear
            heir.height = segment.height
            segment = heir
        if head is not None:
            dependents[head].append(segment)

    kept: list[Segment] = []
    for segment in segments:
        if segment.text.strip():
            kept.append(segment)
        elif kept:
            kept[-1].ends_sentence |= segment.ends_sentence
            kept[-1].ends_paragraph |= segment.ends_paragraph
    return kept


def _join(segments: Sequence[Segment]) -> tuple[str, list[tuple[int, int]]]:
    texts = [s.text.strip() for s in segments]
    space = "" if _is_unspaced("".join(texts)) else " "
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


def _is_unspaced(text: str) -> bool:
    # Chinese that has been split into words has a space for every two characters.
    return len(_UNSPACED_SCRIPT.findall(text)) > 5 * text.count(" ")
