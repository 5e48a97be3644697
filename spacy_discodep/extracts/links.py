"""A tree's links: from a model's candidates or from its arcs, and as flat records."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from ..trees.links import (
    CAUSE,
    CONDITION,
    CONTRAST,
    LINK_KINDS,
    PURPOSE,
    Link,
    Range,
    in_text_order,
    states_same_fact,
)
from ..trees.signals import MARKER
from ..trees.tree import Tree
from .quoting import Quoter
from .sides import Candidate, Sides
from .statements import find_sentences
from .turns import Turns

KEYS = (
    "doc",
    "id",
    "path",
    "kind",
    "antecedent",
    "consequent",
    "marker",
    "probability",
    "context",
    "antecedent_start",
    "antecedent_end",
    "consequent_start",
    "consequent_end",
    "speaker",
    "time",
)
# The labels of GUM and of SciDTB that imply a link: its kind, and whether the dependent
# is the antecedent.
_IMPLIED = {
    "causal-cause": (CAUSE, True),
    "causal-result": (CAUSE, False),
    "explanation-justify": (CAUSE, True),
    "contingency-condition": (CONDITION, True),
    "purpose-goal": (PURPOSE, True),
    "adversative-antithesis": (CONTRAST, True),
    "adversative-concession": (CONTRAST, True),
    "adversative-contrast": (CONTRAST, False),
    "cause": (CAUSE, True),
    "result": (CAUSE, False),
    "exp-reason": (CAUSE, True),
    "condition": (CONDITION, True),
    "enablement": (PURPOSE, True),
    "contrast": (CONTRAST, True),
}


def links_of(tree: Tree) -> Sequence[Link]:
    """Give a tree's links or, if nobody has looked for any, those that its arcs imply."""
    if tree.links is not None:
        return tree.links
    return make_links(tree, list(_read_arcs(tree)))


def make_links(tree: Tree, candidates: Sequence[Candidate]) -> tuple[Link, ...]:
    """Give candidates their sides, and keep one link for each fact.

    Of several, the one that is kept has a marker if any has, and is then the likeliest.
    """
    if not candidates:
        return ()
    sides = Sides(Turns(tree).without_labels())
    by_sentence: dict[range, list[Link]] = defaultdict(list)
    for candidate in sorted(candidates, key=_preference):
        kept = by_sentence[sides.sentences[max(candidate.edu, candidate.other)]]
        link = sides.make_link(candidate)
        if link is not None and not any(states_same_fact(link, old) for old in kept):
            kept.append(link)
    return in_text_order(link for kept in by_sentence.values() for link in kept)


def check_kinds(kinds: Iterable[str]) -> None:
    """Refuse a name that is no kind of link, which would find nothing in silence."""
    for kind in kinds:
        if kind not in LINK_KINDS:
            raise ValueError(
                f"There is no kind of link {kind!r}. Choose from: {', '.join(LINK_KINDS)}."
            )


def link_records(
    tree: Tree, kinds: Collection[str] = (), min_probability: float = 0.0
) -> Iterator[dict[str, Any]]:
    """Give a record for each of a tree's links, with all the KEYS but "doc".

    kinds: those to keep, or nothing for all.
    min_probability: a treebank's link has no probability, and always passes.
    """
    links = [
        link
        for link in links_of(tree)
        if link.kind in (kinds or LINK_KINDS)
        if link.probability is None or link.probability >= min_probability
    ]
    if not links:
        return
    quote = Quoter(tree)
    turns = Turns(tree)
    later_starts = [tree.edus[edus.start][0] for edus in find_sentences(tree)[1:]]
    sentence_bounds = [0, *later_starts, len(tree.text)]
    for link in links:
        # Of two speakers, it is the one who says the marker or else the later side.
        made_at, _ = link.marker or max(link.antecedent, link.consequent)
        yield {
            "id": tree.id,
            "path": tree.fields.get("path"),
            "kind": link.kind,
            "antecedent": _quote_side(quote, link.antecedent_parts),
            "consequent": _quote_side(quote, link.consequent_parts),
            "marker": quote([link.marker]) if link.marker else None,
            "probability": link.probability,
            "context": quote([_widen(link.extent, sentence_bounds)]),
            "antecedent_start": link.antecedent[0],
            "antecedent_end": link.antecedent[1],
            "consequent_start": link.consequent[0],
            "consequent_end": link.consequent[1],
            **turns.describe(made_at),
        }


def _preference(candidate: Candidate) -> tuple[bool, float]:
    """Give a key that sorts marked candidates first, and then the likelier ones."""
    return candidate.marker is None, -(candidate.probability or 0.0)


def _read_arcs(tree: Tree) -> Iterator[Candidate]:
    """Give a candidate for each arc whose label implies a link."""
    markers = {
        edu: (start, end) for start, end, kind, edu in tree.signals if kind == MARKER
    }
    probabilities = tree.relation_probabilities or [None] * len(tree)
    for edu, (head, relation) in enumerate(
        zip(tree.heads, tree.relations, strict=True)
    ):
        if head is None or (implied := _IMPLIED.get((relation or "").lower())) is None:
            continue
        kind, is_antecedent = implied
        marker, probability = markers.get(edu), probabilities[edu]
        head_start, head_end = tree.edus[head]
        if marker and head_start <= marker[0] < head_end:
            yield Candidate(kind, head, edu, not is_antecedent, marker, probability)
        else:
            yield Candidate(kind, edu, head, is_antecedent, marker, probability)


def _quote_side(quote: Quoter, parts: Sequence[Range]) -> str:
    """Quote a side, without the commas that set off what interrupts it."""
    return " … ".join(quote([part]).strip(",—– ") for part in parts)


def _widen(characters: Range, bounds: Sequence[int]) -> Range:
    """Move each end of a range outwards to the nearest bound."""
    start, end = characters
    return bounds[bisect_right(bounds, start) - 1], bounds[bisect_left(bounds, end)]
