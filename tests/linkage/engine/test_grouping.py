"""Rivals, verdicts and persons, from probabilities that are given."""

from itertools import combinations, product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.engine.linking import Linkage, Verdict, group
from linkage.engine.measures import measure
from linkage.engine.pairs import Candidates, Decided
from linkage.engine.rivals import Rivals

A1, A2, B1, B2, C1, C2 = range(6)
ACROSS = [(a, b) for a, b in combinations(range(8), 2) if a // 2 != b // 2]
graphs = st.dictionaries(st.sampled_from(ACROSS), st.sampled_from([0.03, 0.55, 0.6, 0.72, 0.9, 0.96]))


def grouped(scores, files=4, forbidden=()):
    pairs = sorted(scores)
    keys = np.array([a << 32 | b for a, b in pairs], np.int64)
    candidates = Candidates(np.ones(len(keys), np.uint8), np.zeros((len(keys), 0), np.int8), keys)
    probabilities = np.array([scores[pair] for pair in pairs])
    vetoes = np.array([pair in forbidden for pair in pairs], bool)
    persons = group(candidates, probabilities, vetoes, [2] * files, Decided.none())
    return Linkage([2] * files, [], candidates, candidates, probabilities, persons)


def links(scores, threshold=0.5, **options):
    """A higher threshold is the same as lower odds."""
    odds = {pair: score / (1 - score) * (1 - threshold) / threshold for pair, score in scores.items()}
    persons = grouped({pair: each / (1 + each) for pair, each in odds.items()}, **options).persons
    return {(a, b) for a, b in combinations(range(8), 2) if persons[a] == persons[b]}


def weighed(odds):
    first, second = np.array([*odds]).T
    values = np.array([*odds.values()], float)
    values *= Rivals(first, second).freedom(values)
    return dict(zip(odds, values / (1 + values), strict=True))


@given(st.permutations(range(1, 100)), st.sets(st.sampled_from(ACROSS)))
def test_persons_are_those_of_merging_the_best_groups_one_by_one_and_hold_one_record_a_file(percents, pairs):
    scores = {pair: (percent + 0.3) / 100 for pair, percent in zip(sorted(pairs), percents, strict=False)}

    def evidence(groups):
        between = [scores[pair] for ends in product(*groups) if (pair := tuple(sorted(ends))) in scores]
        apart = len({record // 2 for group in groups for record in group}) == sum(map(len, groups))
        return np.mean([max(np.log(p / (1 - p)), -2) for p in between]) if between and apart else -1

    groups = {frozenset([record]) for record in range(8)}
    while evidence(best := max(combinations(groups, 2), key=evidence)) > 0:
        groups = groups - set(best) | {best[0] | best[1]}
    expected = [min(group) for record in range(8) for group in groups if record in group]
    assert grouped(scores).persons.tolist() == expected


@given(graphs)
def test_between_two_files_raising_the_threshold_never_brings_in_a_pair(scores):
    scores = {pair: score for pair, score in scores.items() if max(pair) <= B2}
    assert links(scores, 0.91) <= links(scores, 0.8) <= links(scores, 0.7) <= links(scores, 0.5)


def test_one_good_pair_does_not_chain_two_people_whom_the_other_pairs_tell_apart():
    people = {(A1, B1): 0.999, (C1, 6): 0.999}
    assert links(people | {(B1, C1): 0.97, (A1, C1): 0.01, (A1, 6): 0.01, (B1, 6): 0.02}) == people.keys()


def test_a_forbidden_pair_is_not_linked_through_a_third_record_either():
    assert links({(A1, B1): 0.999, (B1, C1): 0.99, (A1, C1): 0.999}, forbidden=[(A1, C1)]) == {(A1, B1)}


@pytest.mark.parametrize("threshold", [0.6, 0.7, 0.8, 0.9])
@pytest.mark.parametrize(("weak", "strong"), [(A1, A2), (A2, A1)])
def test_the_stronger_pair_wins_whatever_the_row_order(threshold, weak, strong):
    assert links({(weak, B1): 0.72, (strong, B1): 0.96}, threshold) == {(strong, B1)}


def test_left_over_records_are_not_linked_and_the_loser_keeps_a_person_of_its_own():
    linkage = grouped({(A1, B1): 0.97, (A1, B2): 0.96, (A2, B1): 0.92, (A2, B2): 0.03}, files=2)
    assert linkage.persons.tolist() == [A1, A2, A1, B2]
    assert linkage.verdicts.tolist() == [Verdict.MATCH, Verdict.POSSIBLE, Verdict.POSSIBLE, Verdict.NON_MATCH]


def test_a_chain_back_into_one_file_loses_its_weakest_pair_to_review():
    scores = {(A1, B1): 0.99, (A2, C1): 0.95, (B1, C1): 0.98}
    assert links(scores) == {(A1, B1), (A1, C1), (B1, C1)}
    assert grouped(scores).verdicts.tolist() == [Verdict.MATCH, Verdict.POSSIBLE, Verdict.MATCH]


def test_tied_rivals_are_both_in_doubt_and_neither_is_linked():
    linkage = grouped(weighed({(A1, B1): 1e6, (A1, B2): 1e6}))
    assert linkage.verdicts.tolist() == [Verdict.POSSIBLE] * 2
    assert not linkage.linked.any()


@given(st.lists(st.floats(0.01, 1e6), min_size=5, max_size=5))
def test_weighing_rivals_is_exact_where_they_form_no_loop(values):
    odds = dict(zip([(0, 10), (0, 11), (1, 11), (1, 12), (2, 12)], values, strict=True))
    subsets = ([pair for pair, on in zip(odds, flags, strict=True) if on] for flags in product([0, 1], repeat=5))
    matchings = [pairs for pairs in subsets if len({end for pair in pairs for end in pair}) == 2 * len(pairs)]
    total = sum(prod(map(odds.get, pairs)) for pairs in matchings)
    exact = {pair: sum(prod(map(odds.get, pairs)) for pairs in matchings if pair in pairs) / total for pair in odds}
    assert weighed(odds) == pytest.approx(exact, abs=1e-6)


def test_measured_quality_counts_every_pair_inside_a_person():
    measured = measure(np.array([0, 0, 0, 1, 2]), np.array([0, 0, 1, 2, 2]))
    assert measured == {"precision": 0.333333, "recall": 0.5, "f1": 0.4, "false_links": 2, "missed_links": 1}
