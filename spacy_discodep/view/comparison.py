"""How predicted trees differ from gold ones on the same EDUs."""

from collections import Counter
from collections.abc import Iterable, Sequence

from ..trees import ROOT, Tree
from ..trees.meanings import label_set_of


def differences(gold: Tree, predicted: Tree, edu: int) -> list[str]:
    """Which of the EDU's "head" and "relation" differ, where gold has them."""
    pairs = {
        "head": (gold.heads[edu], predicted.heads[edu]),
        "relation": (gold.relations[edu], predicted.relations[edu]),
    }
    return [name for name, (own, other) in pairs.items() if own not in (None, other)]


def totals(pairs: Iterable[tuple[Tree, Tree]]) -> Counter[str]:
    """Count "edus" with a gold head, and those that differ: "head", "relation", "either"."""
    counts: Counter[str] = Counter()
    for gold, predicted in pairs:
        for edu, head in enumerate(gold.heads):
            if head is not None:
                found = differences(gold, predicted, edu)
                counts.update(["edus", *found, *(["either"] if found else [])])
    return counts


def foreign_labels(pairs: Sequence[tuple[Tree, Tree]]) -> list[str]:
    """The gold labels that the parser seems not to have, commonest first."""
    gold = Counter(r for tree, _ in pairs for r in tree.relations if r and r != ROOT)
    used = {r for _, tree in pairs for r in tree.relations if r and r != ROOT}
    known = label_set_of(used) if used - {"same-unit"} else None  # Both sets have that.
    foreign = [label for label, _ in gold.most_common() if label not in (known or used)]
    if known is None:
        # A parser may just have had no use for a label, unless that is true of most.
        is_most = 2 * sum(gold[label] for label in foreign) > gold.total()
        return foreign if is_most else []
    return foreign
