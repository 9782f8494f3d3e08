"""Sorted neighbourhood: sort both files together, and compare the records that end up close."""

from collections.abc import Iterator

import numpy as np

from ..filters import Filters, spaced
from ..kernels import sampled_bits
from .passes import Goal, Pass

WINDOW = 64
SORTS = 100
SEED = 0
_KEY_BITS = 48
_SAMPLE = 4096


def sorted_neighbourhood(
    left: Filters, right: Filters, goal: Goal, window: int = WINDOW, sorts: int = SORTS
) -> Iterator[Pass]:
    """Pairs the records fewer than `window` places apart. Each sort is by other bits, since any one may be in error."""
    random = np.random.default_rng(SEED)
    shares = right.bits(spaced(len(right), _SAMPLE)).mean(axis=0)
    spread = shares * (1 - shares) + 1e-9  # a bit that seldom differs sorts nothing
    for _ in range(sorts):
        positions = random.choice(len(spread), _KEY_BITS, p=spread / spread.sum())
        pooled = np.argsort(
            np.concatenate([sampled_bits(side.words, positions) for side in (left, right)]), stable=True
        )
        ours, theirs = np.flatnonzero(pooled < len(left)), np.flatnonzero(pooled >= len(left))
        lows, highs = np.searchsorted(theirs, ours - window, "right"), np.searchsorted(theirs, ours + window)
        yield Pass(pooled[ours], lows, highs, pooled[theirs] - len(left), 1 / sorts, may_recur=sorts > 1)
