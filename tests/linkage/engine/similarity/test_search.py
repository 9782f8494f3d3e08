"""The exact search gives just what plain arithmetic gives, and what anonlink gives."""

import json
import multiprocessing
import os
import subprocess
import sys
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkage.engine import LinkageError
from linkage.engine.similarity import search as module
from linkage.engine.similarity.blockings import BLOCKINGS
from linkage.engine.similarity.filters import Filters
from linkage.engine.similarity.greedy import greedy_groups, ranked_pairs
from linkage.engine.similarity.search import TooManyPairsError, search
from tests import peers
from tests.linkage.engine.similarity.reference import filters, listed, plain_search, relatives


@settings(max_examples=120)
@given(
    seed=st.integers(0),
    bits=st.sampled_from([1, 8, 60, 64, 500, 512, 513, 1024, 2100]),
    sizes=st.tuples(st.sampled_from([0, 1, 3, 4, 25]), st.sampled_from([0, 1, 31, 33, 128, 129, 300])),
    threshold=st.sampled_from([0, 0.5, 2 / 3, 0.75, 0.8, 1]) | st.floats(0, 1),
    k=st.sampled_from([None, 1, 3, 500]),
    measure=st.sampled_from(["dice", "jaccard"]),
    blocking=st.sampled_from(["exact", "multibit"]),
)
def test_lossless_searches_equal_brute_force(seed, bits, sizes, threshold, k, measure, blocking):
    left, right = relatives(Random(seed), bits, *sizes)
    found = search(
        filters(left, bits), filters(right, bits), threshold, k=k, measure=measure, blocking=BLOCKINGS[blocking]
    )
    assert listed(found) == plain_search(left, right, threshold, k, measure)


def test_pairs_scores_order_and_groups_equal_anonlinks():
    random, cases = Random(0), []
    for _ in range(150):
        bits = random.choice([8, 16, 72, 512, 1024])
        files = relatives(random, bits, *(random.randint(1, 20) for _ in range(random.randint(2, 5))))
        texts = [[number.to_bytes(bits // 8, "little").hex() for number in file] for file in files]
        cases.append(
            {"files": texts, "threshold": random.choice([0.5, 0.75, 1, random.random()]), "k": random.randint(1, 4)}
        )
    answers = peers.ask("solve_with_anonlink.py", cases)
    assert sum(len(group) > 2 for answer in answers for group in answer["groups"]) > 100
    for case, answer in zip(cases, answers, strict=True):
        files = [Filters.of(np.array([[*bytes.fromhex(text)] for text in file], np.uint8)) for file in case["files"]]
        threshold = case["threshold"]
        ranked = ranked_pairs(files, threshold)
        assert json.loads(json.dumps([[*ranked], greedy_groups(ranked)])) == [answer["pairs"], answer["groups"]]
        assert listed(search(*files[:2], threshold, k=case["k"])) == sorted(map(tuple, answer["best"]))
        above = [pair for pair in listed(search(*files[:2], threshold)) if pair[2] > threshold]
        assert above == sorted(tuple(pair) for pair in answer["native"] if pair[2] > threshold)


def test_a_score_equal_to_the_threshold_is_kept_at_the_edge_of_the_popcount_bounds():
    assert listed(search(filters([2**300 - 1], 512), filters([2**500 - 1], 512), 0.75)) == [(0, 0, 0.75)]


def test_a_group_needs_every_one_of_its_pairs():
    a, b, c = 0b111100, 0b011110, 0b001111  # a and c share only half
    files = [filters([number]) for number in (a, b, c)]
    assert greedy_groups(ranked_pairs(files, 0.75)) == [[(0, 0), (1, 0)]]
    assert greedy_groups(ranked_pairs(files, 0.5)) == [[(0, 0), (1, 0), (2, 0)]]


def test_many_pairs_come_in_bounded_pieces_and_none_is_lost(monkeypatch):
    monkeypatch.setattr(module, "PIECE_PAIRS", 1000)
    left, right = relatives(Random(1), 128, 150, 200)
    pieces = [*search(filters(left, 128), filters(right, 128), 0.1)]
    assert len(pieces) > 10 and max(map(len, pieces)) <= 1000
    assert listed(pieces) == plain_search(left, right, 0.1)


def test_a_threshold_that_would_flood_is_stopped_early_with_advice():
    left, right = (
        Filters.of(each) for each in np.random.default_rng(0).integers(256, size=(2, 50_000, 128), dtype="u1")
    )
    shares = [0]
    with pytest.raises(TooManyPairsError, match=r"more than 2,000,000 pairs.*Raise the threshold"):
        for _ in search(left, right, 0.1, limit=2_000_000, progress=lambda share, _: shares.append(share)):
            pass
    assert shares[-1] < 0.01


def test_the_limit_counts_all_files_together_and_may_be_reached():
    files = [filters([7] * 10)] * 3
    assert len(ranked_pairs(files, 1, limit=300)) == 300
    with pytest.raises(TooManyPairsError, match="299"):
        ranked_pairs(files, 1, limit=299)
    with pytest.raises(TooManyPairsError):
        listed(search(*files[:2], 1, k=5, limit=49))


@pytest.mark.parametrize("wrong", [{"threshold": 1.1}, {"threshold": float("nan")}, {"k": 0}, {"measure": "cosine"}])
def test_impossible_settings_are_refused(wrong):
    with pytest.raises(LinkageError, match="Give a threshold"):
        listed(search(filters([1]), filters([1]), **{"threshold": 0.5} | wrong))


def test_filters_of_different_lengths_are_refused():
    with pytest.raises(LinkageError, match="differ in length"):
        listed(search(filters([1], 512), filters([1], 1024), 0.5))


def test_a_forked_worker_can_search_after_its_parent_has():
    def check():
        assert listed(search(filters([3]), filters([3]), 1)) == [(0, 0, 1)]

    check()
    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_processor_with_no_popcount_instruction_finds_the_same_pairs(tmp_path):
    script = """
from random import Random
from linkage.engine.similarity.search import search
from tests.linkage.engine.similarity.reference import *
left, right = relatives(Random(0), 1024, 40, 200)
assert listed(search(filters(left, 1024), filters(right, 1024), 0.6)) == plain_search(left, right, 0.6) != []
"""
    plain = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", script], env=os.environ | plain, check=True)


def test_the_site_and_the_matcher_load_without_numba():
    script = """
import sys, django
django.setup()
import pprl_site.urls, linkage.tasks, linkage.engine.similarity.matcher
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
