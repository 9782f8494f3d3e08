"""Block keys that came with the filters: two records are compared if they share one."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ..filters import Filters, Keys
from .passes import Goal, Pass


def uploaded_keys(left: Filters, right: Filters, goal: Goal) -> Iterator[Pass]:
    return sharing_a_key(left.keys, right.keys)


def sharing_a_key(left: Keys, right: Keys) -> Iterator[Pass]:
    """The first pass takes each left row's first key, and so on, so the number of blocks costs nothing."""
    left, right = _distinct(left), _distinct(right)
    lows, highs = (np.searchsorted(right.values, left.values, side) for side in ("left", "right"))
    rows, lows, highs = (each[highs > lows] for each in (left.rows, lows, highs))
    # A row's largest block goes first. Then most of a large block's rows are in one pass, and share its tiles.
    by_row = np.lexsort((lows - highs, rows))
    turns = np.empty(len(rows), np.int64)
    turns[by_row] = np.arange(len(rows)) - np.searchsorted(rows[by_row], rows[by_row])
    by_turn, ends, total = np.argsort(turns, kind="stable"), np.cumsum(np.bincount(turns)), (highs - lows).sum()
    for begin, end in pairwise([0, *ends]):
        now = by_turn[begin:end]
        share = float((highs[now] - lows[now]).sum() / total)
        yield Pass(rows[now], lows[now], highs[now], right.rows, share, may_recur=len(ends) > 1)


def _distinct(keys: Keys) -> Keys:
    """In the order of the keys, and without a key that a row lists twice."""
    order = np.lexsort((keys.rows, keys.values))
    rows, values = keys.rows[order].astype(np.int64), keys.values[order]
    new = np.ones(len(rows), np.bool_)
    new[1:] = (rows[1:] != rows[:-1]) | (values[1:] != values[:-1])
    return Keys(rows[new], values[new])
