"""Fitting the temperatures that make a parser's probabilities match its accuracy."""

from collections.abc import Callable, Sequence
from statistics import fmean

from scipy.optimize import minimize_scalar
from spacy.language import Language

from ..annotation.convert import tree_to_doc
from ..models.parsers.biaffine import BiaffineParser
from ..pipeline.parser import DiscourseParser
from ..trees import Tree
from ..trees.tree import hide_arcs
from .diagnosis import ScoredArc, list_arcs, measure_calibration, with_relations


def calibrate(
    nlp: Language, parser: DiscourseParser, gold: Sequence[Tree]
) -> dict[str, float]:
    """Set and give the temperatures with the least calibration error plus squared error."""
    module = parser.module
    if not isinstance(module, BiaffineParser):
        raise ValueError("Only spacy-discodep.BiaffineParser.v1 has a temperature.")
    if not any(tree.has_arcs for tree in gold):
        raise ValueError("The trees to calibrate on have no annotated heads.")
    docs = [tree_to_doc(hide_arcs(tree), nlp) for tree in gold]
    encoded = parser.encode(docs)

    def fit(name: str, select: Callable[[list[ScoredArc]], list[ScoredArc]]) -> float:
        # Not the log loss, which a few sure mistakes would decide.
        def error(log_temperature: float) -> float:
            setattr(module, name, 2**log_temperature)
            pairs = zip(parser.parse(docs, encoded), gold, strict=True)
            arcs = select(list_arcs(pairs))
            if (found := measure_calibration(arcs)) is None:
                return abs(log_temperature)
            misses = (
                a.right - a.probability for a in arcs if a.probability is not None
            )
            return found["ece"] + fmean(miss**2 for miss in misses)

        # A rough scan first: where probabilities round to 1, the loss has no slope.
        near = min(range(4), key=error)
        bounds = near - 1, near + 1
        best = minimize_scalar(error, bounds=bounds, options={"xatol": 0.05})
        setattr(module, name, round(2 ** float(best.x), 2))
        return getattr(module, name)

    temperatures = {
        "temperature": fit("temperature", list),
        "relation_temperature": fit("relation_temperature", with_relations),
    }
    parser.shared.set_temperatures(temperatures)
    return temperatures
