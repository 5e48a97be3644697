"""Segmentation, attachment and Parseval scores, with EDUs matched by their characters."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example

from ..annotation.convert import doc_to_tree
from ..trees import Tree, coarse_relation
from ..trees.brackets import binarize, bracket
from ..trees.signals import SIGNAL_KINDS
from .link_scoring import count_links

Offsets = tuple[int, int]
Pairs = Sequence[tuple[Tree, Tree]]  # Each is a predicted tree and a gold one.

# What must be right besides a constituent's span: its nuclearity, and its relation's
# class or fine label.
_PARSEVAL: dict[str, tuple[bool, Callable[[str], str]]] = {
    "parseval_s": (False, lambda _: ""),
    "parseval_n": (True, lambda _: ""),
    "parseval_r": (False, coarse_relation),
    "parseval_f": (True, coarse_relation),
    "parseval_fine": (True, str),
}


def score_edus(pairs: Pairs) -> dict[str, Any]:
    """Precision, recall and F1 of EDU starts, over (predicted, gold) pairs."""
    starts = count_edus(pairs)
    return {f"edu_{key}": v if starts else None for key, v in starts.to_dict().items()}


def count_edus(pairs: Pairs) -> PRFScore:
    starts = PRFScore()
    for predicted, gold in pairs:
        if gold.edus:
            starts.score_set({a for a, _ in predicted.edus}, {a for a, _ in gold.edus})
    return starts


def score_trees(pairs: Pairs) -> dict[str, Any]:
    """The F1 of arcs, constituents, signals and links, or None where there is none to score."""
    totals, per_type = count_arcs(pairs)
    totals |= count_parseval(pairs) | count_signals(pairs)
    totals["link_f"] = count_links(pairs)["all"]
    scores: dict[str, Any] = {k: v.fscore if v else None for k, v in totals.items()}
    by_name = {name: per_type[name].to_dict() for name in sorted(per_type)}
    return scores | {"disc_las_per_type": by_name}


def count_arcs(pairs: Pairs) -> tuple[dict[str, PRFScore], dict[str, PRFScore]]:
    """The counts behind each score, and behind each relation's. The root's arc counts.

    An EDU is left out of a score when its gold head, or for LAS its relation, is None.
    """
    unlabelled, fine, coarse = PRFScore(), PRFScore(), PRFScore()
    per_type: dict[str, PRFScore] = defaultdict(PRFScore)
    for predicted, gold in pairs:
        truth, guesses = _arcs(gold), _arcs(predicted)
        if not truth:
            continue
        headless = set(gold.edus) - {edu for edu, _, _ in truth}
        sides = [{arc for arc in guesses if arc[0] not in headless}, set(truth)]
        unlabelled.score_set(*({arc[:2] for arc in side} for side in sides))
        unnamed = {edu for edu, _, relation in truth if not relation}
        sides = [{arc for arc in side if arc[0] not in unnamed} for side in sides]
        fine.score_set(*sides)
        classes = ({(*a[:2], coarse_relation(a[2])) for a in side} for side in sides)
        coarse.score_set(*classes)
        for name in {name for side in sides for _, _, name in side if name}:
            per_type[name].score_set(*({a for a in s if a[2] == name} for s in sides))
    totals = {"disc_uas": unlabelled, "disc_las": fine, "disc_coarse_las": coarse}
    return totals, per_type


def count_parseval(pairs: Pairs) -> dict[str, PRFScore]:
    """Standard Parseval (Morey et al. 2017), over gold trees that have constituents."""
    scores = {name: PRFScore() for name in _PARSEVAL}
    for predicted, gold in pairs:
        if gold.attachments is None or not (annotated := _arcs(gold)):
            continue
        extent = annotated[0][0][0], annotated[-1][0][1]
        sides = _constituents(predicted, *extent), _constituents(gold, *extent)
        for name, (nuclearity, label) in _PARSEVAL.items():
            guesses, truth = (
                Counter((span, nuclearity and n, label(r)) for span, n, r in side)
                for side in sides
            )
            tp = (guesses & truth).total()
            scores[name] += PRFScore(
                tp=tp, fp=guesses.total() - tp, fn=truth.total() - tp
            )
    return scores


def count_signals(pairs: Pairs) -> dict[str, PRFScore]:
    """Exact runs of words, by kind and with their arcs, over gold trees that have any."""
    scores = {f"signal_{name}_f": PRFScore() for name in (*SIGNAL_KINDS, "arc")}
    for pair in (pair for pair in pairs if pair[1].signals):
        for kind in SIGNAL_KINDS:
            runs = ({s[:2] for s in tree.signals if s.kind == kind} for tree in pair)
            scores[f"signal_{kind}_f"].score_set(*runs)
        tied = (
            {(*s[:3], s.edu is not None and tree.edus[s.edu]) for s in tree.signals}
            for tree in pair
        )
        scores["signal_arc_f"].score_set(*tied)
    return scores


def make_edu_scorer_v1() -> Callable[..., dict[str, Any]]:
    return _score_segmenter


def make_discourse_scorer_v1() -> Callable[..., dict[str, Any]]:
    return _score_parser


def _score_segmenter(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    return _segmentation(_pairs(examples))


def _segmentation(pairs: Pairs) -> dict[str, Any]:
    scores = score_edus(pairs)
    # `spacy evaluate` prints only names that it knows: these, given `--spans-key edus`.
    return scores | {f"spans_edus_{key}": scores[f"edu_{key}"] for key in "prf"}


def _score_parser(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    examples = list(examples)
    pairs = _pairs(examples)
    scores = _segmentation(pairs) | score_trees(pairs)
    # The same goes for UAS and LAS, whose names are free where no syntax was parsed.
    if not any(len(eg.x) and eg.x.has_annotation("DEP") for eg in examples):
        for key in ("uas", "las", "las_per_type"):
            scores[f"dep_{key}"] = scores[f"disc_{key}"]
    return scores


def _pairs(examples: Iterable[Example]) -> Pairs:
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
            node.relation or "",
        )
        for left, node in binarize(bracket(tree))
        if start < edus[left.last][1] < end
    ]


def _arcs(tree: Tree) -> list[tuple[Offsets, Offsets, str]]:
    return [
        (tree.edus[edu], tree.edus[head], tree.relations[edu] or "")
        for edu, head in enumerate(tree.heads)
        if head is not None
    ]
