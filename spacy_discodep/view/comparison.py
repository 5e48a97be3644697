"""How predicted trees differ from gold ones on the same EDUs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ..trees import ROOT, Tree
from ..trees.meanings import label_set_of


@dataclass
class Totals:
    """How many EDUs have a gold head, and how many of those are predicted otherwise."""

    edus: int = 0
    wrong_heads: int = 0
    wrong_relations: int = 0
    wrong_arcs: int = 0  # Those with a wrong head, a wrong relation, or both.


def differences(gold: Tree, predicted: Tree, edu: int) -> list[str]:
    """Give which of an EDU's "head" and "relation" differ, of those that gold has."""
    found = []
    if gold.heads[edu] not in (None, predicted.heads[edu]):
        found.append("head")
    if gold.relations[edu] not in (None, predicted.relations[edu]):
        found.append("relation")
    return found


def count_differences(pairs: Iterable[tuple[Tree, Tree]]) -> Totals:
    """Add up the differences of some gold trees from their predicted ones."""
    totals = Totals()
    for gold, predicted in pairs:
        for edu, head in enumerate(gold.heads):
            if head is not None:
                found = differences(gold, predicted, edu)
                totals.edus += 1
                totals.wrong_heads += "head" in found
                totals.wrong_relations += "relation" in found
                totals.wrong_arcs += bool(found)
    return totals


def foreign_labels(pairs: Sequence[tuple[Tree, Tree]]) -> list[str]:
    """Give the gold labels that the parser seems not to have, commonest first."""
    gold_counts = _count_labels(gold for gold, _ in pairs)
    gold_labels = [label for label, _ in gold_counts.most_common()]
    used = set(_count_labels(predicted for _, predicted in pairs))
    # GUM and SciDTB both have "same-unit", so that label alone tells neither.
    label_set = label_set_of(used) if used - {"same-unit"} else None
    if label_set is not None:
        return [label for label in gold_labels if label not in label_set]
    # The parser may just have had no use for a label, unless that is true of most arcs.
    unused = [label for label in gold_labels if label not in used]
    is_most = sum(gold_counts[label] for label in unused) > gold_counts.total() / 2
    return unused if is_most else []


def _count_labels(trees: Iterable[Tree]) -> Counter[str]:
    labels = (label for tree in trees for label in tree.relations)
    return Counter(label for label in labels if label and label != ROOT)
