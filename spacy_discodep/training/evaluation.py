"""Scoring a pipeline, or another annotation, against a treebank."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, cast

from spacy.language import Language

from ..annotation.convert import parse_trees
from ..formats.reading import OnInvalid
from ..trees import ROOT, Tree, TreeError
from ..trees.spacing import respace
from . import bootstrap
from .diagnosis import diagnose, list_arcs
from .link_scoring import describe_links
from .scoring import Pairs, score_edus, score_trees


@dataclass
class Predictions:
    """Pairs of a predicted tree and a gold one, with the EDUs given and from raw text."""

    gold_edus: Pairs | None
    raw_text: Pairs | None


def predict(nlp: Language, gold: Sequence[Tree]) -> Predictions:
    """Parse twice: given the gold EDUs, sentences and paragraphs, and given the text."""
    nlp.max_length = max([nlp.max_length, *(len(tree.text) for tree in gold)])
    texts = (Tree(tree.text, [], [], []) for tree in gold)
    return Predictions(
        list(zip(parse_trees(gold, nlp), gold, strict=True)),
        list(zip(parse_trees(texts, nlp), gold, strict=True)),
    )


def unknown_relations(nlp: Language, gold: Iterable[Tree]) -> Counter[str]:
    """Count the treebank's uses of each label that the pipeline's parser can't give."""
    parsers = (n for n, f in nlp.pipe_factories.items() if f == "discourse_parser")
    known = {ROOT}.union(*(cast(Any, nlp.get_pipe(name)).labels for name in parsers))
    return Counter(r for tree in gold for r in tree.relations if r and r not in known)


def match(
    trees: Iterable[Tree],
    gold: Sequence[Tree],
    *,
    on_missing: OnInvalid = None,
    on_extra: OnInvalid = None,
) -> Predictions:
    """Pair another annotation with the gold one, by their texts without whitespace.

    on_missing: is told of each gold tree without a partner, which is otherwise an error.
    on_extra: is told of each other tree without one.
    """
    unused = dict(enumerate(trees, 1))
    by_text: dict[str, dict[int, Tree]] = defaultdict(dict)
    for number, tree in unused.items():
        by_text[_unspaced(tree.text)][number] = tree
    pairs = []
    for number, tree in enumerate(gold, 1):
        if found := by_text[_unspaced(tree.text)]:
            # Among equal texts, one with the same id, and else one that is not taken.
            best = max(found, key=lambda n: (found[n].id == tree.id, n in unused))
            unused.pop(best, None)
            pairs.append((respace(found[best], tree.text), tree))
            continue
        name = tree.id or number
        problem = f"gold document {name} has no predicted one with the same text"
        if on_missing is None:
            raise TreeError(f"The {problem}. Add it, or pass --skip-invalid.")
        on_missing(TreeError(f"as unpaired: the {problem}."))
    for number, tree in unused.items():
        problem = f"document {tree.id or number} has no gold one with the same text"
        if on_extra is not None:
            on_extra(TreeError(f"as unpaired: the predicted {problem}."))
    if not pairs:
        raise TreeError("No gold document has a predicted one with the same text.")
    if all(list(ours.edus) == list(theirs.edus) for ours, theirs in pairs):
        return Predictions(pairs, None)
    return Predictions(None, pairs)


def _unspaced(text: str) -> str:
    return "".join(text.split())


def evaluate(ours: Predictions, theirs: Predictions | None = None) -> dict[str, Any]:
    """Give the scores and their intervals, the errors, and any lead over a rival.

    theirs: the rival's predictions for the same documents.
    """
    documents = ours.gold_edus or ours.raw_text or []
    scores: dict[str, Any] = {
        "documents": len(documents),
        "edus": sum(len(gold) for _, gold in documents),
        "unmarked": {
            level: sum(getattr(gold, level) is None for _, gold in documents)
            for level in ("sentences", "paragraphs")
        },
    }
    if ours.gold_edus:
        scores["gold_edus"] = score_trees(ours.gold_edus)
        scores["errors"] = diagnose(list_arcs(ours.gold_edus))
    if ours.raw_text:
        scores["raw_text"] = score_edus(ours.raw_text) | score_trees(ours.raw_text)
    if any(gold.links for _, gold in documents):
        scores["links"] = describe_links(ours.raw_text or documents)
    for setting, pairs in vars(ours).items():
        if pairs:
            figures = scores[setting]
            figures["intervals"] = _only(bootstrap.intervals(pairs), figures)
            if others := getattr(theirs, setting, None):
                figures["versus"] = _only(bootstrap.compare(pairs, others), figures)
    return scores


def _only(figures: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: value for name, value in figures.items() if name in names}
