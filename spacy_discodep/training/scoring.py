"""Segmentation, attachment and Parseval scores, with EDUs matched by their characters."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from spacy.scorer import PRFScore
from spacy.training import Example

from ..annotation.convert import doc_to_tree
from ..trees import Tree, coarse_relation
from ..trees.brackets import binarize, bracket
from ..trees.signals import SIGNAL_KINDS
from .link_scoring import count_links

Offsets = tuple[int, int]
Pairs = Sequence[tuple[Tree, Tree]]  # Each is a predicted tree and a gold one.


class _Arc(NamedTuple):
    """An arc whose EDUs are given by their characters. Its relation may be empty."""

    edu: Offsets
    head: Offsets
    relation: str


def _no_label(relation: str) -> str:
    return ""


# What must be right besides a constituent's span: its nuclearity, and its relation's
# class or fine label.
_PARSEVAL: dict[str, tuple[bool, Callable[[str], str]]] = {
    "parseval_s": (False, _no_label),
    "parseval_n": (True, _no_label),
    "parseval_r": (False, coarse_relation),
    "parseval_f": (True, coarse_relation),
    "parseval_fine": (True, str),
}


def score_edus(pairs: Pairs) -> dict[str, Any]:
    """Give the precision, recall and F1 of EDU starts."""
    starts = count_edus(pairs)
    return {f"edu_{key}": v if starts else None for key, v in starts.to_dict().items()}


def count_edus(pairs: Pairs) -> PRFScore:
    """Count the right, the wrong and the missed starts of EDUs."""
    starts = PRFScore()
    for predicted, gold in pairs:
        if gold.edus:
            guesses = {start for start, _ in predicted.edus}
            starts.score_set(guesses, {start for start, _ in gold.edus})
    return starts


def score_trees(pairs: Pairs) -> dict[str, Any]:
    """Give the F1 of arcs, constituents, signals and links, or None where gold has none."""
    totals, per_type = count_arcs(pairs)
    totals |= count_parseval(pairs) | count_signals(pairs)
    totals["link_f"] = count_links(pairs)["all"]
    scores: dict[str, Any] = {k: v.fscore if v else None for k, v in totals.items()}
    by_name = {name: per_type[name].to_dict() for name in sorted(per_type)}
    return scores | {"disc_las_per_type": by_name}


def count_arcs(pairs: Pairs) -> tuple[dict[str, PRFScore], dict[str, PRFScore]]:
    """Count the arcs behind each score, and behind each relation's. The root's arc counts.

    An EDU is left out of a score when its gold head, or for LAS its relation, is None.
    """
    unlabelled, fine, coarse = PRFScore(), PRFScore(), PRFScore()
    per_type: dict[str, PRFScore] = defaultdict(PRFScore)
    for predicted, gold in pairs:
        truth = _arcs(gold)
        if not truth:
            continue
        headless = set(gold.edus) - {arc.edu for arc in truth}
        guesses = [arc for arc in _arcs(predicted) if arc.edu not in headless]
        unlabelled.score_set(_relabel(guesses, _no_label), _relabel(truth, _no_label))

        unnamed = {arc.edu for arc in truth if not arc.relation}
        guesses = [arc for arc in guesses if arc.edu not in unnamed]
        truth = [arc for arc in truth if arc.edu not in unnamed]
        fine.score_set(set(guesses), set(truth))
        coarse.score_set(
            _relabel(guesses, coarse_relation), _relabel(truth, coarse_relation)
        )
        for name in {arc.relation for arc in guesses + truth if arc.relation}:
            per_type[name].score_set(
                {arc for arc in guesses if arc.relation == name},
                {arc for arc in truth if arc.relation == name},
            )
    totals = {"disc_uas": unlabelled, "disc_las": fine, "disc_coarse_las": coarse}
    return totals, per_type


def count_parseval(pairs: Pairs) -> dict[str, PRFScore]:
    """Count constituents by standard Parseval (Morey et al. 2017), where gold has them."""
    scores = {name: PRFScore() for name in _PARSEVAL}
    for predicted, gold in pairs:
        if gold.attachments is None or not (annotated := _arcs(gold)):
            continue
        extent = annotated[0].edu[0], annotated[-1].edu[1]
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
    """Count exact runs of words, by kind and with their arcs, where gold has signals."""
    scores = {f"signal_{name}_f": PRFScore() for name in (*SIGNAL_KINDS, "arc")}
    for predicted, gold in pairs:
        if not gold.signals:
            continue
        for kind in SIGNAL_KINDS:
            scores[f"signal_{kind}_f"].score_set(
                _runs(predicted, kind), _runs(gold, kind)
            )
        scores["signal_arc_f"].score_set(
            _owned_signals(predicted), _owned_signals(gold)
        )
    return scores


def _runs(tree: Tree, kind: str) -> set[Offsets]:
    return {
        (signal.start, signal.end) for signal in tree.signals if signal.kind == kind
    }


def _owned_signals(tree: Tree) -> set[tuple[int, int, str, Offsets | None]]:
    """Give each signal with the characters of the EDU whose arc it shows."""
    return {
        (start, end, kind, None if edu is None else tree.edus[edu])
        for start, end, kind, edu in tree.signals
    }


def make_edu_scorer_v1() -> Callable[..., dict[str, Any]]:
    """Make the scorer of edu_segmenter."""
    return _score_segmenter


def make_discourse_scorer_v1() -> Callable[..., dict[str, Any]]:
    """Make the scorer of discourse_parser."""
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
    """Give the binary nodes that join text between two offsets, cut down to that text."""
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


def _relabel(arcs: Iterable[_Arc], label: Callable[[str], str]) -> set[_Arc]:
    return {arc._replace(relation=label(arc.relation)) for arc in arcs}


def _arcs(tree: Tree) -> list[_Arc]:
    return [
        _Arc(tree.edus[edu], tree.edus[head], tree.relations[edu] or "")
        for edu, head in enumerate(tree.heads)
        if head is not None
    ]
