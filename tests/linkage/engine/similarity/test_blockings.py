"""What each blocking compares, and what all of them promise."""

from functools import partial
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.engine.similarity import blockings, kernels
from linkage.engine.similarity.blockings import BLOCKINGS, Goal, by_size
from linkage.engine.similarity.blockings.bounds import popcount_bounds
from linkage.engine.similarity.blockings.canopy import canopies
from linkage.engine.similarity.blockings.keys import uploaded_keys
from linkage.engine.similarity.blockings.lsh import hamming_lsh, tables_needed
from linkage.engine.similarity.blockings.multibit import most_common, multibit_trees
from linkage.engine.similarity.blockings.neighbourhood import sorted_neighbourhood
from linkage.engine.similarity.filters import Filters, Keys
from linkage.engine.similarity.search import Pairs, TooManyPairsError, search
from tests.linkage.engine.similarity.reference import filters, listed, plain_search, relatives


def keyed(lists):
    rows = np.repeat(np.arange(len(lists)), [len(keys) for keys in lists])
    return Keys(rows, np.array([key for keys in lists for key in keys], np.uint64))


def noisy_copies(size, flipped, keys=None):
    """Random filters of 512 bits, and each again with that share of its bits flipped."""
    random = np.random.default_rng(0)
    table = random.integers(256, size=(size, 64), dtype=np.uint8)
    flips = np.packbits(random.integers(200, size=(size, 512), dtype=np.uint8) < 200 * flipped, axis=1)
    return Filters.of(table, keys), Filters.of(table ^ flips, keys)


def watched(left, right, threshold, blocking):
    """The pairs, and every report of progress."""
    reports = []
    pairs = Pairs.join(search(left, right, threshold, blocking=blocking, progress=lambda *each: reports.append(each)))
    return pairs, reports


def test_popcount_bounds_are_exact():
    assert [each.tolist() for each in popcount_bounds(np.array([100]), 0.8)] == [[67], [150]]


def test_popcount_bounds_spare_comparisons():
    light, heavy = filters([3] * 600), filters([3] * 10 + [2**60 - 1] * 990)
    pairs, reports = watched(light, heavy, 0.8, BLOCKINGS["exact"])
    assert len(pairs) == reports[-1][1] == 6000


def test_a_multibit_node_bounds_the_common_bits():
    assert most_common(filters([0b11110000]).words, filters([0b10011100, 0b10001110]).words).tolist() == [2]


def test_deep_multibit_trees_prune_and_lose_nothing():
    left, right = relatives(Random(2), 24, 30, 400)
    pairs, reports = watched(filters(left), filters(right), 0.85, partial(multibit_trees, leaf=2))
    assert listed([pairs]) == plain_search(left, right, 0.85) != []
    assert reports[-1][1] < watched(filters(left), filters(right), 0.85, multibit_trees)[1][-1][1] < 30 * 400


def test_lsh_takes_the_fewest_tables_that_reach_the_recall():
    assert [tables_needed(100, 1000, 20, recall) for recall in (0.979, 0.99)] == [30, 36]


@pytest.mark.parametrize(("recall", "at_most"), [(0.6, 0.9), (0.99, 1)])
def test_lsh_reaches_its_target_recall_with_few_comparisons(recall, at_most):
    left, right = noisy_copies(20_000, 0.12)
    exact = np.sum(2 * np.bitwise_count(left.words & right.words).sum(1) / (left.counts + right.counts) >= 0.87)
    pairs, reports = watched(left, right, 0.87, partial(hamming_lsh, recall=recall))
    assert recall <= len(pairs) / exact <= at_most
    assert reports[-1][1] < 20_000**2 / 4


def test_the_engine_blocks_only_large_files_and_only_where_it_pays(monkeypatch):
    def is_exact(files, threshold):
        return not next(by_size(*files, Goal(threshold, threshold))).may_recur

    files = noisy_copies(20_000, 0.1)
    assert is_exact(files, 0.95)
    monkeypatch.setattr(blockings, "ALWAYS_EXACT", 10**6)
    assert not is_exact(files, 0.95)
    assert is_exact(files, 0.5)


def test_sorted_neighbourhood_pairs_the_records_within_a_window():
    # Equal filters sort as the five left rows and then the five right ones.
    same = filters([1] * 5)
    found = search(same, same, 0, blocking=partial(sorted_neighbourhood, window=3, sorts=1))
    assert listed(found) == [(3, 0, 1), (4, 0, 1), (4, 1, 1)]


def test_canopies_overlap_and_tight_members_leave_the_pool():
    similarity = np.full((5, 5), 0.1)
    for (a, b), score in {(0, 1): 0.9, (0, 2): 0.8, (1, 2): 0.7, (3, 4): 0.9, (2, 3): 0.4}.items():
        similarity[a, b] = similarity[b, a] = score
    found = canopies(5, lambda centre, pool: similarity[centre, pool], loose=0.3, tight=0.85)
    assert [group.tolist() for group in found] == [[0, 1, 2], [2, 3], [3, 4]]


@given(
    *[st.lists(st.lists(st.sampled_from([0, 1, 2, 3, 2**64 - 1]), max_size=4), max_size=12)] * 2,
    st.sampled_from([None, 2]),
)
def test_a_pair_is_given_once_if_it_shares_any_keys(ours, theirs, k):
    left, right = (filters([1] * len(lists), keys=keyed(lists)) for lists in (ours, theirs))
    sharing = [[other for other, others in enumerate(theirs) if {*keys} & {*others}] for keys in ours]
    expected = [(row, other, 1) for row, others in enumerate(sharing) for other in others[:k]]
    assert listed(search(left, right, 0.5, k=k, blocking=uploaded_keys)) == expected


def test_the_limit_counts_a_pair_once_however_many_blocks_hold_it():
    both = filters([1] * 10, keys=keyed([[1, 2, 3]] * 10))
    assert len(listed(search(both, both, 1, blocking=uploaded_keys, limit=100))) == 100
    with pytest.raises(TooManyPairsError):
        listed(search(both, both, 1, blocking=uploaded_keys, limit=99))


def test_tiny_blocks_go_together_and_a_huge_one_is_split(monkeypatch):
    calls, scan = [], kernels.scan
    monkeypatch.setattr(kernels, "scan", lambda *arguments: calls.append(1) or scan(*arguments))
    keys = np.concatenate([np.arange(1, 100_001), np.zeros(6000)]).astype(np.uint64)
    pairs, reports = watched(*noisy_copies(106_000, 0.02, Keys(np.arange(106_000), keys)), 0.9, uploaded_keys)
    total = 100_000 + 6000**2
    assert len(pairs) == 106_000
    assert 4 < len(calls) < 20
    assert reports[-1] == (1, total)
    assert all(share == pytest.approx(made / total) for share, made in reports)


@pytest.mark.parametrize("name", BLOCKINGS)
def test_every_blocking_finds_close_copies_once_with_steady_progress(name):
    left, right = noisy_copies(600, 0.01, keyed([[row // 3, 1000 + row // 5] for row in range(600)]))
    pairs, reports = watched(left, right, 0.9, BLOCKINGS[name])
    assert listed([pairs]) == listed(search(left, right, 0.9, blocking=BLOCKINGS[name]))
    assert (pairs.left == pairs.right).all() and len(pairs) >= 590
    assert reports == sorted(reports) and reports[-1][0] == 1


@pytest.mark.parametrize("name", BLOCKINGS)
@pytest.mark.parametrize("number", [0, 5])
def test_every_blocking_copes_with_one_filter_repeated(name, number):
    same = filters([number] * 3, keys=keyed([[1]] * 3))
    assert len(listed(search(same, same, 0.5, blocking=BLOCKINGS[name]))) == (9 if number else 0)
