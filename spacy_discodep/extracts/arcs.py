"""Trees' arcs as flat records."""

import warnings
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from ..trees.relations import is_kind_of
from ..trees.signals import SOURCE
from ..trees.tree import Tree
from .quoting import Quoter
from .speech import ReportedSpeech
from .typography import Range

KEYS = (
    *("doc", "id", "edu", "head", "relation", "probability", "text", "head_text"),
    *("start", "end", "head_start", "head_end", "full_text", "head_full_text"),
    *("relation_probability", "signal", "source"),
)


def arc_records(
    trees: Iterable[Tree],
    relations: Collection[str] = (),
    min_probability: float = 0.0,
    min_relation: float = 0.0,
) -> Iterator[dict[str, Any]]:
    """With no `relations`, every arc between two EDUs. A root has one only if asked for."""
    least = {"probability": min_probability, "relation_probability": min_relation}
    labels: set[str] = set()
    for number, tree in enumerate(trees):
        labels.update(filter(None, tree.relations))
        for record in _records(tree, relations):
            # An arc that a person annotated has no probability, and passes.
            if all(record[key] is None or record[key] >= p for key, p in least.items()):
                yield {"doc": number, **record}
    for name in relations:
        if labels and not any(is_kind_of(label, name) for label in labels):
            warnings.warn(
                f"No relation in these documents matches {name!r}. "
                f"Their labels are: {', '.join(sorted(labels))}.",
                stacklevel=3,
            )


def _records(tree: Tree, relations: Collection[str]) -> Iterator[dict[str, Any]]:
    statements, quote, unknown = ReportedSpeech(tree), Quoter(tree), [None] * len(tree)
    signals: dict[int | None, list[Range]] = defaultdict(list)
    sources: dict[int | None, list[Range]] = defaultdict(list)
    for start, end, kind, owner in tree.signals:
        (sources if kind == SOURCE else signals)[owner].append((start, end))
    for edu, head in enumerate(tree.heads):
        relation = tree.relations[edu]
        wanted = any(is_kind_of(relation or "", name) for name in relations)
        if head is None or not (wanted if relations else head != edu):
            continue
        if is_kind_of(relation or "", "attribution"):
            own, other, source = statements.split(edu, head, sources[edu])
        else:
            own = [tree.edus[i] for i in statements.around(edu, without=head)]
            other = [tree.edus[i] for i in statements.around(head, without=edu)]
            source = sources[edu]
        yield {
            "id": tree.id,
            "edu": edu,
            "head": head,
            "relation": relation,
            "probability": (tree.probabilities or unknown)[edu],
            "text": statements.texts[edu],
            "head_text": statements.texts[head],
            "start": tree.edus[edu][0],
            "end": tree.edus[edu][1],
            "head_start": tree.edus[head][0],
            "head_end": tree.edus[head][1],
            "full_text": quote(own),
            "head_full_text": quote(other),
            "relation_probability": (tree.relation_probabilities or unknown)[edu],
            "signal": quote(signals[edu]) or None,
            "source": quote(source) or None,
        }
