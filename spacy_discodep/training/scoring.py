"""Segmentation, attachment and Parseval scores, with EDUs matched by their characters."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example

from ..annotation.convert import doc_to_tree
from ..trees import Tree, coarse_relation
from ..trees.brackets import binarize, bracket

Offsets = tuple[int, int]

# What must be right besides a constituent's span: its nuclearity, its relation's class.
_PARSEVAL = {
    "parseval_s": (False, False),
    "parseval_n": (True, False),
    "parseval_r": (False, True),
    "parseval_f": (True, True),
}


def score_edus(pairs: Iterable[tuple[Tree, Tree]]) -> dict[str, Any]:
    """Precision, recall and F1 of EDU starts, over (predicted, gold) pairs."""
    starts = count_edus(pairs)
    return {f"edu_{key}": v if starts else None for key, v in starts.to_dict().items()}


def count_edus(pairs: Iterable[tuple[Tree, Tree]]) -> PRFScore:
    starts = PRFScore()
    for predicted, gold in pairs:
        if gold.edus:
            starts.score_set({a for a, _ in predicted.edus}, {a for a, _ in gold.edus})
    return starts


def score_arcs(pairs: Iterable[tuple[Tree, Tree]]) -> dict[str, Any]:
    """F1 of arcs, which with gold EDUs is accuracy. The arc to the root counts.

    An EDU is left out of a score when its gold head, or for LAS its relation, is None.
    """
    totals, per_type = count_arcs(pairs)
    scores: dict[str, Any] = {k: v.fscore if v else None for k, v in totals.items()}
    by_name = {name: per_type[name].to_dict() for name in sorted(per_type)}
    return scores | {"disc_las_per_type": by_name}


def count_arcs(
    pairs: Iterable[tuple[Tree, Tree]],
) -> tuple[dict[str, PRFScore], dict[str, PRFScore]]:
    """The counts behind each score, and behind each relation's."""
    unlabelled, fine, coarse = PRFScore(), PRFScore(), PRFScore()
    per_type: dict[str, PRFScore] = defaultdict(PRFScore)
    for predicted, gold in pairs:
        truth, guesses = _arcs(gold), _arcs(predicted)
        if not truth:
            continue
        guesses = {
            e: guesses[e] for e in guesses.keys() - (set(gold.edus) - truth.keys())
        }
        unlabelled.score_set(
            *({(e, head) for e, (head, _) in arcs.items()} for arcs in (guesses, truth))
        )
        unnamed = {edu for edu, (_, relation) in truth.items() if relation is None}
        sides = [
            {
                (e, head, name or "")
                for e, (head, name) in arcs.items()
                if e not in unnamed
            }
            for arcs in (guesses, truth)
        ]
        fine.score_set(*sides)
        coarse.score_set(
            *({(e, h, coarse_relation(r)) for e, h, r in s} for s in sides)
        )
        for name in {name for side in sides for _, _, name in side if name}:
            per_type[name].score_set(*({a for a in s if a[2] == name} for s in sides))
    totals = {"disc_uas": unlabelled, "disc_las": fine, "disc_coarse_las": coarse}
    return totals, per_type


def score_parseval(pairs: Iterable[tuple[Tree, Tree]]) -> dict[str, Any]:
    """Standard Parseval (Morey et al. 2017): the F1 of a binary tree's inner nodes.

    Only gold trees that have constituents count, and without any each score is None.
    """
    return {k: v.fscore if v else None for k, v in count_parseval(pairs).items()}


def count_parseval(pairs: Iterable[tuple[Tree, Tree]]) -> dict[str, PRFScore]:
    scores = {name: PRFScore() for name in _PARSEVAL}
    for predicted, gold in pairs:
        if gold.attachments is None or not (annotated := list(_arcs(gold))):
            continue
        extent = annotated[0][0], annotated[-1][1]
        sides = _constituents(predicted, *extent), _constituents(gold, *extent)
        for name, (nuclearity, relation) in _PARSEVAL.items():
            guesses, truth = (
                Counter((span, nuclearity and n, relation and r) for span, n, r in side)
                for side in sides
            )
            scores[name] += PRFScore(
                tp=(guesses & truth).total(),
                fp=(guesses - truth).total(),
                fn=(truth - guesses).total(),
            )
    return scores


def make_edu_scorer_v1() -> Callable[..., dict[str, Any]]:
    return _score_segmenter


def make_discourse_scorer_v1() -> Callable[..., dict[str, Any]]:
    return _score_parser


def _score_segmenter(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    return _segmentation(_pairs(examples))


def _segmentation(pairs: Iterable[tuple[Tree, Tree]]) -> dict[str, Any]:
    scores = score_edus(pairs)
    # `spacy evaluate` prints only names that it knows: these, given `--spans-key edus`.
    return scores | {f"spans_edus_{key}": scores[f"edu_{key}"] for key in "prf"}


def _score_parser(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    examples = list(examples)
    pairs = _pairs(examples)
    scores = _segmentation(pairs) | score_arcs(pairs) | score_parseval(pairs)
    # The same goes for UAS and LAS, whose names are free where no syntax was parsed.
    if not any(len(eg.x) and eg.x.has_annotation("DEP") for eg in examples):
        for key in ("uas", "las", "las_per_type"):
            scores[f"dep_{key}"] = scores[f"disc_{key}"]
    return scores


def _pairs(examples: Iterable[Example]) -> list[tuple[Tree, Tree]]:
    return [(doc_to_tree(eg.predicted), doc_to_tree(eg.reference)) for eg in examples]


def _constituents(
    tree: Tree, start: int, end: int
) -> list[tuple[Offsets, str | None, str]]:
    """The binary nodes that join text between two offsets, cut down to that text."""
    edus = tree.edus
    return [
        (
            (max(start, edus[left.first][0]), min(end, edus[node.last][1])),
            node.nuclearity,
            coarse_relation(node.relation or ""),
        )
        for left, node in binarize(bracket(tree))
        if start < edus[left.last][1] < end
    ]


def _arcs(tree: Tree) -> dict[Offsets, tuple[Offsets, str | None]]:
    return {
        edu: (tree.edus[head], relation)
        for edu, head, relation in zip(
            tree.edus, tree.heads, tree.relations, strict=True
        )
        if head is not None
    }
