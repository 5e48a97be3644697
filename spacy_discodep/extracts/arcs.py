"""The arcs of trees as flat records, for `find_arcs` and `discodep arcs`."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from ..trees.relations import is_kind_of
from ..trees.signals import SOURCE, Signal
from ..trees.tree import Tree
from .quoting import Quoter
from .speech import ReportedSpeech
from .statements import Statements
from .turns import Turns

Record = dict[str, Any]

# A record's keys, in the order of a table's columns. docs/using.md explains them.
KEYS = (
    "doc",
    "id",
    "edu",
    "head",
    "relation",
    "probability",
    "text",
    "head_text",
    "start",
    "end",
    "head_start",
    "head_end",
    "full_text",
    "head_full_text",
    "relation_probability",
    "signal",
    "source",
    "source_start",
    "source_end",
    "speaker",
    "time",
)


def arc_records(
    trees: Iterable[Tree],
    relations: Collection[str] = (),
    min_probability: float = 0.0,
    min_relation_probability: float = 0.0,
) -> Iterator[Record]:
    """Give a record for each arc of some trees, and warn of a name that matches no label.

    relations: the names of the relations to give. With none, every arc between two EDUs
        is given. A root has a record only if "ROOT" is asked for.
    min_probability: the least probability that an arc's head is right.
    min_relation_probability: the least that its head and its relation both are.
    """
    labels: set[str] = set()
    for number, tree in enumerate(trees):
        labels.update(label for label in tree.relations if label)
        for record in _tree_records(tree, relations):
            if _reaches(record["probability"], min_probability) and _reaches(
                record["relation_probability"], min_relation_probability
            ):
                yield {"doc": number, **record}
    for name in relations:
        if labels and not any(is_kind_of(label, name) for label in labels):
            warnings.warn(
                f"No relation in these documents matches {name!r}. "
                f"Their labels are: {', '.join(sorted(labels))}.",
                stacklevel=3,
            )


def _reaches(probability: float | None, minimum: float) -> bool:
    """Tell whether an arc passes a filter. One from a treebank has no probability, and does."""
    return probability is None or probability >= minimum


def _wanted_arcs(tree: Tree, relations: Collection[str]) -> Iterator[tuple[int, int]]:
    """Give the dependent and the head of each arc that has one of some relations."""
    for edu, head in enumerate(tree.heads):
        if relations:
            label = tree.relations[edu] or ""
            is_wanted = any(is_kind_of(label, name) for name in relations)
        else:
            is_wanted = head != edu
        if is_wanted and head is not None:
            yield edu, head


def _tree_records(tree: Tree, relations: Collection[str]) -> Iterator[Record]:
    """Give the records of one tree, with every key but "doc"."""
    turns = Turns(tree)
    texts = tree.edu_texts
    statements = Statements(turns.without_labels())
    speech = ReportedSpeech(statements)
    quote = Quoter(tree)
    probabilities = tree.probabilities or [None] * len(tree)
    relation_probabilities = tree.relation_probabilities or [None] * len(tree)
    signals_of: dict[int | None, list[Signal]] = defaultdict(list)
    for signal in tree.signals:
        signals_of[signal.edu].append(signal)

    for edu, head in _wanted_arcs(tree, relations):
        relation, signals = tree.relations[edu], signals_of[edu]
        if is_kind_of(relation or "", "attribution"):
            statement, head_statement, source = speech.split(edu, head, signals)
        else:
            statement = [tree.edus[i] for i in statements.around(edu, without=head)]
            head_statement = [
                tree.edus[i] for i in statements.around(head, without=edu)
            ]
            # A model may mark the source, and yet give the arc another label.
            has_source = any(signal.kind == SOURCE for signal in signals)
            source = speech.split(edu, head, signals).source if has_source else None
        markers = [(s.start, s.end) for s in signals if s.kind != SOURCE]
        yield {
            "id": tree.id,
            "edu": edu,
            "head": head,
            "relation": relation,
            "probability": probabilities[edu],
            "text": texts[edu],
            "head_text": texts[head],
            "start": tree.edus[edu][0],
            "end": tree.edus[edu][1],
            "head_start": tree.edus[head][0],
            "head_end": tree.edus[head][1],
            "full_text": quote(statement),
            "head_full_text": quote(head_statement),
            "relation_probability": relation_probabilities[edu],
            "signal": quote(markers) or None,
            "source": quote([source]) if source else None,
            "source_start": source[0] if source else None,
            "source_end": source[1] if source else None,
            **turns.describe(tree.edus[edu][0]),
        }
