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
    groups = np.arange(size, dtype=np.int64) if start is None else start
    sources = np.zeros(size, np.uint64) if sources is None else sources.copy()
    keys = first.astype(np.int64) << 32 | second
    totals, counts = evidence.astype(np.float64), np.ones(len(keys))

    def gather(moved: NDArray[np.int64]) -> None:
        nonlocal keys, totals, counts
        a, b = moved[keys >> 32], moved[keys & 0xFFFFFFFF]
        across = (a != b) & (sources[a] & sources[b] == 0)
        a, b = a[across], b[across]
        keys, places = np.unique(np.minimum(a, b) << 32 | np.maximum(a, b), return_inverse=True)
        totals, counts = (np.bincount(places, each[across], len(keys)).astype(np.float64) for each in (totals, counts))

    if start is not None:
        np.bitwise_or.at(sources, start, sources.copy())
        gather(start)
    while len(wanted := np.flatnonzero(totals > 0)):
        chosen = _mutual(size, keys[wanted], (totals[wanted] / counts[wanted]).round(9))
        # Ties are broken in no order of the items, or a long chain of them would take a round for each.
        chosen = _mutual(size, chosen, chosen.astype(np.uint64) * _SCRAMBLE)
        low, high, moved = chosen >> 32, chosen & 0xFFFFFFFF, np.arange(size, dtype=np.int64)
        moved[high] = low
        sources[low] |= sources[high]
        groups = moved[groups]
        gather(moved)
    return groups


def _mutual(size: int, keys: NDArray[np.int64], merits: NDArray[Any]) -> NDArray[np.int64]:
    """The pairs than which neither item has a better."""
    low, high, best = keys >> 32, keys & 0xFFFFFFFF, np.zeros(size, merits.dtype)
    np.maximum.at(best, low, merits)
    np.maximum.at(best, high, merits)
    return keys.compress((best[low] == merits) & (best[high] == merits))
