"""Hamming LSH: each table keys the filters by a few of their bits, and compares those with the same key."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, log, log1p

import numpy as np

from ..filters import Filters, Ints, popcounts
from ..kernels import sampled_bits
from .passes import Goal, Pass

RECALL = 0.99
SEED = 0
_KEY_BITS = range(2, 25)
_ROW_COST = 300  # keying, sorting and fetching a row for one table takes as long as this many comparisons
_SAMPLE = 1 << 15
_FULLEST = 0.9  # pairs of fuller filters than this quantile fall a little short of the recall at the aim itself


@dataclass(frozen=True)
class Tuning:
    positions: Ints  # the bits that differ among the filters; keys are drawn from these, with replacement
    key_bits: int
    tables: int
    cost: float  # in comparisons


def tables_needed(distance: float, length: int, key_bits: int, recall: float) -> int:
    """For two filters at this Hamming distance to share a key in some table, with that probability."""
    chance = (1 - distance / length) ** key_bits
    return 1 if chance >= recall else ceil(log(1 - recall) / log1p(-chance))


def tune(left: Filters, right: Filters, goal: Goal, recall: float = RECALL) -> Tuning:
    """The cheapest length of key. Longer keys make smaller blocks, and need more tables."""
    ever = np.bitwise_or.reduce(left.words) | np.bitwise_or.reduce(right.words)
    always = np.bitwise_and.reduce(left.words) & np.bitwise_and.reduce(right.words)
    positions = np.flatnonzero(np.unpackbits((ever & ~always).view(np.uint8), bitorder="little"))
    distance = (1 - goal.aim) * sum(float(np.quantile(side.counts, _FULLEST)) for side in (left, right))
    tunings = [Tuning(positions, 0, 1, len(left) * len(right))]  # one block of everything
    if distance < len(positions):
        random = np.random.default_rng(SEED)
        a, b = (side.words[random.integers(len(side), size=_SAMPLE)] for side in (left, right))
        agreement = 1 - popcounts(a ^ b) / len(positions)
        for key_bits in _KEY_BITS:
            tables = tables_needed(distance, len(positions), key_bits, recall)
            comparisons = len(left) * len(right) * float(np.mean(agreement**key_bits))
            each = comparisons + _ROW_COST * (len(left) + len(right)) + 8 * 2**key_bits
            tunings.append(Tuning(positions, key_bits, tables, tables * each))
    return min(tunings, key=lambda tuning: tuning.cost)


def hamming_lsh(left: Filters, right: Filters, goal: Goal, recall: float = RECALL) -> Iterator[Pass]:
    """Finds about that share of the pairs that score the aim, and more of those above it."""
    return tables_of(left, right, tune(left, right, goal, recall))


def tables_of(left: Filters, right: Filters, tuning: Tuning) -> Iterator[Pass]:
    random = np.random.default_rng(SEED)
    for _ in range(tuning.tables):
        positions = random.choice(tuning.positions, tuning.key_bits)
        (keys, rows), (stored, order) = (_by_key(side, positions) for side in (left, right))
        ends = np.concatenate([[0], np.cumsum(np.bincount(stored, minlength=1 << tuning.key_bits))])
        yield Pass(rows, ends[keys], ends[keys + 1], order, 1 / tuning.tables, may_recur=True)


def _by_key(filters: Filters, positions: Ints) -> tuple[Ints, Ints]:
    # Sorting plain words is several times as fast as an argsort.
    words = sampled_bits(filters.words, positions) << 32 | np.arange(len(filters))
    words.sort()
    return words >> 32, words & 0xFFFFFFFF
