"""Worked examples of the usual measures."""

from itertools import combinations

import numpy as np
import pytest

from linkage.engine.cohesion import correlation_penalty, davies_bouldin
from linkage.engine.measures import blocking_measures, measure
from linkage.engine.model import Scorer
from linkage.engine.patterns import GAP, TAG_EDGES

SIMILAR = {"ab": 0.9, "ac": 0.8, "bc": 0.7, "de": 0.9, "cd": 0.4}


def test_blocking_is_measured_by_what_it_skips_and_what_it_keeps():
    expected = {"reduction_ratio": 0.98, "pairs_completeness": 0.9, "pairs_quality": 0.18}
    assert blocking_measures(20_000, 400, 80, 72) == pytest.approx(expected)


def test_precision_and_recall_count_pairs():
    together, apart = np.arange(180) // 2, np.arange(180) + 1000
    persons, truth = np.append(together[:140], apart[140:]), np.where(together // 10 == 6, apart, together)
    expected = {"precision": 0.857, "recall": 0.75, "f1": 0.8, "false_links": 10, "missed_links": 20}
    assert measure(persons, truth) == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize(
    ("clusters", "penalty", "index"),
    [([0, 0, 0, 3, 3], 1.6, 0.3643), ([0, 0, 2, 3, 3], 2.6, 0.3699), ([0, 0, 2, 2, 2], 3.6, 0.9401)],
)
def test_a_clustering_is_judged_by_its_pairs(clusters, penalty, index):
    similarities = np.array([SIMILAR.get(a + b, 0.1) for a, b in combinations("abcde", 2)])
    graph = np.array(clusters), *np.triu_indices(5, 1), similarities
    assert (correlation_penalty(*graph), davies_bouldin(*graph)) == pytest.approx((penalty, index), abs=5e-5)


def test_a_pair_that_was_never_compared_counts_as_wholly_unlike():
    clusters, (first, second) = np.array([0, 0, 0, 3, 3, 5]), np.triu_indices(6, 1)
    similarities = np.random.default_rng(0).random(15) * (second - first == 1)
    some = similarities > 0
    for judge in (correlation_penalty, davies_bouldin):
        whole = judge(clusters, first, second, similarities)
        assert judge(clusters, first[some], second[some], similarities[some]) == pytest.approx(whole)
    assert davies_bouldin(np.zeros(6, np.int64), first, second, similarities) is None


def test_with_one_kind_of_match_and_of_stranger_the_model_is_fellegi_and_sunters():
    m, u = np.array([[0.9, 0.95, 0.8], [0.01, 0.1, 0.05]])
    ratios = np.where(np.arange(GAP) == 0, (m / u)[:, None], ((1 - m) / (1 - u))[:, None])
    same = np.array([1, 1, 0, 0, 0, 0, 0.0])[:, None, None] * np.ones((3, 1))
    shares = np.log([0.02, 1e-30, 0.98, *[1e-30] * 4])
    scorer = Scorer(ratios, same, np.zeros((5, len(TAG_EDGES))), shares, np.zeros(5), np.zeros(3))
    assert scorer.weights.T.ravel() == pytest.approx([6.492, 3.248, 4, -3.307, -4.170, -2.248], abs=5e-4)
    odds = np.exp(scorer.log_odds(np.array([[0, 0, 1, 0]], np.uint8)))[0]
    assert (np.log2(odds * 0.98 / 0.02), odds / (1 + odds)) == pytest.approx((7.492, 0.786), abs=5e-4)
