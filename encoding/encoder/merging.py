"""Average-link clustering: groups merge while the evidence of all the compared pairs between them is in favour."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def merge(
    size: int,
    first: NDArray[np.integer],
    second: NDArray[np.integer],
    evidence: NDArray[np.floating],
    sources: NDArray[np.uint64] | None = None,
    start: NDArray[np.int64] | None = None,
) -> NDArray[np.int64]:
    """Each item's group, named by its lowest item. Evidence above 0 is for a pair, and minus infinity forbids it.

    Items whose `sources` have a bit in common never share a group. Without groups to `start` from, each pair must be
    given once, lower item first, and be of different sources.
    Each round merges the groups that are each other's best, which comes to the same as going merge by merge.
    """
    groups = np.arange(size, dtype=np.int64) if start is None else start.copy()
    sources = np.zeros(size, np.uint64) if sources is None else sources.copy()
    keys = first.astype(np.int64) << 32 | second
    totals, counts = evidence.astype(np.float64), np.ones(len(keys))
    merges, scratch = [], np.zeros(size, np.uint64)  # used again, so that a round's cost follows its pairs alone

    def gather() -> None:
        nonlocal keys, totals, counts
        a, b = groups[keys >> 32], groups[keys & 0xFFFFFFFF]
        across = (a != b) & (sources[a] & sources[b] == 0)
        a, b = a[across], b[across]
        keys, places = np.unique(np.minimum(a, b) << 32 | np.maximum(a, b), return_inverse=True)
        totals, counts = (np.bincount(places, each[across], len(keys)).astype(np.float64) for each in (totals, counts))

    if start is not None:
        np.bitwise_or.at(sources, start, sources.copy())
        gather()
    while len(wanted := np.flatnonzero(totals > 0)):
        chosen = _mutual(keys[wanted], (totals[wanted] / counts[wanted]).round(9), scratch)
        # Ties are broken in no order of the items, or a long chain of them would take a round for each.
        chosen = _mutual(chosen, chosen.astype(np.uint64) * _SCRAMBLE, scratch)
        low, high = chosen >> 32, chosen & 0xFFFFFFFF
        groups[high] = low
        sources[low] |= sources[high]
        merges.append(high)
        gather()
    for high in reversed(merges):
        groups[high] = groups[groups[high]]
    return groups if start is None else groups[start]


def _mutual(keys: NDArray[np.int64], merits: NDArray[Any], zeros: NDArray[np.uint64]) -> NDArray[np.int64]:
    """The pairs than which neither item has a better."""
    low, high, best = keys >> 32, keys & 0xFFFFFFFF, zeros.view(merits.dtype)
    np.maximum.at(best, low, merits)
    np.maximum.at(best, high, merits)
    mutual = (best[low] == merits) & (best[high] == merits)
    best[low] = best[high] = 0
    return keys.compress(mutual)
