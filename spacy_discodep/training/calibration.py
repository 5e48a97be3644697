"""Making a parser's probabilities match how often it is right."""

from collections.abc import Callable, Sequence
from statistics import fmean

import torch
from scipy.optimize import least_squares, minimize_scalar
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from spacy.language import Language

from ..annotation.convert import tree_to_doc
from ..layers.words import WordVectors
from ..models.parsers.biaffine import BiaffineParser, rescale_odds
from ..pipeline.parser import DiscourseParser
from ..trees import Tree
from ..trees.tree import hide_arcs
from .diagnosis import ScoredArc, list_arcs, measure_calibration, with_relations
from .link_scoring import judge_links

# With fewer right links than this, or fewer wrong ones, a fit would be mostly noise.
_FEWEST_LINKS = 10
# The same for arcs, whose temperature does most of the work anyway.
_FEWEST_ARCS = 100
# A probability may round to 1, whose log odds are infinite.
_LARGEST_LOG_ODDS = 15


def calibrate(
    nlp: Language, parser: DiscourseParser, gold: Sequence[Tree]
) -> dict[str, float]:
    """Calibrate a parser's heads, relations and links, and give the settings that do so.

    Each temperature is the one with the least calibration error plus squared error. That
    of the heads is judged after their odds are rescaled, since one that is high enough for
    the surest arcs leaves the others too unsure.
    """
    module = parser.module
    if not isinstance(module, BiaffineParser):
        raise ValueError("Only spacy-discodep.BiaffineParser.v1 has a temperature.")
    if not any(tree.has_arcs for tree in gold):
        raise ValueError("The trees to calibrate on have no annotated heads.")
    docs = [tree_to_doc(hide_arcs(tree), nlp) for tree in gold]
    encoded = parser.encode(docs)

    def parse() -> list[ScoredArc]:
        return list_arcs(zip(parser.parse(docs, encoded), gold, strict=True))

    def score_heads(temperature: float) -> list[ScoredArc]:
        module.temperature = temperature
        arcs = parse()
        return _rescale(arcs, *_fit_odds(arcs))

    def score_relations(temperature: float) -> list[ScoredArc]:
        module.relation_temperature = temperature
        return with_relations(parse())

    module.odds_power = module.odds_scale = 1.0
    module.temperature = _fit_temperature(score_heads)
    module.odds_power, module.odds_scale = _fit_odds(parse())
    settings = {
        "temperature": module.temperature,
        "odds_power": module.odds_power,
        "odds_scale": module.odds_scale,
        "relation_temperature": _fit_temperature(score_relations),
    }
    parser.shared.set_calibration(settings)
    calibrate_links(nlp, parser, gold, encoded)
    return settings


def _fit_temperature(score: Callable[[float], list[ScoredArc]]) -> float:
    """Give the best temperature, from a function that scores the arcs at any one."""

    # Not the log loss, which a few sure mistakes would decide.
    def error(log_temperature: float) -> float:
        arcs = score(2**log_temperature)
        if (found := measure_calibration(arcs)) is None:
            return abs(log_temperature)
        misses = (a.right - a.probability for a in arcs if a.probability is not None)
        return found["ece"] + fmean(miss**2 for miss in misses)

    # A rough scan first: where probabilities round to 1, the loss has no slope.
    near = min(range(4), key=error)
    best = minimize_scalar(error, bounds=(near - 1, near + 1), options={"xatol": 0.05})
    return round(2 ** float(best.x), 2)


def _fit_odds(arcs: Sequence[ScoredArc]) -> tuple[float, float]:
    """Give the power and the scale of the arcs' odds that have the least squared error."""
    outcomes = [arc.right for arc in arcs]
    if min(outcomes.count(True), outcomes.count(False)) < _FEWEST_ARCS:
        return 1.0, 1.0

    def misses(settings: Sequence[float]) -> list[float]:
        rescaled = _rescale(arcs, *settings)
        return [a.right - a.probability for a in rescaled if a.probability is not None]

    power, scale = least_squares(misses, (1.0, 1.0), bounds=(0.1, 10)).x.tolist()
    return round(power, 2), round(scale, 2)


def _rescale(arcs: Sequence[ScoredArc], power: float, scale: float) -> list[ScoredArc]:
    """Give the arcs as a parser with this `odds_power` and `odds_scale` would score them."""
    marginals = torch.tensor([arc.probability for arc in arcs], dtype=torch.float64)
    rescaled = rescale_odds(marginals, power, scale).tolist()
    return [
        arc._replace(probability=probability)
        for arc, probability in zip(arcs, rescaled, strict=True)
    ]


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
