"""Fitting the temperatures that make a parser's probabilities match its accuracy."""

from collections.abc import Callable, Sequence

from scipy.optimize import minimize_scalar
from sklearn.metrics import log_loss
from spacy.language import Language

from ..annotation.convert import tree_to_doc
from ..models.biaffine import BiaffineParser
from ..pipeline.parser import DiscourseParser
from ..trees import Tree
from ..trees.tree import hide_arcs

# Whether an EDU was parsed right, and the probability that the parser gave that.
Outcome = tuple[bool, float | None]


def calibrate(
    nlp: Language, parser: DiscourseParser, gold: Sequence[Tree]
) -> dict[str, float]:
    """Set and give the temperatures under which right and wrong arcs surprise least."""
    module = parser.module
    if not isinstance(module, BiaffineParser):
        raise ValueError("Only spacy-discodep.BiaffineParser.v1 has a temperature.")
    if not any(tree.has_arcs for tree in gold):
        raise ValueError("The trees to calibrate on have no annotated heads.")
    docs = [tree_to_doc(hide_arcs(tree), nlp) for tree in gold]
    encoded = parser.encode(docs)

    def fit(name: str, judge: Callable[[Tree, Tree], list[Outcome]]) -> float:
        def surprise(log_temperature: float) -> float:
            setattr(module, name, 2**log_temperature)
            pairs = zip(parser.parse(docs, encoded), gold, strict=True)
            known = [o for pair in pairs for o in judge(*pair) if o[1] is not None]
            if not known:
                return abs(log_temperature)
            return log_loss(*zip(*known, strict=True), labels=[False, True])

        # A rough scan first: where probabilities round to 1, the loss has no slope.
        near = min(range(4), key=surprise)
        bounds = near - 1, near + 1
        best = minimize_scalar(surprise, bounds=bounds, options={"xatol": 0.05})
        setattr(module, name, round(2 ** float(best.x), 2))
        return getattr(module, name)

    temperatures = {
        "temperature": fit("temperature", _judge_heads),
        "relation_temperature": fit("relation_temperature", _judge_relations),
    }
    parser.shared.set_temperatures(temperatures)
    return temperatures


def _judge_heads(predicted: Tree, gold: Tree) -> list[Outcome]:
    return [
        (predicted.heads[edu] == gold.heads[edu], probability)
        for edu, probability in enumerate(predicted.probabilities or ())
        if gold.heads[edu] is not None
    ]


def _judge_relations(predicted: Tree, gold: Tree) -> list[Outcome]:
    def arc(tree: Tree, edu: int) -> tuple[int | None, str | None]:
        return tree.heads[edu], tree.relations[edu]

    return [
        (arc(predicted, edu) == arc(gold, edu), probability)
        for edu, probability in enumerate(predicted.relation_probabilities or ())
        if None not in arc(gold, edu)
    ]
