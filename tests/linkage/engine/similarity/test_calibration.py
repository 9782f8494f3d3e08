"""Probabilities from scores alone, on invented scores whose truth is known."""

import numpy as np
import pytest

from linkage.engine.pairs import Candidates, Decided, Evidence
from linkage.engine.similarity.calibration import classify, reclassify

SIZE = 3000
SIZES = [SIZE, SIZE]


def scored(overlap, housemates=0):
    """Each row has three strangers, and the first rows a partner or else a housemate, in the same row of file two."""
    random = np.random.default_rng(0)
    rows = np.repeat(np.arange(SIZE), 3)
    paired = np.arange(overlap + housemates)
    others = np.append((rows + random.integers(1, SIZE, len(rows))) % SIZE, paired)
    scores = [random.gumbel(0.05, 0.05, len(rows)), random.beta(5, 2.5, overlap), random.normal(0.3, 0.06, housemates)]
    keys = np.append(rows, paired) << 32 | others + SIZE
    candidates = Candidates.of(keys, *plain(len(keys)), np.concatenate(scores).astype(np.float32))
    decoys = Evidence(*plain(6 * SIZE), scores=random.gumbel(0.05, 0.05, 6 * SIZE).astype(np.float32))
    return candidates, decoys, (candidates.first == candidates.second - SIZE) & (candidates.first < overlap)


def plain(pairs):
    return np.ones(pairs, np.uint8), np.empty((pairs, 0), np.int8)


def classified(candidates, decoys, decided=None):
    return classify(candidates, decoys, 2 * SIZE * (SIZE - 1), SIZES, decided or Decided.none())


@pytest.mark.parametrize("overlap", [0, 150, 1500, SIZE])
def test_the_probabilities_foretell_the_matches_and_the_errors_at_any_overlap(overlap):
    candidates, decoys, true = scored(overlap)
    probabilities = classified(candidates, decoys).probabilities
    errors = ((probabilities > 0.5) != true).sum()
    at_the_best_threshold = min(((candidates.scores > score) != true).sum() for score in np.linspace(0, 1, 101))
    assert errors <= 1.1 * at_the_best_threshold + 5
    assert probabilities.sum() == pytest.approx(overlap, abs=15 + 0.02 * overlap)
    assert errors / 2 - 5 < np.minimum(probabilities, 1 - probabilities).sum() < 2 * errors + 5


def test_a_heap_of_weak_pairs_that_no_decoy_explains_is_not_linked():
    candidates, decoys, true = scored(500, housemates=2000)
    linked = classified(candidates, decoys).probabilities > 0.5
    assert (linked & ~true).sum() < 100
    assert (linked & true).sum() > 400


def test_a_record_is_never_given_more_than_one_partner_in_all():
    candidates, decoys, _ = scored(SIZE)
    probabilities = classified(candidates, decoys).probabilities
    assert max(np.bincount(rows, probabilities).max() for rows in (candidates.first, candidates.second)) < 1.01


def test_a_decision_pins_its_pair_and_explains_its_rivals_away():
    candidates, decoys, true = scored(1500)
    wrong, right = np.flatnonzero(~true & (candidates.first == 0))[0], np.flatnonzero(true)[[0, 1]]
    chosen = candidates.take(np.array([wrong, right[1]]))
    before = classified(candidates, decoys).probabilities
    after = classified(candidates, decoys, Decided(chosen.first, chosen.second, np.array([True, False]))).probabilities
    assert before[[wrong, *right]].round().tolist() == [0, 1, 1]
    assert after[[wrong, *right]].round(3).tolist() == [1, 0, 0]


def test_what_was_learnt_gives_the_same_probabilities_again():
    candidates, decoys, _ = scored(1000, housemates=1000)
    found = classified(candidates, decoys)
    assert np.array_equal(reclassify(candidates, SIZES, found.learnt, Decided.none()), found.probabilities)
