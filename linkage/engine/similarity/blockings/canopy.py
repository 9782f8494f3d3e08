"""Canopies: overlapping groups around a few centres. Two records are compared if some canopy holds both."""

from collections.abc import Callable, Iterator

import numpy as np

from ..filters import Filters, Floats, Ints, Keys, popcounts
from .keys import sharing_a_key
from .passes import Goal, Pass

LOOSE, TIGHT = 0.9, 0.99  # quantiles of the scores of random pairs, since each hardening has a scale of its own
SEED = 0
_SAMPLE = 1 << 15


def canopies(size: int, similarity: Callable[[int, Ints], Floats], loose: float, tight: float) -> Iterator[Ints]:
    """The pool's first record is the next centre. Those loosely like it join, and those tightly like it leave."""
    pool = np.arange(size)
    while len(pool):
        scores = similarity(int(pool[0]), pool)
        scores[0] = np.inf
        yield pool[scores >= loose]
        pool = pool[scores < tight]


def canopy(left: Filters, right: Filters, goal: Goal) -> Iterator[Pass]:
    words, counts = np.concatenate([left.words, right.words]), np.concatenate([left.counts, right.counts])

    def dice(some: Ints | int, others: Ints) -> Floats:
        return 2 * popcounts(words[some] & words[others]) / np.maximum(counts[some] + counts[others], 1)

    loose, tight = np.quantile(
        dice(*np.random.default_rng(SEED).integers(len(words), size=(2, _SAMPLE))), [LOOSE, TIGHT]
    )
    groups = list(canopies(len(words), dice, loose, tight))
    rows = np.concatenate(groups)
    names = np.repeat(np.arange(len(groups), dtype=np.uint64), [len(group) for group in groups])
    ours = rows < len(left)
    return sharing_a_key(Keys(rows[ours], names[ours]), Keys(rows[~ours] - len(left), names[~ours]))
