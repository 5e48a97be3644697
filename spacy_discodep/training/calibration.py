"""Making a parser's probabilities match how often it is right."""

from collections.abc import Callable, Sequence
from statistics import fmean

import torch
from scipy.optimize import minimize_scalar
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from spacy.language import Language

from ..annotation.convert import tree_to_doc
from ..layers.words import WordVectors
from ..models.parsers.biaffine import BiaffineParser
from ..pipeline.parser import DiscourseParser
from ..trees import Tree
from ..trees.tree import hide_arcs
from .diagnosis import ScoredArc, list_arcs, measure_calibration, with_relations
from .link_scoring import judge_links

# With fewer right links than this, or fewer wrong ones, a fit would be mostly noise.
_FEWEST_LINKS = 10
# A probability may round to 1, whose log odds are infinite.
_LARGEST_LOG_ODDS = 15


def calibrate(
    nlp: Language, parser: DiscourseParser, gold: Sequence[Tree]
) -> dict[str, float]:
    """Calibrate a parser's heads, relations and links, and give its two temperatures.

    Each temperature is the one with the least calibration error plus squared error.
    """
    module = parser.module
    if not isinstance(module, BiaffineParser):
        raise ValueError("Only spacy-discodep.BiaffineParser.v1 has a temperature.")
    if not any(tree.has_arcs for tree in gold):
        raise ValueError("The trees to calibrate on have no annotated heads.")
    docs = [tree_to_doc(hide_arcs(tree), nlp) for tree in gold]
    encoded = parser.encode(docs)

    def fit(name: str, select: Callable[[list[ScoredArc]], list[ScoredArc]]) -> float:
        """Fit the temperature of this name, on the arcs as `select` scores them."""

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
    calibrate_links(nlp, parser, gold, encoded)
    return temperatures


@torch.no_grad()
def calibrate_links(
    nlp: Language,
    parser: DiscourseParser,
    gold: Sequence[Tree],
    encoded: Sequence[WordVectors] | None = None,
) -> None:
    """Fit the link head's probabilities to how often its links are right, from raw text.

    This is Platt scaling. It does nothing if the parser or the trees have no links.
    encoded: the trees' word vectors, if the caller has them already.
    """
    head = getattr(parser.module, "links", None)
    if head is None or not head.has_learned or not any(tree.links for tree in gold):
        return
    docs = [nlp.make_doc(tree.text) for tree in gold]
    encoded = encoded or parser.encode(docs)
    # Twice, since the first fit changes which links are likely enough to be given.
    for _ in range(2):
        judged = list(judge_links(zip(parser.parse(docs, encoded), gold, strict=True)))
        outcomes = [link.right for link in judged]
        if min(outcomes.count(True), outcomes.count(False)) < _FEWEST_LINKS:
            return
        odds = logit([[link.probability] for link in judged]).clip(
            max=_LARGEST_LOG_ODDS
        )
        fitted = LogisticRegression().fit(odds, outcomes)
        head.calibration *= fitted.coef_.item()
        head.calibration[1] += fitted.intercept_.item()
