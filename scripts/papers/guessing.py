"""Trees from rules, for texts that no treebank covers: syntax, and shared words."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from spacy.tokens import Doc, Span, Token

from spacy_discodep.annotation import attributes, boundaries, storage
from spacy_discodep.annotation.convert import doc_to_tree
from spacy_discodep.annotation.sources import make_clause_edus_v1
from spacy_discodep.trees import ROOT, Tree

# How far back a unit looks for its head, which keeps the time linear.
_REACH = 50


class Unit(NamedTuple):
    """A sentence or a paragraph."""

    root: int  # The EDU that heads it.
    words: set[str]  # Its content words.


def guess_tree(doc: Doc) -> Tree:
    """Guess a tree without relations, for a Doc with a syntactic parse.

    A Doc without EDUs is given its clauses.
    """
    if not storage.read_edus(doc):
        attributes.set_edus(doc, make_clause_edus_v1()(doc))
    elif not doc.has_annotation("DEP"):
        raise ValueError(
            "Guessing a tree needs a syntactic parse. Use a pipeline that has a parser, "
            "such as en_core_web_sm."
        )
    if not (edus := storage.read_edus(doc)):
        return doc_to_tree(doc)
    opens = boundaries.known_sentences(edus) or boundaries.guess_sentences(edus)
    positions = boundaries.number_positions(
        doc.text, edus, opens, line_paragraphs=False
    )
    heads = list(range(len(edus)))
    paragraphs = []
    for _, paragraph in groupby(positions, lambda place: place[2]):
        sentences = [
            _link_clauses({i: edus[i] for i, _, _ in sentence}, heads)
            for _, sentence in groupby(paragraph, lambda place: place[1])
        ]
        paragraphs.append(_link_units(sentences, heads))
    _link_units(paragraphs, heads)
    return replace(
        doc_to_tree(doc),
        heads=heads,
        relations=[ROOT if head == i else None for i, head in enumerate(heads)],
        sentences=[sentence for _, sentence, _ in positions],
        paragraphs=[paragraph for _, _, paragraph in positions],
        probabilities=None,
    )


def _link_clauses(edus: dict[int, Span], heads: list[int]) -> Unit:
    """Hang each EDU of a sentence where its topmost word hangs in the syntax."""
    tops = {i: min(edu, key=_depth) for i, edu in edus.items()}
    root, *others = sorted(edus, key=lambda i: _depth(tops[i]))
    # Only EDUs that are already in the tree can be heads, so there is no cycle.
    edu_of_token = {token.i: root for token in edus[root]}
    for i in others:
        heads[i] = edu_of_token.get(tops[i].head.i, root)
        edu_of_token.update((token.i, i) for token in edus[i])
    for i in others:
        # In discourse, what is reported heads the clause that reports it.
        reporting = heads[i]
        if tops[i].dep_ == "ccomp" and reporting < i:
            if reporting == root:
                root = heads[i] = i
            else:
                heads[i] = heads[reporting]
            heads[reporting] = i
    return Unit(root, {word for edu in edus.values() for word in _content_words(edu)})


def _link_units(units: Sequence[Unit], heads: list[int]) -> Unit:
    """Make the most central unit the head, preferring early ones.

    Those before it lead up to it, and each later one follows the one most like it.
    """
    # Each unit's words, as a vector of length 1.
    vectors = [
        dict.fromkeys(unit.words, max(1, len(unit.words)) ** -0.5) for unit in units
    ]
    total: Counter[str] = Counter()
    for vector in vectors:
        total.update(vector)

    def centrality(i: int) -> float:
        shared_with_others = math.fsum(
            weight * (total[word] - weight) for word, weight in vectors[i].items()
        )
        return shared_with_others * (len(units) - i)

    def likeness(i: int, j: int) -> float:
        shared = units[i].words & units[j].words
        return len(shared) / max(1, len(units[j].words)) ** 0.5

    centre = max(range(len(units)), key=centrality)
    for i, unit in enumerate(units):
        if i < centre:
            heads[unit.root] = units[i + 1].root
        elif i > centre:
            earlier = range(max(centre, i - _REACH), i)
            likest = max(earlier, key=lambda j: (likeness(i, j), j))
            heads[unit.root] = units[likest].root
    return Unit(units[centre].root, set(total))


def _depth(token: Token) -> tuple[bool, int]:
    """Give a key that sorts tokens by their depth in the syntax, with punctuation last."""
    return token.is_punct or token.is_space, sum(1 for _ in token.ancestors)


def _content_words(edu: Span) -> Iterator[str]:
    return (token.lower_ for token in edu if token.is_alpha and not token.is_stop)
