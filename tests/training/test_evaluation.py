import random
from dataclasses import replace

import numpy
import pytest
import spacy
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import log_loss

from spacy_discodep.annotation.convert import parse_trees
from spacy_discodep.training import bootstrap, evaluation
from spacy_discodep.training.calibration import _fit_odds, calibrate
from spacy_discodep.training.diagnosis import (
    ScoredArc,
    diagnose,
    list_arcs,
    measure_calibration,
)
from spacy_discodep.trees import Tree


def make_tree(heads, names=None, **others):
    names = names or ["ROOT" if h == i else "a" for i, h in enumerate(heads)]
    edus = [(2 * i, 2 * i + 1) for i in range(len(heads))]
    return Tree(" ".join("x" * len(heads)), edus, heads, names, **others)


def noisy_pairs(seed, error):
    rng = random.Random(seed)
    chain = [0, *range(9)]
    guesses = [[0 if rng.random() < error else h for h in chain] for _ in range(80)]
    return [(make_tree(heads), make_tree(chain)) for heads in guesses]


def shares(pairs):
    return numpy.array([numpy.equal(a.heads, b.heads).mean() for a, b in pairs])


def test_errors_are_counted_by_place_length_and_relation():
    gold = make_tree(
        [0, 0, 0, 0, None], ["ROOT", "a", "b", "b", None], sentences=[0, 0, 1, 2, 2]
    )
    predicted = make_tree([0, 0, 0, 2, 3], ["ROOT", "a", "a", "b", "a"])
    assert diagnose(list_arcs([(predicted, gold)])) == {
        "by_place": {
            "root": {"arcs": 1, "uas": 1, "las": 1},
            "inside a sentence": {"arcs": 1, "uas": 1, "las": 1},
            "across sentences": {"arcs": 2, "uas": 0.5, "las": 0},
        },
        "by_length": {
            "1": {"arcs": 1, "uas": 1, "las": 1},
            "2": {"arcs": 1, "uas": 1, "las": 0},
            "3-5": {"arcs": 1, "uas": 0, "las": 0},
        },
        "confusion": {"ROOT": {"ROOT": 1}, "a": {"a": 1}, "b": {"a": 1}},
        "calibration": None,
        "relation_calibration": None,
        "confident": None,
    }


def test_relation_probabilities_are_judged_by_head_and_relation():
    names = ["ROOT", "causal-cause", "causal-cause", "condition", "joint", "contrast"]
    gold = make_tree([0] * 6, names)
    predicted = make_tree(
        [0, 0, 1, 0, 0, 0],
        ["ROOT", "causal-result", "causal-cause", "condition", "condition", "contrast"],
        relation_probabilities=[1.0, 0.5, 0.5, 0.5, 0.5, 0.25],
    )
    errors = diagnose(list_arcs([(predicted, gold)]))
    assert errors["confident"] == {
        "cause": {"arcs": 2, "precision": 0.5},
        "condition": {"arcs": 2, "precision": 0.5},
        "contrast": {"arcs": 0, "precision": None},
    }
    # One of the four arcs at 0.5 is right, and so is the one at 0.25.
    assert errors["relation_calibration"]["ece"] == pytest.approx((1 + 0.75) / 6)


def test_one_document_has_a_lead_but_no_interval():
    pairs = noisy_pairs(0, 0.4)[:1]
    assert bootstrap.intervals(pairs) == {}
    lead = bootstrap.compare(pairs, pairs)["disc_uas"]
    assert lead == {"lead": 0, "interval": None, "p": None}


def test_equal_texts_pair_up_by_their_ids():
    gold = [make_tree([0, 0], id="a"), make_tree([1, 1], id="b")]
    assert evaluation.match(gold[::-1], gold).gold_edus == [(t, t) for t in gold]


def test_calibration_error_agrees_with_scikit_learn():
    rng = numpy.random.default_rng(0)
    probabilities = numpy.append(rng.random(999), 1.0)
    right = rng.random(1000) < probabilities**2
    arcs = [
        ScoredArc(*[None] * 4, *pair) for pair in zip(right, probabilities, strict=True)
    ]
    found = measure_calibration(arcs)
    accuracies, means = calibration_curve(right, probabilities, n_bins=10)
    counts, _ = numpy.histogram(probabilities, 10, (0, 1))
    assert found["ece"] == pytest.approx(abs(accuracies - means) @ counts / 1000)
    half = found["coverage"][9]
    assert half["accuracy"] == right[probabilities >= half["threshold"]].mean()


def test_interval_agrees_with_scipy():
    pairs = noisy_pairs(0, 0.4)
    expected = stats.bootstrap([shares(pairs)], numpy.mean, method="percentile")
    found = bootstrap.intervals(pairs)["disc_uas"]
    assert found == pytest.approx(list(expected.confidence_interval), abs=0.006)


def test_paired_bootstrap_agrees_with_the_paired_t_test():
    ours, theirs = noisy_pairs(0, 0.35), noisy_pairs(1, 0.4)
    found = bootstrap.compare(ours, theirs)["disc_uas"]
    assert found["lead"] == pytest.approx((shares(ours) - shares(theirs)).mean())
    expected = stats.ttest_rel(shares(ours), shares(theirs)).pvalue
    assert found["p"] == pytest.approx(expected, abs=0.04)
    same = bootstrap.compare(ours, ours)["disc_uas"]
    assert same == {"lead": 0, "interval": [0, 0], "p": 1}


def test_other_edus_are_scored_as_from_raw_text_and_other_texts_are_refused():
    gold = make_tree([0, 0, 1], id="one")
    merged = Tree(gold.text, [(0, 1), (2, 5)], [0, 0], ["ROOT", "a"])
    scores = evaluation.evaluate(evaluation.match([merged], [gold]))
    assert "gold_edus" not in scores
    assert scores["raw_text"]["edu_f"] == pytest.approx(0.8)
    with pytest.raises(ValueError, match="one has no predicted one with the same text"):
        evaluation.match([make_tree([0])], [gold])


def test_calibration_tempers_a_parser_that_is_too_sure(tiny_pipeline, trees):
    nlp = spacy.load(tiny_pipeline)
    stars = [replace(tree, heads=[0] * len(tree)) for tree in trees]

    def surprise():
        parsed = list(parse_trees(stars, nlp))
        is_right = [head == 0 for tree in parsed for head in tree.heads]
        return log_loss(is_right, [p for tree in parsed for p in tree.probabilities])

    before = surprise()
    assert calibrate(nlp, nlp.get_pipe("discourse_parser"), stars)["temperature"] > 1
    assert surprise() < before


def test_odds_are_rescaled_and_a_certain_arc_stays_certain(tiny_pipeline, trees):
    nlp = spacy.load(tiny_pipeline)
    module = nlp.get_pipe("discourse_parser").module
    module.temperature = 20.0
    before = nlp(trees[0].text)._.disc_probs
    module.odds_power, module.odds_scale = 2.0, 3.0
    odds = [3 * (p / (1 - p)) ** 2 for p in before]
    expected = [value / (1 + value) for value in odds]
    assert nlp(trees[0].text)._.disc_probs == pytest.approx(expected, abs=1e-3)
    assert nlp("Rain")._.disc_probs == [1.0]


def test_the_fitted_odds_are_those_that_made_the_outcomes():
    rng, arcs = random.Random(0), []
    for _ in range(20_000):
        probability = rng.uniform(0.01, 0.99)
        odds = 2 * (probability / (1 - probability)) ** 0.5
        right = rng.random() < odds / (1 + odds)
        arcs.append(ScoredArc(None, None, None, None, right, probability))
    assert _fit_odds(arcs) == pytest.approx((0.5, 2), rel=0.1)
    assert _fit_odds(arcs[:100]) == (1, 1)
