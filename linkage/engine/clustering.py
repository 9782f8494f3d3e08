"""Group records into persons, on all the evidence between groups, and never with two rows of one file in a person."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from encoding.encoder.merging import merge

from .errors import LinkageError
from .pairs import Decided

MOST_FILES = 64  # one bit each
_LEAST_GAIN = 1e-9

Numbers = NDArray[np.int64]


def cluster(
    first: Numbers, second: Numbers, evidence: NDArray[np.float64], sizes: Sequence[int], decided: Decided
) -> Numbers:
    """Each record's person, named by its lowest record. Evidence above 0 is for a pair; minus infinity forbids it."""
    if len(sizes) > MOST_FILES:
        raise LinkageError(f"A run can link at most {MOST_FILES} files.")
    files = np.repeat(np.uint64(1) << np.arange(len(sizes), dtype=np.uint64), sizes)
    units = None
    if len(decided):
        # Records that reviewers joined go as one from here on.
        units, apart = _bind(files, decided), decided.where(~decided.same)
        np.bitwise_or.at(files, units, files.copy())
        first, second = units[np.append(first, apart.first)], units[np.append(second, apart.second)]
        evidence = np.append(evidence, np.full(len(apart), -np.inf))
    groups = merge(len(files), first, second, evidence, files, None if units is None else np.arange(len(files)))
    if len(sizes) > 2:  # of two files' pairs, the best are taken first, and no single move can gain
        groups = refine(groups, first, second, evidence, files)
    return groups if units is None else groups[units]


def _bind(files: NDArray[np.uint64], decided: Decided) -> Numbers:
    """Joins the pairs that were decided to be the same, in their order.

    One is passed over if it would put two rows of a file, or two that were decided to differ, in one person.
    """
    rows = np.union1d(decided.first, decided.second).tolist()
    unit, members, bits = {row: row for row in rows}, {row: [row] for row in rows}, {r: int(files[r]) for r in rows}
    pairs = [*zip(decided.first.tolist(), decided.second.tolist(), decided.same.tolist(), strict=True)]
    apart = defaultdict(set)
    for a, b, same in pairs:
        if not same:
            apart[a].add(b)
            apart[b].add(a)
    for a, b, same in pairs:
        low, high = sorted((unit[a], unit[b]))
        if same and not bits[low] & bits[high] and all(apart[row].isdisjoint(members[high]) for row in members[low]):
            unit |= dict.fromkeys(members[high], low)
            members[low] += members[high]
            bits[low] |= bits[high]
    units = np.arange(len(files), dtype=np.int64)
    units[rows] = [*unit.values()]
    return units


def refine(
    groups: Numbers, first: Numbers, second: Numbers, evidence: NDArray[np.float64], files: NDArray[np.uint64]
) -> Numbers:
    """Correlation clustering: merges groups, splits records off and moves them, while the evidence within groups grows.

    This repairs what average link got wrong by merging early, before all the evidence was in one place.
    """
    size, across = len(groups), first != second
    first, second, evidence = first[across], second[across], evidence[across]
    rows, others, weights = np.append(first, second), np.append(second, first), np.tile(evidence, 2)
    while True:
        groups = merge(size, first, second, evidence, files, groups)
        inside = groups[rows] == groups[others]
        held = np.bincount(rows[inside], weights[inside], size)
        keys, places = np.unique(rows[~inside] << 32 | groups[others[~inside]], return_inverse=True)
        movers, targets = keys >> 32, keys & 0xFFFFFFFF
        group_files = np.zeros(size, np.uint64)
        np.bitwise_or.at(group_files, groups, files)
        gains = np.where(
            group_files[targets] & files[movers], -np.inf, np.bincount(places, weights[~inside], len(keys))
        )
        # A record may also leave for a group of its own, which gets a number that no other has.
        leavers = np.flatnonzero(held < 0)
        movers, targets = np.append(movers, leavers), np.append(targets, size + leavers)
        gains = np.append(gains, np.zeros(len(leavers))) - held[movers]
        ranked = np.flatnonzero(gains > _LEAST_GAIN)
        if not len(ranked):
            return groups
        ranked = ranked[np.argsort(-gains[ranked].round(9), kind="stable")]
        movers, targets, ranks = movers[ranked], targets[ranked], np.arange(len(ranked))
        # A move's gain holds only while both its groups stay as they are, so each group makes only its best.
        best = np.full(2 * size, len(ranks))
        np.minimum.at(best, groups[movers], ranks)
        np.minimum.at(best, targets, ranks)
        made = (best[groups[movers]] == ranks) & (best[targets] == ranks)
        groups[movers[made]] = targets[made]
        lowest = np.full(2 * size, size)
        np.minimum.at(lowest, groups, np.arange(size))
        groups = lowest[groups]


def components(size: int, first: Numbers, second: Numbers) -> Numbers:
    """Each record's connected component, named by its lowest record."""
    roots = np.arange(size, dtype=np.int64)
    while len(first):
        low, high = np.minimum(first, second), np.maximum(first, second)
        np.minimum.at(roots, high, low)
        while not np.array_equal(roots[high], above := roots[roots[high]]):
            roots[high] = above
        first, second = roots[low], roots[high]
        first, second = first[first != second], second[first != second]
    while not np.array_equal(roots, above := roots[roots]):
        roots = above
    return roots
