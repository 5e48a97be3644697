"""Fitting the temperature that makes a parser's probabilities match its accuracy."""

from collections.abc import Sequence

from scipy.optimize import minimize_scalar
from sklearn.metrics import log_loss

from ..annotation.convert import tree_to_doc
from ..models.biaffine import BiaffineParser
from ..pipeline import sharing
from ..pipeline.parser import DiscourseParser
from ..trees import Tree
from ..trees.tree import hide_arcs
from .diagnosis import list_arcs


def calibrate(parser: DiscourseParser, gold: Sequence[Tree]) -> float:
    """Set and give the temperature under which right and wrong heads surprise least."""
    module = parser.module
    if not isinstance(module, BiaffineParser):
        raise ValueError("Only spacy-discodep.BiaffineParser.v1 has a temperature.")
    if not any(tree.has_arcs for tree in gold):
        raise ValueError("The trees to calibrate on have no annotated heads.")
    docs = [tree_to_doc(hide_arcs(tree), parser.nlp) for tree in gold]
    encoded = parser.encode(docs)
    sharing.release(parser, docs)

    def surprise(log_temperature: float) -> float:
        module.temperature = 2**log_temperature
        arcs = list_arcs(zip(map(parser.parse, docs, encoded), gold, strict=True))
        right, probabilities = [a.right for a in arcs], [a.probability for a in arcs]
        return log_loss(right, probabilities, labels=[False, True])

    # A rough scan first: where probabilities round to 1, the loss has no slope to follow.
    near = min(range(4), key=surprise)
    best = minimize_scalar(
        surprise, bounds=(near - 1, near + 1), options={"xatol": 0.05}
    )
    module.temperature = round(2 ** float(best.x), 2)
    return module.temperature
