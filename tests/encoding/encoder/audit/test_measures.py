"""The audit's parts, on values small enough to follow."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from encoding.encoder.audit import frequency
from encoding.encoder.audit.arrays import components, equal_pairs
from encoding.encoder.audit.guesses import Guesses
from encoding.encoder.audit.information import Information
from encoding.encoder.audit.salted.expected import Expected
from encoding.encoder.audit.salted.likelihood import Likelihood
from encoding.encoder.audit.salted.propagation import propagate
from encoding.encoder.progress import silent
from encoding.encoder.records import Column
from encoding.encoder.salted.atoms import sound

SURNAMES = Column.of(["smith", "smith", "smyth", "jones", "jones", "jonas", "lee", "lee"])


def test_a_sound_code_gives_away_the_information_that_it_does_not_merge():
    found = Information.of(SURNAMES.codes, SURNAMES.map(sound).codes)
    assert (found.entropy, found.gain, found.relative_gain) == pytest.approx((2.25, 1.5613, 0.6939), abs=1e-4)


def test_any_one_to_one_encoding_gains_everything_and_a_constant_field_nothing():
    assert Information.of(SURNAMES.codes, SURNAMES.map(str.upper).codes).relative_gain == pytest.approx(1)
    assert Information.of(np.ones(8, int), np.arange(8)).relative_gain == 0


@pytest.mark.parametrize(("counts", "aligned"), [([9, 5, 3], 3), ([9, 5, 5, 2], 1), ([4, 4], 0), ([3, 1], 1), ([], 0)])
def test_alignment_stops_at_a_tie_and_at_values_that_never_repeat(counts, aligned):
    assert frequency.untied(np.array(counts, int)) == aligned


def test_a_position_can_hold_only_tokens_that_no_value_with_a_zero_there_has():
    held = [{f"_{name}_"[at : at + 2] for at in range(4)} for name in ("ann", "bob", "dan")]
    names = sorted(set().union(*held))
    tokens = np.array([[name in each for name in names] for each in held])
    filters = np.array([[1, 1, 0, 1], [0, 1, 1, 0], [1, 0, 1, 0]], bool)
    possible = frequency.possible_tokens(filters, tokens)
    assert {*np.array(names)[possible[3]]} == {"_a", "nn"}
    assert frequency.survivors(filters, tokens, possible)[0].tolist() == [True, False, False]


def test_only_facts_that_fit_one_row_of_the_register_name_a_person():
    register = np.array([[1, 1, 2], [1, 2, 2]])
    guesses = Guesses.of_only_fits(np.array([[1, 1, 2, -1, 2], [2, -1, -1, -1, 1]]), register)
    assert dict(zip(guesses.persons, guesses.names, strict=True)) == {0: 1, 2: 2}


@given(st.lists(st.integers(0, 5), max_size=12))
def test_equal_words_pair_up_and_chain_into_their_groups(words):
    pairs = equal_pairs(np.array(words, np.uint64), len(words))
    wanted = [(a, b) for b in range(len(words)) for a in range(b) if words[a] == words[b]]
    assert sorted(map(tuple, pairs.T.tolist())) == sorted(wanted)
    assert components(len(words), pairs).tolist() == [words.index(word) for word in words]


def named(listed, seen):
    """Takes pairs, each with the one field in which it agrees. Many lone pairs teach the server its tables."""
    lone = [(100 + 2 * n, 101 + 2 * n, n % 3) for n in range(300)]
    listed, seen = np.array(listed + lone), np.array(seen + lone)
    usual = (np.arange(3)[:, None] != listed[:, 2]).astype(np.uint8) * 8
    expected = Expected(100_000, listed[:, :2].T, np.full(len(listed), 2, np.uint8), usual, usual)
    evidence = np.column_stack([(np.arange(3) != seen[:, 2:]) * 8, np.ones(len(seen))]).astype(np.uint8)
    likelihood = Likelihood(expected, evidence, np.arange(len(seen)) + len(listed) - len(seen), evidence[:0])
    guesses = propagate(seen[:, :2].T, expected, likelihood, silent)
    sure = guesses.chances > 0.9
    return dict(zip(guesses.persons[sure].tolist(), guesses.names[sure].tolist(), strict=True))


def test_a_chain_that_fits_the_register_once_is_named_though_each_pair_fits_a_hundred_times():
    chain = [(10, 11, 0), (11, 12, 1), (12, 13, 2)]
    assert named(chain, [(0, 1, 0), (1, 2, 1), (2, 3, 2)]) == {0: 10, 1: 11, 2: 12, 3: 13}


def test_a_chain_that_fits_the_register_twice_is_not_named():
    assert named([(20, 21, 0), (21, 22, 1), (10, 11, 0), (11, 12, 1)], [(0, 1, 0), (1, 2, 1)]) == {}
