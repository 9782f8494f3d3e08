"""The exact search: every pair that the two popcounts alone do not rule out."""

from collections.abc import Iterator

import numpy as np

from ..filters import Filters, Ints
from ..kernels import BATCH
from .passes import Goal, Pass

SLACK = 1e-9  # so that rounding never excludes a score equal to the threshold
_LEAST_GROUP = 512  # left rows that share a range; more repay a tile better, and fewer have tighter bounds


def popcount_bounds(counts: Ints, threshold: float) -> tuple[Ints, Ints]:
    """The least and the most bits that a filter can have, and still reach a Dice score with these."""
    ratio = threshold / (2 - threshold)
    most = np.floor(counts / ratio + SLACK) if ratio > SLACK else np.full(len(counts), np.inf)
    return np.ceil(counts * ratio - SLACK).astype(np.int64), most.clip(max=1 << 32).astype(np.int64)


def exact(left: Filters, right: Filters, goal: Goal) -> Iterator[Pass]:
    rows, order = np.argsort(left.counts, kind="stable"), np.argsort(right.counts, kind="stable")
    least, most = popcount_bounds(left.counts[rows], goal.threshold)
    group = int(np.clip(len(left) // 16, _LEAST_GROUP, BATCH))
    first = np.arange(len(left)) // group * group
    lows = np.searchsorted(right.counts[order], least[first])
    highs = np.searchsorted(right.counts[order], most[np.minimum(first + group, len(left)) - 1], "right")
    yield Pass(rows, lows, highs, order, 1, may_recur=False)
