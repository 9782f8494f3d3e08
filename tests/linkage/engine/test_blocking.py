from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.engine import LinkageError, blocking
from linkage.engine.blocking import compare_shard
from linkage.engine.pairs import Candidates

SLOTS = 3
# Spread over all blocks, and some alike in their high bits, which are the ones that get indexed.
TAGS = [(high << 60) + low for high in (0, 5, 10, 15) for low in (0, 1, 2**38, 2**60 - 1)]


def file_of(tags):
    rows = np.zeros(len(tags) // SLOTS, [("tags", "<u8", SLOTS), ("clks", "<u8", (SLOTS, 1))])
    rows["tags"] = np.array(tags[: len(rows) * SLOTS], np.uint64).reshape(-1, SLOTS)
    rows["clks"] = rows["tags"][:, :1, None] % np.uint64(251)
    return rows


def measure(differences):
    return np.bitwise_count(differences).view(np.int8)


@given(st.lists(st.lists(st.sampled_from(TAGS), unique=True).map(file_of), min_size=2, max_size=5), st.integers(1, 5))
def test_each_pair_that_shares_a_tag_is_found_once_in_any_number_of_shards(files, shards):
    expected = [
        (a, b, shared, int(first["clks"][0, 0] ^ second["clks"][0, 0]).bit_count())
        for (a, first), (b, second) in combinations(enumerate(np.concatenate(files)), 2)
        if (shared := len(np.intersect1d(first["tags"], second["tags"])))
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocking, "PART_ROWS", 2)
        patch.setattr(blocking, "BLOCK_ENTRIES", 7 * shards)
        found = Candidates.merge([compare_shard(files, measure, shard, shards) for shard in range(shards)])
    assert [*zip(found.first, found.second, found.tags, found.distances[:, 0], strict=True)] == expected


@pytest.mark.parametrize("records", [6, 50_000])
def test_an_upload_that_repeats_a_tag_is_stopped_before_it_floods_the_server(records):
    flood = file_of([tag for record in range(records) for tag in (7, 100 + 2 * record, 101 + 2 * record)])
    with pytest.raises(LinkageError, match="same tag twice"):
        compare_shard([flood, file_of([7, 8, 9])], measure)
    with pytest.raises(LinkageError, match="same tag twice"):
        blocking.look_up(file_of([7, 8, 9])["tags"], [(0, *blocking.index_parts([flood["tags"]], records, SLOTS))])


@given(st.integers(0, 2**32), st.sampled_from([1, 40, 3000]), st.sampled_from([64, 50]))
def test_a_few_rows_meet_in_the_index_whom_a_whole_comparison_finds(seed, rows, spread):
    random = np.random.default_rng(seed)
    old = file_of(random.integers(0, 2**spread, rows * SLOTS, np.uint64))
    new = file_of(
        random.permutation(np.append(old["tags"].reshape(-1)[:30], np.array([5, 2**63, 2**64 - 1], np.uint64)))
    )
    pieces = np.array_split(old["tags"], min(rows, 7))
    own, met = blocking.look_up(new["tags"], [(0, *blocking.index_parts(pieces, rows, SLOTS))])
    found, expected = blocking.compare_entries(new, old, own, met, measure), compare_shard([new, old], measure)
    assert len(found) > 0
    assert all(np.array_equal(found.columns[name], column) for name, column in expected.columns.items())


def test_more_rows_than_the_limit_are_refused():
    with pytest.raises(LinkageError, match="at most 134,217,728"):
        blocking.block_count([10**8, 10**8], SLOTS)
