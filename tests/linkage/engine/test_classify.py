import numpy as np
import pytest

from encoding.encoder.merging import merge
from linkage.engine.classify import classify, reclassify
from linkage.engine.pairs import Candidates, Decided, Evidence
from tests.linkage.report.runs import messy, reviewed


def surprise(probabilities, is_match):
    return -np.log(np.where(is_match, probabilities, 1 - probabilities)).sum()


def test_some_components_alone_score_as_they_did_in_the_whole_run():
    linkage, _ = messy()
    pairs = linkage.candidates
    components = merge(sum(linkage.sizes), pairs.first, pairs.second, np.ones(len(pairs)))
    some = np.flatnonzero(components[pairs.first] % 7 == 0)
    again = reclassify(pairs.take(some), linkage.sizes, linkage.fields, linkage.learnt)
    assert again == pytest.approx(linkage.probabilities[some], abs=2e-9)


def test_a_confirmed_pair_is_certain_and_explains_its_rival_away():
    linkage, _ = messy()
    alike = np.zeros((2, len(linkage.fields)), np.int8)
    rivals = Candidates(np.array([20, 20], np.uint8), alike, np.array([4000, 4001], np.int64))
    decided = Decided(np.array([0, 5]), np.array([4001, 4005]), np.array([True, False]))  # the second is no candidate
    scoring = rivals, linkage.sizes, linkage.fields, linkage.learnt
    assert reclassify(*scoring) == pytest.approx([0.5, 0.5], abs=0.01)
    assert reclassify(*scoring, decided) == pytest.approx([0, 1], abs=0.01)


def test_decisions_chosen_by_doubt_leave_the_other_pairs_no_worse_off():
    linkage, truth = messy()
    is_match = truth[linkage.candidates.first] == truth[linkage.candidates.second]
    chosen, rest = np.split(np.argsort(np.abs(linkage.probabilities - 0.5)), [100])
    before, after = (each.probabilities[rest] for each in (linkage, reviewed(linkage, truth, chosen)))
    assert surprise(after, is_match[rest]) <= 1.02 * surprise(before, is_match[rest])


def test_decisions_teach_what_the_decoys_cannot():
    """Here reviewers find that nobody ever moves: whoever differs in the whole address is somebody else."""
    linkage, _ = messy()
    pairs = linkage.candidates
    address = pairs.distances[:, [linkage.fields.index(name) for name in ("house_number", "road", "postcode")]]
    moved = np.flatnonzero((address > 0).all(axis=1) & (linkage.probabilities > 0.5))
    told, untold = moved[::2], moved[1::2]
    decided = Decided(pairs.first[told], pairs.second[told], np.zeros(len(told), np.bool_))
    after = classify(pairs, linkage.decoys, linkage.sizes, linkage.fields, decided).probabilities
    assert after[untold].mean() < linkage.probabilities[untold].mean() - 0.2


def test_where_nobody_shares_a_home_matches_with_a_replaced_birth_date_are_not_taken_for_relatives():
    random, rows = np.random.default_rng(0), np.arange(3000)
    unrelated = {"given_name": 22, "surname": 22, "birthday": 4, "birth_year": 6}
    unrelated |= dict.fromkeys(("house_number", "road", "town", "postcode"), 8)

    def distances(pairs, shares):
        differs = (random.random((pairs, 7)) < shares)[:, [0, 1, 2, 2, 3, 4, 5, 6]]
        return (differs * [*unrelated.values()]).astype(np.int8)

    matches = distances(3000, [0.15, 0.1, 0.08, 0.15, 0.08, 0.08, 0.08])
    strangers = distances(3000, [0.7, 0.7, 0.95, 0.7, 0.9, 0.9, 0.9])
    strangers = strangers[(strangers == 0).sum(axis=1) == 2][:300]
    candidates = Candidates(np.full(3000, 8, np.uint8), matches, rows << 32 | rows + 4000)
    decoys = Evidence(np.ones(len(strangers), np.uint8), strangers)
    probabilities = classify(candidates, decoys, [4000, 4000], [*unrelated]).probabilities
    assert np.count_nonzero(probabilities < 0.5) < 15
