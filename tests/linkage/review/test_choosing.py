"""The parts that need no site: levels, implications, the ranking and the sample."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as limits
from hypothesis import strategies as st

from benchmarks import review as benchmark
from benchmarks.sets import DataSet
from encoding.encoder.fields import Part
from encoding.encoder.records import Column
from encoding.encoder.salted.filters import FILTERS
from linkage.engine.linking import Linkage, group
from linkage.engine.measures import Repeated
from linkage.engine.pairs import Candidates, Decided, Evidence
from linkage.review import evidence, ranking, sampling
from linkage.review.consistency import Persons
from linkage.synthetic import write_set


def linkage_of(sizes, pairs, decided=None):
    """`pairs` gives each two rows' probability."""
    ends, chances = map(np.array, zip(*sorted(pairs.items()), strict=True))
    found = Candidates(np.ones(len(ends), np.uint8), np.zeros((len(ends), 0), np.int8), ends[:, 0] << 32 | ends[:, 1])
    decided = decided or Decided.none()
    persons = group(found, chances, np.zeros(len(ends), bool), sizes, decided)
    return Linkage(sizes, [], found, found, chances, persons, decided)


def named(linkage, places):
    return [*zip(linkage.candidates.first[places].tolist(), linkage.candidates.second[places].tolist(), strict=True)]


def queue_of(sizes, pairs, records=None, decided=None):
    linkage = linkage_of(sizes, pairs, decided)
    files = [Repeated(np.array(records or [1] * sum(sizes)))]
    return named(linkage, ranking.ranked(linkage, ranking.gains(linkage, files)))


def test_the_most_doubtful_pair_comes_first_and_sure_or_decided_ones_never():
    pairs = {(0, 5): 0.8, (1, 6): 0.45, (2, 7): 0.999, (3, 8): 0.001, (4, 9): 0.5}
    decided = Decided(np.array([4]), np.array([9]), np.array([True]))
    assert queue_of([5, 5], pairs, decided=decided) == [(1, 6), (0, 5)]


def test_a_pair_counts_for_all_the_records_that_hang_on_it():
    assert queue_of([2, 2], {(0, 2): 0.5, (1, 3): 0.9}, records=[1, 20, 1, 1]) == [(1, 3), (0, 2)]


def test_a_rival_that_nearly_ties_follows_at_once():
    pairs = {(0, 3): 0.55, (0, 4): 0.3, (1, 5): 0.4, (0, 6): 0.03, (2, 7): 0.1}
    assert queue_of([3, 5], pairs) == [(0, 4), (0, 3), (1, 5), (2, 7), (0, 6)]


def test_one_question_about_two_persons_is_asked_once_before_other_doubts():
    assert queue_of([2, 2, 2], {(0, 2): 0.9999, (0, 4): 0.45, (2, 4): 0.44, (1, 3): 0.1}) == [(0, 4), (1, 3), (2, 4)]


def test_a_pair_linked_against_its_own_evidence_is_queued():
    assert queue_of([1, 1, 1], {(0, 1): 0.9999, (1, 2): 0.9999, (0, 2): 0.01}) == [(0, 2)]


def test_the_weak_end_of_a_chain_is_queued_with_the_links_that_block_it():
    linkage = linkage_of([3, 2, 1], {(0, 3): 0.9999, (3, 5): 0.999, (1, 5): 0.7, (2, 4): 0.999})
    queue = ranking.ranked(linkage, ranking.gains(linkage, [Repeated(np.ones(6, int))]))
    assert (named(linkage, queue), named(linkage, ranking.neighbours(linkage, queue))) == ([(1, 5)], [(3, 5)])


def test_any_start_of_the_sample_covers_each_stratum_and_weighs_up_to_the_run():
    random, size = np.random.default_rng(1), 4000
    chances = random.beta(0.1, 0.1, size).clip(1e-6, 1 - 1e-6)
    linkage = linkage_of([size, size], {(row, size + row): chance for row, chance in enumerate(chances)})
    wrong, estimates = random.random(size) < ranking.doubts(linkage), []
    for seed in range(30):
        strata, pairs, stratum = sampling.draw(linkage, seed)
        assert len(set(stratum[:6])) == len(strata) == 6
        assert len(set(pairs)) == sampling.MOST_DRAWS
        assert linkage.linked[pairs].tolist() == [strata[at]["linked"] for at in stratum]
        rates = np.bincount(stratum[:200], wrong[pairs[:200]]) / np.bincount(stratum[:200])
        estimates.append(rates @ [band["pairs"] for band in strata])
    assert sum(band["pairs"] for band in strata) == size
    assert np.mean(estimates) == pytest.approx(wrong.sum(), rel=0.1)


RECORDS = [("a", 1), ("a", 2), ("b", 1), ("b", 2), ("c", 1)]
WORLDS = [
    dict(zip(RECORDS, persons, strict=True))
    for persons in product(range(5), repeat=5)
    if persons[0] != persons[1] and persons[2] != persons[3] and persons[0] == 0
]
ACROSS = [(first, second) for first, second in product(RECORDS, RECORDS) if first[0] < second[0]]


@limits(max_examples=60)
@given(st.dictionaries(st.sampled_from(ACROSS), st.booleans()))
def test_implications_and_contradictions_agree_with_trying_every_grouping(decided):
    persons = Persons((*pair, same) for pair, same in decided.items())
    worlds = [each for each in WORLDS if all((each[a] == each[b]) == same for (a, b), same in decided.items())]
    assert any(persons.contradiction(*pair) for pair in decided) == (not worlds)
    for first, second in ACROSS if worlds else ():
        possible = {each[first] == each[second] for each in worlds}
        assert persons.implies(first, second) == (possible.pop() if len(possible) == 1 else None)


@pytest.mark.parametrize(
    ("part", "value", "slip", "other"),
    [
        (Part.SURNAME, "venning", "vening", "oakhart"),
        (Part.GIVEN_NAME, "linnea", "linnia", "tobiah"),
        (Part.PHONE, "7700900123", "7700900128", "1632964857"),
        (Part.BIRTH_YEAR, "1984", "1985", "1951"),
    ],
)
def test_under_most_keys_a_slip_is_similar_and_another_value_different(part, value, slip, other):
    (field,) = (each for each in FILTERS if each.name == part)
    column, seen = Column.of([value, value, slip, other]), Counter()
    for key in range(40):
        codes, words = field.words({part: column}, bytes([key]))
        distances = np.append(np.bitwise_count(words[codes[1:]] ^ words[codes[0]]).astype(np.int8), -1)[:, None]
        shown = evidence.shown(Evidence(np.ones(4, np.uint8), distances), [part])
        seen.update(level for level, pair in zip(evidence.Level, shown, strict=True) if pair["levels"] == [level])
    assert all(seen[level] >= 30 for level in evidence.Level), seen


def test_only_evidence_that_has_swung_against_a_decision_calls_it_into_question():
    same, similar, different = ({"columns": ["surname"], "levels": [each]} for each in ("same", "similar", "different"))
    moves = [(same, different), (same, similar), (different, same), (same, None), (None, None)]
    assert [evidence.turned_against(True, *move) for move in moves] == [True, False, False, True, False]
    assert [evidence.turned_against(False, *move) for move in moves] == [False, False, True, False, False]


def test_a_simulated_reviewer_removes_errors(tmp_path, capsys):
    write_set(tmp_path, rows=1000, overlap=0.8, noise=3)
    benchmark.curve(DataSet(tmp_path), seeds=1, shares=(0.1,))
    *_, at_once, in_rounds = capsys.readouterr().out.strip("|% \n").split("% | ")
    assert float(at_once.split()[-1]) == float(in_rounds) > 0
