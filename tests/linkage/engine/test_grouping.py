"""Rivals, verdicts and persons, from probabilities that are given."""

from itertools import combinations, compress, product
from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder.merging import merge
from linkage.engine.clustering import components, refine
from linkage.engine.linking import Linkage, Verdict, group
from linkage.engine.measures import measure
from linkage.engine.pairs import Candidates, Decided
from linkage.engine.rivals import Rivals

A1, A2, B1, B2, C1, C2 = range(6)
ACROSS = [(a, b) for a, b in combinations(range(8), 2) if a // 2 != b // 2]
graphs = st.dictionaries(st.sampled_from(ACROSS), st.sampled_from([0.03, 0.55, 0.6, 0.72, 0.9, 0.96]))


def grouped(scores, files=4, forbidden=(), decisions=(), **options):
    pairs = sorted(scores)
    keys = np.array([a << 32 | b for a, b in pairs], np.int64)
    candidates = Candidates(np.ones(len(keys), np.uint8), np.zeros((len(keys), 0), np.int8), keys)
    probabilities = np.array([scores[pair] for pair in pairs])
    table = np.array(decisions, np.int64).reshape(-1, 3)
    decided = Decided(table[:, 0], table[:, 1], table[:, 2] > 0)
    vetoes = np.array([pair in forbidden for pair in pairs], bool)
    persons = group(candidates, probabilities, vetoes, [2] * files, decided, **options)
    return Linkage([2] * files, [], candidates, candidates, probabilities, persons, decided)


def links(scores, threshold=0.5, **options):
    persons = grouped(scores, doubtful=threshold, **options).persons
    return {(a, b) for a, b in combinations(range(8), 2) if persons[a] == persons[b]}


def weighed(odds):
    first, second = np.array([*odds]).T
    values = np.array([*odds.values()], float)
    values *= Rivals(first, second).freedom(values)
    return dict(zip(odds, values / (1 + values), strict=True))


@given(st.permutations(range(1, 100)), st.sets(st.sampled_from(ACROSS)))
def test_average_link_is_the_same_as_merging_the_best_groups_one_by_one(percents, pairs):
    scores = {pair: (percent + 0.3) / 100 for pair, percent in zip(sorted(pairs), percents, strict=False)}

    def evidence(groups):
        between = [scores[pair] for ends in product(*groups) if (pair := tuple(sorted(ends))) in scores]
        apart = len({record // 2 for group in groups for record in group}) == sum(map(len, groups))
        return np.mean([max(np.log(p / (1 - p)), -2) for p in between]) if between and apart else -1

    groups = {frozenset([record]) for record in range(8)}
    while evidence(best := max(combinations(groups, 2), key=evidence)) > 0:
        groups = groups - set(best) | {best[0] | best[1]}
    expected = [min(group) for record in range(8) for group in groups if record in group]
    first, second = np.array([*scores], np.int64).reshape(-1, 2).T
    odds = np.array([max(np.log(p / (1 - p)), -2) for p in scores.values()])
    assert merge(8, first, second, odds, np.uint64(1) << np.arange(8, dtype=np.uint64) // 2).tolist() == expected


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


# Five records, a to e, each from a file of its own.
SIMILAR = dict.fromkeys(combinations(range(5), 2), 0.1) | {
    (0, 1): 0.9,
    (0, 2): 0.8,
    (1, 2): 0.7,
    (3, 4): 0.9,
    (2, 3): 0.4,
}
ENDS, SIMILARITIES = np.array([*SIMILAR]).T, np.array([*SIMILAR.values()])


def penalty(groups):
    return np.where(groups[ENDS[0]] == groups[ENDS[1]], 1 - SIMILARITIES, SIMILARITIES).sum()


def test_average_link_stops_at_its_threshold():
    assert merge(5, *ENDS, SIMILARITIES - 0.7).tolist() == [0, 0, 0, 3, 3]
    assert merge(5, *ENDS, SIMILARITIES - 0.8).tolist() == [0, 0, 2, 3, 3]


@pytest.mark.parametrize(("start", "before"), [([0, 0, 2, 2, 2], 3.6), ([0, 0, 2, 3, 3], 2.6), ([0, 0, 0, 0, 4], 4.2)])
def test_correlation_clustering_repairs_an_earlier_mistake(start, before):
    assert penalty(np.array(start)) == pytest.approx(before)
    repaired = refine(np.array(start), *ENDS, SIMILARITIES - 0.5, np.uint64(1) << np.arange(5, dtype=np.uint64))
    assert (repaired.tolist(), penalty(repaired)) == ([0, 0, 0, 3, 3], pytest.approx(1.6))


@given(graphs)
def test_no_record_would_rather_be_alone_or_with_another_person(scores):
    persons = grouped(scores).persons

    def pull(record, person):
        pairs = [tuple(sorted((record, other))) for other in np.flatnonzero(persons == person)]
        return sum(max(np.log(scores[pair] / (1 - scores[pair])), -2) for pair in pairs if pair in scores)

    for record in range(8):
        open_to_it = {*persons} - {persons[record], persons[record ^ 1]}
        assert pull(record, persons[record]) >= max([0, *(pull(record, person) for person in open_to_it)]) - 1e-6
        assert persons[record] != persons[record ^ 1]


def test_decisions_overrule_the_scores_and_the_identifier():
    scores = {(A1, B1): 0.999, (A1, B2): 0.02, (A2, C2): 0.999}
    linkage = grouped(scores, forbidden=[(A1, B2)], decisions=[(A1, B2, True), (A2, C2, False), (B1, C1, True)])
    assert linkage.persons.tolist() == [A1, A2, B1, A1, B1, C2, 6, 7]
    assert linkage.verdicts[1:].tolist() == [Verdict.MATCH, Verdict.NON_MATCH]
    assert not linkage.contradicted.any()


def test_a_chain_of_decisions_back_into_one_file_loses_its_last():
    linkage = grouped({}, decisions=[(A1, B1, True), (B1, C1, True), (A2, C1, True)])
    assert linkage.persons.tolist()[:6] == [A1, A2, A1, B2, A1, C2]
    assert linkage.contradicted.tolist() == [False, False, True]


@given(graphs, st.lists(st.tuples(st.sampled_from(ACROSS), st.booleans()), max_size=8))
def test_records_decided_to_differ_stay_apart_and_a_link_gives_way_only_to_a_conflict(scores, decisions):
    linkage = grouped(scores, decisions=[(*pair, same) for pair, same in decisions])
    persons, apart = linkage.persons, [pair for pair, same in decisions if not same]
    assert (persons[::2] != persons[1::2]).all()
    assert all(persons[a] != persons[b] for a, b in apart)
    for (a, b), _ in compress(decisions, linkage.contradicted):
        joined = np.where(persons == persons[a], persons[b], persons)
        assert any(joined[x] == joined[y] for x, y in [*apart, *zip(range(0, 8, 2), range(1, 8, 2), strict=True)])


@pytest.mark.parametrize(("score", "were_one", "are_one"), [(0.45, 1, 1), (0.3, 1, 0), (0.55, 0, 0), (0.7, 0, 1)])
def test_a_pair_changes_sides_only_when_it_is_clear_of_the_threshold(score, were_one, are_one):
    earlier = np.array([A1, A2, A1 if were_one else B1, B2])
    assert grouped({(A1, B1): score}, files=2, earlier=earlier).linked.tolist() == [are_one]


@given(st.lists(st.tuples(st.integers(0, 24), st.integers(0, 24)), max_size=30))
def test_components_are_what_pairs_connect(pairs):
    expected = [*range(25)]
    for a, b in pairs:
        ends = expected[a], expected[b]
        expected = [min(ends) if root in ends else root for root in expected]
    assert components(25, *np.array(pairs, np.int64).reshape(-1, 2).T).tolist() == expected
