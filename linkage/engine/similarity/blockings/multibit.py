"""Multibit trees: an exact search that skips each group of filters whose shared bits already rule a query out."""

from collections.abc import Iterator

import numpy as np

from ..filters import Filters, Ints, Words, popcounts, spaced
from .bounds import SLACK
from .passes import Goal, Pass

LEAF = 128  # one tile; comparing it costs less than testing two more nodes
_SAMPLE = 256


def most_common(queries: Words, members: Words) -> Ints:
    """The most bits that each query can share with any of the members, which have one popcount."""
    ones, zeros = np.bitwise_and.reduce(members), ~np.bitwise_or.reduce(members)
    return np.asarray(np.minimum(popcounts(queries & ~zeros), popcounts(members[0]) - popcounts(~queries & ones)))


def multibit_trees(left: Filters, right: Filters, goal: Goal, leaf: int = LEAF) -> Iterator[Pass]:
    """One tree a popcount. All the queries go down it together, so it is split only as far as some query reaches."""
    order, everyone = np.argsort(right.counts, kind="stable"), np.arange(len(left))
    nodes = [(members, everyone) for members in np.split(order, np.flatnonzero(np.diff(right.counts[order])) + 1)]
    while nodes:
        members, rows = nodes.pop()
        needed = goal.threshold * (left.counts[rows] + right.counts[members[0]]) - SLACK
        rows = rows[2 * most_common(left.words[rows], right.words[members]) >= needed]
        if len(rows) and len(members) > leaf:
            shares = right.bits(members[spaced(len(members), _SAMPLE)]).mean(axis=0)
            word, bit = divmod(int(np.abs(shares - 0.5).argmin()), 64)
            is_set = right.words[members, word] >> np.uint64(bit) & np.uint64(1) == 1
            if is_set.any() and not is_set.all():
                nodes += [(members[is_set], rows), (members[~is_set], rows)]
                continue
        lows, highs = np.zeros_like(rows), np.full_like(rows, len(members))
        yield Pass(rows, lows, highs, members, len(members) / len(right), may_recur=False)
